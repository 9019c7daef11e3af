"""Lanes within one route, from how far to the side each trajectory runs.

A distance between whole trajectories is swayed by where each starts and stops, often by far more than
a lane is wide. The sideways offsets from one typical member, the guide, are not.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from trajkit._common.memory import require_room
from trajkit._common.positions import sample
from trajkit.routes.cluster.pieces import merge_pieces
from trajkit.routes.cluster.valleys import LEAST_GROUP
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.trajectories import Trajectories

# The guide is cut into this many stretches: enough to show a change of lane, and few enough to average out jitter.
_STRETCHES = 12
# Valleys are sought among this many members. With more, any ripple would count as one.
_MAX_SEARCHED = 1000
# They are first cut into small pieces, of this size on average.
_PIECE_SIZE, _MOST_PIECES = 2, 40
# Offsets do not round to a step as distances do, so they resolve this share of what those do.
_FINER = 0.2
# Five arrays of coordinates are held at once.
_POINT_BYTES = 120


def offsets(trips: Trajectories, guide: Trajectories) -> NDArray[np.float64]:
    """A row for each resampled trajectory: its mean offset at right angles to each stretch of the guide.

    A stretch that it does not pass takes the offset of the nearest that it does.
    """
    require_room(_POINT_BYTES * int(trips.offsets[-1]), "the search for lanes", "use a larger step")
    line, points = earth.cartesian(guide), earth.cartesian(trips)
    headings = np.gradient(line, axis=0)
    headings /= np.maximum(np.linalg.norm(headings, axis=1, keepdims=True), np.finfo(float).tiny)
    nearest = KDTree(line).query(points)[1]
    sideways = points - line[nearest]
    along = np.einsum("ij,ij->i", sideways, headings[nearest])
    sideways -= along[:, None] * headings[nearest]

    stretches = min(_STRETCHES, len(line))
    beside = np.abs(along) <= (guide.step or 0)
    cells = (np.repeat(np.arange(len(trips)), trips.counts) * stretches + nearest * stretches // len(line))[beside]
    counts = np.bincount(cells, minlength=len(trips) * stretches)
    sums = np.column_stack([np.bincount(cells, axis[beside], len(counts)) for axis in sideways.T])
    means = (sums / np.maximum(counts, 1)[:, None]).reshape(len(trips), stretches, -1)
    apart = np.abs(np.subtract.outer(np.arange(stretches), np.arange(stretches))).astype(np.int8)
    sources = np.where(counts.reshape(-1, 1, stretches) > 0, apart, stretches).argmin(axis=2)
    return np.asarray(np.take_along_axis(means, sources[..., None], 1).reshape(len(trips), -1) / np.sqrt(stretches))


def find_lanes(trips: Trajectories, guide: Trajectories, resolution: float) -> NDArray[np.int64]:
    """Labels from 0."""
    if len(trips) < 2 * LEAST_GROUP:
        return np.zeros(len(trips), dtype=np.int64)
    rows = offsets(trips, guide)
    searched = sample(np.arange(len(rows)), _MAX_SEARCHED)
    distances = pdist(rows[searched])
    pieces = fcluster(linkage(distances, "ward"), min(len(searched) // _PIECE_SIZE, _MOST_PIECES), "maxclust") - 1
    labels = merge_pieces(squareform(distances**2), pieces, _FINER * resolution)
    return labels if len(searched) == len(rows) else labels[KDTree(rows[searched]).query(rows)[1]]
