"""A picture of the busiest routes, as wide as their traffic."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnchoredOffsetbox, DrawingArea, HPacker, TextArea, VPacker

from trajkit._common.types import Indices
from trajkit._common.units import counted
from trajkit.report.canvas import Canvas, Line
from trajkit.report.marks import INK, FlowLine, PlaceLabels, ScaleBar
from trajkit.report.route_table import (
    busiest,
    count_routes,
    count_taken,
    is_text,
    place_labels,
    route_columns,
    shortened,
)
from trajkit.report.style import colour, thin
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.routes import BaseRoutes

SLIDE_INCHES = (13.33, 7.5)
# More legs or fixes than these only darken the grey.
_MAX_LEGS, _MAX_FIXES = 10_000, 500_000
# In points. A line is wider than its share only where it could hardly be seen.
_WIDEST, _THINNEST = 7, 1.2
_ROW_HEIGHT, _FONT_SIZE, _MAX_LETTERS = 21, 10, 20


def draw_traffic(axes: Axes, found: BaseRoutes, names: Sequence[str] | None = None, title: str | None = None) -> None:
    """`names` has one for each route. The table stands on the right of the axes."""
    legs, numbers, canvas = found.legs, busiest(found), Canvas(found.legs if len(found.labels) else found.lines)
    count = len(numbers)
    limit = min(_MAX_LEGS, 1 + _MAX_FIXES * len(legs) // max(len(legs.points), 1))
    backdrop = canvas.many_lines(thin(len(legs), limit))
    faintness = float(np.clip(12 / np.sqrt(len(backdrop) + 1), 0.15, 0.8))
    axes.add_collection(LineCollection(backdrop, colors="#c0c0c0", linewidths=0.5, alpha=faintness, rasterized=True))
    shown = found.lines[numbers]
    lines = [canvas.line(route.points) for route in shown]
    axes.margins(0.07)
    canvas.frame(axes, lines or backdrop)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_color("#dddddd")
    outcome = found.why_empty or f"{counted(len(legs), 'leg')} and {count_routes(found)}"
    outcome += f"; the {count} busiest" if 1 < count < count_taken(found) else ""
    axes.set_title(f"{title}: {outcome}" if title else outcome, loc="left", color=INK, parse_math=False, wrap=True)
    if backdrop or lines:
        sample = shown if count else legs[:1]
        axes.add_artist(ScaleBar(_unit_length(axes, sample, lines or backdrop[:1]), "m" if legs.crs else None))
    if not count:
        return

    traffic = found.summary["legs"].to_numpy()[numbers]
    widths = np.maximum(_WIDEST * traffic / traffic[0], _THINNEST)
    # The thin ones come last, and lie on top.
    flows = [FlowLine(line, colour(i), widths[i], i * 0.618 % 1) for i, line in enumerate(lines)]
    for flow in flows:
        axes.add_line(flow)
    _mark_places(axes, found, numbers, canvas, flows)
    _add_table(axes, route_columns(found, names, numbers), flows)


def _unit_length(axes: Axes, trips: Trajectories, lines: list[Line]) -> float:
    """How long a unit of the x axis is on the ground, along these trips and the lines that show them."""
    drawn = sum(np.hypot(*(np.diff(line, axis=0) * (1, float(axes.get_aspect()))).T).sum() for line in lines)
    return float(earth.lengths(trips).sum() / drawn) if trips.crs and drawn else 1


def _mark_places(axes: Axes, found: BaseRoutes, numbers: Indices, canvas: Canvas, flows: list[FlowLine]) -> None:
    """Those at which the drawn routes begin or end."""
    ends = found.summary[["from", "to"]].to_numpy()[numbers].ravel()
    tips = np.concatenate([np.asarray(flow.get_xydata())[[0, -1]] for flow in flows])
    places, first = np.unique(ends[ends >= 0], return_index=True)
    if not len(places):
        return
    centres = found.places[["lon", "lat"] if found.legs.lonlat else ["x", "y"]].to_numpy()[places]
    points = canvas.beside(centres, tips[ends >= 0][first])
    axes.scatter(points[:, 0], points[:, 1], s=38, facecolors="white", edgecolors=INK, linewidths=1.3, zorder=5)
    labels = place_labels(found)
    axes.add_artist(PlaceLabels(points, [shortened(labels[place], _MAX_LETTERS) for place in places], flows))


def _add_table(axes: Axes, columns: dict[str, list[str]], flows: list[FlowLine]) -> None:
    def cell(text: str, weight: str = "normal") -> Artist:
        style = {"fontsize": _FONT_SIZE, "color": INK, "fontweight": weight, "parse_math": False}
        return HPacker(children=[DrawingArea(0, _ROW_HEIGHT), TextArea(text, textprops=style)], align="center")

    def swatch(flow: FlowLine | None) -> Artist:
        area = DrawingArea(20, _ROW_HEIGHT)
        if flow:
            area.add_artist(
                Line2D(
                    [0, 20],
                    [_ROW_HEIGHT / 2] * 2,
                    color=flow.get_color(),
                    solid_capstyle="butt",
                    linewidth=flow.get_linewidth(),
                )
            )
        return area

    stacks: list[Artist] = [VPacker(children=[swatch(flow) for flow in (None, *flows)])]
    for name, texts in columns.items():
        if name not in ("vehicles", "90%"):
            cells = [cell(name, "bold"), *(cell(shortened(text, _MAX_LETTERS)) for text in texts)]
            stacks.append(VPacker(children=cells, align="left" if is_text(name, texts) else "right"))
    table = HPacker(children=stacks, sep=10, align="top")
    anchor: dict[str, Any] = {"bbox_to_anchor": (1.01, 1), "bbox_transform": axes.transAxes}
    box = AnchoredOffsetbox("upper left", child=table, frameon=False, borderpad=0, **anchor)
    axes.add_artist(box).set_clip_on(False)
