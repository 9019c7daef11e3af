"""What the core has found in some logs, as it gave it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.types import Indices
from trajkit.routes.geometry.arrays import Ids
from trajkit.routes.geometry.attributes import Columns
from trajkit.routes.geometry.trajectories import Trajectories

if TYPE_CHECKING:
    import pandas as pd

# A structured array, with the fields of a struct in find_routes.hpp.
Table = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Source:
    """The logs, as the core numbers them."""

    like: Trajectories  # the logs, or with `read` an empty set in their space and with their type of times
    offsets: Indices  # the first row of each among the points, and last the number of all
    vehicles: Ids  # the name of each one's
    wild: Indices  # rows
    second: float | None
    # For logs that only the workers of a cluster have read: a way to get them, and the legs' kept columns.
    read: Callable[[], Trajectories] | None = None
    leg_columns: Columns | None = None

    @cached_property
    def logs(self) -> Trajectories:
        return self.like if self.read is None else self.read()


@dataclass(frozen=True, eq=False)
class Found:
    scale: float
    left_out: dict[str, int]
    tables: dict[str, Table]
    native: _core.RouteModel
    source: Source
    place_names: Ids | None = None
    # The kept columns of a model's routes, for logs that lack them.
    route_columns: dict[str, Any] = field(default_factory=dict)
    is_grouped: bool = True
    has_radius: bool = False
    # What earlier logs have shown, to which these add; or else the model whose profiles alone count.
    known_profiles: _core.RouteProfiles | None = None
    judged_by: Found | None = None
    is_in_profiles: bool = True
    threads: int | None = None  # for what is worked out on first use

    def rows(self, end: str) -> Indices:
        """Of the "first" or the "last" fix of each leg, among the points of the logs."""
        legs = self.tables["legs"]
        return np.asarray(self.source.offsets[legs["source"]] + legs[end])

    @cached_property
    def leg_columns(self) -> Columns:
        kept = self.source.like._origin.attributes
        if self.source.leg_columns is not None or kept is None:
            return self.source.leg_columns or {}
        starts, stops = self.rows("first"), self.rows("last") + 1
        columns = kept.ranges(starts, stops).most_frequent(np.append(0, np.cumsum(stops - starts)))
        # Reading keeps the column that names the vehicles, which the tables have already.
        if "vehicle" in columns and np.array_equal(columns["vehicle"].astype(str), self.leg_vehicles().astype(str)):
            del columns["vehicle"]
        return columns

    def leg_vehicles(self) -> Ids:
        return np.asarray(self.source.vehicles[self.tables["legs"]["source"]])

    @cached_property
    def leg_ids(self) -> Ids:
        names, numbers = self.leg_vehicles().tolist(), self.tables["legs"]["number"].tolist()
        return np.array([f"{name}#{number}" for name, number in zip(names, numbers, strict=True)], dtype=object)

    @cached_property
    def legs(self) -> Trajectories:
        logs, first = self.source.logs, self.rows("first")
        members = logs.offsets.searchsorted(first, "right") - 1
        legs = logs._take_rows(members, first, self.rows("last") + 1, self.source.wild)
        origin = replace(legs._origin, source_ids=self.leg_vehicles(), pieces=None)
        return Trajectories._holding(legs._native, self.leg_ids, legs.times, origin)

    @cached_property
    def profiles(self) -> _core.RouteProfiles:
        """What is usual on each route, against which the legs are judged."""
        if self.judged_by is not None:
            return self.judged_by.profiles_for(self)
        known = self.known_profiles or _core.RouteProfiles(self.native.lines.frame, self.scale)
        if not len(self.tables["legs"]):
            return known
        with execution(self.threads) as running:
            return _core.learn_profiles(self.legs._native, self.tables["legs"]["route"].copy(), known, running)

    def profiles_for(self, other: Found) -> _core.RouteProfiles:
        """In the unit of the other's times. Where only one of the two units is known, no leg is slow."""
        own, second = self.source.second, other.source.second
        return (
            self.profiles if own == second else self.profiles.with_times_by(second / own if own and second else np.nan)
        )

    def by_route(self, values: NDArray[Any]) -> pd.Series:
        """From a value for each leg, that which more than half of each route's legs have, or a blank."""
        import pandas as pd

        labels, sizes = self.tables["legs"]["route"], self.tables["routes"]["legs"]
        codes, distinct = pd.factorize(values)
        pairs, counts = np.unique(np.column_stack([labels, codes])[labels >= 0], axis=0, return_counts=True)
        routes, codes = pairs[(2 * counts > sizes[pairs[:, 0]]) & (pairs[:, 1] >= 0)].T
        return pd.Series(distinct[codes], routes).convert_dtypes().reindex(range(len(sizes)))

    def kept_route_columns(self) -> dict[str, pd.Series]:
        """Those of the legs by route. Where there is no such column or no leg, the model's."""
        columns = {name: self.by_route(values) for name, values in self.leg_columns.items()}
        if not self.route_columns:
            return columns
        import pandas as pd

        is_taken = self.tables["routes"]["legs"] > 0
        for name, values in self.route_columns.items():
            earlier = pd.Series(values, dtype=object).reindex(range(len(is_taken)))
            columns[name] = (earlier.mask(is_taken, columns[name]) if name in columns else earlier).convert_dtypes()
        return columns
