// The page's data, as content.py wrote it, with its lines unpacked.

async function load() {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The whole numbers in a text, which is written as Google's encoded polylines are. */
function decode(text, count) {
  const numbers = new Int32Array(count);
  for (let i = 0, next = 0, bits = 0, shift = 0; next < count; i++) {
    const letter = text.charCodeAt(i) - 63;
    bits |= (letter & 31) << shift;
    shift += 5;
    if (letter < 32) {
      numbers[next++] = (bits >>> 1) ^ -(bits & 1);
      bits = shift = 0;
    }
  }
  return numbers;
}

/** Line i has the points from `offsets[i]` up to `offsets[i + 1]`, and the box at `boxes[4 * i]`. */
function unpackLines({ corner, extent, cell, counts, moves }) {
  const offsets = new Int32Array(counts.length + 1);
  for (let i = 0; i < counts.length; i++) offsets[i + 1] = offsets[i] + counts[i];
  const steps = decode(moves, 2 * offsets.at(-1));
  const xy = new Float64Array(steps.length);
  const boxes = new Float64Array(4 * counts.length);
  for (let axis = 0; axis < 2; axis++) {
    for (let i = 0, at = 0; i < counts.length; i++) {
      let low = Infinity;
      let high = -Infinity;
      for (let k = 2 * offsets[i] + axis; k < 2 * offsets[i + 1]; k += 2) {
        at += steps[k];
        xy[k] = corner[axis] + cell * at;
        low = Math.min(low, xy[k]);
        high = Math.max(high, xy[k]);
      }
      boxes[4 * i + axis] = low;
      boxes[4 * i + axis + 2] = high;
    }
  }
  return { count: counts.length, extent, cell, offsets, xy, boxes };
}

export const data = await load();
for (const part of Object.values(data)) {
  if (part?.lines) part.lines = unpackLines(part.lines);
}

export const { trips, passes, groups, places, stays, odd, sections } = data;
/** What the groups consist of: passes for corridors, and else trips. */
export const members = passes ?? trips;
export const tripOf = passes ? (member) => passes.trip[member] : (member) => member;
export const tripOfThing = ({ kind, index }) => (kind === "pass" ? passes.trip[index] : index);
/** For each odd trip, its row in `odd`. */
export const oddRows = new Map(odd.trip.map((trip, row) => [trip, row]));

/** The value of a column of texts in one row. */
export const textAt = (column, row) => column.values[column.codes[row]];
export const boxOf = (lines, i) => lines.boxes.subarray(4 * i, 4 * i + 4);

export function range(count) {
  const numbers = new Array(count);
  for (let i = 0; i < count; i++) numbers[i] = i;
  return numbers;
}
