// What the map shows for a state, whatever the view.
//
// A scene has a `backdrop` of trips in grey, `coloured` members, `strokes` from the bottom up, the `places` to mark,
// the groups that are `numbered`, a `legend`, and the `box` to frame.

import {
  boxOf,
  data,
  groups,
  members,
  odd,
  oddRows,
  passes,
  places,
  range,
  sections,
  tripOfThing,
  trips,
} from "report/data";
import { element, INK, rgb, swatch } from "report/dom";
import { counted, number, words } from "report/format";
import { percentile } from "report/selection";
import { sectionSpeeds, speedScale } from "report/speeds";

const [ALERT, USUAL, PALE] = ["#ff3b6b", "#4a86c9", "#8fb6e3"];
// In pixels. A line is wider than its share only where it could hardly be seen.
// Medoids may be whole days of travel, which cover much of the map.
const [WIDEST, THINNEST] = [groups.medoid ? 6 : 10, 2];
const MEMBER_KIND = passes ? "pass" : "trip";

/** The box around these lines. Of many, it leaves out the few that go farthest. */
function boxAround(lines, chosen, leftOut = chosen.length > 40 ? 0.03 : 0) {
  if (!chosen.length) return null;
  const sample = chosen.filter((_, i) => i % Math.ceil(chosen.length / 1000) === 0);
  const side = (k) => Float64Array.from(sample, (i) => lines.boxes[4 * i + k]).sort();
  return [0, 1, 2, 3].map((k) => percentile(side(k), k < 2 ? leftOut : 1 - leftOut));
}

function union(...boxes) {
  const known = boxes.filter(Boolean);
  return known.length ? [0, 1, 2, 3].map((k) => (k < 2 ? Math.min : Math.max)(...known.map((box) => box[k]))) : null;
}

const groupStroke = (index, style) => ({ lines: groups.lines, index, thing: { kind: "group", index }, ...style });
const tripStroke = (index, style) => ({ lines: trips.lines, index, thing: { kind: "trip", index }, ...style });
const mostTraffic = (selection) => selection.groups.reduce((most, row) => Math.max(most, row.members.length), 0);

/** Two directions lie side by side. Those with a colour of their own lie on top, and the busiest uppermost. */
function trafficStrokes(selection) {
  const most = mostTraffic(selection);
  const strokes = selection.groups.map(({ group, members: { length: count } }) => {
    const colour = selection.colourOf(group);
    const isMinor = colour === data.colours.others;
    const width = Math.max((WIDEST * count) / most, THINNEST) * (isMinor ? 0.5 : 1);
    // The rarest fade towards the backdrop.
    const strength = isMinor ? Math.min(0.5 + (2.5 * count) / most, 1) : 1;
    const faded = rgb(colour).map((value) => 255 - strength * (255 - value));
    return groupStroke(group, { colour: faded, width, count, isMinor, isAside: true, hasArrows: true });
  });
  return strokes.sort((a, b) => b.isMinor - a.isMinor || a.count - b.count);
}

function bySpeed(selection) {
  const speeds = sectionSpeeds(selection);
  const { low, high, colourOf } = speedScale(speeds);
  const counts = new Map(selection.groups.map((row) => [row.group, row.members.length]));
  const most = mostTraffic(selection);
  const strokes = speeds.flatMap((speed, index) => {
    if (speed == null) return [];
    const thing = { kind: "group", index: sections.group[index], speed };
    const width = Math.max((0.8 * WIDEST * counts.get(thing.index)) / most, 3);
    return { lines: sections.lines, index, thing, colour: colourOf(speed), width, isAside: true, isBare: true };
  });
  const ramp = swatch(`linear-gradient(to right, ${data.colours.speed})`);
  ramp.classList.add("ramp");
  return {
    coloured: null,
    strokes: strokes.sort((a, b) => counts.get(a.thing.index) - counts.get(b.thing.index)),
    legend: low == null ? [] : [["Median speed ", number(low), ramp, `${number(high)} ${sections.speed.unit}`]],
  };
}

function colouredMembers(chosen, selection) {
  const whole = { kind: MEMBER_KIND, lines: members.lines, chosen };
  if (selection.groups[0]?.members.length === chosen.length) {
    return { ...whole, palette: [rgb(selection.colourOf(selection.groups[0].group))] };
  }
  const colours = [data.colours.others, ...data.colours.groups];
  const shades = new Map(selection.groups.map(({ group }) => [group, colours.indexOf(selection.colourOf(group))]));
  const shadeOf = (member) => shades.get(members.group[member]) ?? 0;
  return { ...whole, palette: colours.map(rgb), shadeOf };
}

const someTrips = (chosen, colour) => ({ kind: "trip", lines: trips.lines, chosen, palette: [colour] });

/** The ends of the groups that have a colour, or else the busiest. */
function mainPlaces(selection, state, first) {
  if (!places) return [];
  const ends = first.flatMap((group) => [groups.from[group], groups.to[group]]);
  const traffic = ({ departures, arrivals }) => departures + arrivals;
  const busiest = selection.places.toSorted((a, b) => traffic(b) - traffic(a)).map(({ place }) => place);
  const all = state.tab === "places" || !first.length ? busiest : [...ends, ...(selection.isScoped ? busiest : [])];
  return [...new Set([state.place ?? -1, ...all])].filter((place) => place >= 0);
}

