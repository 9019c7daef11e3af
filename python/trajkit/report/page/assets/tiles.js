// The switch of the base map. No tile is asked for until the reader turns it on.

import { data } from "report/data";
import { byId } from "report/dom";
import { TILE } from "report/view";

export function offerTiles(leaflet) {
  if (!data.tiles) return;
  const [credit, fault] = [byId("credit"), byId("tile-fault")];
  const url = data.tiles.url.replace(/\{[XYZ]\}/g, (axis) => axis.toLowerCase());
  const bounds = L.latLngBounds([0, -TILE], [TILE, 2 * TILE]);
  const zooms = { minNativeZoom: 0, maxNativeZoom: data.tiles.max_zoom, minZoom: -Infinity, maxZoom: Infinity };
  const layer = L.tileLayer(url, { bounds, ...zooms });
  layer.on("loading", () => fault.toggleAttribute("hidden", true));
  layer.on("tileerror", () => fault.toggleAttribute("hidden", !leaflet.hasLayer(layer)));
  byId("base-map").onchange = ({ target: { checked } }) => {
    [credit.hidden, fault.hidden] = [!checked, true];
    if (checked) layer.addTo(leaflet);
    else layer.remove();
  };
}
