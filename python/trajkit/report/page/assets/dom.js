// Users' text reaches the page only through `element`, as text nodes and attribute values.

export const byId = (id) => document.getElementById(id);

/** Properties that start with "on" are listeners. Children may be nested in arrays, and null is left out. */
export function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const swatch = (colour) => element("i", { class: "swatch", style: `background: ${colour}` });
/** As in narrow.css. */
export const isNarrow = () => matchMedia("(max-width: 820px), (max-height: 520px)").matches;

/** Makes a group of items one stop of the Tab key, within which the two keys named, Home and End move. */
export function moveByKeys(parent, back, forward) {
  parent.onkeydown = (event) => {
    const item = event.target;
    const next = {
      [back]: item.previousElementSibling,
      [forward]: item.nextElementSibling,
      Home: parent.firstElementChild,
      End: parent.lastElementChild,
    }[event.key];
    if (!next) return;
    event.preventDefault();
    [item.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
  return parent;
}

/** From "#rrggbb". */
export const rgb = (colour) => [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
export const INK = getComputedStyle(document.body).getPropertyValue("--ink");
