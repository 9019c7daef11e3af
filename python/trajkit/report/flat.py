"""Degrees laid flat, with no seam through the data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit.routes.geometry.packed import core_points
from trajkit.routes.geometry.trajectories import Trajectories

# Beyond this, longitude and latitude make a poor map, and web maps soon end.
_POLAR_LATITUDE = 82
_KM_A_DEGREE = _core.degree_of_latitude(90) / 1000


@dataclass(frozen=True)
class Flat:
    meridian: float
    latitude: float

    @classmethod
    def of(cls, trips: Trajectories) -> Self:
        """Around where they start. The set is on the Earth, and not empty."""
        lon, lat = core_points(trips)[trips.offsets[:-1], :2].T
        return cls(float(np.angle(np.exp(1j * np.radians(lon)).mean(), deg=True)), float(np.median(lat)))

    @property
    def pole(self) -> int:
        """1 or -1 if the map is centred on one."""
        return int(np.sign(self.latitude)) if abs(self.latitude) > _POLAR_LATITUDE else 0

    def place(self, degrees: NDArray[np.float64], offsets: NDArray[np.int64]) -> NDArray[np.float64]:
        """Kilometres from the pole; or else degrees, in which each line runs on across ±180°."""
        lon, lat = degrees[:, :2].T
        if self.pole:
            away, angle = (90 - self.pole * lat) * _KM_A_DEGREE, np.radians(lon)
            return np.column_stack([away * np.sin(angle), -self.pole * away * np.cos(angle)])
        turns = np.concatenate([[0], np.cumsum(np.rint(np.diff(lon) / 360))])
        starts = offsets[:-1]
        turns += np.repeat(np.rint((lon[starts] - self.meridian) / 360) - turns[starts], np.diff(offsets))
        return np.column_stack([lon - 360 * turns, lat])


def is_mercator(trips: Trajectories) -> bool:
    return trips.crs is not None and len(trips) > 0 and not Flat.of(trips).pole
