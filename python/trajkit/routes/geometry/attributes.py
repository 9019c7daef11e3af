"""The kept columns of a set, such as a ship's type or a bus's line, as runs over the rows of its points."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.memory import as_array
from trajkit._common.types import Indices
from trajkit.routes.geometry.arrays import one_for_each

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Attributes:
    """Run k is the rows `bounds[k]:bounds[k + 1]`, in which column j has the value at `codes[j, k]` of its `values`."""

    bounds: Indices
    codes: NDArray[np.int32]
    values: Columns

    @classmethod
    def of(cls, given: Any, offsets: Indices) -> Attributes | None:
        """From a user's mapping or frame, with a value for each trajectory."""
        if not hasattr(given, "items"):
            raise TypeError('attributes must be a dict such as {"line": a value for each trajectory}')
        count = len(offsets) - 1
        values = {str(name): _as_column(str(name), column, count) for name, column in given.items()}
        return cls(offsets, np.tile(np.arange(count, dtype=np.int32), (len(values), 1)), values) if values else None

    def part(self, rows: slice | NDArray[Any]) -> Attributes:
        """`rows` is a slice, a mask, or positions from 0, which may repeat."""
        if isinstance(rows, slice):
            start, stop, stride = rows.indices(self.bounds[-1])
            if stride != 1 or start >= stop:
                return self.part(np.arange(start, stop, stride))
            low, high = self.bounds.searchsorted((start + 1, stop)).tolist()
            bounds = self.bounds[low - 1 : high + 1] - start
            bounds[0], bounds[-1] = 0, stop - start
            return Attributes(bounds, self.codes[:, low - 1 : high], self.values)
        if rows.dtype == bool:
            edges = np.flatnonzero(np.diff(rows, prepend=False, append=False))
            return self.ranges(edges[::2], edges[1::2])
        is_edge = np.ones(len(rows) + 1, dtype=bool)
        is_edge[1:-1] = np.diff(rows) != 1
        return self.ranges(rows[is_edge[:-1]], rows[is_edge[1:]] + 1)

    def ranges(self, starts: Indices, stops: Indices) -> Attributes:
        """The rows of each range in turn."""
        _, runs, lengths = self._overlaps(starts, stops)
        return Attributes(np.append(0, np.cumsum(lengths)), self.codes[:, runs], self.values)

    def most_frequent(self, offsets: Indices) -> Columns:
        """For each trajectory, the value that most of its rows have. A tie goes to the first in `values`."""
        columns = zip(self.values.items(), self._most_frequent_codes(offsets), strict=True)
        return {name: values[codes] for (name, values), codes in columns}

    def resampled(self, offsets: Indices, new_offsets: Indices) -> Attributes:
        """With one run for each trajectory."""
        return Attributes(new_offsets, self._most_frequent_codes(offsets), self.values)

    def compacted(self) -> Attributes:
        """Without the values that only other parts of a set have."""
        codes, values = np.empty_like(self.codes), {}
        for j, (name, own) in enumerate(self.values.items()):
            used, codes[j] = np.unique(self.codes[j], return_inverse=True)
            values[name] = own[used]
        return Attributes(self.bounds, codes, values)

    def _overlaps(self, starts: Indices, stops: Indices) -> tuple[Indices, Indices, Indices]:
        """For each pair of a range and a run that share rows: the range, the run, and how many they share."""
        first = self.bounds.searchsorted(starts, "right") - 1
        counts = self.bounds.searchsorted(stops) - first
        owners = np.repeat(np.arange(len(starts)), counts)
        runs = np.arange(len(owners)) + (first + counts - np.cumsum(counts))[owners]
        lengths = np.minimum(self.bounds[runs + 1], stops[owners]) - np.maximum(self.bounds[runs], starts[owners])
        return owners, runs, lengths

    def _most_frequent_codes(self, offsets: Indices) -> NDArray[np.int32]:
        if np.array_equal(offsets, self.bounds):
            return self.codes
        owners, runs, lengths = self._overlaps(offsets[:-1], offsets[1:])
        codes, firsts = self.codes[:, runs], np.flatnonzero(np.diff(owners, prepend=-1))
        found = codes[:, firsts]
        for j in np.flatnonzero((codes != found[:, owners]).any(axis=1)):
            size = int(codes[j].max()) + 1
            pairs, places = np.unique(owners * size + codes[j], return_inverse=True)
            ranked = pairs[np.lexsort((-np.bincount(places, lengths), pairs // size))]
            found[j] = ranked[np.diff(ranked // size, prepend=-1) > 0] % size
        return found


def join_attributes(parts: Sequence[Attributes | None], sizes: Sequence[int]) -> Attributes:
    """Of sets with so many rows, one after the other. A column is blank in those that lack it."""
    filled = [
        part.compacted() if part else Attributes(np.array([0, size]), np.empty((0, 1), np.int32), {})
        for part, size in zip(parts, sizes, strict=True)
    ]
    codes, values = [], {}
    for name in dict.fromkeys(name for part in filled for name in part.values):
        kinds = {part.values[name].dtype.kind for part in filled if name in part.values}
        are_numbers = kinds <= set("iuf")
        tables = [part.values.get(name, np.array([np.nan if are_numbers else None])) for part in filled]
        values[name] = np.concatenate(tables, dtype=None if are_numbers or len(kinds) == 1 else object)
        own = (dict(zip(part.values, part.codes, strict=True)).get(name, 0 * part.bounds[1:]) for part in filled)
        codes.append(np.concatenate(list(map(np.add, own, np.cumsum([0, *map(len, tables)])))))
    lengths = np.concatenate([[0], *(np.diff(part.bounds) for part in filled)])
    return Attributes(np.cumsum(lengths), np.array(codes, dtype=np.int32), values)


def _as_column(name: str, given: Any, count: int) -> NDArray[Any]:
    """Numbers, truth values and datetimes in their own type, and anything else as the objects that were given."""
    if isinstance(given, Mapping):
        raise TypeError(f'the attribute "{name}" is a mapping; give its values in the order of the trajectories')
    values = one_for_each(given, count, f'values of "{name}"')
    if all(issubclass(kind, (int, float, np.number, np.bool_, np.datetime64)) for kind in set(map(type, values))):
        return as_array(values, name)
    return np.fromiter(values, dtype=object, count=count)
