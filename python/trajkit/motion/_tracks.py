"""What the public functions accept for tracks, labels and counts."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_SHAPE = "(tracks, frames, 2), with NaN where a point is unseen"


def as_array(tracks: ArrayLike) -> NDArray[Any]:
    if hasattr(tracks, "detach"):
        # A tensor of PyTorch may carry gradients, lie on a GPU, or hold a type that NumPy lacks.
        tracks = tracks.detach().cpu().double()
    try:
        return np.asanyarray(tracks)
    except ValueError:
        raise ValueError(f"the tracks differ in length; they must be one array of shape {_SHAPE}") from None


def as_tracks(tracks: ArrayLike) -> NDArray[np.float64]:
    """(P, F, 2) in C order. Masked entries become NaN. The core checks the values."""
    given = as_array(tracks)
    if given.ndim != 3 or given.shape[2] != 2:
        advice = "; tk.motion.read reads a file" if given.dtype.kind in "UO" and given.ndim == 0 else ""
        advice += "; take a batch one clip at a time, and reshape a grid of points to a row" * (given.ndim > 3)
        raise ValueError(f"tracks has shape {given.shape}; it must be {_SHAPE}{advice}")
    if given.dtype.kind not in "fiu":
        raise ValueError(f"tracks holds {given.dtype} values; it must hold real numbers")
    return np.ascontiguousarray(np.ma.filled(given.astype(np.float64, copy=False), np.nan))


def as_rows(tracks: ArrayLike) -> NDArray[np.float64]:
    """(P, 2F), as the core takes them."""
    array = as_tracks(tracks)
    return array.reshape(len(array), 2 * array.shape[1])


def as_labels(labels: ArrayLike, count: int) -> NDArray[np.int64]:
    """Numbers the motions from 0, in sorted order. Negative numbers mark outliers, and become -1."""
    given = np.asarray(labels)
    if given.size != count or given.squeeze().ndim > 1:
        raise ValueError(f"labels has shape {given.shape}; it must hold one for each of the {count:,} tracks")
    given = given.ravel()
    if given.dtype.kind not in "biufUS" or (given.dtype.kind == "f" and not (given % 1 == 0).all()):
        raise ValueError("labels must be whole numbers or text; give -1 to a track that has no motion")
    known = given >= 0 if given.dtype.kind in "if" else np.ones(count, dtype=bool)
    numbers = np.full(count, -1, dtype=np.int64)
    numbers[known] = np.unique(given[known], return_inverse=True)[1]
    return numbers


def as_count(name: str, value: int, least: int = 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value < 2**62:
        raise ValueError(f"{name} is {value!r}; it must be a whole number, at least {least}")
    return operator.index(value)
