// Bar charts of when the selected members start, and of how long they take.

import { data, members } from "report/data";
import { byId, element, fill } from "report/dom";
import { counted, duration, number, whole, words } from "report/format";
import { percentile, sortedValues } from "report/selection";
import { go } from "report/state";
import { hourOf } from "report/time";

const BINS = 24;

/** `nameOf` gives the words for a bar, and `onChoose` is told of a click on one. */
function chart({ title, remark, counts, ticks, nameOf, onChoose }) {
  const most = Math.max(...counts);
  const bars = counts.map((count, bin) => {
    const label = `${nameOf(bin)}: ${counted(count, words.member, words.members)}`;
    const style = `--share: ${count && Math.max((100 * count) / most, 2)}%`;
    return element("div", { role: "img", title: label, style, onclick: onChoose && (() => onChoose(bin)) });
  });
  return element(
    "figure",
    {},
    element("figcaption", {}, element("b", {}, title), remark ?? `up to ${whole(most)}`),
    element("div", { class: onChoose ? "bars hours" : "bars" }, bars),
    element("div", { class: "axis" }, ...ticks.map((tick) => element("span", {}, tick))),
  );
}

/** The bars span the values up to that percentile, and the last takes those beyond it too. */
function histogram(sorted, share, format) {
  const [low, high] = [sorted[0], percentile(sorted, share)];
  const width = (high - low) / BINS;
  const counts = new Array(width ? BINS : 1).fill(0);
  for (const value of sorted) counts[width && Math.min(Math.floor((value - low) / width), BINS - 1)]++;
  const edge = (bin) => format(bin === counts.length ? sorted.at(-1) : low + bin * width);
  const ticks = width ? [format(low), format(high) + (high < sorted.at(-1) ? "+" : "")] : [format(low)];
  return { counts, ticks, nameOf: (bin) => `${edge(bin)} to ${edge(bin + 1)}` };
}

function departures(starts, state) {
  if (data.clock !== "dates") return { title: "Departures", ...histogram(Float64Array.from(starts).sort(), 1, number) };
  const counts = new Array(24).fill(0);
  for (const start of starts) counts[hourOf(start)]++;
  const isOnly = (hour) => (state.hour ?? 0) === hour && (state.until ?? 24) === hour + 1;
  return {
    title: "Departures by hour",
    counts,
    ticks: ["0", "6", "12", "18", "24"],
    nameOf: (hour) => `${hour}:00 to ${hour + 1}:00`,
    onChoose: (hour) =>
      go(isOnly(hour) ? { hour: null, until: null } : { hour: hour || null, until: (hour + 1) % 24 || null }),
  };
}

export function drawCharts(selection, state) {
  const starts = data.clock ? selection.members.map((i) => members.start[i]).filter((start) => start != null) : [];
  const durations = sortedValues(members.duration, selection.members);
  const remark = `median ${duration(percentile(durations, 0.5))}`;
  const share = durations.length > 50 ? 0.98 : 1;
  fill(
    byId("charts"),
    starts.length ? chart(departures(starts, state)) : null,
    durations.length ? chart({ title: "Durations", remark, ...histogram(durations, share, duration) }) : null,
  );
}
