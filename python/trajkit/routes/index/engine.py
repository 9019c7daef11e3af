"""What `Index` asks of the place where its trajectories are."""

import math
from typing import NamedTuple, Protocol, Self

import numpy as np

from trajkit._common.scalars import MAX_COUNT, as_count, as_size
from trajkit._common.types import Indices
from trajkit.routes.geometry.arrays import Ids
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.results import Neighbours, Passes
from trajkit.routes.measures.measure import MetricSpec

# Ids, and source ids if there are any.
Names = tuple[Ids, Ids | None]


class SearchLimits(NamedTuple):
    """The `k` nearest of those within a radius: `radii` has none, one for all queries, or one for each.

    A query passes over the trajectories whose entry in `groups` is its own in `avoided`.
    """

    k: int | None
    radii: list[float]
    groups: Indices = np.empty(0, np.int64)
    avoided: Indices = np.empty(0, np.int64)

    @classmethod
    def of(cls, k: object, radius: object) -> Self:
        """From a caller's arguments."""
        if k is None and radius is None:
            raise ValueError("a search needs k or a radius")
        count = None if k is None else min(as_count("k", k, most=math.inf), MAX_COUNT)
        return cls(count, [] if radius is None else [as_size("radius", radius)])


class Engine(Protocol):
    empty: Trajectories  # a set of none, with the space, the step and the kind of times of those in the index

    def __len__(self) -> int: ...
    @property
    def too_short(self) -> int: ...
    @property
    def names(self) -> Names: ...
    def take(self, positions: Indices) -> Trajectories: ...
    def search(self, queries: Trajectories, limits: SearchLimits, spec: MetricSpec) -> Neighbours: ...
    def graph(self, limits: SearchLimits, spec: MetricSpec) -> Neighbours: ...
    def find(self, segments: Trajectories, tolerance: float, spec: MetricSpec) -> Passes: ...
