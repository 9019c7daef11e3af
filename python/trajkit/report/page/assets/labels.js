// The names of places and the numbers of groups on the map, each where it covers least.

import { byId, element, fill } from "report/dom";
import { placeLabel } from "report/format";
import { stations } from "report/marks";

const MAX_LABELS = 40;
// Around a place, in order of preference.
const SIDES = [1, -1, 0].flatMap((x) => [0, -1, 1].map((y) => [x, y])).filter(([x, y]) => x || y);

const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
const boxAt = ([x, y], [across, up]) => [x - across, y - up, x + across, y + up];

/** Each has the middles that it may take, given half of its size. */
function wanted(paths, numbered, view) {
  const ofPlaces = paths.filter((path) => path.isPlace).reverse();
  const ofGroups = numbered.map((group) =>
    paths.findLast(({ isLine, thing }) => isLine && thing.kind === "group" && thing.index === group),
  );
  return [
    ...ofPlaces.map(({ thing, points: [[x, y]] }) => ({
      thing,
      text: placeLabel(thing.index),
      middles: (half) => SIDES.map(([u, v]) => [x + u * (half[0] + (v ? 3 : 7)), y + v * (half[1] + (u ? 3 : 6))]),
    })),
    ...ofGroups.filter(Boolean).map(({ thing, points, width, colour }) => ({
      thing,
      text: String(thing.index),
      style: `color: rgb(${colour.map((value) => 0.8 * value)})`,
      middles() {
        const along = stations(points, 25, 0.5, view);
        const fromMiddle = along.map((station, i) => ({ ...station, rank: Math.abs(i - along.length / 2) }));
        const beside = ({ at, ahead }) => [at[0] - (width / 2 + 10) * ahead[1], at[1] + (width / 2 + 10) * ahead[0]];
        return fromMiddle.sort((a, b) => a.rank - b.rank).map(beside);
      },
    })),
  ].slice(0, MAX_LABELS);
}

export class Labels {
  placed = [];

  layOut(paths, numbered, view) {
    const labels = wanted(paths, numbered, view);
    const nodes = labels.map(({ text, style }) => element("span", { style }, text));
    fill(byId("labels"), nodes);
    const halves = nodes.map((node) => [node.offsetWidth / 2, node.offsetHeight / 2]);
    const lines = paths.filter(({ isLine, width }) => isLine && width >= 2).slice(-60);
    const ink = lines.flatMap(({ points }) => stations(points, 6, 0.5, view).map(({ at }) => at));
    const taken = paths.filter((path) => path.isPlace).map(({ points }) => boxAt(points[0], [3, 3]));
    const frame = byId("map").getBoundingClientRect();
    for (const { x, y, width, height } of ["zoom", "layers", "key"].map((id) => byId(id).getBoundingClientRect())) {
      taken.push([x - frame.x, y - frame.y, x - frame.x + width, y - frame.y + height]);
    }
    const crossed = (box) => ink.filter((at) => overlap(box, boxAt(at, [2, 2]))).length;
    const isFree = (box) => view.holds(box) && view.holds(box.slice(2)) && !taken.some((other) => overlap(box, other));
    this.placed = labels.flatMap(({ thing, middles }, i) => {
      const free = middles(halves[i]).slice(0, 12).map((middle) => boxAt(middle, halves[i])).filter(isFree);
      if (!free.length) return nodes[i].remove() ?? [];
      const costs = free.map(crossed);
      const box = free[costs.indexOf(Math.min(...costs))];
      taken.push(box);
      return { thing, node: nodes[i], half: halves[i], middle: view.unproject([box[0] + halves[i][0], box[1] + halves[i][1]]) };
    });
    this.follow(view);
  }

  follow(view) {
    for (const { node, half, middle } of this.placed) {
      const [x, y] = boxAt(view.project(middle), half);
      node.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    }
  }

  thingAt(point, view) {
    const covers = ({ half, middle }) => overlap(boxAt(view.project(middle), half), boxAt(point, [0, 0]));
    return this.placed.find(covers)?.thing;
  }
}
