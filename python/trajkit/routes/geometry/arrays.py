"""Turns what users pass for points, ids and times into flat arrays, or says what is wrong with it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit._common.memory import as_array, length_of, require_room
from trajkit._common.scalars import shown
from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.times import Times, as_times, kind_of, too_far

Ids = NDArray[Any]

# What making a set takes, in bytes: a NumPy view and a few list entries for a trajectory, three coordinates for a
# point, a copy and its numbers for a time, and a Python number for an id.
_TRAJECTORY_BYTES, _POINT_BYTES, _TIME_BYTES, _OBJECT_BYTES = 200, 24, 24, 40
_THE_SET = "a copy of the trajectories"


def named(name: object) -> str:
    if isinstance(name, str):
        return f'trajectory "{name}"'
    return f"trajectory {shown(name) if isinstance(name, Sized) else name}"


def trajectory_error(name: object, cause: object) -> ValueError:
    kind = _core.TooLargeError if isinstance(cause, _core.TooLargeError) else ValueError
    return kind(f"{named(name)}: {cause}")


def is_collection(value: object) -> bool:
    """Whether iterating could give trajectories. Text, mappings and tables give letters, keys and column names."""
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping) and not hasattr(value, "columns")


def as_list(trajectories: Iterable[Any]) -> list[Any]:
    """A new list of them, if there is room for the set that they will make."""
    if not isinstance(trajectories, list):
        require_room(_TRAJECTORY_BYTES * length_of(trajectories), _THE_SET)
    return list(trajectories)


def one_for_each(given: Iterable[Any], count: int, name: str) -> list[Any]:
    if isinstance(given, str) or not np.iterable(given):
        raise TypeError(f"{name} is {shown(given)}; it must have an entry for each of the {count:,} trajectories")
    values = list(itertools.islice(given, count + 1))
    if len(values) != count:
        found = f"over {count:,}" if len(values) > count else f"{len(values):,}"
        raise ValueError(f"there are {found} {name} for {count:,} trajectories")
    return values


def as_ids(ids: Iterable[Any] | None, count: int) -> Ids:
    """Integers as int64; anything else as the objects that were given."""
    if ids is None:
        return np.arange(count)
    if isinstance(ids, np.ndarray) and ids.shape[:1] == (count,) and ids.dtype.kind not in "Mm":
        ids = as_array(ids, "ids", _OBJECT_BYTES).tolist()
    values = ids if type(ids) is list and len(ids) == count else one_for_each(ids, count, "ids")
    if not values or (all(map(_is_whole, set(map(type, values)))) and -(2**63) < min(values) <= max(values) < 2**63):
        return np.array(values, dtype=np.int64)
    return np.fromiter(values, dtype=object, count=count)


def unique_ids(ids: Iterable[str]) -> Ids:
    """The second "a" becomes "a#2", unless that is taken."""
    names = list(ids)
    taken, seen = set(names), Counter[str]()
    for place, name in enumerate(names if len(taken) < len(names) else ()):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}#{seen[name]}" in taken:
                seen[name] += 1
            names[place] = f"{name}#{seen[name]}"
    return np.array(names, dtype=object)


def _is_whole(kind: type) -> bool:
    return issubclass(kind, (int, np.integer)) and not issubclass(kind, (bool, np.timedelta64))


def _as_points(values: ArrayLike) -> NDArray[Any]:
    points = values if type(values) is np.ndarray and values.dtype != object else _converted(values)
    if points.dtype == object:
        try:
            points = points.astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"it is not an (n, 2) or (n, 3) array of numbers ({error})") from None
    if points.size == 0:
        raise ValueError("it is empty, with no points")
    if points.dtype.kind not in "iuf":
        raise ValueError(f"its coordinates are of type {points.dtype}; they must be real numbers")
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        hint = ""
        if points.ndim == 2 and points.shape[0] in (2, 3):
            hint = "; transpose it, so that each row is a point"
        elif points.shape in ((2,), (3,)):
            hint = "; a trajectory is a list of points, and a set is a list of trajectories"
        raise ValueError(f"its shape is {points.shape}, not (n, 2) or (n, 3){hint}")
    return points


def _converted(values: Any) -> NDArray[Any]:
    # A plain list of points is the usual case, and `join_points` has sized it up already.
    first = values[0] if type(values) is list and values else None
    if isinstance(first, (tuple, list)) and len(first) in (2, 3) and isinstance(first[0], (float, int)):
        with suppress(ValueError):
            return np.asarray(values)
    points = as_array(values, "it")
    if np.ma.is_masked(points):
        raise ValueError("it has masked values; leave those points out")
    return np.asarray(points)


def join_points(arrays: Sequence[ArrayLike], ids: Ids) -> tuple[Values, Indices]:
    """A fresh copy of all points in one array, and the row at which each trajectory starts."""
    require_room(_TRAJECTORY_BYTES * len(arrays) + _POINT_BYTES * sum(map(length_of, arrays)), _THE_SET)
    parts: list[NDArray[Any]] = []
    for name, values in zip(ids, arrays, strict=True):
        try:
            parts.append(_as_points(values))
        except ValueError as error:
            raise trajectory_error(name, error) from None
        if parts[-1].shape[1] != parts[0].shape[1]:
            raise trajectory_error(
                name,
                f"it is {parts[-1].shape[1]}-D, but those before it are {parts[0].shape[1]}-D; "
                "a set cannot mix dimensions",
            )
    ends = list(itertools.accumulate(map(len, parts), initial=0))
    columns = parts[0].shape[1] if parts else 2
    require_room(8 * columns * ends[-1], _THE_SET)
    points = np.empty((ends[-1], columns))
    if parts:
        np.concatenate(parts, out=points)
    return points, np.array(ends, dtype=np.int64)


def join_times(arrays: Iterable[ArrayLike], offsets: Indices, ids: Ids) -> Times | None:
    """A fresh copy of all times in one array."""
    given = one_for_each(arrays, len(ids), "times")
    require_room(_TIME_BYTES * offsets[-1], "a copy of the times")
    parts: list[Times] = []
    for name, values, count in zip(ids, given, np.diff(offsets), strict=True):
        try:
            times = as_times(values)
        except ValueError as error:
            raise trajectory_error(name, error) from None
        if times.shape != (count,):
            raise trajectory_error(name, f"it has {count} points, but its times have shape {times.shape}")
        if parts and kind_of(times) != kind_of(parts[0]):
            raise trajectory_error(name, f"its times are {kind_of(times)}, but those before it are {kind_of(parts[0])}")
        parts.append(times)
    if not parts:
        return None
    if kind_of(parts[0]) == "numbers":
        return np.concatenate(parts)
    return _join_clock_times(parts, offsets, ids)


def _join_clock_times(parts: list[Times], offsets: Indices, ids: Ids) -> Times:
    """NumPy may wrap in silence where a finer unit overflows: that of other times, or the core's microseconds."""
    unit = np.result_type(*{part.dtype for part in parts})
    for i, part in enumerate(parts):
        if part.dtype != unit and too_far(part, unit).any():
            raise trajectory_error(ids[i], f"its times do not fit {unit}, the unit of another's; give all in one unit")
    joined = np.concatenate(parts)
    if (beyond := too_far(joined, np.dtype(f"{joined.dtype.kind}8[us]"))).any():
        owner = np.searchsorted(offsets, beyond.argmax(), "right") - 1
        raise trajectory_error(ids[owner], f"its times go beyond 290,000 years; is {joined.dtype} their true unit?")
    return joined
