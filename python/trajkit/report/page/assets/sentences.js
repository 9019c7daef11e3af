// Why a trip is odd, in words.

import { data, odd, textAt, trips } from "report/data";
import { day, duration, groupName, length, moment, number, timeOfDay, words } from "report/format";

/** With the day, if that is not the one on which the trip began. */
function when(row) {
  const [left, start] = [odd.start?.[row], trips.start?.[odd.trip[row]]];
  if (left == null) return "";
  const isSameDay = data.clock === "dates" && start != null && day(left) === day(start);
  return ` at ${isSameDay ? timeOfDay(left) : moment(left)}`;
}

function detour(row, group) {
  const [spreads, extra, lasting] = [odd.spreads[row], odd.extra_length[row], odd.duration?.[row]];
  const usual = spreads == null ? "" : `, which is ${number(spreads)} times the usual spread there`;
  const far = `up to ${length(odd.offset[row])} away${usual}`;
  if (!odd.has_left[row]) return `It began off ${group}, ${far}.`;
  if (!odd.came_back[row]) return `It left ${group}${when(row)}, got ${far}, and did not come back.`;
  const back = lasting ? ` It was back after ${duration(lasting)}.` : "";
  return `It left ${group}${when(row)} and got ${far}.${back}${extra > 0 ? ` That added ${length(extra)}.` : ""}`;
}

function withoutGroup(row) {
  const [driven, offset] = [odd.driven[row], odd.offset[row]];
  const others = driven == null ? "" : `, and others have gone along ${Math.floor(100 * driven)}% of its way`;
  const far = offset > 0 && driven < 1 ? ` It got ${length(offset)} away from all other traffic.` : "";
  return `It follows no ${words.group}${others}.${far}`;
}

function reason(row) {
  const group = odd.group[row] < 0 ? "the ways of all other traffic" : groupName(odd.group[row]);
  switch (textAt(odd.reason, row)) {
    case "detour":
      return detour(row, group);
    case "wrong way":
      return odd.group[row] < 0 ? "It went against all other traffic." : `It went the wrong way along ${group}.`;
    case "slow":
      return `It kept to ${group}, but took ${duration(odd.delay[row])} longer than usual.`;
    case "cut short":
      return `It covers only a part of ${group}.`;
    case "no route":
      return withoutGroup(row);
    default:
      return odd.group[row] < 0 ? "" : `It has no one stretch that sets it apart from ${group}.`;
  }
}

/** `row` is one of `odd`. */
export function whyOdd(row) {
  const neighbour = odd.spans_legs[row] ? " The odd stretch takes in the vehicle's leg before or after this one." : "";
  if (data.kind === "routes") return reason(row) + neighbour;
  const usual = trips.group[odd.trip[row]] < 0 ? "usual" : "is usual in its cluster";
  return `Its nearest neighbours are ${number(odd.score[row])} times as far away as ${usual}. ${reason(row)}`;
}
