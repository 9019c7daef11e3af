// Draws the page for the state in its address, and again whenever that changes.

import { drawCharts } from "report/charts";
import { controlledMap } from "report/controls";
import { places, trips } from "report/data";
import { describe, drawCard, drawHeading } from "report/details";
import { byId, isNarrow } from "report/dom";
import { words } from "report/format";
import { drawList, markRow } from "report/list";
import { sceneOf } from "report/scene";
import { select } from "report/selection";
import { go, NOTHING_SHOWN, narrowing, readState, SCOPES, TIME_KEYS } from "report/state";
import { chosenTable, tablesOf } from "report/tables";
import { timeForm } from "report/time";
import { useZone } from "report/zone";

// In milliseconds after the last key.
const SEARCH_DELAY = 250;

// The map has its own selection, since a close-up shows the whole of the usual route.
let [drawn, selection, onMap] = [null, null, null];
const map = controlledMap((thing) => describe(thing, onMap));
const showTime = timeForm();
const searchBox = byId("search").elements.text;

function shownThing({ shownTrip, shownPass }) {
  if (shownPass != null) return { kind: "pass", index: shownPass };
  return shownTrip != null ? { kind: "trip", index: shownTrip } : null;
}

/** The keyboard goes back to the control that it was on, or else to the heading. */
function restoreFocus(focused) {
  if (focused.isConnected) return;
  const same = [...document.querySelectorAll("[data-focus]")].find(
    (node) => node.dataset.focus === focused.dataset.focus,
  );
  (same ?? byId("heading")).focus({ preventScroll: true });
}

function draw() {
  const [state, before, focused] = [readState(), drawn, document.activeElement];
  const differs = (...keys) => !before || keys.some((key) => state[key] !== before[key]);
  const shown = shownThing(state);
  drawn = state;
  if (differs("zone")) useZone(state.zone);
  const isNewSelection = differs(...SCOPES, ...TIME_KEYS, "zone");
  if (isNewSelection) {
    selection = select(state);
    drawCharts(selection, state);
  }
  let resumed = null;
  if (isNewSelection || differs("tab", "sort")) {
    const tables = tablesOf(selection, state);
    resumed = drawList(tables, chosenTable(tables, state, selection), state, (thing) => map.point(thing));
  }
  drawHeading(selection, state);
  drawCard(shown);
  markRow(shown);
  showTime(state);
  if (searchBox.value.trim() !== (state.text ?? "")) searchBox.value = state.text ?? "";
  if (byId("by-speed")) byId("by-speed").checked = state.colour === "speed";
  restoreFocus(focused);

  const isNewSubject = differs(...SCOPES, "shownTrip", "shownPass");
  if (isNewSubject || isNewSelection || differs("tab", "colour")) {
    onMap = shown && selection.isScoped ? select({ ...state, ...narrowing() }) : selection;
    map.show(sceneOf(onMap, state, shown), isNewSubject);
  }
  if (before && isNewSubject && isNarrow() && focused !== searchBox) {
    scrollTo(0, Math.min(scrollY, document.querySelector("main").offsetTop));
  }
  if (resumed && !shown) {
    resumed.scrollIntoView({ block: "center" });
    if (document.activeElement === byId("heading")) resumed.focus();
  }
}

/** With Enter, the trip or the vehicle that has just that name is opened, or else such as "route 6". */
function search(isFinal) {
  clearTimeout(typing);
  const typed = searchBox.value;
  const text = typed.trim();
  const position = (names) => (isFinal && names ? Math.max(names.indexOf(typed), names.indexOf(text)) : -1);
  const [trip, vehicle] = [position(trips.id), position(trips.vehicle?.values)];
  const [, word, number] = (isFinal && /^([a-z]+) (\d+)$/.exec(text.toLowerCase())) || [];
  const key = word === words.group ? "group" : word === "place" && places ? word : null;
  const other = key ? { [key]: number } : { text };
  const scope = trip >= 0 ? { text, shownTrip: trip } : vehicle >= 0 ? { vehicle } : other;
  go(narrowing(scope), { replace: "text" in drawn });
}

let typing;
searchBox.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, SEARCH_DELAY);
};
byId("search").onsubmit = (event) => {
  event.preventDefault();
  search(true);
};

const openPopups = () => [...document.querySelectorAll(".popup[open]")];
for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => {
    for (const popup of openPopups()) popup.open = popup.contains(target);
  });
}
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || target === searchBox) return;
  const [popup] = openPopups();
  if (popup) {
    popup.open = false;
    popup.firstElementChild.focus();
  } else {
    go(shownThing(drawn) ? NOTHING_SHOWN : narrowing());
  }
});
addEventListener("popstate", draw);
draw();
byId("fault").remove();
