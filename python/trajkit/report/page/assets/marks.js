// Lays out strokes, their arrows and the places for one view, and paints them. It works in pixels.

import { boxOf, places } from "report/data";
import { INK, rgb } from "report/dom";

const WHITE = [255, 255, 255];
// In pixels: the least step along a line, and from one arrow to the next.
const [SPACING, ARROW_GAP] = [4, 130];
// More strokes or places in one view cannot be told apart, and would make the map slow. The busiest are drawn.
const MAX_STROKES = 3000;

function pointsOf({ lines: { offsets, xy }, index }, view) {
  const points = [];
  for (let i = offsets[index]; i < offsets[index + 1]; i++) {
    const point = view.project([xy[2 * i], xy[2 * i + 1]]);
    const last = points.at(-1);
    if (!last || Math.hypot(point[0] - last[0], point[1] - last[1]) >= SPACING) points.push(point);
    else if (i + 1 === offsets[index + 1]) points[Math.max(points.length - 1, 1)] = point;
  }
  return points;
}

function direction(from, to) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]) || 1;
  return [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
}

/** The line moved to its right. It closes in on a sharp turn, where a parallel would loop. */
function shifted(points, shift) {
  return points.map((point, i) => {
    const [before, after] = [points[i - 1], points[i + 1]];
    const incoming = before ? direction(before, point) : direction(point, after ?? point);
    const outgoing = after ? direction(point, after) : incoming;
    const [x, y] = [(incoming[0] + outgoing[0]) / 2, (incoming[1] + outgoing[1]) / 2];
    return [point[0] - shift * y, point[1] + shift * x];
  });
}

const stepsOf = (points) => points.slice(1).map((to, i) => Math.hypot(to[0] - points[i][0], to[1] - points[i][1]));

/** Places at even gaps along the part of a line that is near the view, with the direction at each. */
export function samplesAlong(points, gap, phase, view) {
  const steps = stepsOf(points);
  const total = steps.reduce((sum, step) => sum + step, 0);
  const spacing = total / Math.max(Math.round(total / gap), 1);
  const [found, reach] = [[], Math.hypot(view.width, view.height)];
  let along = 0;
  for (const [i, step] of total ? steps.entries() : []) {
    const [from, ahead] = [points[i], direction(points[i], points[i + 1])];
    const abreast = (view.width / 2 - from[0]) * ahead[0] + (view.height / 2 - from[1]) * ahead[1];
    const [low, high] = [Math.max(abreast - reach, 0), Math.min(abreast + reach, step)];
    for (let k = Math.ceil((along + low) / spacing - phase); (k + phase) * spacing < along + high; k++) {
      const offset = (k + phase) * spacing - along;
      const at = [from[0] + offset * ahead[0], from[1] + offset * ahead[1]];
      if (view.holds(at)) found.push({ at, ahead, total });
    }
    along += step;
  }
  return found;
}

/** Above 1 for a line that goes to and fro in its box, which would else be covered in arrows. */
function windings(points, [left, top, right, bottom], view) {
  const length = stepsOf(points).reduce((sum, step) => sum + step, 0);
  return Math.max(length / (1.5 * view.scale * (right - left + bottom - top)), 1);
}

function arrowhead({ at: [x, y], ahead: [u, v] }, size) {
  const corners = [
    [1.2, 0],
    [-0.9, 0.9],
    [-0.4, 0],
    [-0.9, -0.9],
    [1.2, 0],
  ];
  return corners.map(([a, b]) => [x + size * (a * u - b * v), y + size * (a * v + b * u)]);
}

function strokePaths(stroke, view) {
  const { thing, colour, isMinor, isBare, casing = WHITE } = stroke;
  const width = Math.max(stroke.width * view.smallness, Math.min(stroke.width, 2));
  const line = pointsOf(stroke, view);
  if (line.length === 1 || (line.length === 2 && line[0].join() === line[1].join())) {
    return [{ points: dot(line[0]), colour, width: Math.max(width, 6), thing }];
  }
  const points = stroke.isAside ? shifted(line, width / 2 + 0.6) : line;
  const paths =
    isMinor || isBare ? [] : [{ points, colour: casing, width: width + (casing === WHITE ? 1.6 : 3), thing }];
  paths.push({ points, colour, width, thing, isLine: true });
  const size = isMinor ? 3.2 : 3.6 + 0.5 * width;
  // The golden ratio keeps the arrows of lines that share a road apart.
  const phase = 0.3 + 0.4 * ((0.618 * stroke.index) % 1);
  const gap = ARROW_GAP * (isMinor ? 3 : 1) * windings(points, boxOf(stroke.lines, stroke.index), view);
  for (const sample of stroke.hasArrows ? samplesAlong(points, gap, phase, view) : []) {
    if (sample.total < (isMinor ? 60 : 4 * size)) break;
    const fill = isMinor ? colour : colour.map((value) => 0.6 * value);
    paths.push({ points: arrowhead(sample, size), fill, colour: WHITE, width: isMinor ? 0 : 1.6, thing });
  }
  return paths;
}

const dot = ([x, y]) => [
  [x - 0.05, y],
  [x + 0.05, y],
];

export function placePaths(chosen, view, size = 1) {
  const inner = 7 * size * view.smallness;
  const spots = chosen.map((index) => ({ index, at: view.project(boxOf(places.lines, index)) }));
  const visible = spots.filter(({ at }) => view.holds(at)).slice(0, MAX_STROKES);
  return visible.reverse().flatMap(({ index, at }) => {
    const path = { points: dot(at), thing: { kind: "place", index } };
    return [
      { ...path, colour: rgb(INK), width: 4 + inner },
      { ...path, colour: WHITE, width: inner, isPlace: true },
    ];
  });
}

export function linePaths(strokes, view) {
  const visible = strokes.filter(({ lines, index }) => view.meets(boxOf(lines, index)));
  return visible.slice(-MAX_STROKES).flatMap((stroke) => strokePaths(stroke, view));
}

/** An outline lies under its fill. */
export function paint(context, paths) {
  context.lineCap = context.lineJoin = "round";
  for (const { points, colour, width, fill } of paths) {
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    if (width) {
      [context.strokeStyle, context.lineWidth] = [`rgb(${colour})`, width];
      context.stroke();
    }
    if (fill) {
      context.fillStyle = `rgb(${fill})`;
      context.fill();
    }
  }
}
