// Ties the mouse, touch, the keyboard and the map's buttons to the map. deck.gl itself handles drags, pinches and the wheel.

import { byId, fill } from "report/dom";
import { MapView } from "report/map";
import { go, opening } from "report/state";

// In pixels: how far from a line it can be named, and how far a press may move and still be a click.
const REACH = { mouse: 3, touch: 14, keyboard: 12 };
const SLIP = 6;
// In pixels. It is under twice the keyboard's reach, so that no line is stepped over.
const STEP = 20;
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1, "=": 1, "-": -1 };

/** `describe` gives the content of the tip for a thing. */
export function controlledMap(describe) {
  const tip = byId("tip");
  const map = new MapView(() => (hasKeyboard() ? requestAnimationFrame(nameMiddle) : fill(tip)));
  const { canvas } = map;
  const hasKeyboard = () => canvas.matches(":focus-visible");
  const middle = () => [map.view.width / 2, map.view.height / 2];
  const open = (thing) => thing && go(opening(thing));
  const zoom = (by) => map.move({ zoom: map.view.zoom + by });

  function name(point, reach) {
    const thing = point && map.thingAt(point, reach);
    map.point(thing);
    fill(tip, thing && describe(thing));
    if (!thing) return;
    const [x, y] = point;
    tip.style.left = `${Math.max(Math.min(x + 16, map.view.width - tip.offsetWidth - 4), 4)}px`;
    tip.style.top = `${y + 18 + tip.offsetHeight > map.view.height ? y - 18 - tip.offsetHeight : y + 18}px`;
  }
  const nameMiddle = () => name(middle(), REACH.keyboard);

  let pressed = null;
  canvas.onpointerdown = ({ isPrimary, offsetX, offsetY, pointerType }) => {
    pressed = isPrimary ? { point: [offsetX, offsetY], reach: REACH[pointerType] ?? REACH.touch } : null;
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y, buttons, pointerType }) => {
    if (pressed && Math.hypot(x - pressed.point[0], y - pressed.point[1]) > SLIP) pressed = null;
    if (pointerType === "mouse" && !pressed) name(buttons ? null : [x, y], REACH.mouse);
  };
  canvas.onpointerup = ({ button }) => {
    if (pressed && button === 0) open(map.thingAt(pressed.point, pressed.reach));
    pressed = null;
  };
  canvas.onpointerleave = canvas.onblur = () => name(null);
  canvas.onfocus = () => hasKeyboard() && nameMiddle();
  canvas.onkeydown = (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey) return;
    const step = shiftKey ? 5 * STEP : STEP;
    if (key in MOVES) map.move({ target: map.view.unproject(middle().map((at, k) => at + step * MOVES[key][k])) });
    else if (key in ZOOMS) zoom(ZOOMS[key]);
    else if (key === "Home") map.fit();
    else if (key === "Enter") open(map.thingAt(middle(), REACH.keyboard));
    else return;
    event.preventDefault();
  };

  const buttons = byId("zoom").children;
  buttons.in.onclick = () => zoom(1);
  buttons.out.onclick = () => zoom(-1);
  buttons.fit.onclick = () => map.fit();
  byId("base-map")?.addEventListener("change", ({ target: { checked } }) => {
    [byId("credit").hidden, byId("tile-fault").hidden] = [!checked, true];
    map.showTiles(checked);
  });
  byId("by-speed")?.addEventListener("change", ({ target }) => go({ colour: target.checked ? "speed" : null }));
  return map;
}
