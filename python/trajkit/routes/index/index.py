"""The public face of search: its arguments, and the forms of its results."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from trajkit._common.files import check_outputs, write_files
from trajkit._common.positions import as_positions
from trajkit._common.scalars import as_size, as_word
from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.arguments import OneLike, SetLike, as_set, as_set_like, one_or_several
from trajkit.routes.geometry.arrays import Ids
from trajkit.routes.geometry.packed import before_resampling, describe_space
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.engine import Engine, SearchLimits
from trajkit.routes.index.local import LocalIndex, OpenedIndex
from trajkit.routes.index.results import Neighbours, Passes
from trajkit.routes.measures.measure import MetricSpec, Options, as_options, takes_route_options

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class BaseIndex:
    """`trajkit.Index`, around an engine that is built already."""

    def __init__(self, engine: Engine, spec: MetricSpec) -> None:
        self._engine, self._spec = engine, spec

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """Maps a saved index into memory. Each part is read and checked when a search first needs it."""
        index, engine = cls.__new__(cls), OpenedIndex(Path(path).expanduser())
        index._engine, index._spec = engine, engine.spec
        return index

    def save(self, path: str | PathLike[str]) -> None:
        engine, target = self._engine, Path(path).expanduser()
        if not isinstance(engine, LocalIndex):
            raise ValueError("an index on a cluster cannot be saved; build it again from its files")
        if not isinstance(engine, OpenedIndex):
            check_outputs([target], engine.empty._origin.files)
        write_files({target: lambda file: engine.write(file, self._spec)}, pack=False, durable=True)

    def __len__(self) -> int:
        return len(self._engine)

    def __repr__(self) -> str:
        return f"<Index: {len(self):,} trajectories, {describe_space(self._engine.empty)}, {self.metric}>"

    @property
    def metric(self) -> str:
        """The measure of each search that names no other."""
        return self._spec.metric

    @property
    def step(self) -> float | None:
        """The step at which trajectories and queries are resampled, or None."""
        return self._engine.empty.step

    @property
    def crs(self) -> str | None:
        """The coordinate system of the trajectories, or None for planar ones."""
        return self._engine.empty.crs

    @property
    def ids(self) -> Ids:
        """The id of the trajectory at each position."""
        return self._engine.names[0]

    @property
    def source_ids(self) -> Ids | None:
        """The ship, car or log that each trajectory is from, or None."""
        return self._engine.names[1]

    @property
    def n_too_short(self) -> int:
        """How many trajectories are shorter than the step, and so are neighbours under "pbmed" only."""
        return self._engine.too_short

    def take(self, positions: ArrayLike | slice) -> Trajectories:
        """The resampled trajectories at a list of positions, a mask or a slice."""
        chosen = as_positions(positions, len(self))
        return self._engine.take(chosen) if len(chosen) else self._engine.empty

    @takes_route_options
    def query(
        self,
        queries: OneLike | SetLike,
        k: int = 10,
        *,
        metric: str | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> tuple[Values, Indices]:
        """The distances and positions of the `k` nearest, with a row for each query."""
        spec, limits = self._spec_for(metric, threads, options), SearchLimits.of(k, None)
        self._check_enough(k, spec, 0)
        return self._search(queries, limits, spec).table(k)

    @takes_route_options
    def within(
        self,
        queries: OneLike | SetLike,
        radius: float,
        *,
        k: int | None = None,
        metric: str | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> tuple[list[Values], list[Indices]]:
        """The distances and positions of all within `radius`, or of the nearest `k` of them: an array for each query.

        >>> from trajkit import Index
        >>> Index([[(0, y), (100, y)] for y in (0, 10, 30)], step=10).within([[(0, 12), (100, 12)]], 5)
        ([array([2.])], [array([1])])
        """
        found = self._search(
            queries, SearchLimits.of(k, as_size("radius", radius)), self._spec_for(metric, threads, options)
        )
        return np.split(found.distances, found.offsets[1:])[:-1], np.split(found.indices, found.offsets[1:])[:-1]

    @takes_route_options
    def graph(
        self,
        k: int | None = None,
        radius: float | None = None,
        *,
        metric: str | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> csr_array:
        """A sparse matrix of the distances from each trajectory to its `k` nearest others, or those within `radius`.

        With both, it has the nearest `k` within `radius`. Each row is in order of distance.
        An exact copy is a stored 0, which `eliminate_zeros` would lose.

        >>> from trajkit import Index
        >>> Index([[(0, y), (100, y)] for y in (0, 10, 30)], step=10).graph(k=1).toarray().tolist()
        [[0.0, 10.0, 0.0], [10.0, 0.0, 0.0], [0.0, 20.0, 0.0]]
        """
        from scipy.sparse import csr_array

        spec, limits = self._spec_for(metric, threads, options), SearchLimits.of(k, radius)
        if k is not None and radius is None:
            self._check_enough(k, spec, 1)
        found = self._engine.graph(limits, spec)
        # Much of SciPy and scikit-learn takes only 32-bit indices.
        whole = np.int32 if max(len(self), len(found.indices)) < 2**31 else np.int64
        return csr_array((found.distances, found.indices.astype(whole), found.offsets.astype(whole)), (len(self),) * 2)

    def find(
        self,
        segment: OneLike | SetLike,
        tolerance: float,
        *,
        metric: str = "cbmed",
        either_direction: bool | None = None,
        threads: int | None = None,
    ) -> Passes:
        """Every pass of any trajectory along a segment, or along each of a set of them, with where and when.

        Segments and trajectories are measured as they were given, so the step plays no part.

        Args:
            tolerance: The most that the root mean square gap may be, over the whole segment.
            metric: "cbmed" or "bmed". They give the same passes, since a pass may start anywhere.
            either_direction: Also count passes against the segment. By default it is as the index was built.

        >>> from trajkit import Index
        >>> laps = [(0, 0), (100, 0), (100, 100), (0, 100)] * 2
        >>> Index([laps], step=10).find([(25, 1), (75, 1)], tolerance=2).start.tolist()
        [25.0, 425.0]
        """
        segments = before_resampling(as_queries(segment, self))
        spec = self._spec_for(metric, threads, {"either_direction": either_direction})
        return self._engine.find(segments, as_size("tolerance", tolerance), spec)

    def _spec_for(self, metric: str | None, threads: int | None, options: Options) -> MetricSpec:
        own = self._spec
        name = own.metric if metric is None else as_word("metric", metric)
        # The penalties belong to pbmed.
        inherited: Any = {
            key: value for key, value in own.options.items() if name == own.metric or key == "either_direction"
        }
        spec = MetricSpec(name, inherited | as_options(options), own.threads if threads is None else threads)
        spec.measure.check_for_index()
        return spec

    def _search(self, queries: OneLike | SetLike, limits: SearchLimits, spec: MetricSpec) -> Neighbours:
        trips = as_queries(queries, self)
        if trips.step and self.step and trips.step != self.step:
            raise ValueError(
                f"the queries have the step {trips.step:.12g}, but the index has {self.step:.12g}; "
                "pass them as they were before resampling"
            )
        return self._engine.search(trips, limits, spec)

    def _check_enough(self, k: int, spec: MetricSpec, itself: int) -> None:
        short = 0 if spec.metric == "pbmed" else self.n_too_short
        if k > (count := max(len(self) - short - itself, 0)):
            raise ValueError(
                f"k is {k:,}, but there are only {count:,} trajectories to choose from"
                + (f" ({short:,} more are shorter than the step)" if short else "")
            )


def as_queries(given: OneLike | SetLike, index: BaseIndex) -> Trajectories:
    """One trajectory or several, in the coordinates of the index."""
    queries = one_or_several(given)
    return as_set_like(queries, index._engine.empty, "the index is") if len(index) else as_set(queries)


def neighbours(
    index: BaseIndex, queries: Trajectories | None, own: Indices, limits: SearchLimits, asked: MetricSpec
) -> Neighbours:
    """Up to `limits.k`. With no queries it is the graph. If `own` has their positions, none finds itself."""
    spec, k = index._spec_for(asked.metric, asked.threads, asked.options), limits.k
    if queries is None:
        return index._engine.graph(limits, spec)
    if not len(own):
        return index._search(queries, limits, spec)
    found = index._search(queries, SearchLimits(k and k + 1, limits.radii), spec)
    found = found.kept(found.indices != own[found.queries])
    return found.kept(found.ranks < (k or len(index)))
