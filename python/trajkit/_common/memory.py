"""Takes in arrays of any size, or refuses them.

The system grants more memory than it has, and kills the process that goes on to use it. A broadcast array, a range or
a list of one row many times over costs nothing until it is copied, so each is sized up first.
"""

import math
import operator
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from trajkit import _core


def require_room(size: float, what: str, advice: str = "work on less at a time") -> None:
    """Raises `TooLargeError` unless the process can have `size` more bytes."""
    _core.require_memory(size, what, advice)


def length_of(value: object) -> int:
    """0 if it has none."""
    try:
        return operator.length_hint(value)
    except OverflowError:
        return sys.maxsize


def shape_of(value: Any) -> tuple[int, ...]:
    """The shape that it would have as an array, going by its first items. NumPy goes no deeper into the others."""
    if isinstance(value, Sequence) and not isinstance(value, str | bytes | memoryview):
        return (length_of(value), *shape_of(value[0])) if value else (0,)
    # An Arrow array has a length, but no shape.
    return getattr(value, "shape", (length_of(value),) if hasattr(type(value), "__array__") else ())


def check_array(value: object, name: str, bytes_each: int) -> None:
    """Refuses it unless there are that many bytes for each of its entries."""
    # An array with no entries may still have a great many rows.
    require_room(bytes_each * math.prod(filter(None, shape_of(value))), f"a copy of {name}")


def as_array(value: Any, name: str, bytes_each: int = 8, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """As `np.asanyarray`, if the work on it has `bytes_each` for an entry. Rows in a list keep their masks."""
    check_array(value, name, bytes_each)
    try:
        has_array_rows = isinstance(value, list) and value and isinstance(value[0], np.ndarray)
        if has_array_rows and np.ma.MaskedArray in map(type, value):
            return np.ma.array(value, dtype)
        return np.asanyarray(value, dtype)
    except ValueError as error:
        raise ValueError(f"{name} is not an array, since its rows differ in length") from error


def as_reals(value: object, name: str, bytes_each: int = 8) -> NDArray[np.float64]:
    """With NaN where it is masked."""
    given = as_array(value, name, bytes_each)
    if given.dtype.kind not in "biuf":
        raise ValueError(f"{name} holds {given.dtype} values; it must hold real numbers")
    return np.asarray(np.ma.filled(given.astype(np.float64, copy=False), np.nan))
