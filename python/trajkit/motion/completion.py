"""Fills the gaps in tracks."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit.motion.layout import arrange
from trajkit.motion.model import Backend, ModelLike
from trajkit.motion.segmentation import segment_options
from trajkit.motion.tracks import as_labels, mask_placeholders, own_rows


def complete(
    tracks: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    visible: ArrayLike | None = None,
    occluded: ArrayLike | None = None,
    frames_first: bool | None = None,
    method: str | None = None,
    model: ModelLike = None,
    backend: Backend = "native",
    threads: int | None = None,
) -> NDArray[np.float64]:
    """A copy of the tracks, in the same shape, with their gaps filled from the motion of their groups.

    Seen entries never change, and placeholders are gaps. What no group can supply is filled by the model from the
    track's own path, if that is known in three frames or more, and is otherwise NaN. See `segment` for the other
    arguments.

    Args:
        labels: Each track's motion, or -1 for none. None finds them with `segment`.
        method: How to find the labels. "embedding" finds none, and fills every track from its own path.
    """
    options = segment_options(None, method, 0, model, backend)
    given = arrange(tracks, visible, frames_first, occluded)
    rows = own_rows(given.tracks)
    with execution(threads) as settings:
        if labels is not None:
            numbers = as_labels(labels, len(rows))
        elif options.method != _core.Method.embedding and _has_fillable_gaps(mask_placeholders(given.tracks)):
            numbers, _ = _core.segment(rows, options, settings)
        else:
            numbers = np.full(len(rows), -1)
        return given.as_given(_core.complete(rows, numbers, options.model, settings).reshape(given.tracks.shape))


def _has_fillable_gaps(tracks: NDArray[np.float64]) -> bool:
    seen = (~np.isnan(tracks[..., 0] + tracks[..., 1])).sum(axis=1)
    return bool(((seen >= 2) & (seen < tracks.shape[1])).any())
