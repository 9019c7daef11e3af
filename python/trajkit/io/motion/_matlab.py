"""The .mat files of Hopkins155 and KT3DMoSeg."""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from trajkit.io.motion._file import TrackFile, from_arrays


def read_matlab(path: Path) -> TrackFile:
    try:
        with path.open("rb") as file:
            content = loadmat(file)
    except NotImplementedError:
        raise ValueError("it is a MATLAB 7.3 file; save it again with the option -v7") from None
    except (MatReadError, ValueError, TypeError, LookupError, ArithmeticError, OSError, zlib.error):
        raise ValueError("it is not a whole MATLAB file") from None
    if "Data" in content and {"ySparse", "visibleSparse"} <= set(fields := content["Data"].dtype.names or ()):
        data = content["Data"].flat[0]
        labels = data["GtLabel"] if "GtLabel" in fields else None
        return from_arrays(
            _pixels(data["ySparse"], "ySparse"), {"visible": data["visibleSparse"]}, labels, "field GtLabel"
        )
    # Where both are there, x is y in the camera's units.
    for name in ("y", "x"):
        if name in content:
            return from_arrays(_pixels(content[name], name), {}, content.get("s"), "variable s")
    held = ", ".join(name for name in content if not name.startswith("__")) or "nothing"
    raise ValueError(f"it must hold y, as in Hopkins155, or Data.ySparse, as in KT3DMoSeg; it holds {held}")


def _pixels(points: NDArray[Any], name: str) -> NDArray[np.float64]:
    """From homogeneous (3, P, F). A third coordinate of 0 marks no point."""
    if points.ndim != 3 or len(points) != 3 or points.dtype.kind not in "fiu":
        raise ValueError(f"{name} has shape {points.shape}; it must hold numbers of shape (3, tracks, frames)")
    return np.asarray(points[:2] / np.where(points[2] == 0, np.nan, points[2])).transpose(1, 2, 0)
