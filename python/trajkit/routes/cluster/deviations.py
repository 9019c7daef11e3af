"""How the trajectories of a clustering differ from their clusters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit.routes.cluster.cluster import Clustering
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.trajectories import Trajectories


def cluster_deviations(trips: Trajectories, found: Clustering) -> NDArray[Any]:
    """With the fields of `Deviation`, for which a cluster is a route. Some trajectory must move."""
    points, starts = earth.cartesian(trips), trips.offsets[:-1]
    extents = np.linalg.norm(np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts), axis=1)
    # Times do not count towards a cluster, so none is slow.
    native = trips._without_times()._native
    known = _core.RouteProfiles(native.frame, float(np.median(extents[extents > 0])))
    with execution(found.settings.threads) as running:
        profiles = _core.learn_profiles(native, found.labels, known, running)
        return _core.find_deviations(native, found.labels, profiles, True, np.empty(0, np.int64), running)
