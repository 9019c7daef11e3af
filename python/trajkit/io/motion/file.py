"""What any file of tracks comes to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit.io.motion.flags import seen_by
from trajkit.motion.layout import arrange, hide
from trajkit.motion.tracks import as_labels, mask_placeholders


@dataclass(frozen=True)
class TrackFile:
    tracks: NDArray[np.float64]
    ids: Sequence[object]
    frames: Sequence[int]  # as the file numbers them
    labels: NDArray[np.int64] | None
    why_no_labels: str  # only those who ask for labels are told
    as_given: Callable[[NDArray[np.float64]], NDArray[np.float64]] = np.asarray  # back to the order of the file's array


def from_arrays(
    tracks: ArrayLike,
    flags: Mapping[str, NDArray[Any]],
    labels: ArrayLike | None,
    labels_name: str,
    frames_first: bool | None = False,
) -> TrackFile:
    points, _, batched = arrange(tracks, frames_first=False)
    for name, values in flags.items():
        points = hide(points, ~seen_by(name, values), name)
    arranged = arrange(points, frames_first=frames_first)._replace(batched=batched)
    points = mask_placeholders(arranged.tracks)
    numbers, why = None, f"it has no {labels_name}"
    if labels is not None:
        try:
            numbers = as_labels(labels, len(points))
        except ValueError as error:
            why = str(error)
    return TrackFile(points, range(len(points)), range(points.shape[1]), numbers, why, arranged.as_given)
