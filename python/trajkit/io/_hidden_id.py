"""A table with no usual id is one log, unless a column with another name tells several objects apart."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from trajkit._times import to_numbers
from trajkit.io._cells import as_codes
from trajkit.io._columns import plain_name
from trajkit.io._spelled_dates import Readings
from trajkit.io._table import Table, Use

_MEASURED = re.compile(r"speed|height|^alt|^ele|heading|course|bearing|accuracy|dop$|^n?sat|date|time|valid|batter")
_LIKE_AN_ID = re.compile(r"(?i:[\W_]id)$|[a-z]I[Dd]$|^(?i:id[\W_])")
# A column is suspect if joining only its equal rows leaves this share of the mean squared step. In a true
# log, any column leaves about as much or far more.
_SUSPECT_SHARE = 0.25
_MAX_ROWS = 1_000_000


def check_for_hidden_id(
    table: Table, used: set[int], points: NDArray[np.float64], placed: NDArray[np.bool_], readings: Readings
) -> None:
    others: dict[int, Use] = {
        i: "codes" for i, name in enumerate(table.header) if i not in used and not _MEASURED.search(plain_name(name))
    }
    if not others:
        return
    rows = np.flatnonzero(placed)
    for times in list(readings.values())[:1]:
        rows = rows[np.argsort(to_numbers(times)[rows], kind="stable")]
    rows = rows[:_MAX_ROWS]
    plane = points[rows, :2]
    squares = np.square(np.diff(plane, axis=0)).sum(axis=1)
    for i, column in table.load(others).items():
        codes = as_codes(column)
        values = codes.rows[rows]
        if not 1 < len(np.unique(values)) <= len(rows) / 2 or any(
            re.fullmatch(r"-?\d+[.,]0*[1-9]\d*", t) for t in codes.texts
        ):
            continue
        order = np.argsort(values, kind="stable")
        own = np.square(np.diff(plane[order], axis=0)).sum(axis=1)[np.diff(values[order]) == 0]
        if _LIKE_AN_ID.search(table.header[i]) or own.mean() < _SUSPECT_SHARE * squares.mean():
            raise ValueError(
                f'no column has a usual name for an id, but "{table.header[i]}" may be one. Name it with the option '
                'id, or give "" there if the file is one trajectory'
            )
