"""An index in this process: the core's, with the ids and the coordinate system that the core does not know."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.types import Indices
from trajkit.routes.geometry.packed import Origin, before_resampling
from trajkit.routes.geometry.times import from_numbers
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index import attachments
from trajkit.routes.index.engine import Engine, Names, SearchLimits
from trajkit.routes.index.results import Neighbours, Passes
from trajkit.routes.measures.measure import MetricSpec


class LocalIndex(Engine):
    _native: _core.Index

    def __len__(self) -> int:
        return self._native.size

    @property
    def too_short(self) -> int:
        return self._native.too_short

    def search(self, queries: Trajectories, limits: SearchLimits, spec: MetricSpec) -> Neighbours:
        # As in `for_core`. An index with no step compares the points as they are.
        asked = before_resampling(queries) if spec.either_direction and self.empty.step else queries
        with execution(spec.threads) as settings:
            return Neighbours(*self._native.search(asked._native, *limits, spec.measure, settings))

    def graph(self, limits: SearchLimits, spec: MetricSpec) -> Neighbours:
        with execution(spec.threads) as settings:
            return Neighbours(*self._native.graph(limits.k, limits.radii, spec.measure, settings))

    def find(self, segments: Trajectories, tolerance: float, spec: MetricSpec) -> Passes:
        with execution(spec.threads) as settings:
            rows = self._native.find(segments._native, tolerance, spec.measure, settings)
        found = {name: rows[name].copy() for name in rows.dtype.names or ()}
        like = self.empty.times
        return Passes(
            segments=found["segment"],
            indices=found["trajectory"],
            ids=self.names[0][found["trajectory"]],
            distances=found["distance"],
            start=found["start"],
            end=found["end"],
            start_time=None if like is None else from_numbers(found["start_time"], like),
            end_time=None if like is None else from_numbers(found["end_time"], like),
            reversed=found["reversed"],
        )

    def write(self, file: IO[bytes], spec: MetricSpec) -> None:
        description, ids = attachments.describe(self.empty, spec), attachments.pack(self.names)
        with execution() as settings:
            self._native.write(file.write, description, ids, settings)


class BuiltIndex(LocalIndex):
    """Of trajectories that are at their step already. It shares their memory, and that of those that were given."""

    def __init__(self, routes: Trajectories, threads: int | None, from_version_1: bool = False) -> None:
        self._routes, self._threads, self.empty = routes, threads, routes._to_compare(False)[:0]
        given = before_resampling(routes)
        with execution(threads) as settings:
            self._native = _core.Index(
                routes._native, None if given is routes else given._native, from_version_1, settings
            )

    @property
    def names(self) -> Names:
        return self._routes.ids, self._routes.source_ids

    def take(self, positions: Indices) -> Trajectories:
        return self._routes[positions]

    def __reduce__(self) -> tuple[Any, ...]:
        return BuiltIndex, (self._routes, self._threads, self._native.from_version_1)

    def __sizeof__(self) -> int:
        """Dask decides by it what to move and what to spill."""
        return self._routes.__sizeof__() + 6 * int(self._routes.offsets[-1]) + 80 * len(self)


class OpenedIndex(LocalIndex):
    def __init__(self, path: Path) -> None:
        self._path, self._native = path, _core.Index.open(path)
        none = np.empty(0, np.int64)
        native, _ = self._copy(none)
        space, times, self.spec = attachments.read_description(
            self._native.description(), native, self._native.has_times, path
        )
        self.empty = Trajectories._around(native, none, times, Origin(space, files=frozenset([path.resolve()])))

    @cached_property
    def names(self) -> Names:
        return attachments.unpack(self._native.ids(), len(self), self._path)

    def take(self, positions: Indices) -> Trajectories:
        ids, sources = self.names
        origin = replace(self.empty._origin, points=None, source_ids=None if sources is None else sources[positions])
        resampled, given = self._copy(positions)
        before = Trajectories._around(resampled if given is None else given, ids[positions], self.empty.times, origin)
        return before if given is None else before._with_points(resampled)

    def _copy(self, positions: Indices) -> tuple[_core.Trajectories, _core.Trajectories | None]:
        with execution() as settings:
            return self._native.take(positions, settings)

    def __reduce__(self) -> tuple[Any, ...]:
        return BuiltIndex, (self.take(np.arange(len(self))), None, self._native.from_version_1)
