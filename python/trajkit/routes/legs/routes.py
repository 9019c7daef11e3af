"""The legs and the tables of what was found."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Indices
from trajkit.routes.geometry.packed import Origin
from trajkit.routes.geometry.times import from_numbers
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.deviations import deviation_columns, deviation_table
from trajkit.routes.legs.found import Found, Table

if TYPE_CHECKING:
    import pandas as pd


class BaseRoutes:
    """The tables of `Routes`."""

    def __init__(self, found: Found) -> None:
        self._found, self._tables, self._source = found, found.tables, found.source

    def __repr__(self) -> str:
        return f"<Routes: {self.n_routes:,} routes, {len(self._tables['places']):,} places, {len(self.labels):,} legs>"

    @cached_property
    def labels(self) -> Indices:
        """A route for each leg, or -1 for none."""
        return np.array(self._tables["legs"]["route"])

    @property
    def logs(self) -> Trajectories:
        """Those that were given. Where `read` split a log, its pieces are in order."""
        return self._source.logs

    @cached_property
    def first(self) -> Indices:
        """For each leg, the row of its first fix in `logs.points`."""
        return self._found.rows("first")

    @cached_property
    def last(self) -> Indices:
        """The same for its last fix."""
        return self._found.rows("last")

    @property
    def scale(self) -> float:
        """How far a typical leg gets from its start. All other lengths in the method are multiples of it."""
        return self._found.scale

    @property
    def left_out(self) -> dict[str, int]:
        """How many logs are "still", how many have "one_fix", and how many fixes are "wild"."""
        return dict(self._found.left_out)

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
        if not self._found.is_grouped:
            return "No route was looked for, since group is False."
        if count > 1:
            return f"No route recurs: no two of the {count:,} legs go the same way between the same ends."
        if count == 1:
            return "No route recurs: the data holds a single leg."
        if self.left_out["still"] and self._found.has_radius and self.scale:
            return "There is no route, since nothing gets well beyond the radius of a place."
        if self.left_out["still"]:
            return "There is no route, since nothing moves from one place to another."
        return "There is no route, since no log has more than one fix."

    @property
    def legs(self) -> Trajectories:
        """In the order of their fixes. Two share the fix at which one turns into the next.

        Their `source_ids` name the vehicles, and the legs of "a" are "a#1", "a#2" and so on, in time order.
        """
        return self._found.legs

    @cached_property
    def lines(self) -> Trajectories:
        """For each route, its most typical leg. Its id is the number of the route."""
        origin = self._source.like._origin
        return Trajectories._holding(
            self._found.native.lines, np.arange(self.n_routes), None, Origin(origin.space, files=origin.files)
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each route. `find_routes` numbers them from the busiest down.

        It has `route`, `from`, `to`, `legs`, `vehicles`, the median `length`, `median_duration`, `p90_duration`,
        `first_seen` and `last_seen`. Length and durations leave out the legs that are cut short. Each kept column
        follows, with the value that more than half of the route's legs have, or a blank.
        """
        routes = self._tables["routes"]
        columns = {"route": np.arange(len(routes)), **self._ends(routes)}
        columns |= {name: routes[name] for name in ("legs", "vehicles", "length")}
        if self._source.like.times is not None:
            columns |= {name: self._durations(routes[name]) for name in ("median_duration", "p90_duration")}
            columns |= {name: self._times(routes[name]) for name in ("first_seen", "last_seen")}
        return _frame(columns, self._found.kept_route_columns())

    @cached_property
    def places(self) -> pd.DataFrame:
        """A row for each place: `place`, any `name`, its centre, `radius`, `departures`, `arrivals`."""
        places = self._tables["places"]
        columns = {"place": np.arange(len(places))} | (
            {} if self._found.place_names is None else {"name": self._found.place_names}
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
        return _frame(deviation_columns(self.legs, self._deviation_rows, self._source.second))

    @cached_property
    def _deviation_rows(self) -> Table:
        return deviation_table(self._found)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each leg, with its kept columns last.

        It has `id`, `vehicle`, `route`, `from`, `to`, `cut_short`, `fixes`, `length`, `start_time`, `end_time` and
        `duration`. A leg is cut short if the recording began after its start or stopped before its end.
        """
        legs = self._tables["legs"]
        columns = {"id": self._found.leg_ids, "vehicle": self._found.leg_vehicles(), **self._columns()}
        wild = self._source.wild.searchsorted(self.last) - self._source.wild.searchsorted(self.first)
        columns |= {"fixes": self.last + 1 - self.first - wild, "length": legs["length"]}
        if self._source.like.times is not None:
            columns |= self._period(legs["start"], legs["end"])
        return _frame(columns, self._found.leg_columns)

    def _columns(self) -> dict[str, NDArray[Any]]:
        legs = self._tables["legs"]
        return {"route": self.labels, **self._ends(legs), "cut_short": legs["cut_short"]}

    def _ends(self, table: Table) -> dict[str, NDArray[Any]]:
        ends = {side: table[side] for side in ("from", "to")}
        if self._found.place_names is None:
            return ends
        names = np.append(self._found.place_names.astype(object), np.array([None]))
        return ends | {f"{side}_name": names[places] for side, places in ends.items()}

    def _positions(self, table: Table) -> dict[str, NDArray[Any]]:
        x, y = self._source.like._origin.space.from_core(np.column_stack([table["x"], table["y"]])).T
        return {"lon": x, "lat": y} if self._source.like.lonlat else {"x": x, "y": y}

    def _times(self, numbers: NDArray[np.float64]) -> NDArray[Any]:
        return numbers if self._source.like.times is None else from_numbers(numbers, self._source.like.times)

    def _durations(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return numbers / (self._source.second or 1)

    def _period(self, start: NDArray[np.float64], end: NDArray[np.float64]) -> dict[str, NDArray[Any]]:
        return {
            "start_time": self._times(start),
            "end_time": self._times(end),
            "duration": self._durations(end - start),
        }


def found_of(routes: BaseRoutes) -> Found:
    return routes._found


def deviation_rows(routes: BaseRoutes) -> Table:
    return routes._deviation_rows


def _frame(columns: dict[str, Any], kept: dict[str, Any] | None = None) -> pd.DataFrame:
    """A kept column that has the name of one of ours gets "_kept" after it."""
    import pandas as pd

    return pd.DataFrame(columns | {name + "_kept" * (name in columns): values for name, values in (kept or {}).items()})
