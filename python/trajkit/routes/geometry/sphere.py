"""Lon/lat on a sphere, for lengths that may be half a percent off. The core has the true ellipsoid."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from trajkit._common.memory import require_room
from trajkit.routes.geometry.packed import PackedTrajectories

_RADIUS = 6_371_000
# Two angles, three coordinates, and those again while they are stacked.
_POINT_BYTES = 64


def to_degrees(metres: NDArray[np.float64]) -> NDArray[np.float64]:
    """The places on the surface that lie over or under Earth-centred points."""
    x, y, z = metres.T
    return np.asarray(np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])))


def measured(trips: PackedTrajectories) -> NDArray[np.float64]:
    """All points, in a space where straight lines have the right length."""
    points = trips._native.points
    if trips.crs is None:
        return points
    require_room(_POINT_BYTES * len(points), "a working copy of the points")
    lon, lat = np.radians(points[:, :2].T)
    radii = _RADIUS + points[:, 2:] if trips.elevation else _RADIUS
    return np.asarray(radii * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]))


def steps(trips: PackedTrajectories) -> NDArray[np.float64]:
    """For each point, the way from the one before it, or 0 for the first of a trajectory."""
    travelled = np.concatenate([[0], np.linalg.norm(np.diff(measured(trips), axis=0), axis=1)])[: trips.offsets[-1]]
    travelled[trips.offsets[:-1]] = 0
    return travelled


def lengths(trips: PackedTrajectories) -> NDArray[np.float64]:
    return np.add.reduceat(steps(trips), trips.offsets[:-1])
