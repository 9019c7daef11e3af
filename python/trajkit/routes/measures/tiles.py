"""How a matrix is cut into tiles, and where the values of each belong."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import Progress, execution
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.measure import MetricSpec, for_core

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


@dataclass(frozen=True)
class Span:
    part: Part
    start: int
    stop: int
    first: int  # its place in the whole set

    def __len__(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True)
class Tile:
    rows: Span
    columns: Span
    on_diagonal: bool

    def job(self, spec: MetricSpec, dtype: np.dtype[Any]) -> Job:
        rows, columns = self.rows, self.columns
        other = None if self.on_diagonal else columns.part.cut(columns.start, columns.stop, spec)
        return Job(rows.part.cut(rows.start, rows.stop, spec), other, spec, dtype)


@dataclass(frozen=True)
class Job:
    """All that another process needs to compute a tile."""

    rows: Part
    columns: Part | None
    spec: MetricSpec
    dtype: np.dtype[Any]

    def run(self, progress: Progress | None = None) -> Distances:
        sets = [part.load() for part in (self.rows, self.columns) if part is not None]
        measure, sides = for_core(self.spec.metric, None, self.spec.options, *sets)
        with execution(self.spec.threads, progress) as settings:
            if self.columns is None:
                return narrowed(_core.pdist(sides[0], measure, settings), self.dtype)
            return narrowed(_core.cdist(sides[0], sides[1], measure, settings), self.dtype)


def narrowed(values: Distances, dtype: np.dtype[Any]) -> Distances:
    if values.dtype != dtype and values.max(initial=0) > np.finfo(dtype).max:
        raise ValueError(f"a distance of {values.max():.3g} is too large for {dtype}")
    return values.astype(dtype, copy=False)


class Tiling:
    """Tiles come in a fixed order, those of one pair of parts together. A symmetric matrix has only its upper ones."""

    def __init__(self, form: Form, rows: Sequence[Part], columns: Sequence[Part], edge: int) -> None:
        self.form, self.rows, self.columns, self.edge = form, rows, columns, edge
        self._height, self._width = (sum(map(len, parts)) for parts in (rows, columns))
        self._spans = [_spans(rows, edge), _spans(columns, edge)]

    @property
    def shape(self) -> tuple[int, ...]:
        return (self._height * (self._height - 1) // 2,) if self.form == "condensed" else (self._height, self._width)

    def __len__(self) -> int:
        down, across = (sum(map(len, spans)) for spans in self._spans)
        return down * across if self.form == "rectangle" else down * (down + 1) // 2

    def __iter__(self) -> Iterator[Tile]:
        for of_two_parts in itertools.product(*self._spans):
            for rows, columns in itertools.product(*of_two_parts):
                if self.form == "rectangle" or rows.first <= columns.first:
                    yield Tile(rows, columns, self.form != "rectangle" and rows.first == columns.first)

    def place(self, tile: Tile, values: Distances, put: Callable[[int, Distances], None]) -> None:
        """Calls `put` with each run of values, and its place in the flattened matrix."""
        top, left, width = tile.rows.first, tile.columns.first, self._width
        if self.form == "condensed":
            rows: Any = np.split(values, np.arange(len(tile.rows))[::-1].cumsum()) if tile.on_diagonal else values
            for row, run in enumerate(rows[: len(tile.rows)], top):
                put(row * (2 * width - row - 3) // 2 - 1 + max(left, row + 1), run)
            return
        if tile.on_diagonal:
            from scipy.spatial.distance import squareform

            values = squareform(values)
        for row, run in enumerate(values, top):
            put(row * width + left, run)
        if self.form == "square" and not tile.on_diagonal:
            for row, run in enumerate(np.ascontiguousarray(values.T), left):
                put(row * width + top, run)


def _spans(parts: Sequence[Part], edge: int) -> list[list[Span]]:
    """For each part, runs of about one length."""
    spans, first = [], 0
    for part in parts:
        count = -(-len(part) // edge)
        ends = [len(part) * i // max(count, 1) for i in range(count + 1)]
        spans.append([Span(part, start, stop, first + start) for start, stop in itertools.pairwise(ends)])
        first += len(part)
    return spans
