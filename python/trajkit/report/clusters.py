"""A picture of a clustering: one map of everything, and a panel for each cluster."""

import math

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from trajkit.report.canvas import Canvas
from trajkit.report.style import GREY, colour
from trajkit.routes.cluster.cluster import Clustering
from trajkit.routes.geometry.trajectories import Trajectories

# More than this adds drawing time and nothing that can be seen.
_MAX_PANELS = 48


def draw_clusters(figure: Figure, trips: Trajectories, found: Clustering, title: str) -> None:
    """The medoid of each cluster is black, with a dot at its start. It sets the size of the figure."""
    shown = min(found.n_clusters, _MAX_PANELS)
    columns = max(math.ceil(math.sqrt(shown)), 1)
    figure.set_size_inches(17 if shown else 9, 9)
    figure.suptitle(title, parse_math=False)
    overview, *right = figure.subfigures(1, 2 if shown else 1, squeeze=False)[0]
    canvas = Canvas(trips)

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
