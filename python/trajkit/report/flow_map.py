"""The parts of a map of traffic: all movement in grey, lines as wide as their traffic, and their table."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnchoredOffsetbox, DrawingArea, HPacker, TextArea, VPacker
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from trajkit._common.types import Values
from trajkit.report.canvas import Canvas, Line
from trajkit.report.marks import INK, FlowLine, ScaleBar, SideLines, pixels_a_point
from trajkit.report.route_table import MAX_BUSIEST, is_text, shortened
from trajkit.report.style import OTHERS, colour, thin
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.trajectories import Trajectories

SLIDE_INCHES = (13.33, 7.5)
MAX_LETTERS, _TITLE_LETTERS = 20, 120
# More trips or fixes than these only darken the grey.
_MAX_TRIPS, _MAX_FIXES = 10_000, 500_000
# The percentage of the trips that may reach beyond each side of the view.
_LEFT_OUT = 15
# More routes than this cannot be told apart.
_MAX_LINES = 500
# In points. A line is wider than its share only where it could hardly be seen.
_WIDEST, _THINNEST = 7, 1.2
_ROW_HEIGHT, _FONT_SIZE = 21, 10


def new_slide() -> Figure:
    return Figure(SLIDE_INCHES, layout=ConstrainedLayoutEngine(w_pad=0.2, h_pad=0.2))


def draw_flows(
    axes: Axes, trips: Trajectories, lines: Trajectories, widths: Values, title: str | None, outcome: str
) -> tuple[Canvas, list[FlowLine]]:
    """The lines come by rank. The first are returned, and get colours and arrows. The busiest lies on top."""
    count = min(len(lines), MAX_BUSIEST)
    outcome += f"; the first {count} in colour" if count < len(lines) else ""
    canvas, first = draw_base(axes, trips, lines[:count], title, outcome)
    if not count:
        return canvas, []
    others = [canvas.line(line.points) for line in lines[count:_MAX_LINES]]
    axes.add_collection(SideLines(others, colors=OTHERS, linewidths=0.5 * widths[count:], alpha=0.6), autolim=False)
    flows = [FlowLine(line, colour(i), widths[i], i * 0.618 % 1) for i, line in enumerate(first)]
    for i in np.argsort(-widths[:count], kind="stable")[::-1]:
        axes.add_line(flows[i])
    return canvas, flows


def draw_base(
    axes: Axes, trips: Trajectories, shown: Trajectories, title: str | None, outcome: str
) -> tuple[Canvas, list[Line]]:
    """The trips in grey, a title and a scale. The view holds the lines of `shown`, which are returned."""
    canvas = Canvas(trips if len(trips) else shown)
    limit = min(_MAX_TRIPS, 1 + _MAX_FIXES * len(trips) // max(len(trips.points), 1))
    backdrop = canvas.many_lines(thin(len(trips), limit))
    faintness = float(np.clip(12 / np.sqrt(len(backdrop) + 1), 0.15, 0.8))
    axes.add_collection(LineCollection(backdrop, colors="#c0c0c0", linewidths=0.5, alpha=faintness, rasterized=True))
    lines = [canvas.line(line.points) for line in shown]
    axes.margins(0.07)
    canvas.frame(axes, [*lines, *_bulk_of(backdrop)] if lines else backdrop)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_color("#dddddd")
    # Matplotlib's own wrapping would read a name with two dollar signs as a formula.
    heading = textwrap.fill(f"{title}: {outcome}" if title else outcome, _TITLE_LETTERS)
    axes.set_title(heading, loc="left", color=INK, parse_math=False)
    if backdrop or lines:
        sample = shown if lines else trips[:1]
        axes.add_artist(ScaleBar(_unit_length(axes, sample, lines or backdrop[:1]), "m" if sample.crs else None))
    return canvas, lines


def widths_of(traffic: NDArray[Any], widest: float = _WIDEST) -> Values:
    return np.asarray(np.maximum(widest * traffic / traffic.max(initial=1), _THINNEST))


def _bulk_of(lines: list[Line]) -> list[Line]:
    """The diagonal of the box around these lines, less those that go farthest on each side."""
    if not lines:
        return []
    points, starts = np.concatenate(lines), np.cumsum([0, *map(len, lines[:-1])])
    lows, highs = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    return [np.array([np.percentile(lows, _LEFT_OUT, axis=0), np.percentile(highs, 100 - _LEFT_OUT, axis=0)])]


def _unit_length(axes: Axes, trips: Trajectories, lines: list[Line]) -> float:
    """How long a unit of the x axis is on the ground, along these trips and the lines that show them."""
    drawn = sum(np.hypot(*(np.diff(line, axis=0) * (1, float(axes.get_aspect()))).T).sum() for line in lines)
    return float(earth.lengths(trips).sum() / drawn) if trips.crs and drawn else 1


class _Cell(HPacker):
    """Keeps its size, for which each box around it asks again."""

    def __init__(self, text: str, weight: str = "normal") -> None:
        style = {"fontsize": _FONT_SIZE, "color": INK, "fontweight": weight, "parse_math": False}
        area = TextArea(text, textprops=style)
        super().__init__(children=[DrawingArea(0, _ROW_HEIGHT), area], align="center")
        self._words: Any = area.get_children()[0]
        self._boxes: dict[object, Bbox] = {}

    def get_bbox(self, renderer: RendererBase) -> Bbox:
        key = type(renderer), pixels_a_point(renderer), self._words.get_text(), hash(self._words.get_fontproperties())
        if key not in self._boxes:
            self._boxes[key] = super().get_bbox(renderer)
        return self._boxes[key]


def add_table(axes: Axes, columns: dict[str, list[str]], flows: list[FlowLine]) -> None:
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
            cells: list[Artist] = [_Cell(name, "bold"), *(_Cell(shortened(text, MAX_LETTERS)) for text in texts)]
            stacks.append(VPacker(children=cells, align="left" if is_text(name, texts) else "right"))
    table = HPacker(children=stacks, sep=10, align="top")
    anchor: dict[str, Any] = {"bbox_to_anchor": (1.01, 1), "bbox_transform": axes.transAxes}
    box = AnchoredOffsetbox("upper left", child=table, frameon=False, borderpad=0, **anchor)
    axes.add_artist(box).set_clip_on(False)
