// Numbers, times and names in words.

import { data, groups, places, trips } from "report/data";

export const words = {
  routes: { group: "route", trip: "leg", trips: "legs", member: "leg", members: "legs", odd: "odd legs" },
  corridors: { group: "corridor", trip: "trip", trips: "trips", member: "pass", members: "passes" },
  clusters: {
    group: "cluster",
    trip: "trajectory",
    trips: "trajectories",
    member: "trajectory",
    members: "trajectories",
    odd: "outliers",
  },
}[data.kind];

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
const WEEKDAY = new Intl.DateTimeFormat("en-GB", { weekday: "short", timeZone: "UTC" });

export const whole = (count) => WHOLE.format(count);
export const counted = (count, one, several = `${one}s`) => `${whole(count)} ${count === 1 ? one : several}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const number = (value) => (value == null ? "-" : (Math.abs(value) >= 100 ? WHOLE : THREE_DIGITS).format(value));

/** `units` are pairs of a name and a size, with the least value that is given in each, from the largest down. */
function amount(value, units) {
  if (value == null) return "-";
  const [name, size] = units.find(([, , least]) => Math.abs(value) >= least);
  return `${number(value / size)}\u00a0${name}`;
}

const METRES = [
  ["km", 1000, 1000],
  ["m", 1, 0],
];
const SECONDS = [
  ["days", 86400, 2 * 86400],
  ["h", 3600, 7200],
  ["min", 60, 120],
  ["s", 1, 0],
];
export const length = (value) => (data.plane === "planar" ? number(value) : amount(value, METRES));
export const duration = (value) => (data.clock === "numbers" ? number(value) : amount(value, SECONDS));

const dateOf = (seconds) => new Date(Math.round(1000 * seconds));
/** As a spreadsheet or a program reads it. */
export function exactTime(time) {
  if (time == null || data.clock !== "dates") return time;
  return dateOf(time)
    .toISOString()
    .replace("T", " ")
    .replace(/(\.000)?Z/, "");
}
const yearOf = (time) => dateOf(time).getUTCFullYear();
const firstStart = trips.start?.find((start) => start != null);
const NEEDS_YEAR = trips.start?.some((start) => start != null && Math.abs(start - firstStart) > 150 * 86400);
export const day = (time) => DAY.format(dateOf(time)) + (NEEDS_YEAR ? ` ${yearOf(time)}` : "");
export const fullDay = (time) => `${WEEKDAY.format(dateOf(time))} ${DAY.format(dateOf(time))} ${yearOf(time)}`;
export const timeOfDay = (time) => exactTime(time).split(" ")[1].slice(0, 5);

/** `asDay` is one of the two forms above. */
export function moment(time, asDay = day) {
  if (time == null) return "-";
  return data.clock === "dates"
    ? `${asDay(time)} ${timeOfDay(time)}`
    : String(Number(Math.abs(time) >= 100 ? time.toFixed(1) : time.toPrecision(4)));
}

/** The name of a place, or its number. */
export const placeLabel = (place) => places.name[place] ?? "-";
export const isNamed = (place) => places.name[place] !== String(place);
export const placeName = (place) => (place < 0 ? "no place" : isNamed(place) ? placeLabel(place) : `place ${place}`);

/** Its number, with any name. */
export const groupLabel = (group) => `${group}${groups.name?.[group] ? ` (${groups.name[group]})` : ""}`;
export const groupName = (group) => (group < 0 ? `no ${words.group}` : `${words.group} ${groupLabel(group)}`);
