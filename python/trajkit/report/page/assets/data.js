// The page's data, as content.py wrote it, with its lines unpacked.

async function load() {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** Line i has the points from `offsets[i]` up to `offsets[i + 1]`, and the box at `boxes[4 * i]`. */
function unpackLines({ corner, cell, counts, moves }) {
  const offsets = new Int32Array(counts.length + 1);
  const xy = new Float64Array(moves.length);
  const boxes = new Float64Array(4 * counts.length);
  let [x, y, next] = [0, 0, 0];
  for (let i = 0; i < counts.length; i++) {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    offsets[i + 1] = offsets[i] + counts[i];
    for (; next < 2 * offsets[i + 1]; next += 2) {
      x += moves[next];
      y += moves[next + 1];
      xy[next] = corner[0] + cell * x;
      xy[next + 1] = corner[1] + cell * y;
      left = Math.min(left, xy[next]);
      right = Math.max(right, xy[next]);
      top = Math.min(top, xy[next + 1]);
      bottom = Math.max(bottom, xy[next + 1]);
    }
    boxes.set([left, top, right, bottom], 4 * i);
  }
  return { count: counts.length, cell, offsets, xy, boxes };
}

export const data = await load();
for (const part of Object.values(data)) {
  if (part?.lines) part.lines = unpackLines(part.lines);
}

export const { trips, passes, groups, places, stays, odd, sections } = data;
/** What the groups consist of: passes for corridors, and else trips. */
export const members = passes ?? trips;
export const tripOf = passes ? (member) => passes.trip[member] : (member) => member;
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
