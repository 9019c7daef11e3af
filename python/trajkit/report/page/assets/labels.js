// The names of places and the numbers of groups on the map, each where it covers least.

import { byId, element } from "report/dom";
import { placeLabel } from "report/format";
import { samplesAlong } from "report/marks";
import { toLatLng } from "report/view";

const MAX_LABELS = 40;
// Around a place, in order of preference.
const SIDES = [1, -1, 0].flatMap((x) => [0, -1, 1].map((y) => [x, y])).filter(([x, y]) => x || y);

/** Names that differ often begin alike, so the middle goes. */
function shortened(name) {
  const letters = [...name];
  return letters.length > 22 ? `${letters.slice(0, 14).join("")}…${letters.slice(-7).join("")}` : name;
}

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
      text: shortened(placeLabel(thing.index)),
      middles: (half) => SIDES.map(([u, v]) => [x + u * (half[0] + (v ? 3 : 7)), y + v * (half[1] + (u ? 3 : 6))]),
    })),
    ...ofGroups.filter(Boolean).map(({ thing, points, width, colour }) => ({
      thing,
      text: String(thing.index),
      style: `color: rgb(${colour.map((value) => 0.8 * value)})`,
      middles() {
        const along = samplesAlong(points, 25, 0.5, view);
        const fromMiddle = along.map((sample, i) => ({ ...sample, rank: Math.abs(i - along.length / 2) }));
        const beside = ({ at, ahead }) => [at[0] - (width / 2 + 10) * ahead[1], at[1] + (width / 2 + 10) * ahead[0]];
        return fromMiddle.sort((a, b) => a.rank - b.rank).map(beside);
      },
    })),
  ].slice(0, MAX_LABELS);
}

export class Labels {
  placed = [];

  constructor(leaflet) {
    this.layer = L.layerGroup().addTo(leaflet);
  }

  layOut(paths, numbered, view) {
    const labels = wanted(paths, numbered, view);
    const nodes = labels.map(({ text, style }) => element("div", { class: "label", style }, text));
    const options = { interactive: false, keyboard: false };
    const markers = nodes.map((html) =>
      L.marker([0, 0], { ...options, icon: L.divIcon({ html, className: "", iconSize: null }) }),
    );
    this.layer.clearLayers();
    for (const marker of markers) marker.addTo(this.layer);
    const halves = nodes.map((node) => [node.offsetWidth / 2, node.offsetHeight / 2]);
    const lines = paths.filter(({ isLine, width }) => isLine && width >= 2).slice(-60);
    const ink = lines.flatMap(({ points }) => samplesAlong(points, 6, 0.5, view).map(({ at }) => at));
    const taken = paths.filter((path) => path.isPlace).map(({ points }) => boxAt(points[0], [3, 3]));
    const frame = byId("map").getBoundingClientRect();
    for (const { x, y, width, height } of ["zoom", "key"].map((id) => byId(id).getBoundingClientRect())) {
      taken.push([x - frame.x, y - frame.y, x - frame.x + width, y - frame.y + height]);
    }
    const crossed = (box) => ink.filter((at) => overlap(box, boxAt(at, [2, 2]))).length;
    const isFree = (box) => view.holds(box) && view.holds(box.slice(2)) && !taken.some((other) => overlap(box, other));
    this.placed = labels.flatMap(({ thing, middles }, i) => {
      const free = middles(halves[i])
        .slice(0, 12)
        .map((middle) => boxAt(middle, halves[i]))
        .filter(isFree);
      if (!free.length) {
        this.layer.removeLayer(markers[i]);
        return [];
      }
      const costs = free.map(crossed);
      const box = free[costs.indexOf(Math.min(...costs))];
      taken.push(box);
      markers[i].setLatLng(toLatLng(view.unproject(box)));
      return { thing, box };
    });
  }

  thingAt(point) {
    return this.placed.find(({ box }) => overlap(box, boxAt(point, [0, 0])))?.thing;
  }
}
