"""The distances that clustering works on, and how small one must be for two routes to be alike.

The constants lie on a plateau of scores on synthetic ports, with shuttles and wandering vessels.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from trajkit._common.memory import require_room
from trajkit._common.positions import blocks
from trajkit._common.types import Indices, Values
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.distance import cdist, pdist
from trajkit.routes.measures.measure import MetricSpec, Options

# Two routes are alike within this share of the smaller radius of gyration. For a straight route,
# that is about a fifth of its length.
_ALIKE = 0.75
# A leg is as long as a straight route with the same radius. With this many, a route has come back.
_LEGS_OF_A_ROUND_TRIP = 1.75
# Such a route is cut into pieces, each this share of a leg.
_PIECES, _PIECE_SHARE = 12, 0.25
# Pieces are free to pick their best places, so their gaps are scaled up to compare with `pbmed`.
_PIECE_WEIGHT = 2
# Differences under this share of a step are rounding, and part nothing.
_RESOLUTION = 0.01
# The numbers that are held for each point while radii are found.
_CELLS_A_POINT = 12


@dataclass(frozen=True)
class Routes:
    """Trajectories that have been resampled or are to be taken as they are, with the radius of gyration of each."""

    trips: Trajectories
    radii: Values

    @classmethod
    def of(cls, trips: Trajectories) -> Routes:
        radii = np.empty(len(trips))
        for block in blocks(len(trips), _CELLS_A_POINT * int(trips.offsets[-1]) // max(len(trips), 1)):
            part = trips if len(block) == len(trips) else trips[block]
            require_room(
                8 * _CELLS_A_POINT * int(part.offsets[-1]), "a working copy of the points", "use a larger step"
            )
            points, starts, counts = earth.cartesian(part), part.offsets[:-1], part.counts
            means = np.add.reduceat(points, starts) / counts[:, None]
            squares = np.square(points - np.repeat(means, counts, axis=0)).sum(axis=1)
            radii[block] = np.sqrt(np.add.reduceat(squares, starts) / counts)
        return cls(trips, radii)

    def __len__(self) -> int:
        return len(self.radii)

    def __getitem__(self, chosen: Indices) -> Routes:
        return Routes(self.trips[chosen], self.radii[chosen])

    @property
    def legs(self) -> Values:
        """The number of points in a leg; without a step there are no legs."""
        return np.sqrt(12) * self.radii / self.trips.step if self.trips.step else np.full(len(self), np.inf)

    @property
    def limits(self) -> Values:
        """Two routes are alike within the smaller of theirs."""
        return np.maximum(_ALIKE * self.radii, self.trips.step or 0)

    def longer_than(self, legs: float) -> NDArray[np.bool_]:
        return self.trips.counts - 1 > legs * self.legs


@dataclass(frozen=True)
class Likeness:
    """A measure for clustering.

    With the metric "auto", the distance is `pbmed`. But two ferries on one line are far apart under
    it once they are out of phase or differ in laps. So routes that both come back are also compared
    piece by piece under `bmed`, both ways round, and get the smaller of the two distances.
    """

    metric: str
    options: Options
    threads: int | None

    @property
    def automatic(self) -> bool:
        return self.metric == "auto"

    @property
    def base_metric(self) -> str:
        return "pbmed" if self.automatic else self.metric

    @property
    def question(self) -> MetricSpec:
        return MetricSpec(self.base_metric, self.options, self.threads)

    def is_plain(self, rows: Routes, columns: Routes) -> NDArray[np.bool_]:
        """Whether all distances of each row are those of the base metric."""
        with_laps = self.automatic and bool(columns.longer_than(_LEGS_OF_A_ROUND_TRIP).any())
        return ~(with_laps & rows.longer_than(_LEGS_OF_A_ROUND_TRIP))

    def among(self, routes: Routes) -> Values:
        condensed = pdist(routes.trips, self.base_metric, None, threads=self.threads, **self.options)
        distances: Values = squareform(condensed)[: len(routes), : len(routes)]
        self._allow_for_laps(distances, routes, routes)
        return distances

    def between(self, rows: Routes, columns: Routes) -> Values:
        distances = cdist(rows.trips, columns.trips, self.base_metric, None, threads=self.threads, **self.options)
        self._allow_for_laps(distances, rows, columns)
        return distances

    def alike(self, distances: Values, rows: Routes, columns: Routes) -> NDArray[np.bool_]:
        """For a measure that counts matches, one match will do. Under `erp` there is no telling."""
        if self.metric == "erp":
            return np.ones(distances.shape, dtype=bool)
        if self.metric in ("dtw", "edr", "euclidean") and not self.options.get("normalize"):
            counts = np.maximum.outer(rows.trips.counts, columns.trips.counts)
            distances = distances / (np.sqrt(counts) if self.metric == "euclidean" else counts)
        if self.metric in ("lcss", "edr"):
            return distances < 1
        return (distances <= rows.limits[:, None]) & (distances <= columns.limits)

    def resolution(self, routes: Routes) -> float:
        """A distance that is too small to mean anything."""
        if self.metric in ("lcss", "edr"):
            return 1e-9
        return _RESOLUTION * (routes.trips.step or 0) or 1e-9 * routes.radii.max(initial=0) or 1.0

    def _allow_for_laps(self, distances: Values, rows: Routes, columns: Routes) -> None:
        i, j = (np.flatnonzero(side.longer_than(_LEGS_OF_A_ROUND_TRIP)) for side in (rows, columns))
        if not self.automatic or len(i) == 0 or len(j) == 0:
            return
        there = self._piece_gaps(rows[i], columns[j])
        back = there if rows is columns else self._piece_gaps(columns[j], rows[i])
        both = np.ix_(i, j)
        distances[both] = np.minimum(distances[both], _PIECE_WEIGHT * np.maximum(there, back.T))

    def _piece_gaps(self, cut: Routes, whole: Routes) -> Values:
        """The root mean square of `bmed` from the pieces of each of `cut` to each of `whole`."""
        gaps = np.empty((len(cut), len(whole)))
        either = bool(self.options.get("either_direction"))
        for block in blocks(len(cut), _PIECES * len(whole)):
            found = cdist(_pieces(cut[block]), whole.trips, "bmed", None, either_direction=either, threads=self.threads)
            gaps[block] = np.sqrt(np.square(found).reshape(-1, _PIECES, len(whole)).mean(axis=1))
        return gaps


def _pieces(routes: Routes) -> Trajectories:
    trips = routes.trips
    sizes = np.maximum(np.rint(_PIECE_SHARE * routes.legs), 2).astype(np.int64)
    starts = np.rint(np.linspace(trips.offsets[:-1], trips.offsets[1:] - sizes, _PIECES, axis=1))
    return trips._gather(
        starts.astype(np.int64).ravel(), np.repeat(sizes, _PIECES), np.repeat(np.arange(len(trips)), _PIECES)
    )
