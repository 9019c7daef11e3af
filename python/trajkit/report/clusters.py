"""A picture of the clusters: their medoids, as wide as their sizes."""

import numpy as np
from matplotlib.axes import Axes

from trajkit.report.cluster_table import cluster_columns, cluster_outcome
from trajkit.report.flow_map import add_table, draw_flows, widths_of
from trajkit.report.marks import LineLabels
from trajkit.routes.cluster.cluster import Clustering
from trajkit.routes.geometry.trajectories import Trajectories

# In points. Medoids may be whole days of travel, which cover much of the map.
_WIDEST = 4


def draw_clusters(axes: Axes, trips: Trajectories, found: Clustering, title: str | None = None) -> None:
    """The largest have colours, numbers and a table on the right of the axes."""
    widths = widths_of(np.bincount(found.labels + 1)[1:], _WIDEST)
    _, flows = draw_flows(axes, trips, trips[found.medoids], widths, title, cluster_outcome(found))
    if flows:
        axes.add_artist(LineLabels(flows))
        add_table(axes, cluster_columns(found, trips), flows)
