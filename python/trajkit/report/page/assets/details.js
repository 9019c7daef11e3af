// The words about things: the heading of a selection, the card of one trip or pass, and the tip under the pointer.

import { data, groups, odd, oddRows, passes, places, textAt, tripOfThing, trips } from "report/data";
import { byId, element, fill, swatch } from "report/dom";
import {
  capital,
  counted,
  duration,
  fullDay,
  groupLabel,
  groupName,
  length,
  moment,
  number,
  placeName,
  words,
} from "report/format";
import { whyOdd } from "report/sentences";
import { addressOf, cleared, NOTHING_SHOWN, narrowing, TIME_KEYS } from "report/state";
import { hasTimeFilter } from "report/time";

const IN_NONE = `${groups.medoid ? "in" : "on"} no ${words.group}`;
const link = (changes, ...text) => element("a", { href: addressOf(changes) }, text);
const placeLink = (place) => (place < 0 ? placeName(place) : link(narrowing({ place }), placeName(place)));
const groupLink = (group) => link(narrowing({ group }), group < 0 ? "none" : groupLabel(group));
const endLinks = (table, i) => [placeLink(table.from[i]), " → ", placeLink(table.to[i])];
const endNames = (table, i) => `${placeName(table.from[i])} → ${placeName(table.to[i])}`;
const joined = (parts) => parts.filter(Boolean).flatMap((part, i) => (i ? [" · ", part] : [part]));

function groupFacts(totals) {
  if (!totals) return [];
  const typical = totals.median != null && `${duration(totals.median)}, and 90% within ${duration(totals.p90)}`;
  return [totals.length == null ? "all its legs are cut short by the recording" : length(totals.length), typical];
}

function title({ group, vehicle, place, trip, text }, selection) {
  if (group === -1) return `${capital(words.trips)} ${IN_NONE}`;
  if (group != null) {
    return [swatch(selection.colourOf(group)), capital(groupName(group)), places && [": ", endLinks(groups, group)]];
  }
  if (vehicle != null) return `Vehicle ${trips.vehicle.values[vehicle]}`;
  if (place != null) return `From and to ${placeName(place)}`;
  return trip != null ? `Trip ${trips.id[trip]}` : text ? `With “${text}” in an id or a name` : null;
}

export function drawHeading(selection, state) {
  const rest = `${counted(selection.ungrouped, words.trip, words.trips)} ${IN_NONE}`;
  const facts = [
    ...(state.group >= 0 ? groupFacts(selection.groups[0]) : []),
    !selection.isScoped && selection.ungrouped && groups.lines.count && link(narrowing({ group: -1 }), rest),
    hasTimeFilter(state) && ["only the chosen times: ", link(cleared(TIME_KEYS), "show any time")],
  ];
  const everything = `All ${groups.lines.count ? `${words.group}s` : words.trips}`;
  fill(
    byId("heading"),
    selection.isScoped && element("p", {}, link(narrowing(), `← ${everything}`)),
    element("h2", {}, title(state, selection) ?? everything),
    element("p", {}, joined(facts)),
  );
}

function period(table, i) {
  const start = table.start?.[i];
  return start != null && `${moment(start, fullDay)}, for ${duration(table.duration[i])}`;
}

const nameOf = (thing) => `${thing.kind === "pass" ? "Pass of" : capital(words.trip)} ${trips.id[tripOfThing(thing)]}`;

/** `thing` is a trip, a pass or null. */
export function drawCard(thing) {
  byId("charts").hidden = Boolean(thing);
  if (!thing) return fill(byId("card"));
  const [table, i, trip] = [thing.kind === "pass" ? passes : trips, thing.index, tripOfThing(thing)];
  const [group, vehicle] = [table.group?.[i], trips.vehicle?.codes[trip]];
  const compared = oddRows.has(trip) ? odd.group[oddRows.get(trip)] : -1;
  const facts = [
    [words.group, group != null && groupLink(group)],
    ["compared with", compared >= 0 && compared !== group && groupLink(compared)],
    ["trip", passes?.trip.includes(trip) && link(narrowing({ trip }), `all passes of ${trips.id[trip]}`)],
    ["vehicle", vehicle != null && link(narrowing({ vehicle }), textAt(trips.vehicle, trip))],
    ["way", places && Math.max(trips.from[i], trips.to[i]) >= 0 && endLinks(trips, i)],
    ["time", period(table, i)],
    ["length", length(table.length[i]) + (table.cut_short?.[i] ? ", cut short by the recording" : "")],
    ...trips.columns.map((column) => [column.name, textAt(column, trip)]),
  ];
  const rows = facts.filter(([, value]) => value);
  fill(
    byId("card"),
    element("h3", {}, nameOf(thing)),
    element("a", { class: "close", href: addressOf(NOTHING_SHOWN) }, "Close"),
    oddRows.has(trip) && element("p", {}, whyOdd(oddRows.get(trip))),
    element("dl", {}, ...rows.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])),
  );
}

/** The name of a thing on the map, and a line about it. A section of a corridor has a `speed`. */
export function describe(thing, selection) {
  const { kind, index, speed } = thing;
  let [name, facts] = [];
  if (kind === "group") {
    const totals = selection.groups.find(({ group }) => group === index);
    name = capital(groupName(index)) + (places ? `: ${endNames(groups, index)}` : "");
    facts = [
      speed != null && `${number(speed)} ${data.sections.speed.unit} here`,
      totals && counted(totals.members.length, words.member, words.members),
      ...groupFacts(totals),
    ];
  } else if (kind === "place") {
    const totals = selection.places.find(({ place }) => place === index);
    name = capital(placeName(index));
    facts = totals ? [counted(totals.departures, "departure"), counted(totals.arrivals, "arrival")] : [];
  } else {
    const table = kind === "pass" ? passes : trips;
    name = nameOf(thing);
    facts = [table.group && groupName(table.group[index]), period(table, index)];
  }
  return [element("b", {}, name), joined(facts)];
}
