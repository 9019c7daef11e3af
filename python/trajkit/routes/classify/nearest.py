"""A classifier's nearest neighbours, under any measure."""

from functools import cached_property

import numpy as np

from trajkit._common.memory import require_room
from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.engine import SearchLimits
from trajkit.routes.index.local import BuiltIndex
from trajkit.routes.measures.distance import matrix
from trajkit.routes.measures.measure import MetricSpec

# Among fewer routes, a row of the matrix takes no longer than a search, on synthetic streets, lanes and voyages.
_MIN_INDEXED = 500
# 100 MB of distances.
_BLOCK_CELLS = 12_000_000
# A distance and a position, and as much again for what the caller makes of them.
_NEIGHBOUR_BYTES = 32


class Nearest:
    """Takes an index for a large set if the measure has one, and else the matrix. The results are the same to the bit.

    Under `bmed` and `cbmed`, all routes must have two points or more.
    """

    def __init__(self, routes: Trajectories, spec: MetricSpec) -> None:
        self.routes, self._spec = spec.needed_of(routes), spec

    @cached_property
    def _index(self) -> BuiltIndex:
        return BuiltIndex(self.routes, self._spec.threads)

    def search(
        self, queries: Trajectories, k: int, apart: tuple[Indices, Indices] | None = None
    ) -> tuple[Values, Indices]:
        """A row of distances and of positions for each query, filled up with infinity and -1. Ties go to the first.

        `apart` has a group for each route, and for each query the group that it passes over.
        """
        require_room(_NEIGHBOUR_BYTES * len(queries) * k, "the table of neighbours", "ask for fewer at a time")
        spec = self._spec
        if len(self.routes) >= _MIN_INDEXED and not spec.measure.classical:
            return self._index.search(queries, SearchLimits(k, [], *(apart or ())), spec).table(k)
        gaps, places = np.empty((len(queries), k)), np.empty((len(queries), k), dtype=np.int64)
        height = max(_BLOCK_CELLS // len(self.routes), 1)
        for start in range(0, len(queries), height):
            block = slice(start, start + height)
            distances = matrix(spec, None, queries[block], self.routes)
            if apart:
                distances[apart[1][block, None] == apart[0]] = np.inf
            gaps[block], places[block] = _least(distances, k)
        return gaps, places


def _least(distances: Values, k: int) -> tuple[Values, Indices]:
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
