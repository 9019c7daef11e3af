"""Follows points through images: dense flow carries each, and Lucas and Kanade's method refines it.

Lengths are in the pixels of the flow, of which a frame has about 427 by 240. The constants were chosen on DAVIS.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trajkit.motion.video.flow import Floats, Image, dense_flow, dominant_flow, rescaled, sample, shrunk
from trajkit.motion.video.libraries import cv2

# Most mistakes end sooner than this. The tracks of a fast body hardly last longer.
MIN_LIFE = 3
# A new point is the best corner in a square of this side, which is smaller where the flow is so far from the dominant.
_SPACING, _DENSE_SPACING, _DENSE_SPEED = 9, 5, 2
_MIN_CORNER, _MARGIN = 1e-5, 3
# Followed back, a point must land this near where it was, plus this share of its step.
_ROUND_TRIP, _ROUND_TRIP_SHARE = 0.5, 0.25
_REFINED_PATCH, _MAX_REFINEMENT = 11, 0.5
# A patch may change by this share of its contrast, plus some noise. Water and smoke change more. So does a fast body,
# and a point that is this fast against the dominant flow may change by all its contrast more.
_MAX_CHANGE, _NOISE, _BLURRING_SPEED = 0.4, 0.5, 6
# The flow of a body spills over its edge. So a point that is this fast must change clearly less than it would under
# the dominant flow.
_SUSPECT_SPEED, _MAX_CHANGE_RATIO = 1, 0.7
_PATCH = np.mgrid[-2:3, -2:3].reshape(2, -1).T.astype(np.float32)


class Points(NamedTuple):
    """The tracks that one frame sees."""

    ids: NDArray[np.int64]
    places: NDArray[np.float64]


class _Step:
    """From one grey frame to the next."""

    def __init__(self, before: Image, small_before: Image, after: Image, small_after: Image) -> None:
        self._before, self._after = before, after
        self._scale = np.divide(after.shape, small_after.shape, dtype=np.float32)[::-1]
        # The forward flow is only a first guess.
        self._forward = dense_flow(small_before, small_after, smoothed=False)
        self._back = dense_flow(small_after, small_before, smoothed=True)
        self._dominant = dominant_flow(self._back)
        self.speeds = cv2.magnitude(*cv2.split(self._back - self._dominant))

    def follow(self, places: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """Where the points go, and whether each is still on what it was."""
        steps = sample(self._forward, places[:, None])[:, 0]
        missed = np.hypot(*(steps + sample(self._back, (places + steps)[:, None])[:, 0]).T)
        moved = self._refine(places, places + steps)
        is_inside = ((moved >= _MARGIN - 1) & (moved <= np.subtract(self.speeds.shape[::-1], _MARGIN))).all(axis=1)
        returns = missed < _ROUND_TRIP + _ROUND_TRIP_SHARE * np.hypot(*steps.T)
        return moved, is_inside & returns & self._looks_alike(places, moved)

    def _refine(self, places: Floats, guesses: Floats) -> Floats:
        found, _, _ = cv2.calcOpticalFlowPyrLK(
            self._before,
            self._after,
            rescaled(places, self._scale),
            rescaled(guesses, self._scale),
            winSize=(_REFINED_PATCH, _REFINED_PATCH),
            maxLevel=0,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        refined = rescaled(found.reshape(-1, 2), 1 / self._scale)
        return np.where(np.hypot(*(refined - guesses).T)[:, None] < _MAX_REFINEMENT, refined, guesses)

    def _looks_alike(self, places: Floats, moved: Floats) -> NDArray[np.bool_]:
        def patches(image: Image, centres: Floats) -> Floats:
            return sample(image, rescaled(centres, self._scale)[:, None] + _PATCH)

        was, now = patches(self._before, places), patches(self._after, moved)
        if_dominant = patches(self._before, moved + sample(self._dominant, moved[:, None])[:, 0])
        speeds, contrast = sample(self.speeds, moved[:, None])[:, 0], (was.std(axis=1) + now.std(axis=1)) / 2
        is_steady = (now - was).std(axis=1) < (_MAX_CHANGE + (speeds / _BLURRING_SPEED) ** 2) * contrast + _NOISE
        change, dominant_change = (np.abs(now - other).mean(axis=1) for other in (was, if_dominant))
        is_own = (speeds < _SUSPECT_SPEED) | (change + 2 * _NOISE < _MAX_CHANGE_RATIO * dominant_change)
        return np.asarray(is_steady & is_own)


def follow_points(images: Iterable[Image]) -> Iterator[Points]:
    """The tracks that each of some BGR images sees, if they last. A track that is lost never comes back."""
    held: deque[tuple[Points, NDArray[np.int64]]] = deque()

    def release() -> Points:
        lasting = np.concatenate([old for _, old in held])
        (ids, places), _ = held.popleft()
        kept = np.isin(ids, lasting)
        return Points(ids[kept], places[kept])

    for points, ages in _all_points(images):
        held.append((points, points.ids[ages >= MIN_LIFE]))
        if len(held) == MIN_LIFE:
            yield release()
    while held:
        yield release()


def _all_points(images: Iterable[Image]) -> Iterator[tuple[Points, NDArray[np.int64]]]:
    """With the number of frames that have seen each."""
    ids, ages, places = np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 2), np.float32)
    before, made = None, 0
    for image in images:
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        small = shrunk(grey)
        is_fast = np.zeros(small.shape, bool)
        if before is not None and len(ids):
            step = _Step(*before, grey, small)
            places, is_kept = step.follow(places)
            # Of tracks that have run together, the oldest stays.
            cells = (places[is_kept] // (_SPACING / 2)).astype(np.int64) @ (1, small.shape[1])
            kept = np.flatnonzero(is_kept)[np.sort(np.unique(cells, return_index=True)[1])]
            ids, ages, places, is_fast = ids[kept], ages[kept], places[kept], step.speeds > _DENSE_SPEED
        new = _new_points(small, places, is_fast)
        ids, ages = np.append(ids, made + np.arange(len(new))), np.append(ages, np.zeros(len(new), np.int64)) + 1
        places, made, before = np.concatenate([places, new]), made + len(new), (grey, small)
        yield Points(ids, rescaled(places.astype(np.float64), np.divide(grey.shape, small.shape)[::-1])), ages


def _new_points(small: Image, taken: Floats, is_fast: NDArray[np.bool_]) -> Floats:
    corners, marks = cv2.cornerMinEigenVal(small, 3), np.zeros_like(small)
    marks[*np.rint(taken).astype(int).T[::-1]] = 1

    def peaks(side: int) -> NDArray[np.bool_]:
        free = corners * (1 - cv2.dilate(marks, np.ones((side + 4, side + 4), np.uint8)))
        return np.asarray(free >= np.maximum(cv2.dilate(free, np.ones((side, side), np.uint8)), _MIN_CORNER))

    found = (peaks(_SPACING) | (peaks(_DENSE_SPACING) & is_fast))[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    return (np.argwhere(found)[:, ::-1] + _MARGIN).astype(np.float32)
