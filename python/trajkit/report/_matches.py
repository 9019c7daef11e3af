"""A picture of a search: a panel for each query, with what was found for it."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from trajkit._positions import Indices
from trajkit._search._results import Neighbours
from trajkit._trajectories import Trajectories
from trajkit.report._canvas import Canvas, Line
from trajkit.report._style import GREY, colour

MAX_PANELS = 6
# The best are named and coloured, and the next are grey.
_NAMED, _DRAWN = 9, 200
# A match that is this many times as wide as its query is shown only near it.
_WIDE = 3


def size_for(queries: int) -> tuple[float, float]:
    rows, columns = _grid(queries)
    side = 9 if rows * columns == 1 else 5.5
    return side * columns, side * rows


def _grid(queries: int) -> tuple[int, int]:
    shown = min(max(queries, 1), MAX_PANELS)
    rows = 1 if shown <= 3 else 2
    return rows, math.ceil(shown / rows)


def draw_matches(
    figure: Figure, queries: Trajectories, found: Neighbours, take: Callable[[Indices], Trajectories], title: str
) -> None:
    """`queries` need hold only the first few. A trajectory that was found twice is drawn once."""
    count = len(found.counts)
    figure.suptitle(title + (f" (the first {MAX_PANELS} of {count:,})" if count > MAX_PANELS else ""), parse_math=False)
    for i in range(min(count, MAX_PANELS)):
        own = slice(*found.offsets[i : i + 2])
        indices, distances = found.indices[own], found.distances[own]
        order = np.argsort(distances, kind="stable")
        best = order[np.sort(np.unique(indices[order], return_index=True)[1])]
        axes = figure.add_subplot(*_grid(count), i + 1)
        _draw_panel(axes, queries[[i]], take(indices[best[:_DRAWN]]), distances[best])
        drawn = f", the best {_DRAWN} drawn" if len(best) > _DRAWN else ""
        heading = f"{queries.ids[i]}: {len(indices):,} match{'es' * (len(indices) != 1)}{drawn}"
        axes.set_title(heading, fontsize=10, parse_math=False)


def _draw_panel(axes: Axes, query: Trajectories, matches: Trajectories, distances: Line) -> None:
    one_system = query.crs == matches.crs
    sides = [(side.points if one_system else side._native.points, side.offsets) for side in (query, matches)]
    routes = [route for points, offsets in sides for route in np.split(points[:, :2], offsets[1:])[:-1]]
    canvas = Canvas(Trajectories(routes, crs=query.crs if one_system else "lonlat"))
    own, *lines = canvas.lines(np.arange(len(routes)), len(routes))

    axes.add_collection(LineCollection(lines[_NAMED:], colors=GREY, linewidths=0.6))
    start = {"marker": "o", "markevery": [0]}
    handles = axes.plot(*own.T, color="black", linewidth=7, alpha=0.25, markersize=14, zorder=2, **start)  # type: ignore[arg-type]
    for rank, line in enumerate(lines[:_NAMED]):
        style = {"color": colour(rank), "linewidth": 1.2, "markersize": 4, "zorder": 3 + _NAMED - rank}
        handles += axes.plot(*line.T, **style, **start)  # type: ignore[arg-type]
    names = [f"{name}: {distance:.4g}" for name, distance in zip(matches.ids[:_NAMED], distances, strict=False)]
    legend = axes.legend(handles, ["query", *names], fontsize=7, markerscale=0.6)
    legend.set_zorder(4 + _NAMED)
    for text in legend.get_texts():
        text.set_parse_math(False)

    middle, width = (own.min(axis=0) + own.max(axis=0)) / 2, np.ptp(own, axis=0).max()
    shown = [middle + 1.5 * (own - middle)]
    for line in lines[:_NAMED]:
        nearest = np.linalg.norm(line - own[len(own) // 2], axis=1).argmin()
        shown.append(line if np.ptp(line, axis=0).max() <= _WIDE * width else line[max(nearest - 2, 0) : nearest + 3])
    canvas.frame(axes, shown)
    canvas.name_axes(axes)
    axes.locator_params(nbins=5)
