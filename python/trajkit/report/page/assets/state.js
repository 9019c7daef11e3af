// What the reader has chosen. It is kept in the address, so that a reload, the back button and a link all work.

import { groups, passes, places, trips } from "report/data";

/** The keys that narrow the tables to one thing, of which at most one is set. */
export const SCOPES = ["group", "vehicle", "place", "trip", "text"];
export const TIME_KEYS = ["from", "before", "days", "hour", "until"];
// The whole numbers, each with its least value and the first that is too large.
const RANGES = {
  group: [-1, groups.lines.count],
  vehicle: [0, trips.vehicle?.values.length],
  place: [0, places?.name.length],
  trip: [0, passes && trips.id.length],
  shownTrip: [0, trips.id.length],
  shownPass: [0, passes?.trip.length],
  hour: [1, 24],
  until: [1, 24],
};

export function readState() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  for (const [key, [least, end]] of Object.entries(RANGES)) {
    const value = Number(state[key]);
    if (Number.isInteger(value) && value >= least && value < end) state[key] = value;
    else delete state[key];
  }
  return state;
}

/** The address of the present state with these changes. A key that is null or empty is removed. */
export function addressOf(changes) {
  const entries = Object.entries({ ...readState(), ...changes }).filter(([, value]) => value != null && value !== "");
  return `#${new URLSearchParams(entries)}`;
}

export const cleared = (keys) => Object.fromEntries(keys.map((key) => [key, null]));
export const NOTHING_SHOWN = cleared(["shownTrip", "shownPass"]);
/** The changes that narrow to one thing, or with none widen to everything. The filter on time stays. */
export const narrowing = (scope) => ({ ...cleared([...SCOPES, "tab", "sort"]), ...NOTHING_SHOWN, ...scope });

/** A thing is a group, vehicle, place, trip or pass, as `{kind, index}`. */
export function opening({ kind, index }) {
  if (kind === "trip") return { ...NOTHING_SHOWN, shownTrip: index };
  if (kind === "pass") return { ...NOTHING_SHOWN, shownPass: index };
  return narrowing({ [kind]: index });
}

/** With `replace`, the back button skips the present state. */
export function go(changes, { replace = false } = {}) {
  const address = new URL(addressOf(changes), location.href).href;
  if (address === location.href) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event("popstate"));
}
