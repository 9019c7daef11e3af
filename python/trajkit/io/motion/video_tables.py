"""Writes the windows of a video as CSV files, holding only the tracks that are alive."""

from collections import Counter
from collections.abc import Iterable
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from trajkit.io.results import VIDEO_TRACKS
from trajkit.motion.video.windows import Window

_NO_HEADER = pyarrow.csv.WriteOptions(include_header=False)


class VideoTables:
    """A row for each point that is seen, and one for each track when it ends.

    The table of the background has its points alone, and none of a track once that has been on a body.

    Attributes:
        sizes: How many tracks have ended with each label.
    """

    def __init__(self, points: IO[bytes], labels: IO[bytes], background: IO[bytes] | None = None) -> None:
        self._points, self._labels, self._background = points, labels, background
        self._frames: dict[int, Counter[int]] = {}
        self._confidence: dict[int, dict[int, float]] = {}
        self.sizes: Counter[int] = Counter()
        for file in filter(None, (points, background)):
            file.write(f"{VIDEO_TRACKS}\n".encode())
        labels.write(b"track,motion,confidence\n")

    def add(self, window: Window) -> None:
        seen = ~np.isnan(window.tracks[..., 0])
        frames, rows = np.nonzero(seen.T)
        x, y = window.tracks[rows, frames].round(3).T
        table = pa.table(
            [window.ids[rows], frames + window.frames.start, x, y, window.labels[rows]], names=list("tfxym")
        )
        pyarrow.csv.write_csv(table, self._points, _NO_HEADER)
        ids = window.ids.tolist()
        self._end(self._frames.keys() - ids)
        each = zip(ids, window.labels.tolist(), seen.sum(axis=1).tolist(), window.confidence.tolist(), strict=True)
        for track, label, count, confidence in each:
            self._frames.setdefault(track, Counter())[label] += count
            confidence_sums = self._confidence.setdefault(track, {})
            confidence_sums[label] = confidence_sums.get(label, 0) + count * confidence
        if self._background:
            has_moved = np.array([max(self._frames[track]) > 0 for track in ids], bool)
            pyarrow.csv.write_csv(table.filter(((window.labels == 0) & ~has_moved)[rows]), self._background, _NO_HEADER)

    def finish(self) -> None:
        self._end(self._frames)

    def _end(self, tracks: Iterable[int]) -> None:
        """A track takes the label that it had longest. Frames with another count as a confidence of 0."""
        for track in sorted(tracks):
            frames, confidence_sums = self._frames.pop(track), self._confidence.pop(track)
            [(label, _)] = frames.most_common(1)
            self.sizes[label] += 1
            confidence = "" if np.isnan(confidence_sums[label]) else f"{confidence_sums[label] / frames.total():.4g}"
            self._labels.write(f"{track},{label},{confidence}\n".encode())
