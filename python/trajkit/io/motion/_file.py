"""What any file of tracks comes to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit.motion._tracks import as_labels, as_tracks


@dataclass(frozen=True)
class TrackFile:
    tracks: NDArray[np.float64]
    ids: Sequence[object]
    frames: range  # as the file numbers them
    labels: NDArray[np.int64] | None
    why_no_labels: str  # only those who ask for labels are told


def from_arrays(tracks: ArrayLike, visible: ArrayLike | None, labels: ArrayLike | None, labels_name: str) -> TrackFile:
    points = as_tracks(tracks)
    if visible is not None:
        mask = np.asarray(visible)
        if mask.shape != points.shape[:2] or not np.isin(mask, (0, 1)).all():
            raise ValueError(f"the visibility must be true or false for each track and frame, {points.shape[:2]}")
        points[mask == 0] = np.nan
    numbers, why = None, f"it has no {labels_name}"
    if labels is not None:
        try:
            numbers = as_labels(labels, len(points))
        except ValueError as error:
            why = str(error)
    return TrackFile(points, range(len(points)), range(points.shape[1]), numbers, why)
