// Fills the Bokeh plot from _map.py with the lines, and ties it to the tables. Users' text only ever
// reaches the page through textContent and Bokeh's tooltips, which escape it.

const data = JSON.parse(document.getElementById("data").textContent);

/** The lines as x and y arrays, from the moves between points on a grid. */
async function unpack({ corner, unit, counts, moves }) {
  const bytes = Uint8Array.from(atob(moves), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const steps = new Int32Array(await new Response(stream).arrayBuffer());
  let [x, y, next] = [0, 0, 0];
  return counts.map((count) => {
    const line = { xs: new Float64Array(count), ys: new Float64Array(count) };
    for (let i = 0; i < count; i++) {
      x += steps[next++];
      y += steps[next++];
      line.xs[i] = corner[0] + unit * x;
      line.ys[i] = corner[1] + unit * y;
    }
    return line;
  });
}

const lines = await unpack(data.lines);
await Bokeh.embed.embed_item(data.plot, "map");
const model = (name) => Bokeh.documents[0].get_model_by_name(name);
const plot = model("map");
const all = lines.map((_, i) => i);
const rows = [...document.querySelectorAll("tbody tr")];
const form = document.getElementById("find");
const medoidBox = document.getElementById("show-medoids");

const clusterName = (label) => (label < 0 ? `in no ${data.group}` : `${data.group} ${label}`);
const about = (i) => clusterName(data.labels[i]) + (data.sources?.[i] ? `, from ${data.sources[i]}` : "");
const isDot = ({ xs, ys }) => xs.every((x, i) => x === xs[0] && ys[i] === ys[0]);
const dots = new Set(all.filter((i) => isDot(lines[i])));
const clustered = all.filter((i) => data.labels[i] >= 0);
// A crowd of lines is drawn faintly, so that the common ways stand out.
const opacity = (count) => Math.min(0.9, Math.max(0.25, 12 / Math.sqrt(count)));

function facts(chosen, colourOf) {
  return { colour: chosen.map(colourOf), id: chosen.map((i) => data.ids[i]), about: chosen.map(about) };
}

function drawLines(name, chosen, colourOf) {
  const shapes = { xs: chosen.map((i) => lines[i].xs), ys: chosen.map((i) => lines[i].ys) };
  model(name).data = { ...shapes, ...facts(chosen, colourOf) };
}

/** Centres the map on a place, with one scale on both axes. */
function look(x, y, scale) {
  const [across, up] = [(scale * plot.inner_width) / 2, (scale * plot.inner_height) / 2];
  plot.x_range.setv({ start: x - across, end: x + across });
  plot.y_range.setv(data.yDown ? { start: y + up, end: y - up } : { start: y - up, end: y + up });
}

function fit(chosen) {
  const span = (axis) => {
    let [low, high] = [Infinity, -Infinity];
    for (const i of chosen) {
      for (const value of lines[i][axis]) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    return { middle: (low + high) / 2, size: high - low };
  };
  const [x, y] = [span("xs"), span("ys")];
  const scale = 1.15 * Math.max(x.size / plot.inner_width, y.size / plot.inner_height);
  look(x.middle, y.middle, scale || (data.lines.unit * 2 ** 25) / plot.inner_width);
}

let shownMedoids = [];
let highlighted = null;

function drawMarks() {
  const medoids = medoidBox.checked ? shownMedoids : [];
  const isMedoid = new Set(medoids);
  const marked = [...(highlighted ?? all).filter((i) => dots.has(i)), ...medoids];
  const starts = { x: marked.map((i) => lines[i].xs[0]), y: marked.map((i) => lines[i].ys[0]) };
  // Black for all medoids at once would hide the colours.
  const shade = (i) => (highlighted ? "#111111" : data.shades[data.labels[i]]);
  drawLines("medoids", medoids, shade);
  model("dots layer").glyph.size = { value: marked.length > 50 ? 3 : 6 };
  model("dots").data = { ...starts, ...facts(marked, (i) => (isMedoid.has(i) ? shade(i) : "#999999")) };
}

/** Highlights these lines, or with null shows all alike. */
function show(chosen, medoids, status, row) {
  [highlighted, shownMedoids] = [chosen, medoids];
  drawLines("chosen", chosen ?? [], (i) => data.colours[data.labels[i]] ?? "#c2185b");
  model("chosen layer").glyph.line_alpha = { value: opacity(chosen?.length ?? 1) };
  model("all layer").glyph.setv({
    line_color: chosen ? { value: "#d5d5d5" } : { field: "colour" },
    line_alpha: { value: chosen ? 0.5 : opacity(all.length) },
  });
  model("hover").renderers = [model(chosen ? "chosen layer" : "all layer"), model("dots layer")];
  drawMarks();
  for (const other of rows) other.setAttribute("aria-selected", other === row);
  document.getElementById("status").textContent = status;
  fit(chosen ?? (clustered.length ? clustered : all));
}

function showAll() {
  const medoids = data.medoids.filter((line) => line >= 0);
  show(null, medoids, "Scroll to zoom, drag to move, and point at a line for its id.");
}

function showRow(row) {
  if (row.getAttribute("aria-selected") === "true") {
    showAll();
  } else if (row.dataset.line) {
    const i = Number(row.dataset.line);
    show([i], [], `${data.ids[i]}: ${about(i)}`, row);
  } else {
    const label = Number(row.dataset.cluster);
    const members = all.filter((i) => data.labels[i] === label);
    const status = `${clusterName(label)}: ${members.length.toLocaleString("en")} highlighted`;
    show(members.length ? members : null, label < 0 ? [] : [data.medoids[label]], status, row);
  }
}

function find(text) {
  const exact = all.filter((i) => data.ids[i] === text || data.sources?.[i] === text);
  const found = exact.length ? exact : all.filter((i) => data.ids[i].toLowerCase().includes(text.toLowerCase()));
  if (found.length === 0) {
    document.getElementById("status").textContent = `No id on the map has "${text}" in it.`;
  } else {
    const [first] = found;
    show(found, [], found.length > 1 ? `${found.length} match "${text}"` : `${data.ids[first]}: ${about(first)}`);
  }
}

for (const row of rows) {
  row.addEventListener("click", () => showRow(row));
  row.addEventListener("keydown", (event) => event.key === "Enter" && showRow(row));
}
form.addEventListener("reset", showAll);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = new FormData(form).get("id").trim();
  if (text) find(text);
  else showAll();
});
medoidBox.addEventListener("change", drawMarks);

// The frame changes size with the window and with the width of its labels, which would stretch the map.
const { inner_width, inner_height } = plot.properties;
for (const size of [inner_width, inner_height]) {
  size.change.connect(() => {
    const { x_range: x, y_range: y } = plot;
    look((x.start + x.end) / 2, (y.start + y.end) / 2, Math.abs(y.end - y.start) / plot.inner_height);
  });
}

// Only for the layout: Bokeh is not idle until tiles arrive, and offline they never do.
while (inner_height.is_unset || !plot.inner_height) await new Promise(requestAnimationFrame);
drawLines("all", all, (i) => data.colours[data.labels[i]] ?? data.grey);
showAll();
model("tiles")?.setv({ visible: true });
document.body.dataset.ready = "true";
