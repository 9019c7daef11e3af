"""What `Index` asks of the place where its trajectories are."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Protocol

from trajkit._common.scalars import MAX_COUNT, as_count, as_size
from trajkit._common.types import Indices
from trajkit.routes.geometry.arrays import Ids
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.results import Neighbours, Passes
from trajkit.routes.measures.measure import MetricSpec

# Ids, and source ids if there are any.
Names = tuple[Ids, Ids | None]


@dataclass(frozen=True)
class SearchLimits:
    """The `k` nearest of those within `radius`. Either may be None."""

    k: int | None = None
    radius: float | None = None

    @classmethod
    def of(cls, k: object, radius: object) -> SearchLimits:
        """From a caller's arguments."""
        if k is None and radius is None:
            raise ValueError("a search needs k or a radius")
        count = None if k is None else min(as_count("k", k, most=math.inf), MAX_COUNT)
        return cls(count, None if radius is None else as_size("radius", radius))

    @property
    def radii(self) -> list[float]:
        return [] if self.radius is None else [self.radius]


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
