// Draws a scene on a Leaflet map, and tells what lies at a point of it.

import { byId, element, fill } from "report/dom";
import { Labels } from "report/labels";
import { linePaths, paint, placePaths } from "report/marks";
import { lineAt, pathAt } from "report/picking";
import { rasterOf } from "report/raster";
import { highlightOf } from "report/scene";
import { CRS, drawScaleBar, framing, MAX_ZOOM, MIN_ZOOM, toLatLng, View } from "report/view";

// While the view moves, the last drawing is stretched. It is made afresh after so many milliseconds of rest.
const REST = 60;

/** A canvas that covers a view, and moves with the map from then on. */
class CanvasOverlay {
  canvas = element("canvas", {});

  constructor(leaflet) {
    this.overlay = L.svgOverlay(this.canvas, L.latLngBounds([0, 0], [0, 0])).addTo(leaflet);
  }

  /** Returns its context, which is blank and counts in the page's pixels. */
  cover(view) {
    [this.canvas.width, this.canvas.height] = [view.width, view.height].map((size) => Math.round(view.ratio * size));
    this.canvas.hidden = false;
    const corners = [view.unproject([0, 0]), view.unproject([view.width, view.height])];
    this.overlay.setBounds(L.latLngBounds(corners.map(toLatLng)));
    const context = this.canvas.getContext("2d");
    context.scale(view.ratio, view.ratio);
    return context;
  }
}

export class MapView {
  frame = byId("map");
  leaflet = L.map("canvas", {
    crs: CRS,
    center: [0, 0],
    zoom: 0,
    minZoom: MIN_ZOOM,
    maxZoom: MAX_ZOOM,
    zoomSnap: 0,
    wheelPxPerZoomLevel: 40,
    zoomAnimation: false,
    keyboard: false,
    trackResize: false,
    zoomControl: false,
    attributionControl: false,
  });
  drawing = new CanvasOverlay(this.leaflet);
  highlight = new CanvasOverlay(this.leaflet);
  labels = new Labels(this.leaflet);

  /** `onDrawn` is called when the map has been drawn for another view or scene. */
  constructor(onDrawn) {
    this.onDrawn = onDrawn;
    this.leaflet.on("move", () => {
      this.isFitted = false;
      clearTimeout(this.timer);
      this.frame.ariaBusy = true;
    });
    this.leaflet.on("moveend", () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.draw(), REST);
    });
    new ResizeObserver(() => this.resize()).observe(this.frame);
  }

  show(scene, isNewSubject) {
    [this.scene, this.pointed] = [scene, null];
    fill(byId("legend"), scene.legend);
    if (isNewSubject) this.fit();
    else this.draw();
  }

  fit() {
    this.leaflet.invalidateSize({ animate: false });
    if (this.scene.box) this.leaflet.setView(...framing(this.scene.box, this.leaflet.getSize()), { reset: true });
    this.isFitted = true;
    this.draw();
  }

  resize() {
    if (this.frame.clientWidth === this.view?.width && this.frame.clientHeight === this.view?.height) return;
    if (this.isFitted) this.fit();
    else this.leaflet.invalidateSize({ animate: false });
  }

  draw() {
    clearTimeout(this.timer);
    const [scene, view] = [this.scene, new View(this.leaflet)];
    if (!view.width || !view.height) return;
    this.view = view;
    this.paths = [...linePaths(scene.strokes, view), ...placePaths(scene.places, view)];
    if (scene.box) drawScaleBar(view);
    this.labels.layOut(this.paths, scene.numbered, view);
    const context = this.drawing.cover(view);
    const [left, top] = view.unproject([0, 0]);
    const { width, height } = context.canvas;
    context.putImageData(
      rasterOf(scene, { left, top, scale: view.ratio * view.scale, width, height }, view.ratio),
      0,
      0,
    );
    paint(context, this.paths);
    this.drawHighlight();
    this.frame.ariaBusy = false;
    this.onDrawn();
  }

  drawHighlight() {
    const { pointed, view } = this;
    this.highlight.canvas.hidden = true;
    if (!pointed) return;
    const rings = placePaths(pointed.kind === "place" ? [pointed.index] : [], view, 1.5);
    paint(this.highlight.cover(view), [...linePaths(highlightOf(pointed, this.scene), view), ...rings]);
  }

  /** Lifts a thing above all others, or with null none. */
  point(thing) {
    if (thing?.kind === this.pointed?.kind && thing?.index === this.pointed?.index) return;
    this.pointed = thing;
    this.drawHighlight();
  }

  /** What is on top at a point of the screen, or else nearest within so many pixels. */
  thingAt(point, reach) {
    const { scene, view } = this;
    const onMap = new View(this.leaflet).unproject(point);
    return (
      this.labels.thingAt(point) ??
      pathAt(this.paths, view.project(onMap), reach) ??
      (scene.coloured && lineAt(scene.coloured, onMap, reach / view.scale)) ??
      lineAt(scene.backdrop, onMap, reach / view.scale)
    );
  }
}
