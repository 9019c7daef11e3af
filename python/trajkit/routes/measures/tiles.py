"""How a matrix is cut into tiles, and where the values of each belong."""

from __future__ import annotations

import hashlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from trajkit._common.progress import Progress
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.distance import matrix
from trajkit.routes.measures.measure import MetricSpec

# In float64 or float32.
Distances = NDArray[np.floating[Any]]
Form = Literal["rectangle", "square", "condensed"]


class Part(Protocol):
    """A run of trajectories that are at their step. It may be in memory, or in a file."""

    def __len__(self) -> int: ...
    @property
    def digest(self) -> str: ...
    def load(self) -> Trajectories: ...
    def cut(self, start: int, stop: int, spec: MetricSpec) -> Part: ...


@dataclass(frozen=True)
class MemoryPart:
    trips: Trajectories

    def __len__(self) -> int:
        return len(self.trips)

    @property
    def digest(self) -> str:
        """Of all that distances depend on."""
        native = self.trips._native
        digest = hashlib.sha256(repr((native.frame, native.points.shape)).encode())
        for array in (native.offsets, native.points):
            digest.update(array.ravel().data)
        return digest.hexdigest()

    def load(self) -> Trajectories:
        return self.trips

    def cut(self, start: int, stop: int, spec: MetricSpec) -> MemoryPart:
        return MemoryPart(spec.needed_of(self.trips)[start:stop])


class Tile(NamedTuple):
    values: Distances  # condensed, on the diagonal of a symmetric matrix
    top: int
    left: int


@dataclass(frozen=True)
class Job:
    """All that another process needs to compute a tile."""

    sides: list[Part]  # its rows and its columns, or one for both
    top: int
    left: int
    spec: MetricSpec
    dtype: np.dtype[Any]

    def run(self, progress: Progress | None = None) -> Tile:
        values = matrix(self.spec, None, *(side.load() for side in self.sides), progress=progress)
        if values.dtype != self.dtype and values.max(initial=0) > np.finfo(self.dtype).max:
            raise ValueError(f"a distance of {values.max():.3g} is too large for {self.dtype}")
        return Tile(values.astype(self.dtype, copy=False), self.top, self.left)


class _Span(NamedTuple):
    part: Part
    start: int
    stop: int
    first: int  # its place in the whole set


@dataclass(frozen=True)
class Tiling:
    """Tiles come in a fixed order, those of one pair of parts together. A symmetric matrix has only its upper ones."""

    form: Form
    rows: Sequence[Part]
    columns: Sequence[Part]
    edge: int
    step: float | None
    files: frozenset[Path]  # that the parts were read from

    @cached_property
    def _size(self) -> tuple[int, int]:
        return sum(map(len, self.rows)), sum(map(len, self.columns))

    @property
    def shape(self) -> tuple[int, ...]:
        return (math.comb(self._size[0], 2),) if self.form == "condensed" else self._size

    def __len__(self) -> int:
        down, across = (sum(map(len, _spans(parts, self.edge))) for parts in (self.rows, self.columns))
        return down * across if self.form == "rectangle" else down * (down + 1) // 2

    def jobs(self, spec: MetricSpec, dtype: np.dtype[Any], done: int) -> Iterator[Job]:
        """Those after the first `done`."""
        symmetric = self.form != "rectangle"
        blocks = itertools.product(_spans(self.rows, self.edge), _spans(self.columns, self.edge))
        pairs = (pair for of_two_parts in blocks for pair in itertools.product(*of_two_parts))
        wanted = ((rows, columns) for rows, columns in pairs if not symmetric or rows.first <= columns.first)
        for rows, columns in itertools.islice(wanted, done, None):
            spans = [rows] if symmetric and rows.first == columns.first else [rows, columns]
            sides = [span.part.cut(span.start, span.stop, spec) for span in spans]
            yield Job(sides, rows.first, columns.first, spec, dtype)

    def place(self, tile: Tile, put: Callable[[int, Distances], None]) -> None:
        """Calls `put` with each run of values, and its place in the flattened matrix."""
        (values, top, left), width = tile, self._size[1]
        if self.form == "condensed":
            # A triangle of n (n - 1) / 2 values has rows of n - 1 down to 1.
            ends = np.arange(math.isqrt(2 * len(values)), 0, -1).cumsum()
            for row, run in enumerate(np.split(values, ends)[:-1] if values.ndim == 1 else values, top):
                put(row * (2 * width - row - 3) // 2 - 1 + max(left, row + 1), run)
            return
        if values.ndim == 1:
            from scipy.spatial.distance import squareform

            values = squareform(values)
        for row, run in enumerate(values, top):
            put(row * width + left, run)
        if self.form == "square" and top != left:
            for row, run in enumerate(np.ascontiguousarray(values.T), left):
                put(row * width + top, run)


def _spans(parts: Sequence[Part], edge: int) -> list[list[_Span]]:
    """For each part, runs of about one length."""
    spans, first = [], 0
    for part in parts:
        count = -(-len(part) // edge)
        ends = [len(part) * i // max(count, 1) for i in range(count + 1)]
        spans.append([_Span(part, start, stop, first + start) for start, stop in itertools.pairwise(ends)])
        first += len(part)
    return spans