function overview(selection, state) {
  const first = selection.groups.slice(0, data.colours.groups.length).map(({ group }) => group);
  const widest = counted(mostTraffic(selection), words.member, words.members);
  const scene = {
    strokes: trafficStrokes(selection),
    places: mainPlaces(selection, state, first),
    numbered: places || state.group != null ? [] : first,
    legend: first.length > 1 ? [`Width shows traffic, up to ${widest}`] : [],
    box: union(
      boxAround(groups.lines, first),
      boxAround(trips.lines, selection.trips, first.length ? 0.15 : undefined),
    ),
  };
  if (selection.isScoped) {
    const isOfPasses = passes && state.group >= 0;
    scene.coloured =
      passes && !isOfPasses ? someTrips(selection.trips, rgb(INK)) : colouredMembers(selection.members, selection);
    scene.box = union(
      boxAround(scene.coloured.lines, scene.coloured.chosen),
      state.group >= 0 && boxOf(groups.lines, state.group),
      state.place != null && boxOf(places.lines, state.place),
    );
    for (const stroke of scene.strokes) stroke.width = Math.max(0.6 * stroke.width, stroke.isMinor ? 1.2 : THINNEST);
    scene.legend = [];
  }
  if (state.group >= 0) {
    const colour = rgb(selection.colourOf(state.group)).map((value) => 0.6 * value);
    scene.strokes = [groupStroke(state.group, { colour, width: 4, hasArrows: true })];
  }
  if (state.tab === words.odd && state.tab) {
    const chosen = selection.odd.map((row) => odd.trip[row]);
    scene.coloured = someTrips(chosen, rgb(ALERT));
    scene.legend = [[swatch(ALERT), words.odd]];
    if (state.group == null) [scene.strokes, scene.numbered] = [[], []];
  }
  return state.colour === "speed" && sections ? { ...scene, ...bySpeed(selection) } : scene;
}

/** One trip or pass against its usual group. An odd stretch is marked, and framed with its surroundings. */
function closeUp(thing, selection) {
  const isPass = thing.kind === "pass";
  const trip = tripOfThing(thing);
  const row = oddRows.get(trip);
  const own = (isPass ? passes : trips).group?.[thing.index] ?? -1;
  const group = row == null ? own : odd.group[row];
  const scene = { strokes: [], places: [], numbered: [], legend: [], box: boxOf(trips.lines, trip) };
  if (group >= 0) {
    const chosen = selection.groups.find((totals) => totals.group === group)?.members ?? [];
    scene.coloured = { kind: MEMBER_KIND, lines: members.lines, chosen, palette: [rgb(PALE)] };
    scene.strokes.push(groupStroke(group, { colour: rgb(USUAL), width: isPass ? 14 : 8, hasArrows: true }));
    scene.legend.push([swatch(USUAL), `${words.group} ${group}, among its ${words.members}`]);
    scene.box = union(scene.box, boxOf(groups.lines, group));
  } else {
    scene.strokes = trafficStrokes(selection).map((stroke) => ({ ...stroke, width: 1.5, isMinor: true }));
  }
  const stretch = isPass ? [passes.lines, thing.index] : row != null && odd.has_stretch[row] && [odd.lines, row];
  if (stretch) {
    const [lines, index] = stretch;
    scene.strokes.push({ lines, index, thing, colour: rgb(ALERT), width: isPass ? 7 : 9 });
    scene.legend.push([swatch(ALERT), isPass ? "this pass" : "the odd stretch"]);
    const box = boxOf(lines, index);
    const margin = Math.max(box[2] - box[0], box[3] - box[1]);
    const around = (value, k) => (k < 2 ? Math.max(value, box[k] - margin) : Math.min(value, box[k] + margin));
    if (margin) scene.box = union(scene.box.map(around), box);
  }
  scene.strokes.push(tripStroke(trip, { colour: rgb(INK), width: 2.5, hasArrows: true, isBare: Boolean(stretch) }));
  scene.legend.unshift([swatch(INK), `this ${words.trip}`]);
  if (places) scene.places = [...new Set([trips.from[trip], trips.to[trip]])].filter((place) => place >= 0);
  return scene;
}

/** `shown` is the trip or pass on the card, or null. With one, the selection is narrowed by time alone. */
export function sceneOf(selection, state, shown) {
  const scene = shown ? closeUp(shown, selection) : overview(selection, state);
  scene.box ??= boxAround(trips.lines, range(trips.id.length));
  return {
    ...scene,
    backdrop: someTrips(selection.inPeriod),
    legend: scene.legend.map((line) => element("div", {}, line)),
  };
}

/** The strokes that lift a thing above all others while it is pointed at. */
export function highlightOf(thing, scene) {
  const { kind, index } = thing ?? {};
  const style = { colour: rgb(INK), width: 2.5, hasArrows: true };
  if (kind === "trip") return [tripStroke(index, style)];
  if (kind === "pass") return [{ lines: passes.lines, index, ...style }];
  if (kind !== "group") return [];
  const drawn = scene.strokes.filter((stroke) => stroke.thing.kind === kind && stroke.thing.index === index);
  return drawn.map((stroke) => ({ ...stroke, casing: rgb(INK), isMinor: false, isBare: false }));
}
