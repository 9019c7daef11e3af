"""The .mat files of Hopkins155 and KT3DMoSeg."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit.io.motion.file import TrackFile, from_arrays
from trajkit.io.motion.flags import ambiguous_flag, is_ambiguous_flag, is_flag
from trajkit.io.motion.mat5 import Variable, variables_in


def read_matlab(path: Path) -> TrackFile:
    variables = variables_in(path)
    fields = variables["Data"].fields() if "Data" in variables else {}
    if {"ySparse", "visibleSparse"} <= set(fields):
        return _scene(fields, "ySparse", "visibleSparse", "GtLabel", "field")
    # Where both are there, x is y in the camera's units.
    for name in ("y", "x"):
        if name in variables:
            return _scene(variables, name, "m", "s", "variable")
    held = ", ".join(filter(None, variables)) or "nothing"
    raise ValueError(f"it must hold y, as in Hopkins155, or Data.ySparse, as in KT3DMoSeg; it holds {held}")


def _scene(held: dict[str, Variable], points: str, mask: str, labels: str, noun: str) -> TrackFile:
    tracks = _pixels(held[points].numbers(points), points)
    numbers = _labels(held[labels].numbers(labels)) if labels in held and held[labels].holds_numbers() else None
    return from_arrays(tracks, _flags(held, mask, tracks.shape[:2]), numbers, f"{noun} {labels} of numbers")


def _flags(held: dict[str, Variable], mask: str, shape: tuple[int, ...]) -> dict[str, NDArray[Any]]:
    """The layout's own mask, and any with a usual name, as (P, F). A single number is no mask."""
    arrays = {name: held[name].numbers(name) for name in held if name == mask or is_flag(name)}
    flags = {
        name: array.T if array.shape == shape[::-1] != shape else array
        for name, array in arrays.items()
        if array.size > 1
    }
    for name in filter(is_ambiguous_flag, held):
        if not flags and held[name].holds_numbers() and held[name].numbers(name).size == math.prod(shape):
            raise ambiguous_flag(name)
    return flags


def _labels(numbers: NDArray[Any]) -> NDArray[Any]:
    """Both layouts count motions from 1, and 0 is none. A file that marks those with -1 counts from 0."""
    return numbers if (numbers < 0).any() else np.ma.masked_equal(numbers, 0)


def _pixels(points: NDArray[Any], name: str) -> NDArray[np.float64]:
    """From homogeneous (3, P, F). A third coordinate of 0 marks no point."""
    if points.ndim != 3 or len(points) != 3:
        raise ValueError(f"{name} has shape {points.shape}; it must hold numbers of shape (3, tracks, frames)")
    return np.asarray(points[:2] / np.where(points[2] == 0, np.nan, points[2])).transpose(1, 2, 0)
