// Draws a scene with deck.gl, and tells what lies at a point of it.

import { trips } from "report/data";
import { byId, fill } from "report/dom";
import { Labels } from "report/labels";
import { linePaths, placePaths } from "report/marks";
import { Raster } from "report/raster";
import { highlightOf } from "report/scene";
import { tileLayer } from "report/tiles";
import { drawScaleBar, MAX_ZOOM, View } from "report/view";

// While the view moves, the last layout is stretched. It is made afresh after so many milliseconds of rest.
const REST = 120;

function pathLayer(id, paths, view, pickable) {
  return new deck.PathLayer({
    id,
    pickable,
    data: paths,
    getPath: ({ points }) => points.map((point) => view.unproject(point)),
    getColor: ({ colour }) => colour,
    getWidth: ({ width }) => width,
    widthUnits: "pixels",
    capRounded: true,
    jointRounded: true,
    antialiasing: true,
  });
}

export class MapView {
  frame = byId("map");
  canvas = this.frame.querySelector("canvas");
  labels = new Labels();
  layers = {};
  view = new View({ target: [0, 0], zoom: 0 }, this.frame);

  /** `onMove` is called when the map has been laid out for another view or scene. */
  constructor(onMove) {
    this.onMove = onMove;
    // The paths smooth their own edges, which is much quicker without a graphics card.
    if (!this.canvas.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true })) {
      this.fail();
      return;
    }
    this.canvas.addEventListener("webglcontextlost", () => this.fail());
    this.deck = new deck.Deck({
      canvas: this.canvas,
      views: new deck.OrthographicView(),
      controller: { keyboard: false, doubleClickZoom: false, dragRotate: false },
      parameters: { depthCompare: "always" },
      getCursor: ({ isDragging }) => (isDragging ? "grabbing" : this.pointed ? "pointer" : "grab"),
      onViewStateChange: ({ viewState }) => this.move({ target: viewState.target, zoom: viewState.zoomX }),
      onAfterRender: () => this.frame.setAttribute("aria-busy", Boolean(this.timer)),
    });
    new ResizeObserver(() => this.resize()).observe(this.frame);
  }

  fail() {
    this.deck?.finalize();
    this.deck = null;
    this.frame.classList.add("failed");
    this.frame.setAttribute("aria-busy", false);
    byId("no-map").hidden = false;
  }

  show(scene, isNewSubject) {
    [this.scene, this.pointed] = [scene, null];
    fill(byId("legend"), scene.legend);
    if (isNewSubject) this.fit();
    else this.layOut();
  }

  fit() {
    if (this.scene.box) this.view = View.around(this.scene.box, this.frame);
    this.isFitted = true;
    this.layOut();
  }

  resize() {
    if (this.frame.clientWidth === this.view.width && this.frame.clientHeight === this.view.height) return;
    if (this.isFitted) this.fit();
    else this.move({});
  }

  /** To another `target` or `zoom`. */
  move(change) {
    const { target, zoom } = { ...this.view, ...change };
    this.view = new View({ target, zoom: Math.min(zoom, MAX_ZOOM) }, this.frame);
    this.isFitted = false;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.layOut(), REST);
    this.labels.follow(this.view);
    this.draw();
  }

  layOut() {
    clearTimeout(this.timer);
    this.timer = null;
    const { scene, view } = this;
    if (!this.deck || !view.width || !view.height) return;
    const ratio = Math.min(devicePixelRatio, 2);
    const [left, top] = view.unproject([0, 0]);
    const [width, height, scale] = [Math.ceil(ratio * view.width), Math.ceil(ratio * view.height), ratio * view.scale];
    const grey = { kind: "trip", lines: trips.lines, chosen: scene.backdrop };
    this.raster = new Raster({ left, top, scale, width, height }, ratio, grey, scene.coloured);
    const bounds = [left, top + height / scale, left + width / scale, top];
    const paths = [...linePaths(scene.strokes, view), ...placePaths(scene.places, view)];
    this.layers.raster = new deck.BitmapLayer({ id: "raster", image: this.raster.image, bounds });
    this.layers.marks = pathLayer("marks", paths, view, true);
    this.labels.layOut(paths, scene.numbered, view);
    this.layOutHighlight();
    this.onMove();
  }

  layOutHighlight() {
    const { pointed, view } = this;
    const paths = linePaths(highlightOf(pointed, this.scene), view);
    const rings = pointed?.kind === "place" ? placePaths([pointed.index], view) : [];
    paths.push(...rings.map((path) => ({ ...path, width: 1.5 * path.width })));
    this.layers.highlight = paths.length ? pathLayer("highlight", paths, view, false) : null;
    this.draw();
  }

  /** Lifts a thing above all others, or with null none. */
  point(thing) {
    if (thing?.kind === this.pointed?.kind && thing?.index === this.pointed?.index) return;
    this.pointed = thing;
    this.layOutHighlight();
  }

  showTiles(isOn) {
    this.layers.tiles = isOn ? tileLayer() : null;
    this.draw();
  }

  draw() {
    if (!this.deck) return;
    const { tiles, raster, marks, highlight } = this.layers;
    const viewState = { target: this.view.target, zoom: this.view.zoom, maxZoom: MAX_ZOOM };
    this.frame.setAttribute("aria-busy", true);
    if (this.scene.box || this.scene.backdrop.length) drawScaleBar(this.view);
    this.deck.setProps({ viewState, layers: [tiles, raster, marks, highlight] });
  }

  /** What is on top at a point of the screen, or else nearest within so many pixels. */
  thingAt(point, radius) {
    if (!this.deck?.isInitialized) return null;
    return (
      this.labels.thingAt(point, this.view) ??
      this.deck.pickObject({ x: point[0], y: point[1], radius })?.object.thing ??
      this.raster.thingAt(this.view.unproject(point), radius / this.view.scale)
    );
  }
}
