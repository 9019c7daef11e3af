// Draws the tabs and the chosen table, which can be sorted, copied and saved.

import { data } from "report/data";
import { byId, element, fill, isNarrow, moveByKeys } from "report/dom";
import { capital, counted, whole } from "report/format";
import { go, NOTHING_SHOWN, opening } from "report/state";

const NATURAL = new Intl.Collator("en", { numeric: true });
// The row by which the reader has left each list, so that going back finds it again.
const leftBy = new Map();
const FORMULA = new RegExp(`^(?:${data.formula})`);

/** `sort` is the title of a column, after a minus for falling order. Blanks come last. */
function sortedRows({ rows, columns }, sort) {
  const column = columns.find(({ title }) => title === sort?.replace(/^-/, ""));
  if (!column) return rows;
  const [sign, values] = [sort.startsWith("-") ? -1 : 1, rows.map(column.value)];
  const compare = column.kind === "text" ? NATURAL.compare : (a, b) => a - b;
  const order = rows.map((_, i) => i);
  order.sort((a, b) => (values[a] == null) - (values[b] == null) || sign * compare(values[a], values[b]));
  return order.map((i) => rows[i]);
}

/** Text that a spreadsheet would run as a formula gets an apostrophe, as in the CSV files. */
function delimited({ columns }, rows, separator) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const safe = FORMULA.test(value) ? `'${value}` : value;
    return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const cellsOf = (row) => columns.map(({ value, exact }) => (exact ? exact(value(row)) : value(row)));
  const lines = [columns.map(({ title }) => title), ...rows.map(cellsOf)];
  return lines.map((cells) => `${cells.map(cell).join(separator)}\n`).join("");
}

function offerExports(table, rows) {
  const [done, { copy, save }] = [byId("done"), byId("actions").children];
  done.textContent = table.note ?? "";
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(delimited(table, rows, "\t"));
      done.textContent = `Copied ${counted(rows.length, "row")}.`;
    } catch {
      done.textContent = "This browser does not allow copying here.";
    }
  };
  save.onclick = () => {
    // The byte-order mark tells a spreadsheet the encoding.
    const href = URL.createObjectURL(new Blob(["\ufeff", delimited(table, rows, ",")], { type: "text/csv" }));
    element("a", { href, download: `selected_${table.name.replace(" ", "_")}.csv` }).click();
    URL.revokeObjectURL(href);
  };
}

function headerCell({ title, kind }, sort) {
  const order = { [title]: "ascending", [`-${title}`]: "descending" }[sort];
  const falls = order ? order === "ascending" : kind === "number";
  const onclick = () => go({ sort: falls ? `-${title}` : title }, { replace: true });
  const button = element("button", { onclick, "data-focus": `sort ${title}` }, title);
  return element("th", { class: kind, "aria-sort": order }, button);
}

function tableRow(table, columns, row, onPoint) {
  const thing = table.thing(row);
  function open({ currentTarget }) {
    if (!thing) return;
    if (!["trip", "pass"].includes(thing.kind)) leftBy.set(location.hash, currentTarget.sectionRowIndex);
    go(opening(thing));
  }
  const point = () => onPoint(thing);
  const cells = columns.map(({ kind, value, show }) => element("td", { class: kind }, show(value(row) ?? null) ?? "-"));
  return element(
    "tr",
    {
      tabindex: -1,
      "data-thing": thing && `${thing.kind} ${thing.index}`,
      onclick: open,
      onkeydown: (event) => event.key === "Enter" && open(event),
      onpointerenter: ({ pointerType }) => pointerType === "mouse" && point(),
      onfocus: ({ target }) => target.matches(":focus-visible") && point(),
    },
    cells,
  );
}

/** `onPoint` gets the thing of the row that the mouse or the keyboard is on, or null. It returns any row to resume at. */
export function drawList(tables, table, state, onPoint) {
  const tabs = tables.map(({ name, rows }) => {
    const isChosen = name === table.name;
    const onclick = () => go({ tab: name, sort: null, ...NOTHING_SHOWN });
    const properties = { role: "tab", "aria-selected": isChosen, tabindex: isChosen ? 0 : -1, onclick };
    const count = element("b", {}, whole(rows.length));
    return element("button", { ...properties, "data-focus": `tab ${name}` }, count, capital(name));
  });
  moveByKeys(fill(byId("tabs"), tabs), "ArrowLeft", "ArrowRight");

  const sort = state.sort ?? table.sort;
  const [rows, columns] = [sortedRows(table, sort), table.columns.filter(({ isHidden }) => !isHidden)];
  const leave = () => onPoint(null);
  const body = moveByKeys(element("tbody", { onpointerleave: leave, onfocusout: leave }), "ArrowUp", "ArrowDown");
  const more = element("button", { onclick: () => extend().focus({ preventScroll: true }) });
  /** Doubles the rows that are shown, and returns the first of the new ones. */
  function extend() {
    const shown = body.rows.length;
    const added = rows.slice(shown, shown + (shown || (isNarrow() ? 16 : 50)));
    for (const row of added) body.append(tableRow(table, columns, row, onPoint));
    more.textContent = `Show more of the ${whole(rows.length)}`;
    more.hidden = body.rows.length === rows.length;
    return body.rows[shown];
  }
  const resumed = leftBy.get(location.hash);
  leftBy.delete(location.hash);
  do extend();
  while (body.rows.length <= Math.min(resumed, rows.length - 1));
  body.rows[resumed ?? 0]?.setAttribute("tabindex", 0);
  const head = element("thead", {}, element("tr", {}, ...columns.map((column) => headerCell(column, sort))));
  const empty = element("p", { class: "message" }, `There are no ${table.name} here.`);
  fill(byId("list"), rows.length ? [element("table", {}, head, body), more] : empty).scrollTop = 0;
  offerExports(table, rows);
  return body.rows[resumed];
}

/** Marks the row of the trip or pass that is shown. */
export function markRow(thing) {
  for (const row of byId("list").querySelectorAll("tbody tr")) {
    row.setAttribute("aria-current", Boolean(thing) && row.dataset.thing === `${thing.kind} ${thing.index}`);
  }
}
