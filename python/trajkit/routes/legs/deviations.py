"""The columns of `Routes.deviations`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.types import Indices
from trajkit.routes.geometry.times import from_numbers
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.found import Found

# In the order of `Deviation::Reason`.
REASONS = np.array(["none", "detour", "wrong way", "slow", "cut short", "no route"], dtype=object)


def deviation_table(found: Found) -> NDArray[Any]:
    """With the fields of `Deviation`."""
    labels, sources = (found.tables["legs"][name].copy() for name in ("route", "source"))
    legs, profiles = found.legs._native, found.profiles
    with execution(found.threads) as running:
        return _core.find_deviations(legs, labels, profiles, found.is_in_profiles, sources, running)


def deviation_columns(legs: Trajectories, table: NDArray[Any], second: float | None) -> dict[str, NDArray[Any]]:
    """`second` is one second in the unit of the core's times."""

    def position(prefix: str, rows: Indices) -> dict[str, NDArray[Any]]:
        points = np.where(rows[:, None] < 0, np.nan, legs.points[rows, :2])
        return {prefix + axis: points[:, k] for k, axis in enumerate(("lon", "lat") if legs.lonlat else "xy")}

    columns = {"id": legs.ids, "vehicle": np.asarray(legs.source_ids), "route": table["route"], "score": table["score"]}
    columns |= {"reason": REASONS[table["reason"]], "offset": table["offset"], "spreads": table["spreads"]}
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
