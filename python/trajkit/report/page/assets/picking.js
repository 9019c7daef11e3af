// Finds what lies at a point of the screen.

function distanceToSegment(x, y, x0, y0, x1, y1) {
  const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2) || 0;
  const share = Math.min(Math.max(along, 0), 1);
  return Math.sqrt((x0 + share * (x1 - x0) - x) ** 2 + (y0 + share * (y1 - y0) - y) ** 2);
}

/** The uppermost of the paths that cover the point, or else the nearest within reach. All is in pixels. */
export function pathAt(paths, [x, y], reach) {
  let [found, least] = [null, reach];
  for (const { points, width, thing } of paths) {
    for (let i = 1; i < points.length; i++) {
      const gap = Math.max(distanceToSegment(x, y, ...points[i - 1], ...points[i]) - width / 2, 0);
      if (gap <= least) [found, least] = [thing, gap];
    }
  }
  return found;
}

/** The nearest of the chosen lines within reach, in the map's coordinates. */
export function lineAt({ kind, lines: { offsets, xy, boxes }, chosen }, [x, y], reach) {
  let [found, least] = [null, reach];
  for (const index of chosen) {
    const box = 4 * index;
    if (boxes[box] > x + least || boxes[box + 1] > y + least) continue;
    if (boxes[box + 2] < x - least || boxes[box + 3] < y - least) continue;
    for (let i = 2 * offsets[index]; i < 2 * offsets[index + 1]; i += 2) {
      const before = Math.max(i - 2, 2 * offsets[index]);
      const distance = distanceToSegment(x, y, xy[before], xy[before + 1], xy[i], xy[i + 1]);
      if (distance <= least) [found, least] = [{ kind, index }, distance];
    }
  }
  return found;
}
