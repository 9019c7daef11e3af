"""Turns what users pass for points, ids and times into flat arrays, or says what is wrong with it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit._times import Times, as_times, kind_of

Ids = NDArray[Any]


def named(name: object) -> str:
    return f'trajectory "{name}"' if isinstance(name, str) else f"trajectory {name}"


def fault(name: object, cause: object) -> ValueError:
    return ValueError(f"{named(name)}: {cause}")


def is_collection(value: object) -> bool:
    """Whether iterating could give trajectories. Text, mappings and tables give letters, keys and column names."""
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping) and not hasattr(value, "columns")


def as_ids(ids: Iterable[Any] | None, count: int) -> Ids:
    """Integers as int64; anything else as the objects that were given."""
    if ids is None:
        return np.arange(count)
    if isinstance(ids, str):
        raise TypeError("ids is one string; it must have one id for each trajectory")
    values = ids.tolist() if isinstance(ids, np.ndarray) and ids.dtype.kind not in "Mm" else list(ids)
    if len(values) != count:
        raise ValueError(f"there are {len(values)} ids for {count} trajectories")
    if all(map(_fits_int64, values)):
        return np.array(values, dtype=np.int64)
    return np.fromiter(values, dtype=object, count=count)


def _fits_int64(value: object) -> bool:
    whole = isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)
    return whole and abs(int(value)) < 2**63  # type: ignore[call-overload]


def _as_points(values: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise ValueError("it has masked values; leave those points out")
    try:
        points = np.asarray(values)
        if points.dtype == object:
            points = points.astype(np.float64)
    except (TypeError, ValueError) as error:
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


def join_points(arrays: Sequence[ArrayLike], ids: Ids) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A fresh copy of all points in one array, and the row at which each trajectory starts."""
    parts: list[NDArray[Any]] = []
    for name, values in zip(ids, arrays, strict=True):
        try:
            parts.append(_as_points(values))
        except ValueError as error:
            raise fault(name, error) from None
        if parts[-1].shape[1] != parts[0].shape[1]:
            raise fault(
                name,
                f"it is {parts[-1].shape[1]}-D, but those before it are {parts[0].shape[1]}-D; "
                "a set cannot mix dimensions",
            )
    offsets = np.cumsum([0, *map(len, parts)], dtype=np.int64)
    points = np.empty((offsets[-1], parts[0].shape[1] if parts else 2))
    if parts:
        np.concatenate(parts, out=points)
    return points, offsets


def join_times(arrays: Iterable[ArrayLike], offsets: NDArray[np.int64], ids: Ids) -> Times | None:
    """A fresh copy of all times in one array."""
    given = list(arrays)
    if len(given) != len(ids):
        raise ValueError(f"times has {len(given)} entries; it needs an array for each of {len(ids)} trajectories")
    parts: list[Times] = []
    for name, values, count in zip(ids, given, np.diff(offsets), strict=True):
        try:
            times = as_times(values)
        except ValueError as error:
            raise fault(name, error) from None
        if times.shape != (count,):
            raise fault(name, f"it has {count} points, but its times have shape {times.shape}")
        if parts and kind_of(times) != kind_of(parts[0]):
            raise fault(name, f"its times are {kind_of(times)}, but those before it are {kind_of(parts[0])}")
        parts.append(times)
    return np.concatenate(parts) if parts else None
