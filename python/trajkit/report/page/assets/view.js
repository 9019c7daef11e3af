// The part of the map that is on the screen, and its scale bar.

import { data, trips } from "report/data";
import { byId } from "report/dom";
import { length } from "report/format";
import { TILE } from "report/tiles";

const EQUATOR = 40_075_017;
// A cell of the lines' grid is then four pixels wide.
export const MAX_ZOOM = Math.log2(4 / trips.lines.cell);

export class View {
  /** A unit of the map is 2 to the power of `zoom` pixels long. */
  constructor({ target, zoom }, { clientWidth: width, clientHeight: height }) {
    Object.assign(this, { target, zoom, width, height, scale: 2 ** zoom });
  }

  /** The view that holds a box, with a margin. */
  static around([left, top, right, bottom], frame) {
    const room = (size) => Math.max(size - 2 * Math.min(0.12 * size, 56), 1);
    const scale = Math.min(room(frame.clientWidth) / (right - left), room(frame.clientHeight) / (bottom - top));
    const target = [(left + right) / 2, (top + bottom) / 2];
    return new View({ target, zoom: Math.min(Math.log2(scale), MAX_ZOOM - 2) }, frame);
  }

  project([x, y]) {
    return [(x - this.target[0]) * this.scale + this.width / 2, (y - this.target[1]) * this.scale + this.height / 2];
  }

  unproject([x, y]) {
    return [(x - this.width / 2) / this.scale + this.target[0], (y - this.height / 2) / this.scale + this.target[1]];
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
  const north = 2 * Math.PI * (0.5 - view.target[1] / TILE);
  const pixel = (data.plane === "mercator" ? EQUATOR / TILE / Math.cosh(north) : 1) / view.scale;
  const power = 10 ** Math.floor(Math.log10(130 * pixel));
  const size = power * [5, 2, 1].find((factor) => factor === 1 || factor * power <= 130 * pixel);
  byId("scale").textContent = length(size);
  byId("scale").style.width = `${size / pixel}px`;
}
