"""Lengths as the core measures them: on the Earth, chords between points on the WGS84 ellipsoid."""

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit.routes.geometry.packed import PackedTrajectories


def cartesian(trips: PackedTrajectories) -> NDArray[np.float64]:
    """All points: planar ones as they are, and others in Earth-centred metres."""
    with execution() as settings:
        return _core.to_cartesian(trips._native, settings).points if trips.crs else trips._native.points


def steps(trips: PackedTrajectories) -> NDArray[np.float64]:
    """For each point, the way from the one before it, or 0 for the first of a trajectory."""
    with execution() as settings:
        return _core.step_lengths(trips._native, settings)


def lengths(trips: PackedTrajectories) -> NDArray[np.float64]:
    return np.add.reduceat(steps(trips), trips.offsets[:-1])
