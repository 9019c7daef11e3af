// The base map. Nothing here runs until the reader turns it on.

import { data } from "report/data";
import { byId } from "report/dom";

// The whole Earth is one tile of this size in the map's coordinates.
export const TILE = 256;

async function loadTile({ index: { x, y, z } }) {
  const numbers = { x: (x + 2 ** z) % 2 ** z, y, z };
  const image = new Image();
  image.crossOrigin = "anonymous";
  image.src = data.tiles.url.replace(/\{([xyz])\}/gi, (_, axis) => numbers[axis.toLowerCase()]);
  await image.decode();
  return image;
}

export function tileLayer() {
  return new deck.TileLayer({
    id: "tiles",
    tileSize: TILE,
    // Data that crosses ±180° runs on into the next copy of the Earth.
    extent: [-TILE, 0, 2 * TILE, TILE],
    minZoom: 0,
    maxZoom: data.tiles.max_zoom,
    getTileData: loadTile,
    onTileError: () => {
      byId("tile-fault").hidden = !byId("base-map").checked;
    },
    renderSubLayers: ({ id, data: image, tile: { bbox } }) =>
      image && new deck.BitmapLayer({ id, image, bounds: [bbox.left, bbox.bottom, bbox.right, bbox.top] }),
  });
}
