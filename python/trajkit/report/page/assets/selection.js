// The trips, members and stays that a state selects, and their totals by group, vehicle and place.

import { data, groups, members, odd, passes, places, range, stays, textAt, tripOf, trips } from "report/data";
import { isNamed } from "report/format";
import { hasTimeFilter, timeFilter } from "report/time";

const ALL_TRIPS = range(trips.id.length);
const ALL_MEMBERS = passes ? range(passes.trip.length) : ALL_TRIPS;
const IS_GROUPED = new Uint8Array(trips.id.length);
for (const member of ALL_MEMBERS) IS_GROUPED[tripOf(member)] = members.group[member] >= 0;

/** Interpolated between ranks, as in the CSV files. It is null if there are no values. */
export function percentile(sorted, share) {
  if (!sorted.length) return null;
  const rank = share * (sorted.length - 1);
  const below = Math.floor(rank);
  return sorted[below] + (rank - below) * (sorted[Math.ceil(rank)] - sorted[below]);
}

/** The known values of these members, in rising order. A leg that is cut short has no true length or duration. */
export function sortedValues(column, chosen) {
  const values = new Float64Array(chosen.length);
  let count = 0;
  for (const member of column ? chosen : []) {
    if (column[member] != null && !members.cut_short?.[member]) values[count++] = column[member];
  }
  return values.subarray(0, count).sort();
}

/** A test of whether the id, the vehicle, a kept column, the group or a place of a trip has that text in it. */
function searchFor(text) {
  const fold = (name) => name.normalize().toLowerCase();
  const wanted = fold(text);
  const has = (name) => fold(name).includes(wanted);
  const columns = [trips.vehicle ?? [], trips.columns].flat().map(({ values, codes }) => [values.map(has), codes]);
  if (groups.name) columns.push([groups.name.map(has), trips.group]);
  const named = places?.name.map((name, place) => isNamed(place) && has(name));
  if (named) columns.push([named, trips.from], [named, trips.to]);
  return (trip) => has(trips.id[trip]) || columns.some(([found, codes]) => found[codes[trip]]);
}

function tripScope({ vehicle, place, trip, text }) {
  if (vehicle != null) return (i) => trips.vehicle.codes[i] === vehicle;
  if (place != null) return (i) => trips.from[i] === place || trips.to[i] === place;
  if (trip != null) return (i) => i === trip;
  return text ? searchFor(text) : null;
}

function stayScope({ group, vehicle, place, text }) {
  if (vehicle != null) return (i) => textAt(stays.vehicle, i) === trips.vehicle.values[vehicle];
  if (place != null) return (i) => stays.place[i] === place;
  return group == null && !text ? () => true : null;
}

/** A map from each key to the items that have it. */
function gather(items, keyOf) {
  const found = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (found.has(key)) found.get(key).push(item);
    else found.set(key, [item]);
  }
  return found;
}

function groupTotals(chosen, group) {
  const durations = sortedValues(members.duration, chosen);
  const distinct = (keyOf) => new Set(chosen.map(keyOf)).size;
  return {
    group,
    members: chosen,
    trips: passes ? distinct(tripOf) : chosen.length,
    vehicles: trips.vehicle && distinct((member) => trips.vehicle.codes[tripOf(member)]),
    length: groups.length?.[group] ?? percentile(sortedValues(members.length, chosen), 0.5),
    median: percentile(durations, 0.5),
    p90: percentile(durations, 0.9),
  };
}

/** The busiest have a colour each, and keep the one that they have when nothing is selected. */
function coloursOf(ranked) {
  const { groups: palette } = data.colours;
  const usual = (group) => palette[usualRanks.get(group)];
  const first = ranked.slice(0, palette.length).map(({ group }) => group);
  const free = palette.filter((colour) => !first.map(usual).includes(colour));
  return new Map(first.map((group) => [group, usual(group) ?? free.shift()]));
}

