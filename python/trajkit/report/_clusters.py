"""A picture of a clustering: one map of everything, and a panel for each cluster."""

from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from numpy.typing import NDArray

from trajkit._clustering._cluster import Clustering
from trajkit._trajectories import Trajectories
from trajkit.report._style import GREY, colour, thin

Line = NDArray[np.float64]

# More than this adds drawing time and nothing that can be seen.
_MAX_PANELS = 48
_MAX_LINES = 300
_MAX_POINTS = 3000


def draw_clusters(trips: Trajectories, found: Clustering, title: str) -> Figure:
    """The medoid of each cluster is black, with a dot at its start."""
    shown = min(found.n_clusters, _MAX_PANELS)
    columns = max(math.ceil(math.sqrt(shown)), 1)
    figure = Figure(figsize=(17, 9) if shown else (9, 9), layout="constrained")
    figure.suptitle(title, parse_math=False)
    overview, *right = figure.subfigures(1, 2 if shown else 1, squeeze=False)[0]
    canvas = _Canvas(trips)

    axes = overview.add_subplot()
    others = canvas.lines(np.flatnonzero(found.labels < 0))
    axes.add_collection(LineCollection(others, colors=GREY, linewidths=0.5, alpha=0.6))
    groups = [canvas.lines(np.flatnonzero(found.labels == label)) for label in range(found.n_clusters)]
    for label, lines in enumerate(groups):
        axes.add_collection(LineCollection(lines, colors=[colour(label)], linewidths=0.8, alpha=0.7))
    canvas.frame(axes, [line for lines in groups for line in lines] or others)
    canvas.name_axes(axes)
    axes.set_title(f"grey: {np.count_nonzero(found.labels < 0):,} in no cluster", fontsize=10)

    backdrop = canvas.lines(np.arange(len(trips)))
    for label in range(shown):
        panel = right[0].add_subplot(math.ceil(shown / columns), columns, label + 1)
        panel.add_collection(LineCollection(backdrop, colors="#ececec", linewidths=0.4))
        panel.add_collection(LineCollection(groups[label], colors=[colour(label)], linewidths=0.8, alpha=0.7))
        (medoid,) = canvas.lines(found.medoids[label : label + 1])
        panel.plot(*medoid.T, color="black", linewidth=0.5, marker="o", markersize=4, markevery=[0])
        canvas.frame(panel, groups[label])
        panel.set(xticks=[], yticks=[])
        panel.set_title(f"cluster {label} ({np.count_nonzero(found.labels == label):,})", fontsize=9, pad=2)
    if shown < found.n_clusters:
        right[0].suptitle(f"the largest {shown} of {found.n_clusters} clusters", fontsize=10)
    return figure


class _Canvas:
    """Flat coordinates for a set. Longitudes run on across ±180°, and are scaled for the latitude."""

    def __init__(self, trips: Trajectories) -> None:
        self._trips = trips
        self._meridian, self._aspect = 0.0, 1.0
        if trips.lonlat and len(trips):
            lon, lat = np.radians(trips.points[trips.offsets[:-1], :2].T)
            self._meridian = float(np.angle(np.exp(1j * lon).mean(), deg=True))
            self._aspect = 1 / max(math.cos(np.median(lat)), 0.05)

    def lines(self, chosen: NDArray[np.int64]) -> list[Line]:
        """The chosen trajectories, thinned out if they are many or long."""
        return [self._line(self._trips[index].points[:, :2]) for index in chosen[thin(len(chosen), _MAX_LINES)]]

    def _line(self, points: Line) -> Line:
        line = points[thin(len(points), _MAX_POINTS)]
        if self._trips.lonlat:
            line[:, 0] = np.unwrap(line[:, 0], period=360)
            line[:, 0] -= 360 * round((line[0, 0] - self._meridian) / 360)
        return line

    def frame(self, axes: Axes, lines: list[Line]) -> None:
        """Shows all of these lines, true to shape."""
        axes.ignore_existing_data_limits = True
        axes.update_datalim(np.concatenate(lines))
        axes.autoscale_view()
        axes.set_aspect(self._aspect, adjustable="datalim")

    def name_axes(self, axes: Axes) -> None:
        axes.set_xlabel("longitude" if self._trips.lonlat else "x")
        axes.set_ylabel("latitude" if self._trips.lonlat else "y")
        axes.ticklabel_format(useOffset=False)
        if self._trips.lonlat:
            axes.xaxis.set_major_formatter(FuncFormatter(lambda lon, _: f"{(lon + 180) % 360 - 180:.8g}"))
