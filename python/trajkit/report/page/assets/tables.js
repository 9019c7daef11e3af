// The tables of a selection: their rows, their columns, and the thing that each row stands for.

import { data, groups, odd, passes, places, stays, textAt, tripOf, trips } from "report/data";
import { element, swatch } from "report/dom";
import { day, duration, exactTime, length, moment, number, placeLabel, timeOfDay, whole, words } from "report/format";

// A short text is not broken over lines.
const showText = (cell) => element("span", { title: cell, class: cell?.length < 14 ? "short" : null }, cell ?? "-");
// A column has a title, the `value` that is sorted and exported, and a way to `show` it. Some are only exported.
const text = (title, value) => ({ title, value, kind: "text", show: showText });
const amount = (title, value, show = whole) => ({ title, value, kind: "number", show });
const exported = (column) => column && { ...column, isHidden: true };

function time(title, value) {
  const inTwoParts = (cell) => [element("span", {}, day(cell)), " ", element("span", {}, timeOfDay(cell))];
  const show = (cell) => (cell != null && data.clock === "dates" ? inTwoParts(cell) : moment(cell));
  return data.clock && { title, value, kind: "time", show, exact: exactTime };
}

const period = (table, rowOf = (row) => row) => [
  time("start", (row) => table.start[rowOf(row)]),
  data.clock && amount("duration", (row) => table.duration[rowOf(row)], duration),
];

function place(title, placeOf) {
  return places && text(title, (row) => (placeOf(row) < 0 ? null : placeLabel(placeOf(row))));
}

function group(groupOf, { colourOf }) {
  const show = (cell) => (cell < 0 ? "none" : [swatch(colourOf(cell)), String(cell)]);
  return { title: words.group, value: groupOf, kind: "group", show };
}

const id = (tripAt) => text("id", (row) => trips.id[tripAt(row)]);
const vehicle = (tripAt) => trips.vehicle && text("vehicle", (row) => textAt(trips.vehicle, tripAt(row)));
const kept = (tripAt) => trips.columns.map((column) => text(column.name, (row) => textAt(column, tripAt(row))));

function groupTable(selection) {
  return {
    name: `${words.group}s`,
    rows: selection.groups,
    thing: (row) => ({ kind: "group", index: row.group }),
    columns: [
      group((row) => row.group, selection),
      groups.name && text("name", (row) => groups.name[row.group]),
      ...["from", "to"].map((side) => place(side, (row) => groups[side][row.group])),
      groups.medoid && text("medoid", (row) => trips.id[groups.medoid[row.group]]),
      amount(groups.medoid ? "size" : words.members, (row) => row.members.length),
      passes && amount("trips", (row) => row.trips),
      exported(trips.vehicle && amount("vehicles", (row) => row.vehicles)),
      amount("length", (row) => row.length, length),
      data.clock && amount("duration", (row) => row.median, duration),
      exported(data.clock && amount("p90_duration", (row) => row.p90)),
    ],
    note: `${passes ? "Durations" : data.clock ? "Lengths and durations" : "Lengths"} are medians${places ? ", less legs that are cut short" : ""}.`,
  };
}

function passTable(selection, state) {
  const corridor = group((pass) => passes.group[pass], selection);
  return {
    name: "passes",
    rows: selection.members,
    thing: (index) => ({ kind: "pass", index }),
    sort: "start",
    columns: [
      id(tripOf),
      exported(vehicle(tripOf)),
      state.group == null ? corridor : exported(corridor),
      ...period(passes),
      amount("length", (pass) => passes.length[pass], length),
    ],
  };
}

