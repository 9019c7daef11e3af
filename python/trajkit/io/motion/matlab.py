"""The .mat files of Hopkins155 and KT3DMoSeg."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.errors import refusing
from trajkit.io.limits import check_read_size
from trajkit.io.motion.file import TrackFile, from_arrays
from trajkit.io.motion.flags import ambiguous_flag, is_ambiguous_flag, is_flag

_NAMES = ("Data", "y", "x", "m", "s")
_DAMAGED = "it is not a whole MATLAB file of version 5 to 7"


def read_matlab(path: Path) -> TrackFile:
    from scipy.io.matlab import matfile_version, varmats_from_mat

    from trajkit.io.motion.mat_variable import load_variable

    check_read_size(path.stat().st_size)
    with refusing(_DAMAGED):
        version, _ = matfile_version(path)
    if version != 1:
        raise ValueError("it is a MATLAB 7.3 file; save it again with the option -v7" if version == 2 else _DAMAGED)
    with refusing(_DAMAGED), path.open("rb") as file:
        stored = dict(varmats_from_mat(file))
        used = (name for name in stored if name in _NAMES or is_flag(name) or is_ambiguous_flag(name))
        variables = {name: load_variable(name, stored[name].getvalue()) for name in used}
    data = variables.get("Data")
    if isinstance(data, np.ndarray) and data.size and {"ySparse", "visibleSparse"} <= set(data.dtype.names or ()):
        fields = dict(zip(data.dtype.names or (), data.flat[0], strict=True))
        return _scene(fields, "ySparse", "visibleSparse", "GtLabel", "field")
    # Where both are there, x is y in the camera's units.
    for name in ("y", "x"):
        if name in variables:
            return _scene(variables, name, "m", "s", "variable")
    held = ", ".join(stored) or "nothing"
    raise ValueError(f"it must hold y, as in Hopkins155, or Data.ySparse, as in KT3DMoSeg; it holds {held}")


def _is_real(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _scene(held: dict[str, Any], points: str, mask: str, labels: str, noun: str) -> TrackFile:
    given = {name: array for name, array in held.items() if name in (points, mask) or is_flag(name)}
    for name, array in given.items():
        if not _is_real(array):
            raise ValueError(f"{name} must be a full array of real numbers")
    tracks = _pixels(given.pop(points), points)
    shape = tracks.shape[:2]
    # Each as (P, F). A single number is no mask.
    flags = {name: own.T if own.shape == shape[::-1] != shape else own for name, own in given.items() if own.size > 1}
    for name in filter(is_ambiguous_flag, held):
        if not flags and _is_real(held[name]) and held[name].size == math.prod(shape):
            raise ambiguous_flag(name)
    numbers = held[labels] if _is_real(held.get(labels)) else None
    # Both layouts count motions from 1, and 0 is none. A file that marks those with -1 counts from 0.
    if numbers is not None and not (numbers < 0).any():
        numbers = np.ma.masked_equal(numbers, 0)
    return from_arrays(tracks, flags, numbers, f"{noun} {labels} of numbers")


def _pixels(points: NDArray[Any], name: str) -> NDArray[np.float64]:
    """From homogeneous (3, P, F). A third coordinate of 0 marks no point."""
    if points.ndim != 3 or len(points) != 3:
        raise ValueError(f"{name} has shape {points.shape}; it must hold numbers of shape (3, tracks, frames)")
    return np.asarray(points[:2] / np.where(points[2] == 0, np.nan, points[2])).transpose(1, 2, 0)
