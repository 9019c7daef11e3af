"""IGC, as the flight recorders of gliders write it. A file is one trajectory."""

from collections import Counter
from pathlib import Path

import numpy as np
from aerofiles.igc.reader import LowLevelReader

from trajkit.io.content import read_bytes
from trajkit.io.fixes import Fixes
from trajkit.io.formats.tracks import DAMAGED_LINE, from_log, with_days
from trajkit.io.tables.request import Request


def read(path: Path, request: Request) -> Fixes:
    lines = map(str.strip, read_bytes(path).decode(request.encoding, "replace").splitlines())
    records = list(LowLevelReader(line for line in lines if line.startswith(("B", "HFDTE"))))
    day = next((record["utc_date"] for kind, record, _ in records if kind == "H" and record), None)
    fixes = [record for kind, record, _ in records if kind == "B" and record and record["time"] is not None]
    points = np.array([(fix["lon"], fix["lat"]) for fix in fixes], float).reshape(-1, 2)
    # With no fix, a recorder repeats the last position. Phones with no altitude mark every line like that.
    is_valid = np.array([fix["validity"] == "A" for fix in fixes], bool)
    points[~is_valid & is_valid.any()] = np.nan
    damaged = sum(kind == "B" for kind, _, _ in records) - len(fixes)
    return from_log(points, with_days([fix["time"] for fix in fixes], day), request, Counter({DAMAGED_LINE: damaged}))
