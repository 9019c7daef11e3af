"""Times are kept as users gave them, numbers or datetime64, and reach the core as float64."""

from __future__ import annotations

from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Times = NDArray[Any]


def as_times(values: ArrayLike) -> Times:
    """Numbers, datetime64 or timedelta64. Times with a zone become UTC."""
    times = np.asarray(values)
    if times.dtype == object and all(isinstance(value, date) for value in times.flat):
        times = np.array([_without_zone(value) for value in times.flat], dtype="datetime64[us]")
    if times.dtype.kind not in "iufMm":
        raise ValueError(f"its times are of type {times.dtype}; they must be numbers or datetimes")
    return times


def _without_zone(moment: date) -> date | None:
    if moment != moment:  # pandas' NaT
        return None
    if isinstance(moment, datetime) and moment.tzinfo is not None:
        return moment.astimezone(UTC).replace(tzinfo=None)
    return moment


def kind_of(times: Times) -> str:
    return {"M": "datetimes", "m": "durations"}.get(times.dtype.kind, "numbers")


def to_numbers(times: Times) -> NDArray[np.float64]:
    """Datetimes and durations count microseconds, which a float64 holds exactly for 285 years."""
    if times.dtype.kind not in "Mm":
        return np.ascontiguousarray(times, dtype=np.float64)
    numbers = times.astype(f"{times.dtype.kind}8[us]", copy=False).view(np.int64).astype(np.float64)
    numbers[np.isnat(times)] = np.nan
    return numbers


def from_numbers(numbers: NDArray[np.float64], like: Times) -> Times:
    if like.dtype.kind not in "Mm":
        return numbers
    # NumPy makes NaT of NaN.
    return np.rint(numbers).astype(f"{like.dtype.kind}8[us]")


def second_of(times: Times) -> float | None:
    """One second in the unit of `to_numbers`. Numbers show theirs if they count from 1970 to a year from 1980 on."""
    if times.dtype.kind in "Mm":
        return 1e6
    # The median, as a receiver that has not found the time yet gives 0.
    sample = times[:: len(times) // 1000 + 1]
    known = sample[~np.isnan(sample)]
    usual = np.median(known) if len(known) else 0
    return next((unit for unit in (1, 1e3, 1e6, 1e9) if 3e8 * unit < usual < 5e9 * unit), None)
