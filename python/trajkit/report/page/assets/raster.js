// Any number of lines as one image, which is darker where more of them pass, and knows the top line of each pixel.
//
// Without a graphics card, WebGL takes seconds for a million segments. This takes a tenth of one.

const GREY = [112, 122, 136];
// Coverage is counted in whole numbers, of which one line gives a pixel so many.
const FULL = 16;
// The opacity is at its limit from so many lines on.
const MAX_LINES = 256;

/** `view` has the `left` and `top` of the image in the map's coordinates, its `scale`, `width` and `height`. */
function rasterise(lines, chosen, { left, top, scale, width, height }, thickness) {
  const cover = new Int32Array(width * height);
  const owners = new Int32Array(width * height);

  // Xiaolin Wu's method, along the axis u on which the segment is longer. `uStride` is the step in the image for it.
  function segment(line, u0, v0, u1, v1, uSize, vSize, uStride, vStride) {
    const slope = (v1 - v0) / (u1 - u0);
    const first = Math.max(Math.ceil(Math.min(u0, u1)), 0);
    const end = Math.min(Math.max(u0, u1), uSize);
    let v = v0 + slope * (first - u0) - (thickness - 1) / 2;
    for (let u = first; u < end; u++, v += slope) {
      if (v < 0 || v >= vSize - thickness) continue;
      const part = (FULL * (v - (v | 0))) | 0;
      let at = u * uStride + (v | 0) * vStride;
      owners[part < FULL / 2 ? at : at + vStride] = line + 1;
      cover[at] += FULL - part;
      for (let k = 1; k < thickness; k++) {
        at += vStride;
        cover[at] += FULL;
      }
      cover[at + vStride] += part;
    }
  }

  const { offsets, xy, boxes } = lines;
  const [right, bottom] = [left + width / scale, top + height / scale];
  for (const line of chosen) {
    const box = 4 * line;
    if (boxes[box] > right || boxes[box + 1] > bottom || boxes[box + 2] < left || boxes[box + 3] < top) continue;
    let x = (xy[2 * offsets[line]] - left) * scale - 0.5;
    let y = (xy[2 * offsets[line] + 1] - top) * scale - 0.5;
    if (Math.max(boxes[box + 2] - boxes[box], boxes[box + 3] - boxes[box + 1]) * scale < 3) {
      for (const row of [y - 1, y, y + 1]) segment(line, x - 1.5, row, x + 1.5, row, width, height, 1, width);
    }
    for (let i = 2 * offsets[line] + 2; i < 2 * offsets[line + 1]; i += 2) {
      const nextX = (xy[i] - left) * scale - 0.5;
      const nextY = (xy[i + 1] - top) * scale - 0.5;
      const isOutside =
        (x < 0 && nextX < 0) || (y < 0 && nextY < 0) || (x > width && nextX > width) || (y > height && nextY > height);
      if (!isOutside && Math.abs(nextX - x) > Math.abs(nextY - y)) {
        segment(line, x, y, nextX, nextY, width, height, 1, width);
      } else if (!isOutside) {
        segment(line, y, x, nextY, nextX, height, width, width, 1);
      }
      x = nextX;
      y = nextY;
    }
  }
  return { cover, owners };
}

/** The opacity for each coverage, which rises with its logarithm from that of one line to the limit. */
function opacities(one, limit) {
  const of = (lines) => (lines < 1 ? one * lines : one + ((limit - one) * Math.log(lines)) / Math.log(MAX_LINES));
  return Uint8Array.from({ length: FULL * MAX_LINES + 1 }, (_, cover) => 255 * of(cover / FULL));
}

/** The more lines there are, the fainter is each. */
const faintness = (count, least, most) => Math.min(Math.max(8 / Math.sqrt(count), least), most);

export class Raster {
  /** `grey` and `coloured` have `lines`, the `chosen` among them and their `kind`. The second has `colourOf`. */
  constructor(view, ratio, grey, coloured) {
    const thickness = Math.max(Math.round(ratio * (coloured?.chosen.length < 60 ? 1.6 : 1)), 1);
    this.view = view;
    this.layers = [{ ...grey, ...rasterise(grey.lines, grey.chosen, view, 1) }];
    if (coloured) this.layers.unshift({ ...coloured, ...rasterise(coloured.lines, coloured.chosen, view, thickness) });
    this.image = new ImageData(view.width, view.height);
    const one = faintness(grey.chosen.length, 0.13, 0.5) * (coloured ? 0.6 : 1) * Math.sqrt(ratio);
    this.paint(this.layers.at(-1), opacities(one, Math.max(one, coloured ? 0.3 : 0.5)), () => GREY);
    if (coloured) this.paint(this.layers[0], opacities(faintness(coloured.chosen.length, 0.45, 0.8), 1), coloured.colourOf);
  }

  paint({ cover, owners }, opacity, colourOf) {
    const [pixels, { width }] = [this.image.data, this.view];
    for (let at = 0; at < cover.length; at++) {
      if (!cover[at]) continue;
      const alpha = opacity[Math.min(cover[at], opacity.length - 1)];
      // The pale edge of a line has the colour of its middle.
      const owner = owners[at] || owners[at - 1] || owners[at + 1] || owners[at - width] || owners[at + width];
      const colour = owner ? colourOf(owner - 1) : null;
      if (!colour || alpha < pixels[4 * at + 3] / 2) continue;
      for (let k = 0; k < 3; k++) pixels[4 * at + k] = colour[k];
      pixels[4 * at + 3] = Math.max(alpha, pixels[4 * at + 3]);
    }
  }

  /** The line nearest to a point of the map, within `reach` of it. A coloured one comes before any grey one. */
  thingAt([x, y], reach) {
    const { left, top, scale, width, height } = this.view;
    const [column, row, radius] = [(x - left) * scale, (y - top) * scale, reach * scale].map(Math.floor);
    for (const { kind, owners } of this.layers) {
      let [index, least] = [-1, (radius + 1) ** 2];
      for (let v = Math.max(row - radius, 0); v <= Math.min(row + radius, height - 1); v++) {
        for (let u = Math.max(column - radius, 0); u <= Math.min(column + radius, width - 1); u++) {
          const distance = (u - column) ** 2 + (v - row) ** 2;
          if (owners[v * width + u] && distance < least) [index, least] = [owners[v * width + u] - 1, distance];
        }
      }
      if (index >= 0) return { kind, index };
    }
    return null;
  }
}
