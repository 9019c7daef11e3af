"""Tracks as learned point trackers give them: frames first, with a mask, and maybe in a batch of one."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit.motion.tracks import as_rows, as_tracks, from_tracker, mask_placeholders

# A point moves less from frame to frame than it lies from the next track. In synthetic scenes and the `tune` halves,
# the ratio of those steps is below 0.35, and above 3 if the axes are swapped.
_RATIO_IF_IN_ORDER, _RATIO_IF_UNCLEAR, _RATIO_IF_SWAPPED = 0.5, 1.5, 3
# With fewer along the second axis the ratio rests on few steps, and only that of swapped axes raises a doubt.
_MIN_STEPS = 10
# Two along the first axis may well be two tracks.
_MIN_FRAMES = 3
# With more, they are unlikely to be frames, or very unlikely.
_MANY_FRAMES, _TOO_MANY_FRAMES = 120, 1000
# Telling the order of the axes holds up to four copies of the tracks.
_COORDINATE_BYTES = 32


class Arranged(NamedTuple):
    tracks: NDArray[np.float64]  # (P, F, 2), NaN where unseen
    frames_first: bool
    batched: bool

    def as_given(self, tracks: NDArray[np.float64]) -> NDArray[np.float64]:
        ordered = np.ascontiguousarray(tracks.swapaxes(0, 1)) if self.frames_first else tracks
        return ordered[None] if self.batched else ordered


def arrange(
    tracks: ArrayLike,
    visible: ArrayLike | None = None,
    frames_first: bool | None = None,
    occluded: ArrayLike | None = None,
) -> Arranged:
    given = from_tracker(tracks, "tracks", _COORDINATE_BYTES)
    batched = given.ndim == 4 and len(given) == 1
    points = as_tracks(given[0] if batched else given)
    if visible is not None:
        points = hide(points, ~is_set("visible", from_tracker(visible, "visible")), "visible")
    if occluded is not None:
        points = hide(points, is_set("occluded", from_tracker(occluded, "occluded")), "occluded")
    if frames_first is None:
        frames_first = _looks_frames_first(points)
    return Arranged(np.ascontiguousarray(points.swapaxes(0, 1)) if frames_first else points, frames_first, batched)


def hide(points: NDArray[np.float64], unseen: NDArray[np.bool_], name: str) -> NDArray[np.float64]:
    if [size for size in unseen.shape if size != 1] != [size for size in points.shape[:2] if size != 1]:
        raise ValueError(f'"{name}" has shape {unseen.shape}; it must be that of the points, {points.shape[:2]}')
    return np.where(unseen.reshape(*points.shape[:2], 1), np.nan, points)


def is_set(name: str, flags: NDArray[Any]) -> NDArray[np.bool_]:
    """Some trackers give a probability, which counts as true from a half. A masked flag is false."""
    if flags.dtype.kind not in "biuf" or ((flags < 0) | (flags > 1)).any():
        raise ValueError(f'"{name}" must be true or false, or from 0 to 1')
    return np.asarray(np.ma.filled(flags >= 0.5, False))


def _looks_frames_first(points: NDArray[np.float64]) -> bool:
    """It is taken to be so only if there are then more tracks than frames, as there nearly always are."""
    first, second, _ = points.shape
    # Matches between two pictures may jump as far as the tracks lie apart.
    if first < 2 or second == 2 or (first >= second and _core.step_ratio(as_rows(points)) < _RATIO_IF_IN_ORDER):
        return False
    # Placeholders show only along the frames, whichever axis that is.
    points = mask_placeholders(mask_placeholders(points).swapaxes(0, 1)).swapaxes(0, 1)
    if first >= second and not _core.step_ratio(as_rows(points)) > _RATIO_IF_UNCLEAR:
        return False
    seen = points[np.isfinite(points).all(axis=2)]
    if not len(seen):
        return False
    # A gross outlier would make a few steps as long as all others together.
    low, high = np.quantile(seen, [0.1, 0.9], axis=0)
    inliers = np.abs(points - (low + high) / 2) <= 2 * (high - low).max()
    ratio = _core.step_ratio(as_rows(np.where(inliers, points, np.nan)))
    if ratio < _RATIO_IF_IN_ORDER:
        return False
    could_be_swapped = _MIN_FRAMES <= first < second and second >= _MIN_STEPS
    if could_be_swapped and (ratio > _RATIO_IF_SWAPPED or second > max(_TOO_MANY_FRAMES, 10 * first)):
        return True
    if ratio > (_RATIO_IF_SWAPPED if second < _MIN_STEPS else _RATIO_IF_UNCLEAR) or second > max(_MANY_FRAMES, first):
        raise ValueError(
            f"the tracks have shape {points.shape}, and it is not clear which of the first two counts the frames; "
            "say so with frames_first (--frames-first or --tracks-first)"
        )
    return False
