"""Exact copies, as overlapping exports and oversampling leave. They are no evidence of what belongs together."""

from __future__ import annotations

import hashlib

import numpy as np

from trajkit._common.types import Indices
from trajkit.routes.geometry.trajectories import Trajectories


def first_copies(trips: Trajectories) -> Indices:
    """For each trajectory, the position of the first with the very same points."""
    firsts: dict[bytes, int] = {}
    rows = np.split(trips._native.points, trips.offsets[1:])[:-1]
    return np.array(
        [firsts.setdefault(hashlib.sha256(points.data).digest(), i) for i, points in enumerate(rows)], dtype=np.int64
    )
