"""A `track` that is a heading, and an `id` that counts points."""

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trajkit import _core
from trajkit.io.cells import as_codes
from trajkit.io.fixes import Fixes
from trajkit.io.tables.words import plain_name

_MAX_ROWS = 1_000_000
# By chance, a sixth of all moves are within this many degrees of their id. But low ids fit any road to the north.
_MAX_DEGREES_OFF, _HEADING_SHARE, _MIN_HEADING = 15, 0.5, 30


def is_doubtful(fixes: Fixes) -> bool:
    """A `track` that may be whole degrees, or an `id` that may count the points of each trajectory."""
    name, numbers = plain_name(fixes.columns["id"]), [int(text) for text in fixes.names if text.isdecimal()]
    if name not in ("track", "id") or len(numbers) < max(len(fixes.names) - 1, 1):
        return False
    if name == "track":
        return _MIN_HEADING < max(numbers) <= 360
    return min(numbers) <= 1 and bool(np.mean(np.diff(fixes.owners[:_MAX_ROWS], prepend=-1) == 1) > 0.5)


def is_heading(name: str, column: pa.ChunkedArray, points: NDArray[np.float64]) -> bool:
    """Aircraft and GPS receivers call their course over ground `track`. It has fractions, or points along the way."""
    if plain_name(name) != "track":
        return False
    codes = as_codes(column.slice(0, _MAX_ROWS))
    if not all(re.fullmatch(r"\d{1,3}([.,]\d+)?|", text) for text in codes.texts):
        return False
    angles = np.array([float(text.replace(",", ".") or "nan") for text in codes.texts])
    if (angles % 1 > 0).any():
        return True
    comes_back = np.count_nonzero(np.diff(codes.rows)) >= len(angles)
    if (angles > 360).any() or not comes_back or not (angles > _MIN_HEADING).any():
        return False
    rows = np.argsort(codes.rows, kind="stable")
    east, north = np.nan_to_num(np.diff(points[rows, :2], axis=0), posinf=0, neginf=0).T
    east *= _core.longitude_scale(np.nan_to_num(points[rows[1:], 1]).clip(-90, 90))
    moves = (np.diff(codes.rows[rows]) == 0) & ((east != 0) | (north != 0))
    # Either way round, as the newest row may come first.
    off = np.abs((np.degrees(np.arctan2(east, north)) - angles[codes.rows[rows[1:]]] + 90) % 180 - 90)
    return bool(moves.any() and np.mean(off[moves] < _MAX_DEGREES_OFF) > _HEADING_SHARE)
