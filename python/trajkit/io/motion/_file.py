"""What any file of tracks comes to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit.motion._tracks import as_labels, as_tracks

# The names of flags for each point, and whether true means that it is seen.
SEEN_FLAGS = dict.fromkeys(["visible", "visibility", "isvisible", "vis", "seen", "valid"], True)
SEEN_FLAGS |= dict.fromkeys(["occluded", "occlusion", "isoccluded", "hidden"], False)


@dataclass(frozen=True)
class TrackFile:
    tracks: NDArray[np.float64]
    ids: Sequence[object]
    frames: Sequence[int]  # as the file numbers them
    labels: NDArray[np.int64] | None
    why_no_labels: str  # only those who ask for labels are told


def unseen(name: str, flags: NDArray[Any], means_seen: bool) -> NDArray[np.bool_]:
    """Some trackers give a probability, which counts as true from a half."""
    if flags.dtype.kind not in "biuf" or ((flags < 0) | (flags > 1)).any():
        raise ValueError(f'"{name}" must be true or false, or from 0 to 1')
    return flags < 0.5 if means_seen else flags >= 0.5


def from_arrays(
    tracks: ArrayLike, flags: Mapping[str, NDArray[Any]], labels: ArrayLike | None, labels_name: str
) -> TrackFile:
    points = as_tracks(tracks)
    for name, values in flags.items():
        if np.shape(values) not in (points.shape[:2], (*points.shape[:2], 1)):
            raise ValueError(f'"{name}" has shape {np.shape(values)}; it must be (tracks, frames), {points.shape[:2]}')
        points[unseen(name, values, SEEN_FLAGS[name]).reshape(points.shape[:2])] = np.nan
    numbers, why = None, f"it has no {labels_name}"
    if labels is not None:
        try:
            numbers = as_labels(labels, len(points))
        except ValueError as error:
            why = str(error)
    return TrackFile(points, range(len(points)), range(points.shape[1]), numbers, why)