function tripTable(selection, state) {
  const itself = (trip) => trip;
  const inGroup = trips.group && group((trip) => trips.group[trip], selection);
  const [from, to] = ["from", "to"].map((side) => place(side, (trip) => trips[side][trip]));
  const hasEnds = state.place != null || state.vehicle != null;
  // The id of a leg names its vehicle.
  const hasVehicle = !places && state.vehicle == null;
  const distance = amount("length", (trip) => trips.length[trip], length);
  return {
    name: words.trips,
    rows: selection.trips,
    thing: (index) => ({ kind: "trip", index }),
    sort: "start",
    columns: [
      id(itself),
      hasVehicle ? vehicle(itself) : exported(vehicle(itself)),
      state.group == null ? inGroup : exported(inGroup),
      ...[from, to].map((column) => (hasEnds ? column : exported(column))),
      ...period(trips),
      (hasEnds && places) || (hasVehicle && trips.vehicle && data.clock && state.group == null && !passes)
        ? exported(distance)
        : distance,
      exported(trips.cut_short && amount("cut_short", (trip) => trips.cut_short[trip])),
      ...kept(itself).map(exported),
    ],
  };
}

function oddTable(selection) {
  const tripAt = (row) => odd.trip[row];
  const [start, lasting] = period(trips, tripAt);
  const reason = text("reason", (row) => textAt(odd.reason, row));
  return {
    name: words.odd,
    rows: selection.odd,
    thing: (row) => ({ kind: "trip", index: tripAt(row) }),
    columns: [
      id(tripAt),
      exported(vehicle(tripAt)),
      group((row) => (places ? odd.group[row] : trips.group[tripAt(row)]), selection),
      places && reason,
      start,
      exported(lasting),
      amount("score", (row) => odd.score[row], number),
      ...["offset", "extra_length", "delay"].map((name) => exported(places && amount(name, (row) => odd[name][row]))),
    ],
    note: `Those that score ${odd.from} or more.`,
  };
}

function vehicleTable(selection) {
  return {
    name: "vehicles",
    rows: selection.vehicles,
    thing: (row) => ({ kind: "vehicle", index: row.vehicle }),
    sort: `-${words.trips}`,
    columns: [
      text("vehicle", (row) => trips.vehicle.values[row.vehicle]),
      amount(words.trips, (row) => row.trips.length),
      amount("length", (row) => row.length, length),
      time("first", (row) => row.first),
      time("last", (row) => row.last),
    ],
  };
}

function placeTable(selection) {
  return {
    name: "places",
    rows: selection.places,
    thing: (row) => ({ kind: "place", index: row.place }),
    sort: "-departures",
    columns: [
      place("place", (row) => row.place),
      amount("departures", (row) => row.departures),
      amount("arrivals", (row) => row.arrivals),
    ],
  };
}

function stayTable(selection, state) {
  const vehicles = new Map(trips.vehicle.values.map((name, index) => [name, index]));
  return {
    name: "stays",
    rows: selection.stays,
    // A stay leads to its place, or from there to its vehicle.
    thing(stay) {
      if (state.place == null && stays.place[stay] >= 0) return { kind: "place", index: stays.place[stay] };
      const index = vehicles.get(textAt(stays.vehicle, stay));
      return index == null ? null : { kind: "vehicle", index };
    },
    sort: "start",
    columns: [
      text("vehicle", (stay) => textAt(stays.vehicle, stay)),
      place("place", (stay) => stays.place[stay]),
      ...period(stays),
    ],
  };
}

/** Those that say something about this selection, in the order of their tabs. */
export function tablesOf(selection, state) {
  const makers = [
    state.group == null && groups.lines.count && groupTable,
    passes && state.group !== -1 && groups.lines.count && passTable,
    (state.trip == null || !groups.lines.count) && tripTable,
    odd.trip.length && oddTable,
    state.vehicle == null && state.trip == null && trips.vehicle && vehicleTable,
    state.place == null && places?.name.length && placeTable,
    selection.stays && stays.place.length && stayTable,
  ];
  const tables = makers.filter(Boolean).map((make) => make(selection, state));
  return tables.map((table) => ({ ...table, columns: table.columns.filter(Boolean) }));
}

/** A search or a narrowing starts on what it has found, and all else on the groups. */
export function chosenTable(tables, state, selection) {
  const first = state.text || state.vehicle != null ? words.trips : selection.isScoped ? words.members : null;
  const named = (name) => tables.find((table) => table.name === name);
  return (
    named(state.tab) ??
    (state.place == null ? named(first) : null) ??
    tables.find(({ rows }) => rows.length) ??
    tables[0]
  );
}
