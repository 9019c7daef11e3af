"""The columns of `Routes.deviations`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.types import Indices
from trajkit.routes.geometry.times import from_numbers
from trajkit.routes.geometry.trajectories import Trajectories

# In the order of `Deviation::Reason`.
_REASONS = np.array(["none", "detour", "wrong way", "slow", "cut short", "no route"], dtype=object)


def deviation_table(
    legs: Trajectories, labels: Indices, sources: Indices, scale: float, profiles: _core.RouteProfiles | None = None
) -> NDArray[Any]:
    """With the fields of `Deviation`. Without `profiles`, the legs are compared with each other."""
    with execution(None) as running:
        usual = profiles or _core.learn_profiles(
            legs._native, labels, _core.RouteProfiles(legs._native.frame, scale), running
        )
        return _core.find_deviations(legs._native, labels, usual, profiles is None, sources, running)


def deviation_columns(legs: Trajectories, table: NDArray[Any], second: float | None) -> dict[str, NDArray[Any]]:
    """`second` is one second in the unit of the core's times."""

    def position(prefix: str, rows: Indices) -> dict[str, NDArray[Any]]:
        points = np.where(rows[:, None] < 0, np.nan, legs.points[rows, :2])
        return {prefix + axis: points[:, k] for k, axis in enumerate(("lon", "lat") if legs.lonlat else "xy")}

    columns = {"id": legs.ids, "vehicle": np.asarray(legs.source_ids), "route": table["route"], "score": table["score"]}
    columns |= {"reason": _REASONS[table["reason"]], "offset": table["offset"], "spreads": table["spreads"]}
    columns |= position("", table["farthest"])
    for end in ("left", "back"):
        columns |= position(f"{end}_", table[end])
        if legs.times is not None:
            numbers = np.where(table[end] < 0, np.nan, legs._native.times[table[end]])
            columns[f"{end}_time"] = from_numbers(numbers, legs.times)
    columns["extra_length"] = table["extra_length"]
    if legs.times is not None:
        columns["delay"] = table["delay"] / (second or 1)
    return columns | {"driven": table["driven"]}
