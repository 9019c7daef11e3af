"""A picture of a set, and of where one route lies on another."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from trajkit.report.canvas import Canvas
from trajkit.report.style import GREY, colour, thin
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.distance import Match

_MAX_LINES = 10_000
_MAX_IN_LEGEND = 19
_MAX_RUNGS = 80


def draw_routes(axes: Axes, trips: Trajectories, labels: NDArray[Any] | None) -> None:
    """A dot marks each start. The label -1 is grey."""
    chosen = thin(len(trips), _MAX_LINES)
    canvas, values = Canvas(trips), (trips.ids if labels is None else labels)[chosen].tolist()
    kinds = sorted(set(values), key=lambda value: (isinstance(value, str), value)) if labels is not None else values
    colours = {kind: colour(i) for i, kind in enumerate(kind for kind in kinds if labels is None or kind != -1)}
    # Cluster 3 has the colour that it has in the other pictures.
    colours = {kind: colour(kind) if labels is not None and isinstance(kind, int) else c for kind, c in colours.items()}
    lines, shades = canvas.lines(chosen, _MAX_LINES), [colours.get(value, GREY) for value in values]
    few = len(lines) <= _MAX_IN_LEGEND
    order = np.argsort([value in colours for value in values], kind="stable")
    lines, shades = [lines[i] for i in order], [shades[i] for i in order]
    axes.add_collection(LineCollection(lines, colors=shades, linewidths=1.5 if few else 0.7, alpha=1 if few else 0.7))
    if lines:
        x, y = np.array([line[0] for line in lines]).T
        axes.scatter(x, y, s=16 if few else 3, color=shades, linewidths=0, zorder=3)
    canvas.frame(axes, lines)
    canvas.name_axes(axes)
    if 1 < len(set(kinds)) <= _MAX_IN_LEGEND:
        names = list(dict.fromkeys(kinds))
        handles = [Line2D([], [], color=colours.get(name, GREY)) for name in names]
        for text in axes.legend(handles, list(map(str, names)), fontsize=8, loc="upper right").get_texts():
            text.set_parse_math(False)
    if len(chosen) < len(trips):
        axes.set_title(f"{len(chosen):,} of {len(trips):,} trajectories", fontsize=10)


def draw_match(figure: Figure, pair: Trajectories, found: Match, metric: str) -> None:
    """`pair` has the shorter and the longer route, as they were compared."""
    canvas, unit = Canvas(pair), " (m)" if pair.crs else ""
    short, long = (canvas.line(route.points) for route in pair)
    places = found.offset + np.arange(len(short))
    partners = np.column_stack([np.interp(places, np.arange(len(long)), axis) for axis in long.T])
    partners = partners[::-1] if found.reversed else partners
    panels = figure.subplot_mosaic("MG;MC", width_ratios=(3, 2))
    axes, names = panels["M"], [str(name) for name in pair.ids]
    rungs = thin(len(short), _MAX_RUNGS)
    axes.add_collection(LineCollection(list(np.stack([short, partners], axis=1)[rungs]), colors="#888", linewidths=0.5))
    start = {"marker": "o", "markevery": [0], "markersize": 5}
    handles = [
        *axes.plot(*long.T, color=GREY, linewidth=1.5, **start),  # type: ignore[arg-type]
        *axes.plot(*partners.T, color=colour(0), linewidth=2.5),
        *axes.plot(*short.T, color=colour(1), linewidth=1.5, **start),  # type: ignore[arg-type]
    ]
    for text in axes.legend(handles, [names[1], "its part that matches", names[0]], fontsize=9).get_texts():
        text.set_parse_math(False)
    canvas.frame(axes, [short, long])
    canvas.name_axes(axes)
    at_step = f" at a step of {found.step:g}{' m' if pair.crs else ''}" if found.step else ""
    axes.set_title(f"{metric} {found.distance:.4g}{at_step}" + (", reversed" if found.reversed else ""))

    step, along = found.step or 1, unit if found.step else " (points)"
    panels["G"].plot(step * np.arange(len(short)), found.deviations, color=colour(1))
    panels["G"].set(xlabel=f"along the shorter route{along}", ylabel=f"gap{unit}", ylim=(0, None))
    panels["C"].plot(step * np.arange(len(found.costs)), found.costs, color=colour(0))
    panels["C"].plot(step * found.offset, found.distance, "o", color="black", markersize=4, clip_on=False)
    panels["C"].set(xlabel=f"start on the longer route{along}", ylabel=metric, ylim=(0, None))
