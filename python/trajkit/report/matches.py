"""A picture of a search: a panel for each query, with what was found for it."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from trajkit._common.units import amount
from trajkit.report.canvas import Canvas, Line, side_by_side
from trajkit.report.style import GREY, colour
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.packed import before_resampling, origin_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.index import BaseIndex
from trajkit.routes.index.results import Neighbours, Passes

MAX_PANELS = 6
# The best are named and coloured, and the next are grey.
_MAX_NAMED, _MAX_DRAWN = 9, 200
# A match that is this many times as wide as its query is shown only near it.
_MAX_WIDTH_RATIO = 3
# A pass is drawn with this share of its length before and after it.
_CONTEXT = 0.15


def draw_matches(
    figure: Figure, index: BaseIndex, queries: Trajectories, count: int, found: Neighbours | Passes, title: str
) -> None:
    """`queries` need hold only the first few of `count`. It sets the size of the figure."""
    shown = min(max(count, 1), MAX_PANELS)
    rows = 1 if shown <= 3 else 2
    columns, side = math.ceil(shown / rows), 9 if shown == 1 else 5.5
    figure.set_size_inches(side * columns, side * rows)
    figure.suptitle(title + f" (the first {MAX_PANELS} of {count:,})" * (count > MAX_PANELS), parse_math=False)
    offsets = np.searchsorted(found.segments, np.arange(count + 1)) if isinstance(found, Passes) else found.offsets
    for i in range(min(count, MAX_PANELS)):
        first, end = offsets[i : i + 2]
        best = first + np.argsort(found.distances[first:end], kind="stable")[:_MAX_DRAWN]
        matches = index.take(found.indices[best])
        if isinstance(found, Passes):
            matches = _cut_to(before_resampling(matches), found.start[best], found.end[best])
        axes = figure.add_subplot(rows, columns, i + 1)
        _draw_panel(axes, before_resampling(queries[[i]]), matches, found.distances[best])
        total, word = end - first, "pass" if isinstance(found, Passes) else "match"
        heading = f"{queries.ids[i]}: {total:,} {word}{'es' * int(total != 1)}"
        axes.set_title(
            heading + f", the best {_MAX_DRAWN} drawn" * int(total > _MAX_DRAWN), fontsize=10, parse_math=False
        )


def _cut_to(trips: Trajectories, start: Line, end: Line) -> Trajectories:
    """Each from a little before its pass to a little after."""
    ways = earth.steps(trips).cumsum()
    firsts, lasts, margin = trips.offsets[:-1], trips.offsets[1:] - 1, _CONTEXT * (end - start)
    low = np.maximum(np.searchsorted(ways, ways[firsts] + start - margin) - 1, firsts)
    high = np.minimum(np.searchsorted(ways, ways[firsts] + end + margin, "right"), lasts)
    pieces = [trips.points[first : last + 1] for first, last in zip(low, high, strict=True)]
    return Trajectories(pieces, trips.ids, crs=origin_of(trips).space.word)


def _draw_panel(axes: Axes, query: Trajectories, matches: Trajectories, distances: Line) -> None:
    canvas, count = Canvas(side_by_side(query, matches)), 1 + len(matches)
    own, *lines = canvas.lines(np.arange(count), count)

    axes.add_collection(LineCollection(lines[_MAX_NAMED:], colors=GREY, linewidths=0.6))
    start = {"marker": "o", "markevery": [0]}
    style = {"color": "black", "linestyle": "--", "linewidth": 1.6, "markersize": 7, "zorder": 4 + _MAX_NAMED}
    handles = axes.plot(*own.T, **style, **start)  # type: ignore[arg-type]
    for rank, line in enumerate(lines[:_MAX_NAMED]):
        style = {"color": colour(rank), "linewidth": 1.2, "markersize": 4, "zorder": 3 + _MAX_NAMED - rank}
        handles += axes.plot(*line.T, **style, **start)  # type: ignore[arg-type]
    names = [
        f"{name}: {amount(distance, None)}" for name, distance in zip(matches.ids[:_MAX_NAMED], distances, strict=False)
    ]
    legend = axes.legend(
        handles, ["query", *names], fontsize=7, markerscale=0.6, title="id: distance", title_fontsize=7
    )
    legend.set(zorder=5 + _MAX_NAMED, in_layout=False)
    for text in legend.get_texts():
        text.set_parse_math(False)

    middle, width = (own.min(axis=0) + own.max(axis=0)) / 2, np.ptp(own, axis=0).max()
    shown = [middle + 1.2 * (own - middle)]
    for line in lines[:_MAX_NAMED]:
        nearest = np.linalg.norm(line - own[len(own) // 2], axis=1).argmin()
        shown.append(
            line if np.ptp(line, axis=0).max() <= _MAX_WIDTH_RATIO * width else line[max(nearest - 2, 0) : nearest + 3]
        )
    canvas.frame(axes, shown)
    canvas.name_axes(axes)
    axes.locator_params(nbins=5)
