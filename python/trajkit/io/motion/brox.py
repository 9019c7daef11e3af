"""The .dat files of Brox and Malik's tracker, and of the Freiburg-Berkeley benchmark.

Two lines count the frames and the tracks. Each track has a line "label length", and a line "x y frame" for each point.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from trajkit._common.errors import refusing
from trajkit.io.limits import CELL_BYTES, check_read_size
from trajkit.io.motion.file import TrackFile, from_arrays

_HEAD = re.compile(r"\ufeff?\s*\d+[ \t]*\n\s*\d+[ \t]*(\n|$)")
_LAYOUT = 'after the two counts, each line of a Brox file must be "label length" or "x y frame"'


def is_brox(path: Path, encoding: str) -> bool:
    """Tables are called .dat too."""
    with path.open(encoding=encoding, errors="replace") as file:
        return bool(_HEAD.match(file.read(1000)))


def read_brox(path: Path, encoding: str) -> TrackFile:
    check_read_size(path.stat().st_size)
    with refusing(_LAYOUT):
        lines = pd.read_csv(path, sep=r"\s+", names=range(3), dtype=float, encoding=encoding).to_numpy()
    (frames, count), lines = lines[:2, 0], lines[2:]
    is_head = np.isnan(lines[:, 2])
    heads = np.flatnonzero(is_head)
    labels, lengths, _ = lines[heads].T
    if len(heads) != count or (count and heads[0]) or (np.diff(heads, append=len(lines)) - 1 != lengths).any():
        raise ValueError(f"it is cut short or damaged: its lines do not make the {count:,.0f} tracks that it announces")
    points = lines[~is_head]
    times = points[:, 2]
    if (odd := times[(times < 0) | (times >= frames) | (times != np.rint(times))]).size:
        raise ValueError(f"it has a point in frame {odd[0]:g}, but announces the frames 0 to {frames - 1:.0f}")
    check_read_size(max(count, 1) * frames * 2 * CELL_BYTES)
    tracks = np.full((int(count), int(frames), 2), np.nan)
    places = np.cumsum(is_head)[~is_head] - 1, times.astype(np.int64)
    tracks[places] = points[:, :2]
    if (lost := (tracks[places] != points[:, :2]).any(axis=1)).any():
        raise ValueError(f"track {places[0][lost][0]:,} has two positions in frame {places[1][lost][0]}")
    # The tracker gives all tracks one label.
    return from_arrays(tracks, {}, labels if len(np.unique(labels)) > 1 else None, "labels that differ")
