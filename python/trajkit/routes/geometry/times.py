"""Times are kept as users gave them, numbers or datetime64, and limits the core as float64."""

from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit._common.memory import as_array

Times = NDArray[Any]
# What times come back as from a file, by their `kind_of`.
TIME_TYPES = {"datetimes": "M8[us]", "durations": "m8[us]", "numbers": "f8"}

# The most that each of NumPy's units lasts. A duration with no unit takes on any other, so it never overflows.
_SECONDS = {"Y": 366 * 86400, "M": 31 * 86400, "W": 7 * 86400, "D": 86400, "h": 3600, "m": 60, "s": 1.0}
_SECONDS |= {"ms": 1e-3, "us": 1e-6, "ns": 1e-9, "ps": 1e-12, "fs": 1e-15, "as": 1e-18, "generic": 1e-18}
# Just under 2 ** 63, so that rounding to a float cannot pass it.
_MAX_TICKS = 9.223e18


def as_times(values: ArrayLike) -> Times:
    """Numbers, datetime64 or timedelta64. Times with a zone become UTC, and masked ones unknown."""
    is_plain = type(values) is np.ndarray and values.dtype != object
    times = np.asarray(values) if is_plain else as_array(values, "its array of times")
    if times.dtype == object and all(isinstance(value, date) for value in times.flat):
        times = np.array([_without_zone(value) for value in times.flat], dtype="datetime64[us]")
    if times.dtype.kind not in "iufMm":
        raise ValueError(f"its times are of type {times.dtype}; they must be numbers or datetimes")
    if times.dtype.kind == "m" and np.datetime_data(times.dtype)[0] in ("Y", "M"):
        raise ValueError("its times are durations in months or years, whose lengths vary; give days or less")
    if not is_plain and np.ma.is_masked(times):
        unknown = np.array("NaT", times.dtype) if times.dtype.kind in "Mm" else np.nan
        times = np.where(np.ma.getmaskarray(times), unknown, times)
    return np.asarray(times)


def too_far(times: Times, unit: np.dtype[Any]) -> NDArray[np.bool_]:
    """Which datetimes or durations 64 bits cannot count in that unit."""
    own, other = (_SECONDS[name] * multiple for name, multiple in map(np.datetime_data, (times.dtype, unit)))
    # The size of NaT, the least integer, wraps to itself and passes.
    return np.asarray(np.abs(times.astype(np.int64)) > _MAX_TICKS * other / own)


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
    return 1e6 if times.dtype.kind in "Mm" else _core.second_of(to_numbers(times))
