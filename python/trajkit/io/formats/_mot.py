"""MOTChallenge text: frame, id, left, top, width, height, and up to four more numbers. A fix is the foot of a box."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from trajkit._space import Space
from trajkit.io._columns import Wanted
from trajkit.io._csv import open_stream
from trajkit.io._errors import NoTrajectories
from trajkit.io._fixes import Fixes, Naming
from trajkit.io._from_table import read_table
from trajkit.io._request import Request
from trajkit.io._table import table_of

# Boxes are pixels high. Other files of ten numbers seldom have two positive columns of that size there.
_LEAST_HEIGHT = 2


def read_if_boxes(path: Path, request: Request) -> Fixes | None:
    try:
        options = pyarrow.csv.ReadOptions(autogenerate_column_names=True, encoding=request.encoding)
        table = pyarrow.csv.read_csv(open_stream(path), options)
        if not 6 <= table.num_columns <= 11:
            return None
        frame, track, left, top, width, height = (np.asarray(cells.cast(pa.float64())) for cells in table.columns[:6])
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    counts = (frame == np.rint(frame)) & (frame >= 0) & (frame < 1e8) & (track == np.rint(track))
    if not counts.all() or np.mean((width > 0) & (height > 0)) < 0.99 or np.nanmedian(height) < _LEAST_HEIGHT:
        return None
    if (track < 0).all():
        raise NoTrajectories("it has MOTChallenge detections with the id -1, which no tracker has joined into tracks")
    feet = {"id": np.where(track < 0, np.nan, track), "frame": frame, "x": left + width / 2, "y": top + height}
    wanted = Wanted("id", split_on=request.wanted.split_on)
    fixes = read_table(table_of(pa.table(feet)), replace(request, wanted=wanted, space=Space()))
    columns = {"id": "2", "time": "1", "position": "the foot of each MOTChallenge box"}
    return replace(fixes, naming=Naming.LOCAL, is_log=False, columns=columns)
