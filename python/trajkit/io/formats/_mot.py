"""MOTChallenge text: frame, id, left, top, width, height, and up to four more numbers. A fix is the foot of a box."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from trajkit._space import Space
from trajkit.io._columns import Axes, Wanted, plain_name
from trajkit.io._coordinates import look_like_degrees, read_axes
from trajkit.io._errors import NoTrajectories
from trajkit.io._fixes import Fixes, Naming
from trajkit.io._from_table import read_table
from trajkit.io._header import HeaderSearch, Row
from trajkit.io._request import Request
from trajkit.io._table import Table, table_of

# Frames and ids count up from 0 or 1, unlike the times and ids in a GPS log with as many columns.
_MAX_COUNT = 10_000_000


def is_header(row: Row) -> bool:
    return [plain_name(name) for name in row[2:6]] == ["bbleft", "bbtop", "bbwidth", "bbheight"]


def _is_box(row: Row) -> bool:
    return 6 <= len(row) <= 11 and all(re.fullmatch(r"-?\d[\d.,]*([eE][-+]?\d+)?", cell) for cell in row[:6])


# Any header is found, so that the table of another program is not taken for boxes under a title.
SEARCH = HeaderSearch(lambda row, below: len(row) == len(below) and all(row[:6]) and _is_box(below), "", _is_box)


def read_if_boxes(table: Table, request: Request) -> Fixes | None:
    if not (is_header(table.header) or table.header[:2] == ["1", "2"]):
        return None
    numbers = read_axes(table.load(dict.fromkeys(range(6), "numbers")), table, Axes(list(range(6)), {}, False))
    numbers = numbers[~np.isnan(numbers).all(axis=1)]
    frame, track, left, top, width, height = numbers.T
    counts, owners = numbers[:, :2], np.where(np.isfinite(left + top), 0, -1).astype(np.int32)
    if not (len(numbers) and (counts == np.rint(counts)).all() and (np.abs(counts) < _MAX_COUNT).all()):
        return None
    if np.mean((width <= 0) | (height <= 0)) > 0.01 or any(
        look_like_degrees(numbers[:, pair], owners, {}) for pair in ([2, 3], [3, 2])
    ):
        return None
    if (track < 0).all():
        raise NoTrajectories("it has MOTChallenge detections with the id -1, which no tracker has joined into tracks")
    feet = {"id": np.where(track < 0, np.nan, track), "frame": frame, "x": left + width / 2, "y": top + height}
    wanted = Wanted("id", split_on=request.wanted.split_on)
    fixes = read_table(table_of(pa.table(feet)), replace(request, wanted=wanted, space=Space()))
    columns = {"id": table.header[1], "time": table.header[0], "position": "the foot of each MOTChallenge box"}
    return replace(fixes, naming=Naming.LOCAL, is_log=False, columns=columns)
