// Any number of lines as one image, which is darker where more of them pass.
//
// A million segments take under a tenth of a second this way, far less than stroking them would.

const GREY = [112, 122, 136];
// Coverage is counted in whole numbers. One line gives a pixel `FULL`, and from `LIMIT` on it gets no darker.
const FULL = 16;
const LIMIT = 12 * FULL;
// A line skips so many pixels at a time where the image is at that limit.
const LEAP = 16;

/** The coverage of each pixel, and its `shade`: the position in a palette of the last line to pass there. */
class Coverage {
  constructor({ width, height }, thickness) {
    Object.assign(this, { width, height, thickness });
    this.cover = new Int32Array(width * height);
    this.shades = new Uint8Array(width * height);
  }

  /** Whether the segment lies where the image is at its limit, going by its ends and a few places between. */
  isDark(ends) {
    const { cover, width } = this;
    const steps = 1 + (((Math.abs(ends[2] - ends[0]) + Math.abs(ends[3] - ends[1])) / (2 * LEAP)) | 0);
    for (let k = 0; k <= steps; k++) {
      const x = ends[0] + ((ends[2] - ends[0]) * k) / steps;
      const y = ends[1] + ((ends[3] - ends[1]) * k) / steps;
      if (!(x >= 0 && x < width - 1 && y >= 0 && cover[((y + 0.5) | 0) * width + ((x + 0.5) | 0)] >= LIMIT))
        return false;
    }
    return true;
  }

  /** Xiaolin Wu's method. `u` is the axis along which the segment is longer, and `v` the other. */
  addSegment(ends, shade) {
    const { cover, shades, width, height, thickness } = this;
    const axis = Math.abs(ends[2] - ends[0]) > Math.abs(ends[3] - ends[1]) ? 0 : 1;
    const u0 = ends[axis];
    const u1 = ends[axis + 2];
    const first = Math.max(Math.ceil(Math.min(u0, u1)), 0) | 0;
    const end = Math.min(Math.ceil(Math.max(u0, u1)), axis ? height : width) | 0;
    if (first >= end) return;
    const slope = (ends[3 - axis] - ends[1 - axis]) / (u1 - u0);
    const uStride = axis ? width : 1;
    const vStride = axis ? 1 : width;
    const vEnd = (axis ? width : height) - thickness;
    let v = ends[1 - axis] + slope * (first - u0) - (thickness - 1) / 2;
    for (let u = first; u < end; u++, v += slope) {
      if (v < 0 || v >= vEnd) continue;
      let at = u * uStride + (v | 0) * vStride;
      if (cover[at] >= LIMIT) {
        const leap = Math.min(LEAP, end - 1 - u);
        if (cover[(u + leap) * uStride + ((v + leap * slope + 0.5) | 0) * vStride] >= LIMIT) {
          u += leap;
          v += leap * slope;
          continue;
        }
      }
      const part = (FULL * (v - (v | 0))) | 0;
      cover[at] += FULL - part;
      if (shade) shades[at] = shade;
      for (let k = 1; k < thickness; k++) {
        at += vStride;
        cover[at] += FULL;
        if (shade) shades[at] = shade;
      }
      cover[at + vStride] += part;
      if (shade) shades[at + vStride] = shade;
    }
  }

  /** `frame` has the `left` and `top` of the image on the map, and its `scale`. A tiny line becomes a dot. */
  addLines({ offsets, xy, boxes }, chosen, shadeOf, { left, top, scale }) {
    const { width, height } = this;
    const [right, bottom] = [left + width / scale, top + height / scale];
    const ends = new Float64Array(4);
    for (let k = 0; k < chosen.length; k++) {
      const line = chosen[k];
      const box = 4 * line;
      if (boxes[box] > right || boxes[box + 1] > bottom || boxes[box + 2] < left || boxes[box + 3] < top) continue;
      const shade = shadeOf(line);
      for (let i = offsets[line]; i < offsets[line + 1]; i++) {
        ends[0] = ends[2];
        ends[1] = ends[3];
        ends[2] = (xy[2 * i] - left) * scale - 0.5;
        ends[3] = (xy[2 * i + 1] - top) * scale - 0.5;
        const isOutside =
          (ends[0] < 0 && ends[2] < 0) ||
          (ends[1] < 0 && ends[3] < 0) ||
          (ends[0] > width && ends[2] > width) ||
          (ends[1] > height && ends[3] > height);
        if (i > offsets[line] && !isOutside && !this.isDark(ends)) this.addSegment(ends, shade);
      }
      if (Math.max(boxes[box + 2] - boxes[box], boxes[box + 3] - boxes[box + 1]) * scale < 3) {
        const [x, y] = ends.subarray(2);
        for (let row = y - 1; row < y + 1.5; row++) this.addSegment(Float64Array.of(x - 1.5, row, x + 1.5, row), shade);
      }
    }
  }

  /** The opacity rises with the logarithm of the coverage, from that of `one` line to the `most`. */
  paint(pixels, palette, one, most) {
    const { cover, shades } = this;
    const ofLines = (lines) =>
      lines < 1 ? one * lines : one + ((most - one) * Math.log(lines)) / Math.log(LIMIT / FULL);
    const opacities = Uint8Array.from({ length: LIMIT + 1 }, (_, count) => 255 * ofLines(count / FULL));
    for (let at = 0; at < cover.length; at++) {
      if (!cover[at]) continue;
      const opacity = opacities[Math.min(cover[at], LIMIT)];
      const colour = palette[shades[at]];
      if (2 * opacity < pixels[4 * at + 3]) continue;
      for (let k = 0; k < 3; k++) pixels[4 * at + k] = colour[k];
      pixels[4 * at + 3] = Math.max(opacity, pixels[4 * at + 3]);
    }
  }
}

/** The more lines there are, the fainter is each. */
const faintness = ({ chosen }, least, most) => Math.min(Math.max(8 / Math.sqrt(chosen.length), least), most);

/** `frame` also has a `width` and a `height`, with `ratio` pixels for each of the page. */
export function rasterOf({ backdrop, coloured }, frame, ratio) {
  const image = new ImageData(frame.width, frame.height);
  const grey = new Coverage(frame, 1);
  grey.addLines(backdrop.lines, backdrop.chosen, () => 0, frame);
  const one = faintness(backdrop, 0.12, 0.5) * (coloured ? 0.6 : 1) * Math.sqrt(ratio);
  grey.paint(image.data, [GREY], one, Math.max(one, coloured ? 0.18 : 0.3));
  if (coloured) {
    const own = new Coverage(frame, Math.max(Math.round(ratio * (coloured.chosen.length < 60 ? 1.6 : 1)), 1));
    own.addLines(coloured.lines, coloured.chosen, coloured.shadeOf ?? (() => 0), frame);
    own.paint(image.data, coloured.palette, faintness(coloured, 0.45, 0.8), 0.95);
  }
  return image;
}
