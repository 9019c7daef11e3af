"""The nearest of some routes under the measure of a clustering."""

from __future__ import annotations

import numpy as np

from trajkit._common.positions import blocks
from trajkit._common.types import Indices, Values
from trajkit.routes.cluster.likeness import Likeness, Routes
from trajkit.routes.index.nearest import Nearest, least


class Neighbourhood:
    """`Nearest` answers where the measure is a plain one. The other rows get a matrix."""

    def __init__(self, likeness: Likeness, routes: Routes) -> None:
        self._likeness, self._routes = likeness, routes
        self._nearest = Nearest(routes.trips, likeness.question)

    def nearest(self, rows: Routes, k: int, own: Indices) -> tuple[Values, Indices]:
        """`own` has the position of each of `rows` among the routes, or -1. None finds itself."""
        gaps, places = np.empty((len(rows), k)), np.empty((len(rows), k), dtype=np.int64)
        is_plain, everyone = self._likeness.is_plain(rows, self._routes), np.arange(len(self._routes))
        plain, rest = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
        gaps[plain], places[plain] = self._nearest.search(rows.trips[plain], k, (everyone, own[plain]))
        for block in (rest[part] for part in blocks(len(rest), len(self._routes))):
            distances = self._likeness.between(rows[block], self._routes)
            distances[own[block, None] == everyone] = np.inf
            gaps[block], places[block] = least(distances, k)
        return gaps, places

    def nearest_alike(self, rows: Routes) -> Indices:
        """-1 for one that is like none."""
        likeness, places, is_open = self._likeness, np.full(len(rows), -1), np.ones(len(rows), dtype=bool)
        if not likeness.question.measure.classical:
            plain = np.flatnonzero(likeness.is_plain(rows, self._routes))
            found = self._nearest.search(rows.trips[plain], 1)
            gaps, nearest = found[0][:, 0], found[1][:, 0]
            near = gaps <= rows.limits[plain]
            places[plain[near]] = nearest[near]
            # Where the nearest is too small a route to be alike at that distance, a larger one may be.
            is_open[plain] = near & (gaps > self._routes.limits[nearest])
        rest = np.flatnonzero(is_open)
        for block in (rest[part] for part in blocks(len(rest), len(self._routes))):
            queries = rows[block]
            distances = likeness.between(queries, self._routes)
            distances[~likeness.alike(distances, queries, self._routes)] = np.inf
            places[block] = least(distances, 1)[1][:, 0]
        return places
