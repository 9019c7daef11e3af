// The map's coordinates, the part of them that is on the screen, and the scale bar.

import { data, trips } from "report/data";
import { byId } from "report/dom";
import { length } from "report/format";

// On the Earth, the whole map is one tile of this size.
export const TILE = 256;
const EQUATOR = 40_075_017;
// A cell of the lines' grid is then two pixels wide.
export const MAX_ZOOM = Math.log2(2 / trips.lines.cell);
// The Earth is then one tile wide. Other data is 100 pixels wide.
export const MIN_ZOOM = data.plane === "mercator" ? 0 : Math.min(Math.log2(100 / trips.lines.extent), MAX_ZOOM - 4);

/** The data is laid flat already. Tiles repeat to the east and the west, for data that crosses ±180°. */
export const CRS = { ...L.CRS.Simple, transformation: L.transformation(1, 0, 1, 0), wrapLng: [0, TILE] };
export const toLatLng = ([x, y]) => L.latLng(y, x);

/** The centre and the zoom at which a box fills a map of that size, within a margin and above the legend. */
export function framing([left, top, right, bottom], size) {
  const margin = (side) => Math.min(0.12 * side, 56);
  const raised = Math.max(byId("legend").offsetHeight + 26 - margin(size.y), 0);
  const [across, up] = [size.x - 2 * margin(size.x), size.y - 2 * margin(size.y) - raised].map((room) =>
    Math.max(room, 1),
  );
  const zoom = Math.min(Math.log2(Math.min(across / (right - left), up / (bottom - top))), MAX_ZOOM - 1);
  return [toLatLng([(left + right) / 2, (top + bottom + raised / 2 ** zoom) / 2]), zoom];
}

/** What a Leaflet map shows now. Unlike the map, it does not round to whole pixels. */
export class View {
  constructor(leaflet) {
    const [size, corner] = [leaflet.getSize(), leaflet.containerPointToLatLng([0, 0])];
    Object.assign(this, { left: corner.lng, top: corner.lat, width: size.x, height: size.y });
    this.scale = 2 ** leaflet.getZoom();
    // Marks are finer on a small map.
    this.smallness = Math.min(Math.sqrt(Math.min(size.x, size.y) / 700), 1);
    this.ratio = Math.min(devicePixelRatio, 2);
  }

  project([x, y]) {
    return [(x - this.left) * this.scale, (y - this.top) * this.scale];
  }

  unproject([x, y]) {
    return [x / this.scale + this.left, y / this.scale + this.top];
  }

  /** Whether a point in pixels is on the screen. */
  holds([x, y]) {
    return x >= 0 && y >= 0 && x <= this.width && y <= this.height;
  }

  /** Whether a box of the map is, at least in part. */
  meets(box) {
    const [[left, top], [right, bottom]] = [this.project(box), this.project([box[2], box[3]])];
    return right >= 0 && bottom >= 0 && left <= this.width && top <= this.height;
  }
}

/** A round length, which is true in the middle of the view. */
export function drawScaleBar(view) {
  const north = 2 * Math.PI * (0.5 - view.unproject([0, view.height / 2])[1] / TILE);
  const pixel = (data.plane === "mercator" ? EQUATOR / TILE / Math.cosh(north) : 1) / view.scale;
  const power = 10 ** Math.floor(Math.log10(130 * pixel));
  const size = power * [5, 2, 1].find((factor) => factor === 1 || factor * power <= 130 * pixel);
  byId("scale").textContent = length(size);
  byId("scale").style.width = `${size / pixel}px`;
}
