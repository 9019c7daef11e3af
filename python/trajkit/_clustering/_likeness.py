"""The distances that clustering works on, and how small one must be for two routes to be alike.

The constants lie on a plateau of scores on synthetic ports, with shuttles and wandering vessels.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from trajkit._distance import cdist, pdist
from trajkit._trajectories import Trajectories

Indices = NDArray[np.int64]
Values = NDArray[np.float64]

# Two routes are alike within this share of the smaller radius of gyration. For a straight route,
# that is about a fifth of its length.
_ALIKE = 0.75
# A leg is as long as a straight route with the same radius. With this many, a route has come back.
_LEGS_OF_A_ROUND_TRIP = 1.75
# Such a route is cut into pieces, each this share of a leg.
_PIECES, _PIECE_SHARE = 12, 0.25
# Pieces are free to pick their best places, so their gaps are scaled up to compare with `pbmed`.
_PIECE_WEIGHT = 2
# Routes whose pieces are compared at a time.
_BLOCK = 500
_EARTH_RADIUS = 6_371_000


class Likeness:
    """Compares members of one set, which has been resampled or is to be taken as it is.

    With the metric "auto", the distance is `pbmed`. But two ferries on one line are far apart under
    it once they are out of phase or differ in laps. So routes that both come back are also compared
    piece by piece under `bmed`, both ways round, and get the smaller of the two distances.
    """

    def __init__(self, trips: Trajectories, metric: str, either_direction: bool, threads: int | None) -> None:
        automatic = metric.lower() == "auto"
        self._trips, self._either_direction, self._threads = trips, either_direction, threads
        self._metric = "pbmed" if automatic else metric
        radii = _radii(trips)
        self.limits: Values = np.maximum(_ALIKE * radii, trips.step or 0)
        # The number of points in a leg; without a step there are no legs.
        self._leg = np.sqrt(12) * radii / trips.step if trips.step and automatic else np.full(len(trips), np.inf)
        self._comes_back = trips.counts - 1 > _LEGS_OF_A_ROUND_TRIP * self._leg

    def among(self, chosen: Indices) -> Values:
        from scipy.spatial.distance import squareform

        condensed = pdist(
            self._trips[chosen], self._metric, None, either_direction=self._either_direction, threads=self._threads
        )
        distances: Values = squareform(condensed)[: len(chosen), : len(chosen)]
        self._allow_for_laps(distances, chosen, chosen)
        return distances

    def between(self, rows: Indices, columns: Indices) -> Values:
        distances = self._cdist(self._trips[rows], columns, self._metric)
        self._allow_for_laps(distances, rows, columns)
        return distances

    def alike(self, distances: Values, rows: Indices, columns: Indices) -> NDArray[np.bool_]:
        return (distances <= self.limits[rows, None]) & (distances <= self.limits[columns])

    def _cdist(self, queries: Trajectories, columns: Indices, metric: str) -> Values:
        references = self._trips[columns]
        return cdist(queries, references, metric, None, either_direction=self._either_direction, threads=self._threads)

    def _allow_for_laps(self, distances: Values, rows: Indices, columns: Indices) -> None:
        i, j = np.flatnonzero(self._comes_back[rows]), np.flatnonzero(self._comes_back[columns])
        if len(i) == 0 or len(j) == 0:
            return
        there = self._piece_gaps(rows[i], columns[j])
        back = there if rows is columns else self._piece_gaps(columns[j], rows[i])
        both = np.ix_(i, j)
        distances[both] = np.minimum(distances[both], _PIECE_WEIGHT * np.maximum(there, back.T))

    def _piece_gaps(self, cut: Indices, whole: Indices) -> Values:
        """The root mean square of `bmed` from the pieces of each of `cut` to each of `whole`."""
        gaps = np.empty((len(cut), len(whole)))
        for start in range(0, len(cut), _BLOCK):
            block = slice(start, start + _BLOCK)
            squares = np.square(self._cdist(self._pieces(cut[block]), whole, "bmed"))
            gaps[block] = np.sqrt(squares.reshape(-1, _PIECES, len(whole)).mean(axis=1))
        return gaps

    def _pieces(self, chosen: Indices) -> Trajectories:
        trips = self._trips
        sizes = np.maximum(np.rint(_PIECE_SHARE * self._leg[chosen]), 2).astype(np.int64)
        starts = np.rint(np.linspace(trips.offsets[chosen], trips.offsets[chosen + 1] - sizes, _PIECES, axis=1))
        return trips._gather(starts.astype(np.int64).ravel(), np.repeat(sizes, _PIECES), np.arange(starts.size))


def _radii(trips: Trajectories) -> Values:
    """The root mean square distance of each trajectory's points from their mean; on a sphere for lon/lat."""
    points, starts, counts = trips.points, trips.offsets[:-1], trips.counts
    if trips.lonlat:
        lon, lat = np.radians(points[:, :2].T)
        points = _EARTH_RADIUS * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    means = np.add.reduceat(points, starts) / counts[:, None]
    squares = np.square(points - np.repeat(means, counts, axis=0)).sum(axis=1)
    return np.asarray(np.sqrt(np.add.reduceat(squares, starts) / counts))
