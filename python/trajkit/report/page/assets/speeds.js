// The median speed on each section of the corridors, over the selected passes, and its colour.

import { data, sections } from "report/data";
import { rgb } from "report/dom";
import { percentile } from "report/selection";

// The colours span the speeds between these percentiles.
const RANGE = [0.03, 0.97];

/** For each section a speed in the unit that is shown, or null. */
export function sectionSpeeds(selection) {
  const chosen = new Set(selection.members);
  let first = 0;
  return sections.samples.flatMap(({ passes, durations }) => {
    const count = durations.length / passes.length;
    const rows = passes.map((_, row) => row).filter((row) => chosen.has(passes[row]));
    const lengths = sections.length.slice(first, first + count);
    first += count;
    return lengths.map((length, k) => {
      const known = rows.map((row) => durations[row * count + k]).filter((value) => value != null);
      const median = percentile(Float64Array.from(known).sort(), 0.5);
      return median ? (sections.speed.factor * length) / median : null;
    });
  });
}

export function speedScale(speeds) {
  const sorted = Float64Array.from(speeds.filter((speed) => speed != null)).sort();
  const [low, high] = RANGE.map((share) => percentile(sorted, share));
  const stops = data.colours.speed.map(rgb);
  function colourOf(speed) {
    const share = high > low ? Math.min(Math.max((speed - low) / (high - low), 0), 1) : 0.5;
    const at = share * (stops.length - 1);
    const [below, above] = [stops[Math.floor(at)], stops[Math.ceil(at)]];
    return below.map((value, k) => value + (at % 1) * (above[k] - value));
  }
  return { low, high, colourOf };
}