/** Corridors are numbered by the length that is travelled on them, and keep that order. */
function rankedGroups(chosen) {
  const found = [...gather(chosen, (member) => members.group[member])].filter(([group]) => group >= 0);
  found.sort(([a, ofA], [b, ofB]) => (passes ? 0 : ofB.length - ofA.length) || a - b);
  return found.map(([group, own]) => groupTotals(own, group));
}

const allGroups = rankedGroups(ALL_MEMBERS);
const usualRanks = new Map(allGroups.map(({ group }, rank) => [group, rank]));

function placeTotals(chosen, withUnused) {
  const totals = places.name.map((_, place) => ({ place, departures: 0, arrivals: 0 }));
  for (const trip of chosen) {
    if (trips.from[trip] >= 0) totals[trips.from[trip]].departures++;
    if (trips.to[trip] >= 0) totals[trips.to[trip]].arrivals++;
  }
  return totals.filter(({ departures, arrivals }) => withUnused || departures || arrivals);
}

function vehicleTotals(chosen) {
  return [...gather(chosen, (trip) => trips.vehicle.codes[trip])].map(([vehicle, own]) => {
    const totals = { vehicle, trips: own, length: 0, first: null, last: null };
    for (const trip of own) {
      totals.length += trips.length[trip];
      const start = trips.start?.[trip];
      if (start == null) continue;
      totals.first = Math.min(totals.first ?? start, start);
      totals.last = Math.max(totals.last ?? start, start + trips.duration[trip]);
    }
    return totals;
  });
}

/** A pass has its own time. A trip is selected with any of its passes, and group -1 is the trips that have none. */
function selectPasses(state, inPeriod, inScope, isInTime) {
  const timely = ALL_MEMBERS.filter((pass) => isInTime(passes.start?.[pass]));
  if (state.group === -1) return [inPeriod.filter((trip) => !IS_GROUPED[trip]), []];
  if (state.group == null) {
    return inScope ? [inPeriod.filter(inScope), timely.filter((pass) => inScope(tripOf(pass)))] : [inPeriod, timely];
  }
  const chosen = timely.filter((pass) => passes.group[pass] === state.group);
  return [[...new Set(chosen.map(tripOf))], chosen];
}

function selectTrips({ group }, inPeriod, inScope) {
  const isChosen = group == null ? inScope : (trip) => trips.group[trip] === group;
  const chosen = isChosen ? inPeriod.filter(isChosen) : inPeriod;
  return [chosen, chosen];
}

export function select(state) {
  const [isInTime, inScope, isOwnStay] = [timeFilter(state), tripScope(state), stays && stayScope(state)];
  const inPeriod = hasTimeFilter(state) ? ALL_TRIPS.filter((trip) => isInTime(trips.start[trip])) : ALL_TRIPS;
  const [chosenTrips, chosenMembers] = (passes ? selectPasses : selectTrips)(state, inPeriod, inScope, isInTime);
  const isScoped = Boolean(inScope) || state.group != null;
  const isAll = !isScoped && !hasTimeFilter(state);
  const ranked = isAll ? allGroups : rankedGroups(chosenMembers);
  const colours = coloursOf(ranked);
  const isChosen = new Uint8Array(trips.id.length);
  for (const trip of chosenTrips) isChosen[trip] = 1;
  // An odd leg also belongs to the route that it has left, or gone against.
  const isCompared = (row) =>
    places && state.group >= 0 && odd.group[row] === state.group && isInTime(trips.start?.[odd.trip[row]]);
  return {
    isScoped,
    inPeriod,
    trips: chosenTrips,
    members: chosenMembers,
    groups: ranked,
    ungrouped: chosenTrips.filter((trip) => !IS_GROUPED[trip]).length,
    colourOf: (group) => colours.get(group) ?? data.colours.others,
    odd: range(odd.trip.length).filter((row) => isChosen[odd.trip[row]] || isCompared(row)),
    vehicles: trips.vehicle && vehicleTotals(chosenTrips),
    places: places && placeTotals(chosenTrips, isAll),
    stays: isOwnStay && range(stays.place.length).filter((stay) => isOwnStay(stay) && isInTime(stays.start[stay])),
  };
}
