"""Nearest neighbours under any measure, for the classifier and for clustering."""

from __future__ import annotations

import time
from functools import cached_property

import numpy as np

from trajkit._common.memory import require_room
from trajkit._common.positions import blocks, sample
from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.local import BuiltIndex
from trajkit.routes.measures.distance import cdist
from trajkit.routes.measures.measure import MetricSpec

# Among fewer routes, a row of the matrix takes no longer than a search.
_LEAST_INDEXED = 500
# Both ways are timed on up to so many queries, and the matrix on so many routes.
_TRIAL_QUERIES, _TRIAL_ROUTES = 48, 1000
# A smaller batch takes the index, since a matrix would spend as long on preparing the routes.
_LEAST_TRIED = 32
# For each pair, the trial's small matrix takes two to three times as long as a large one.
_LARGE_TO_SMALL = 0.4
# A distance and a position, and as much again for what the caller makes of them.
_NEIGHBOUR_BYTES = 32


class Nearest:
    """Takes an index or blocks of the matrix, whichever is faster. The results are the same to the bit.

    An index wins by far where its bounds bite; docs/search.md says where they do not.
    Under `bmed` and `cbmed`, all routes must have two points or more.
    """

    def __init__(self, routes: Trajectories, question: MetricSpec) -> None:
        self.routes, self._question = routes._to_compare(question.either_direction), question

    @cached_property
    def _index(self) -> BuiltIndex:
        return BuiltIndex(self.routes, self._question.threads)

    def search(
        self, queries: Trajectories, k: int, apart: tuple[Indices, Indices] | None = None
    ) -> tuple[Values, Indices]:
        """A row of distances and of positions for each query, filled up with infinity and -1. Ties go to the first.

        `apart` has a group for each route, and for each query the group that it passes over.
        """
        require_room(_NEIGHBOUR_BYTES * len(queries) * k, "the table of neighbours", "ask for fewer at a time")
        way = self._by_index if self._index_is_faster(queries, k, apart) else self._by_matrix
        return way(queries, k, apart)

    def _index_is_faster(self, queries: Trajectories, k: int, apart: tuple[Indices, Indices] | None) -> bool:
        if len(self.routes) < _LEAST_INDEXED or self._question.measure.classical:
            return False
        if len(queries) < _LEAST_TRIED:
            return True
        rows = sample(np.arange(len(queries)), min(len(queries) // 4, _TRIAL_QUERIES))
        few, some = queries[rows], self.routes[sample(np.arange(len(self.routes)), _TRIAL_ROUTES)]
        # Building the index is no part of the trial.
        _ = self._index
        start = time.perf_counter()
        self._by_index(few, k, apart and (apart[0], apart[1][rows]))
        middle = time.perf_counter()
        self._matrix(few, some)
        return middle - start < _LARGE_TO_SMALL * (time.perf_counter() - middle) * len(self.routes) / len(some)

    def _by_index(self, queries: Trajectories, k: int, apart: tuple[Indices, Indices] | None) -> tuple[Values, Indices]:
        return self._index.search_each(queries, k, [], self._question, *(apart or ())).table(k)

    def _matrix(self, queries: Trajectories, routes: Trajectories) -> Values:
        question = self._question
        return cdist(queries, routes, question.metric, None, threads=question.threads, **question.options)

    def _by_matrix(
        self, queries: Trajectories, k: int, apart: tuple[Indices, Indices] | None
    ) -> tuple[Values, Indices]:
        gaps, places = np.empty((len(queries), k)), np.empty((len(queries), k), dtype=np.int64)
        for block in blocks(len(queries), len(self.routes)):
            distances = self._matrix(queries[block], self.routes)
            if apart:
                distances[apart[1][block, None] == apart[0]] = np.inf
            gaps[block], places[block] = least(distances, k)
        return gaps, places


def least(distances: Values, k: int) -> tuple[Values, Indices]:
    """Each row's `k` least values in order, and their columns, or -1 for infinity. Ties go to the first."""
    if k == 1:
        places = distances.argmin(axis=1, keepdims=True)
    else:
        last = np.partition(distances, k - 1, axis=1)[:, k - 1, None]
        rows, columns = np.nonzero(distances <= last)
        order = np.lexsort((distances[rows, columns], rows))
        places = columns[order][np.searchsorted(rows, np.arange(len(distances)))[:, None] + np.arange(k)]
    gaps = np.take_along_axis(distances, places, 1)
    return gaps, np.where(np.isfinite(gaps), places, -1)
