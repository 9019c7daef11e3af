"""What searches return."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.arrays import Ids
from trajkit.routes.geometry.times import Times

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Those of query i are the entries from `offsets[i]` to `offsets[i + 1]`, by distance and then by position."""

    offsets: Indices
    indices: Indices
    distances: Values

    @property
    def counts(self) -> Indices:
        return np.diff(self.offsets)

    @property
    def queries(self) -> Indices:
        """For each entry."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.counts)

    @property
    def ranks(self) -> Indices:
        return np.arange(len(self.indices)) - np.repeat(self.offsets[:-1], self.counts)

    def shifted(self, by: int) -> Neighbours:
        return replace(self, indices=self.indices + by)

    def kept(self, chosen: NDArray[np.bool_]) -> Neighbours:
        offsets = np.append(0, chosen.cumsum())[self.offsets]
        return Neighbours(offsets, self.indices[chosen], self.distances[chosen])

    def table(self, k: int) -> tuple[Values, Indices]:
        """A row for each query, filled up with infinity and -1. None may have more than `k`."""
        shape = len(self.offsets) - 1, k
        if len(self.indices) == shape[0] * k:
            return self.distances.reshape(shape), self.indices.reshape(shape)
        distances, indices, places = np.full(shape, np.inf), np.full(shape, -1), (self.queries, self.ranks)
        distances[places], indices[places] = self.distances, self.indices
        return distances, indices

    @classmethod
    def merged(cls, parts: Sequence[Neighbours], k: int | None) -> Neighbours:
        """The best of the same queries among different trajectories."""
        queries, indices, distances = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("queries", "indices", "distances")
        )
        order = np.lexsort((indices, distances, queries))
        found = cls(np.sum([part.offsets for part in parts], axis=0), indices[order], distances[order])
        return found if k is None else found.kept(found.ranks < k)

    @classmethod
    def chained(cls, parts: Sequence[Neighbours]) -> Neighbours:
        """Those of one run of queries after another."""
        counts, indices, distances = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("counts", "indices", "distances")
        )
        return cls(np.append(0, counts.cumsum()), indices, distances)


@dataclass(frozen=True, eq=False, repr=False)
class Passes:
    """The result of `Index.find`: an entry for each pass, by segment, by trajectory and then in the order driven.

    Attributes:
        segments: Which segment was passed; 0 if there was one.
        indices, ids: The position in the index, and the id, of the trajectory.
        distances: The root mean square gap between the segment and the trajectory there.
        start, end: The distance along the trajectory, as it was given, to either end of the pass.
        start_time, end_time: Its times there, or None if the index has no times.
        reversed: It ran against the segment, which takes `either_direction`.
    """

    segments: Indices
    indices: Indices
    ids: Ids
    distances: Values
    start: Values
    end: Values
    start_time: Times | None
    end_time: Times | None
    reversed: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.indices)

    def __repr__(self) -> str:
        return f"<Passes: {len(self):,} by {len(np.unique(self.indices)):,} trajectories>"

    def to_pandas(self) -> pd.DataFrame:
        """A data frame with a row for each pass."""
        import pandas as pd

        return pd.DataFrame(pass_columns(self))


def pass_columns(passes: Passes) -> dict[str, NDArray[Any]]:
    names = {"segments": "segment", "indices": "index", "ids": "id", "distances": "distance"}
    return {names.get(name, name): values for name, values in vars(passes).items() if values is not None}
