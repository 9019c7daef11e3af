"""Tracks and labels, and what the public functions accept for them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.memory import as_array, check_array

_SHAPE = "(tracks, frames, 2), with NaN where a point is unseen"
# Numbering labels takes a few arrays of them.
_LABEL_BYTES = 48
_NO_MOTION = ("", "-1", "-1.0", "nan", "none", "outlier", "unknown", "unlabeled", "unlabelled")


class Scene(NamedTuple):
    """A labelled scene. Wherever one is taken, a plain pair will do.

    Attributes:
        tracks: (P, F, 2) pixels, NaN where unseen.
        labels: (P,) the motion of each track, from 0, or -1 for an outlier.
    """

    tracks: NDArray[np.float64]
    labels: NDArray[np.int64]


def from_tracker(values: Any, name: str, bytes_each: int = 8) -> NDArray[Any]:
    """A tensor of PyTorch may carry gradients, lie on a GPU, or hold a type that NumPy lacks."""
    if hasattr(values, "detach"):
        check_array(values, name, 8)
        values = values.detach().cpu()
        values = values if values.is_complex() else values.double()
    return as_array(values, name, bytes_each)


def as_tracks(tracks: ArrayLike) -> NDArray[np.float64]:
    """(P, F, 2) in C order. Masked entries become NaN. The core checks the values."""
    is_ready = isinstance(tracks, np.ndarray) and tracks.dtype == np.float64 and tracks.flags.c_contiguous
    given = from_tracker(tracks, "tracks", 0 if is_ready and not np.ma.isMaskedArray(tracks) else 16)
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


def mask_placeholders(tracks: NDArray[np.float64]) -> NDArray[np.float64]:
    """With NaN for values such as 0 or -9999 that stand for unseen points, as the core takes them."""
    with execution(1) as settings:
        masked = _core.mask_placeholders(as_rows(tracks), settings)
    return tracks if masked is None else masked.reshape(tracks.shape)


def scene_units(tracks: NDArray[np.float64]) -> NDArray[np.float64]:
    """As the network gets them: checked, without placeholders, and shifted and scaled to a spread of 1."""
    with execution(1) as settings:
        return _core.scene_units(as_rows(tracks), settings).reshape(tracks.shape) if tracks.size else tracks


def own_rows(tracks: NDArray[np.float64]) -> NDArray[np.float64]:
    """A copy. Grouping relies on which points are unseen, and another thread may write to the caller's array."""
    return as_rows(tracks).copy()


def as_labels(labels: ArrayLike, count: int | None = None) -> NDArray[np.int64]:
    """Numbers the motions from 0, in sorted order. Those that mark no motion become -1.

    They are the negative and the masked ones, -1 as an unsigned type holds it, and words such as "outlier".
    """
    given = as_array(labels, "labels", _LABEL_BYTES)
    count = given.size if count is None else count
    if given.size != count or given.squeeze().ndim > 1:
        raise ValueError(f"labels has shape {given.shape}; it must hold one for each of the {count:,} tracks")
    known, given = ~np.ma.getmaskarray(given).ravel(), np.asarray(given).ravel()
    kind = given.dtype.kind
    if kind not in "biufUS" or (kind == "f" and not (np.isfinite(given) & (given == given.round()))[known].all()):
        raise ValueError("labels must be whole numbers or text; give -1 to a track that has no motion")
    if kind in "if":
        known &= given >= 0
    elif kind == "u":
        known &= given != np.iinfo(given.dtype).max
    elif kind in "US":
        known &= ~np.isin(np.char.lower(np.char.strip(given)), np.array(_NO_MOTION, kind))
    numbers = np.full(count, -1, dtype=np.int64)
    numbers[known] = np.unique(given[known], return_inverse=True)[1]
    return numbers
