"""A short hash of each trajectory's points, by which a table of labels proves which trajectories it is for."""

import hashlib
import itertools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit.routes.geometry.packed import core_points
from trajkit.routes.geometry.trajectories import Trajectories

COLUMN = "fingerprint"
FORM = re.compile("tk[0-9a-f]{12}", re.IGNORECASE)
# About 10 cm, so that the last digits, which formats and spreadsheets round, do not count. With a power of two,
# coordinates with few decimals do not fall on the edge between two cells.
_CELLS_A_DEGREE = 2**20


def fingerprints(trips: Trajectories) -> NDArray[Any]:
    """Stored results hold these, so the definition never changes. The letters in front keep them text."""
    points = core_points(trips)
    if trips.crs is None:
        cells: NDArray[Any] = (points + 0.0).astype("<f4")
    else:
        cells = (np.rint(points[:, :2] * _CELLS_A_DEGREE) % (360 * _CELLS_A_DEGREE)).astype("<i4")
    spans = itertools.pairwise(trips.offsets.tolist())
    hashes = (hashlib.blake2b(cells[start:stop].tobytes(), digest_size=6).hexdigest() for start, stop in spans)
    return np.array([f"tk{text}" for text in hashes], dtype=object)
