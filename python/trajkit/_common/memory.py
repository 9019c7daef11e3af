"""Takes in arrays and iterables of any size, or refuses them.

The system grants more memory than it has, and kills the process that goes on to use it. A broadcast array, a range, a
generator or a list of one row many times over costs nothing until it is copied. So each is sized up first.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from trajkit import _core

# In bytes. The core grants this much without asking the system.
_ALWAYS_FITS = 32e6
# No argument has as many dimensions. NumPy would follow a list that holds itself down 64 levels, along every branch.
_MAX_DEPTH = 8


def require_room(size: float, what: str, advice: str = "work on less at a time") -> None:
    """Raises `TooLargeError` unless the process can have `size` more bytes."""
    if size > _ALWAYS_FITS:
        _core.require_memory(size, what, advice)


class Tally:
    """Adds up the bytes that the items of an iterable will need, which may have no end."""

    def __init__(self, what: str) -> None:
        self._what, self._total, self._due = what, 0, _ALWAYS_FITS

    def add(self, size: int) -> None:
        self._total += size
        if self._total > self._due:
            require_room(self._total, self._what)
            self._due = self._total + _ALWAYS_FITS


def length_of(value: object) -> int:
    """0 if it has none."""
    try:
        return operator.length_hint(value)
    except OverflowError:
        return sys.maxsize


def shape_of(value: Any, name: str) -> tuple[int, ...]:
    """The shape that it would have as an array, going by its first items. NumPy goes no deeper into the others."""
    shape: tuple[int, ...] = ()
    while type(value) in (list, tuple) or _is_other_sequence(value):
        if len(shape) == _MAX_DEPTH:
            raise ValueError(f"{name} is nested too deeply, as a list is that holds itself")
        shape += (length_of(value),)
        value = value[0] if shape[-1] else None
    # An Arrow array has a length, but no shape.
    return shape + getattr(value, "shape", (length_of(value),) if hasattr(type(value), "__array__") else ())


def _is_other_sequence(value: object) -> bool:
    return not isinstance(value, (float, int, str, bytes, np.ndarray, memoryview)) and isinstance(value, Sequence)


def check_array(value: object, name: str, bytes_each: int) -> None:
    """Refuses it unless there are that many bytes for each of its entries."""
    shape, what = shape_of(value, name), f"a copy of {name}"
    # An array with no entries may still have a great many rows.
    require_room(bytes_each * math.prod(filter(None, shape)), what)
    require_room(bytes_each * _longest_row(value, len(shape)), what)


def _longest_row(value: Any, depth: int) -> int:
    """Of nested lists. NumPy spells out a row such as a range before it finds that the rows differ in length."""
    longest, rows = 0, value
    while depth > 1 and type(rows) in (list, tuple) and rows:
        if not set(map(type, rows)) <= {list, tuple, np.ndarray}:
            longest = max(longest, *map(length_of, rows))
        depth -= 1
        rows = [item for row in rows if type(row) in (list, tuple) for item in row] if depth > 1 else None
    return longest


def as_array(value: object, name: str, bytes_each: int = 8, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """As `np.asanyarray`, if the work on it has `bytes_each` for an entry. Rows in a list keep their masks."""
    check_array(value, name, bytes_each)
    try:
        if isinstance(value, list) and value and isinstance(value[0], np.ndarray) and _has_mask(value):
            return np.ma.array(value, dtype)
        return np.asanyarray(value, dtype)
    except ValueError as error:
        raise ValueError(f"{name} is not an array, since its rows differ in length") from error


def _has_mask(rows: Iterable[object]) -> bool:
    return np.ma.MaskedArray in map(type, rows)


def holds_arrays(objects: NDArray[np.object_]) -> bool:
    """One may hold itself, and NumPy would follow it until the stack overflows."""
    return np.ndarray in map(type, objects.flat)


def as_reals(value: object, name: str, bytes_each: int = 8) -> NDArray[np.float64]:
    """With NaN where it is masked."""
    given = as_array(value, name, bytes_each)
    if given.dtype.kind not in "biuf":
        raise ValueError(f"{name} holds {given.dtype} values; it must hold real numbers")
    return np.asarray(np.ma.filled(given.astype(np.float64, copy=False), np.nan))
