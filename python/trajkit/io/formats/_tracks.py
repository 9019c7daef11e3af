"""What the formats of GPS devices share: numbered tracks in degrees, each of which stays one trajectory."""

from __future__ import annotations

from collections import Counter

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trajkit._space import WGS84, Space
from trajkit.io._coordinates import has_position
from trajkit.io._dates import read_times
from trajkit.io._errors import NoTrajectories
from trajkit.io._fixes import NO_POSITION, Fixes, Naming
from trajkit.io._request import Request


def from_tracks(
    element: str,
    names: list[str | None],
    owners: NDArray[np.int32],
    points: NDArray[np.float64],
    times: pa.ChunkedArray,
    request: Request,
) -> Fixes:
    """A track with no name goes by its number, or by the file's name if it is alone. Columns do not apply."""
    if request.wanted.split_on:
        raise ValueError("split_on needs a table with a row for each fix")
    placed = has_position(points, Space(WGS84), f"<{element}>")
    if not placed.any():
        raise NoTrajectories(f"no <{element}> in it has a position")
    readings = {} if request.wanted.time == "" else read_times(times, "time", "", request.day_first)
    ids = [(name or "").strip() or (str(i + 1) if len(names) > 1 else "") for i, name in enumerate(names)]
    fixes = Fixes(points, np.where(placed, owners, -1), ids, Space(WGS84), Naming.LOCAL, {"id": f"each <{element}>"})
    fixes.readings, fixes.left_out = readings, Counter({NO_POSITION: int(np.count_nonzero(~placed))})
    return fixes
