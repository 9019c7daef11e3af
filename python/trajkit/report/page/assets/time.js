// The filter on time: its test, and its form. A trip, pass or stay counts by when it starts.

import { data, stays, trips } from "report/data";
import { byId } from "report/dom";
import { exactTime, fullDay, moment } from "report/format";
import { cleared, go, NOTHING_SHOWN, TIME_KEYS } from "report/state";
import { ZONES } from "report/zone";

const HAS_DATES = data.clock === "dates";
const modulo = (value, size) => ((value % size) + size) % size;
export const hourOf = (time) => modulo(Math.floor(time / 3600), 24);
// The first of January 1970 was a Thursday.
const isWeekend = (time) => modulo(Math.floor(time / 86400) + 3, 7) >= 5;

function parse(text) {
  const time = HAS_DATES ? Date.parse(`${text}Z`) / 1000 : Number(text);
  return Number.isFinite(time) ? time : null;
}

export const hasTimeFilter = (state) => Boolean(data.clock) && TIME_KEYS.some((key) => key in state);

/** The hours may run across midnight. An unknown time passes no filter. */
export function timeFilter(state) {
  if (!hasTimeFilter(state)) return () => true;
  const { days, hour = 0, until = 24 } = state;
  const [from, before] = [parse(state.from) ?? -Infinity, parse(state.before) ?? Infinity];
  const hours = modulo(until - hour, 24) || 24;
  return (time) =>
    time != null &&
    time >= from &&
    time < before &&
    modulo(hourOf(time) - hour, 24) < hours &&
    (!days || isWeekend(time) === (days === "weekends"));
}

function inWords({ from, before, days, hour, until }) {
  const parts = [];
  if (parse(from) != null) parts.push(`from ${moment(parse(from))}`);
  if (parse(before) != null) parts.push(`before ${moment(parse(before))}`);
  if (days) parts.push(days === "weekends" ? "weekends" : "weekdays");
  if (hour || until) parts.push(`${hour ?? 0}:00 to ${until ?? 24}:00`);
  return parts.join(", ");
}

/** The first and the last known time, or none. */
function extent() {
  let [first, last] = [Infinity, -Infinity];
  for (const table of [trips, stays ?? { start: [] }]) {
    for (let i = 0; i < table.start.length; i++) {
      if (table.start[i] == null) continue;
      first = Math.min(first, table.start[i]);
      last = Math.max(last, table.start[i] + table.duration[i]);
    }
  }
  return first <= last ? [first, last] : [];
}

/** Returns what the form's fields hold when nothing is filtered. A date is easier to change than to type. */
function showPeriod(zone) {
  const [first, last] = extent();
  const ends = HAS_DATES ? [...new Set([first, last].map(fullDay))] : [`times ${moment(first)}`, moment(last)];
  byId("period").textContent = ` · ${ends.join(" to ")}${ZONES.includes(zone) ? `, ${zone} time` : ""}`;
  if (!HAS_DATES) return {};
  const midnight = (days) =>
    exactTime(86400 * days)
      .slice(0, -3)
      .replace(" ", "T");
  return { from: midnight(Math.floor(first / 86400)), before: midnight(Math.floor(last / 86400) + 1) };
}

/** Returns the function that shows a state in the form. */
export function timeForm() {
  const popup = byId("time");
  if (!popup || !extent().length) {
    popup?.remove();
    return () => {};
  }
  const form = popup.querySelector("form");
  form.elements.zone?.append(...ZONES.map((zone) => new Option(zone.replaceAll("_", " "), zone)));
  let [blank, zone] = [{}, null];
  form.onchange = ({ target: { name, value } }) =>
    go({ [name]: value === blank[name] ? null : value, ...NOTHING_SHOWN }, { replace: true });
  form.onsubmit = (event) => event.preventDefault();
  form.onreset = (event) => {
    event.preventDefault();
    popup.open = false;
    popup.firstElementChild.focus();
    go(cleared(TIME_KEYS));
  };
  return (state) => {
    if (state.zone !== zone) [blank, zone] = [showPeriod(state.zone), state.zone];
    for (const field of form.querySelectorAll("[name]")) {
      if (field !== document.activeElement) field.value = state[field.name] ?? blank[field.name] ?? "";
    }
    popup.classList.toggle("active", hasTimeFilter(state));
    popup.firstElementChild.textContent = inWords(state) || "Any time";
  };
}
