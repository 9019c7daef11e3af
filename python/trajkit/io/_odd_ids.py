"""Columns whose names mislead: an id under an unusual name, and a `track` that is a heading."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trajkit._times import to_numbers
from trajkit.io._cells import as_codes
from trajkit.io._columns import plain_name
from trajkit.io._groups import Groups
from trajkit.io._spelled_dates import Readings
from trajkit.io._table import Table, Use

_MEASURED = re.compile(
    r"(gps|num)?(speed|height|alt(itude)?|ele(vation)?|heading|course|bearing|accuracy|[hvp]dop|sat(ellite)?s|valid"
    r"|battery|provider|fix|mode|(week)?day|(lap|cell)(id)?)"
)
_FRACTION = re.compile(r"-?\d+[.,]0*[1-9]\d*")
_LIKE_AN_ID = re.compile(r"(?i:[\W_]id)$|[a-z]I[Dd]$|^(?i:id[\W_])")
# A column is suspect if joining only its equal rows leaves this share of the mean squared step. In a true
# log, any column leaves about as much or far more.
_SUSPECT_SHARE = 0.25
_MAX_ROWS = 1_000_000
# By chance, a sixth of all moves are within this many degrees of their id. But low ids fit any road to the north.
_ALONG, _HEADING_SHARE, _LEAST_HEADING = 15, 0.5, 30


def check_for_hidden_id(
    table: Table, used: set[int], points: NDArray[np.float64], owners: NDArray[np.int32], readings: Readings
) -> None:
    """For a table with no id or a doubtful one. Refuses it if another column tells its objects apart far better."""
    others: dict[int, Use] = {
        i: "codes"
        for i, (name, example) in enumerate(zip(map(plain_name, table.header), table.examples(), strict=False))
        if i not in used and not _MEASURED.fullmatch(name) and (name == "track" or not _FRACTION.fullmatch(example))
    }
    if not others:
        return
    times = to_numbers(next(iter(readings.values()), np.arange(len(points))))
    rows = np.flatnonzero(owners >= 0)[:_MAX_ROWS]
    rows = rows[np.argsort(times[rows], kind="stable")]

    def roughness(groups: NDArray[np.int32]) -> tuple[float, float]:
        """Within those groups: the mean squared step, and the share of steps that take no time."""
        order = rows[np.argsort(groups[rows], kind="stable")]
        within = np.diff(groups[order]) == 0
        squares, count = np.square(np.diff(points[order, :2], axis=0)).sum(axis=1), max(int(within.sum()), 1)
        return squares[within].sum() / count, np.count_nonzero(np.diff(times[order])[within] == 0) / count

    square, ties = roughness(owners)
    for i, column in table.load(others).items():
        codes = as_codes(column)
        has_fractions = plain_name(table.header[i]) != "track" and any(map(_FRACTION.fullmatch, codes.texts))
        if has_fractions or not 1 < len(np.unique(codes.rows[rows])) <= len(rows) / 2:
            continue
        own_square, own_ties = roughness(codes.rows)
        is_named = _LIKE_AN_ID.search(table.header[i]) and not owners[rows].any()
        if is_named or own_square < _SUSPECT_SHARE * square or (own_ties == 0 and ties > _SUSPECT_SHARE):
            raise ValueError(
                f'no column is sure to be the id, but "{table.header[i]}" may be one. Name it with the option id, '
                'or give "" there if the file is one trajectory'
            )


def is_doubtful(groups: Groups) -> bool:
    """A `track` that may be whole degrees, or an `id` that may count the points of each trajectory."""
    name, numbers = plain_name(groups.columns["id"]), [int(text) for text in groups.names if text.isdecimal()]
    if name not in ("track", "id") or len(numbers) < max(len(groups.names) - 1, 1):
        return False
    if name == "track":
        return _LEAST_HEADING < max(numbers) <= 360
    return min(numbers) <= 1 and bool(np.mean(np.diff(groups.owners[:_MAX_ROWS], prepend=-1) == 1) > 0.5)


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
    if (angles > 360).any() or not comes_back or not (angles > _LEAST_HEADING).any():
        return False
    rows = np.argsort(codes.rows, kind="stable")
    east, north = np.nan_to_num(np.diff(points[rows, :2], axis=0), posinf=0, neginf=0).T
    east *= np.cos(np.radians(np.nan_to_num(points[rows[1:], 1]).clip(-90, 90)))
    moves = (np.diff(codes.rows[rows]) == 0) & ((east != 0) | (north != 0))
    # Either way round, as the newest row may come first.
    off = np.abs((np.degrees(np.arctan2(east, north)) - angles[codes.rows[rows[1:]]] + 90) % 180 - 90)
    return bool(moves.any() and np.mean(off[moves] < _ALONG) > _HEADING_SHARE)
