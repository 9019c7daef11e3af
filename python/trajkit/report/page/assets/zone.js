// Shows dates that are in UTC on the clock of a time zone, by moving every start time of the data.

import { data, odd, passes, stays, trips } from "report/data";

export const ZONES = data.clock === "dates" ? Intl.supportedValuesOf("timeZone") : [];
// In seconds. A zone changes its offset only at a multiple of this.
const QUARTER = 900;
const originals = [trips, passes, stays, odd].filter((table) => table?.start).map((table) => [table, table.start]);

function shifter(timeZone) {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const offsets = new Map();
  return (time) => {
    if (time == null) return null;
    const quarter = Math.floor(time / QUARTER);
    if (!offsets.has(quarter)) {
      const [, sign, hours, minutes] = /GMT([+-])(\d+):(\d+)/.exec(format.format(1000 * time)) ?? ["", "+", 0, 0];
      offsets.set(quarter, (sign === "+" ? 1 : -1) * (3600 * hours + 60 * minutes));
    }
    return time + offsets.get(quarter);
  };
}

/** With none of the `ZONES`, times are as the data has them. */
export function useZone(zone) {
  const shift = ZONES.includes(zone) && shifter(zone);
  for (const [table, start] of originals) table.start = shift ? start.map(shift) : start;
}
