"""The result of `find_corridors`, and its tables."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.units import amount
from trajkit.routes.geometry.packed import Origin
from trajkit.routes.geometry.times import from_numbers
from trajkit.routes.geometry.trajectories import Trajectories

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Corridors:
    """The corridors that `find_corridors` has found, with their passes.

    Lengths are in metres, or in the unit of planar points. Durations are in seconds, or in the unit of the times if
    that is unknown. Data without times has no columns of times.

    Attributes:
        lines: The line of each corridor, by falling travelled length. Its id is the number of the corridor.
        tolerance: The one that was given or chosen. It is 0 if none was given and nothing moves.
        coverage: The share of the travelled length that lies in some pass. What lies in two counts once.
        travelled: The length of all trips.
    """

    lines: Trajectories
    tolerance: float
    coverage: float
    travelled: float
    _trips: Trajectories = field(repr=False)
    # Structured arrays, with the fields of the structs in find_corridors.hpp.
    _tables: dict[str, NDArray[Any]] = field(repr=False)
    _second: float | None = field(repr=False)

    @property
    def n_corridors(self) -> int:
        """The number of corridors."""
        return len(self.lines)

    @property
    def why_empty(self) -> str | None:
        """A sentence on why there is no corridor, or None if there is one."""
        if self.n_corridors:
            return None
        if not (self.tolerance and self.travelled):
            return "There is no corridor, since nothing moves from one place to another."
        tolerance = amount(self.tolerance, "m" if self.lines.crs else None)
        return f"There is no corridor: no stretch was found that is travelled three times within {tolerance}."

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each corridor.

        It has `corridor`, the `length` of its line, `passes`, the distinct `trips` among them, their `travelled`
        length, the `share` that it adds to the coverage of those above it, `median_duration` and `p90_duration`.
        """
        import pandas as pd

        rows = self._tables["corridors"]
        columns = {name: rows[name] for name in ("length", "passes", "trips", "travelled", "share")}
        if self._trips.times is not None:
            columns |= {name: rows[name] / (self._second or 1) for name in ("median_duration", "p90_duration")}
        return pd.DataFrame({"corridor": np.arange(len(rows))} | columns)

    @cached_property
    def passes(self) -> pd.DataFrame:
        """A row for each pass, by corridor and trip: `corridor`, `index`, `id`, `start`, `end`, and their times.

        `index` is the position of the trip, and `start` and `end` are distances along it. Passes of one corridor do not
        overlap. Where two corridors share a road, a stretch may be in a pass of each.
        """
        import pandas as pd

        rows = self._tables["passes"]
        columns = {"corridor": rows["corridor"], "index": rows["trip"], "id": self._trips.ids[rows["trip"]]}
        return pd.DataFrame(columns | stretch_columns(rows["stretch"], self._trips))

    @cached_property
    def pieces(self) -> Trajectories:
        """For each row of `passes`, that stretch of the trip, with the trip's id. Its two ends are interpolated."""
        trips, passes = self._trips, self._tables["passes"]
        native = self._cut(trips, passes, self._tables["wild"])
        vehicles = None if trips.source_ids is None else trips.source_ids[passes["trip"]]
        origin = Origin(trips._origin.space, source_ids=vehicles, files=trips._origin.files)
        return Trajectories._around(native, trips.ids[passes["trip"]], trips.times, origin)

    @cached_property
    def speeds(self) -> pd.DataFrame:
        """A row for each section of a line: `corridor`, `start` and `end` along it, `median_speed` and `slow_speed`.

        A speed is the section's length over the median or the 90th percentile of the time that the passes take for it,
        in lengths a second. There are no rows without times.
        """
        import pandas as pd

        rows = self._tables["sections"]
        columns = {name: rows[name] for name in ("corridor", "start", "end")}
        for name, duration in (("median_speed", rows["median_duration"]), ("slow_speed", rows["p90_duration"])):
            # Fixes that share a time tell no speed.
            seconds = np.where(duration > 0, duration, np.nan) / (self._second or 1)
            columns[name] = (rows["end"] - rows["start"]) / seconds
        return pd.DataFrame(columns)

    @cached_property
    def sections(self) -> Trajectories:
        """For each row of `speeds`, that part of the line."""
        rows = self._tables["sections"]
        parts = np.zeros(len(rows), self._tables["passes"].dtype)
        parts["trip"], parts["stretch"]["start"], parts["stretch"]["end"] = rows["corridor"], rows["start"], rows["end"]
        native = self._cut(self.lines, parts, self._tables["wild"][:0])
        return Trajectories._holding(native, np.arange(len(rows)), None, replace(self.lines._origin, points=None))

    def _cut(self, trips: Trajectories, passes: NDArray[Any], wild: NDArray[Any]) -> _core.Trajectories:
        with execution() as running:
            return _core.pieces_of_passes(trips._native, passes, wild, self.tolerance, running)


def trips_of(found: Corridors) -> Trajectories:
    return found._trips


def section_durations(found: Corridors) -> NDArray[np.float32]:
    """For each pass in turn, the time that it takes for each section of its corridor."""
    return np.asarray(found._tables["section_durations"] / np.float32(found._second or 1))


def has_seconds(found: Corridors) -> bool:
    return found._second is not None


def stretch_columns(stretches: NDArray[Any], trips: Trajectories) -> dict[str, NDArray[Any]]:
    columns = {name: stretches[name] for name in ("start", "end")}
    if trips.times is not None:
        columns |= {name: from_numbers(stretches[name], trips.times) for name in ("start_time", "end_time")}
    return columns
