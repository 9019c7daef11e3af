// Ties the mouse, touch, the keyboard and the buttons to the map. Leaflet itself handles drags, pinches and the wheel.

import { byId, fill } from "report/dom";
import { MapView } from "report/map";
import { go, opening } from "report/state";
import { offerTiles } from "report/tiles";

// In pixels: how far from a line it can be named.
const REACH = { mouse: 3, touch: 14, keyboard: 12 };
// In pixels. It is under twice the keyboard's reach, so that no line is stepped over.
const STEP = 20;
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1, "=": 1, "-": -1 };

/** `describe` gives the content of the tip for a thing. */
export function controlledMap(describe) {
  const [canvas, tip] = [byId("canvas"), byId("tip")];
  const map = new MapView(() => (hasKeyboard() ? nameMiddle() : fill(tip)));
  const { leaflet } = map;
  const hasKeyboard = () => canvas.matches(":focus-visible");
  const middle = () => [map.view.width / 2, map.view.height / 2];
  const open = (thing) => thing && go(opening(thing));

  function name(point, reach) {
    const thing = point && map.thingAt(point, reach);
    map.point(thing);
    canvas.style.cursor = thing ? "pointer" : "";
    fill(tip, thing && describe(thing));
    if (!thing) return;
    const [x, y] = point;
    tip.style.left = `${Math.max(Math.min(x + 16, map.view.width - tip.offsetWidth - 4), 4)}px`;
    tip.style.top = `${y + 18 + tip.offsetHeight > map.view.height ? y - 18 - tip.offsetHeight : y + 18}px`;
  }
  const nameMiddle = () => name(middle(), REACH.keyboard);

  let reach = REACH.mouse;
  canvas.onpointerdown = ({ pointerType }) => {
    reach = REACH[pointerType] ?? REACH.touch;
  };
  canvas.onpointermove = (event) => {
    const { x, y } = leaflet.mouseEventToContainerPoint(event);
    if (event.pointerType === "mouse") name(event.buttons ? null : [x, y], REACH.mouse);
  };
  leaflet.on("click", ({ containerPoint: { x, y } }) => open(map.thingAt([x, y], reach)));
  leaflet.doubleClickZoom.disable();
  canvas.onpointerleave = canvas.onblur = () => name(null);
  canvas.onfocus = () => hasKeyboard() && nameMiddle();
  canvas.onkeydown = (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey) return;
    if (key in MOVES) leaflet.panBy(L.point(MOVES[key]).multiplyBy(shiftKey ? 5 * STEP : STEP), { animate: false });
    else if (key in ZOOMS) leaflet.zoomIn(ZOOMS[key]);
    else if (key === "Home") map.fit();
    else if (key === "Enter") open(map.thingAt(middle(), REACH.keyboard));
    else return;
    event.preventDefault();
  };

  const buttons = byId("zoom").children;
  buttons.in.onclick = () => leaflet.zoomIn(1);
  buttons.out.onclick = () => leaflet.zoomOut(1);
  buttons.fit.onclick = () => map.fit();
  byId("by-speed")?.addEventListener("change", ({ target }) => go({ colour: target.checked ? "speed" : null }));
  offerTiles(leaflet);
  return map;
}
