"""The result of `find_routes`, and its tables."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Indices
from trajkit.routes.geometry.arrays import Ids
from trajkit.routes.geometry.times import from_numbers
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.deviations import deviation_columns, deviation_table

if TYPE_CHECKING:
    import pandas as pd

# A structured array, with the fields of a struct in find_routes.hpp.
Table = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Source:
    """What `find_routes` was given."""

    logs: Trajectories
    wild: Indices  # rows of their points
    vehicles: Ids  # of each log that the core was given
    place_names: Ids | None
    second: float | None
    is_grouped: bool


@dataclass(frozen=True, eq=False)
class Routes:
    """The routes that `find_routes` has found, with their legs, places and stays.

    In the tables, a route and a place are numbers, and -1 is none. Lengths are in metres, or in the unit of planar
    points. Durations are in seconds, or in the unit of the times if that is unknown. Data without times has no columns
    of times, and no stays.

    Attributes:
        labels: A route for each leg, numbered from 0 by falling number of legs, or -1 for none.
        first, last: For each leg, the rows of its first and last fix in the `points` of the logs.
        scale: How far a typical leg gets from its start. All other lengths in the method are multiples of it.
        left_out: How many logs are "still", how many have "one_fix", and how many fixes are "wild".
    """

    labels: Indices = field(repr=False)
    first: Indices = field(repr=False)
    last: Indices = field(repr=False)
    scale: float
    left_out: dict[str, int]
    _tables: dict[str, Table] = field(repr=False)
    _source: Source = field(repr=False)

    @property
    def n_routes(self) -> int:
        """The number of routes, not counting the label -1."""
        return len(self._tables["routes"])

    @property
    def why_empty(self) -> str | None:
        """A sentence on why there is no route, or None if there is one."""
        count = len(self.labels)
        if self.n_routes:
            return None
        if not self._source.is_grouped:
            return "No route was looked for, since group is False."
        if count > 1:
            return f"No route recurs: no two of the {count:,} legs go the same way between the same ends."
        if count == 1:
            return "No route recurs: the data holds a single leg."
        if self.left_out["still"]:
            return "There is no route, since nothing moves from one place to another."
        return "There is no route, since no log has more than one fix."

    @cached_property
    def legs(self) -> Trajectories:
        """In the order of their fixes. Two share the fix at which one turns into the next.

        Their `source_ids` name the vehicles, and the legs of "a" are "a#1", "a#2" and so on, in time order.
        """
        legs, vehicles = self._fixes_of(slice(None)), self._source.vehicles[self._tables["legs"]["source"]]
        origin = replace(legs._origin, source_ids=vehicles, pieces=None)
        return Trajectories._holding(legs._native, self._ids, legs.times, origin)

    @cached_property
    def lines(self) -> Trajectories:
        """For each route, its most typical leg. Its id is the number of the route."""
        lines = self._fixes_of(self._tables["routes"]["typical_leg"])
        origin = replace(lines._origin, source_ids=None, attributes=None, pieces=None)
        return Trajectories._holding(lines._native, np.arange(len(lines)), lines.times, origin)._without_times()

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each route, the busiest first.

        It has `route`, `from`, `to`, `legs`, `vehicles`, the median `length`, `median_duration`, `p90_duration`,
        `first_seen` and `last_seen`. Length and durations leave out the legs that are cut short. Each kept column
        follows, with the value that more than half of the route's legs have, or a blank.
        """
        routes = self._tables["routes"]
        columns = {"route": np.arange(len(routes)), **self._ends(routes)}
        columns |= {name: routes[name] for name in ("legs", "vehicles", "length")}
        if self._source.logs.times is not None:
            columns |= {name: self._durations(routes[name]) for name in ("median_duration", "p90_duration")}
            columns |= {name: self._times(routes[name]) for name in ("first_seen", "last_seen")}
        return _frame(columns, {name: self._majority(values) for name, values in self._attributes.items()})

    @cached_property
    def places(self) -> pd.DataFrame:
        """A row for each place: `place`, its `name` if it was given, its centre, `radius`, `departures`, `arrivals`."""
        places = self._tables["places"]
        columns = {"place": np.arange(len(places))} | (
            {} if self._source.place_names is None else {"name": self._source.place_names}
        )
        counts = {name: places[name] for name in ("radius", "departures", "arrivals")}
        return _frame(columns | self._positions(places) | counts)

    @cached_property
    def stays(self) -> pd.DataFrame:
        """A row for each stay, by vehicle and time: `vehicle`, `place`, position, `start_time`, `end_time`, `duration`.

        These are the stays between legs, and at the ends of logs. A short wait on the way is none.
        """
        stays = self._tables["stays"]
        columns = {"vehicle": self._source.vehicles[stays["source"]], "place": stays["place"], **self._positions(stays)}
        return _frame(columns | self._period(stays["start"], stays["end"]))

    @cached_property
    def origin_destination(self) -> pd.DataFrame:
        """For each pair of places, its routes: `from`, `to`, `route`, `legs`, and their `share` of the pair's legs."""
        flows = self._tables["flows"]
        return _frame(self._ends(flows) | {name: flows[name] for name in ("route", "legs", "share")})

    @cached_property
    def deviations(self) -> pd.DataFrame:
        """A row for each leg, on how it differs from its route.

        It has `id`, `vehicle`, the `route` that it was compared with, and a `score`: higher is odder, from 1 on it is
        odd, and NaN means that there was nothing to compare with. The `reason` is "detour", "wrong way", "slow", "cut
        short", "no route" or "none". Then come the largest `offset`, the same in `spreads` of the route there, and its
        position; where and when the leg `left` and was `back`; the `extra_length` between those; its `delay`; and
        with no route, the share of it that others have `driven`.
        """
        table = deviation_table(self.legs, self.labels, self._tables["legs"]["source"], self.scale)
        return _frame(deviation_columns(self.legs, table, self._source.second))

    def to_pandas(self) -> pd.DataFrame:
        """A row for each leg, with its kept columns last.

        It has `id`, `vehicle`, `route`, `from`, `to`, `cut_short`, `fixes`, `length`, `start_time`, `end_time` and
        `duration`. A leg is cut short if the recording began after its start or stopped before its end.
        """
        legs = self._tables["legs"]
        columns = {"id": self._ids, "vehicle": self._source.vehicles[legs["source"]], **self._columns()}
        wild = self._source.wild.searchsorted(self.last) - self._source.wild.searchsorted(self.first)
        columns |= {"fixes": self.last + 1 - self.first - wild, "length": legs["length"]}
        if self._source.logs.times is not None:
            columns |= self._period(legs["start"], legs["end"])
        return _frame(columns, self._attributes)

    def _fixes_of(self, legs: slice | Indices) -> Trajectories:
        logs, first = self._source.logs, self.first[legs]
        return logs._take_rows(
            logs.offsets.searchsorted(first, "right") - 1, first, self.last[legs] + 1, self._source.wild
        )

    @cached_property
    def _ids(self) -> Ids:
        legs = self._tables["legs"]
        names = self._source.vehicles[legs["source"]].tolist()
        return np.array([f"{name}#{n}" for name, n in zip(names, legs["number"].tolist(), strict=True)], dtype=object)

    @cached_property
    def _attributes(self) -> dict[str, NDArray[Any]]:
        if (kept := self._source.logs._origin.attributes) is None:
            return {}
        return kept.ranges(self.first, self.last + 1).most_frequent(np.append(0, np.cumsum(self.last + 1 - self.first)))

    def _columns(self) -> dict[str, NDArray[Any]]:
        legs = self._tables["legs"]
        return {"route": self.labels, **self._ends(legs), "cut_short": legs["cut_short"]}

    def _ends(self, table: Table) -> dict[str, NDArray[Any]]:
        ends = {side: table[side] for side in ("from", "to")}
        if self._source.place_names is None:
            return ends
        names = np.append(self._source.place_names.astype(object), np.array([None]))
        return ends | {f"{side}_name": names[places] for side, places in ends.items()}

    def _positions(self, table: Table) -> dict[str, NDArray[Any]]:
        x, y = self._source.logs._origin.space.from_core(np.column_stack([table["x"], table["y"]])).T
        return {"lon": x, "lat": y} if self._source.logs.lonlat else {"x": x, "y": y}

    def _times(self, numbers: NDArray[np.float64]) -> NDArray[Any]:
        return numbers if self._source.logs.times is None else from_numbers(numbers, self._source.logs.times)

    def _durations(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return numbers / (self._source.second or 1)

    def _period(self, start: NDArray[np.float64], end: NDArray[np.float64]) -> dict[str, NDArray[Any]]:
        return {
            "start_time": self._times(start),
            "end_time": self._times(end),
            "duration": self._durations(end - start),
        }

    def _majority(self, values: NDArray[Any]) -> pd.Series:
        import pandas as pd

        codes, distinct = pd.factorize(values)
        pairs, counts = np.unique(np.column_stack([self.labels, codes])[self.labels >= 0], axis=0, return_counts=True)
        routes, codes = pairs[(2 * counts > self._tables["routes"]["legs"][pairs[:, 0]]) & (pairs[:, 1] >= 0)].T
        return pd.Series(distinct[codes], routes).convert_dtypes().reindex(range(self.n_routes))


def _frame(columns: dict[str, Any], kept: dict[str, Any] | None = None) -> pd.DataFrame:
    """A kept column that has the name of one of ours gets "_kept" after it."""
    import pandas as pd

    return pd.DataFrame(columns | {name + "_kept" * (name in columns): values for name, values in (kept or {}).items()})
