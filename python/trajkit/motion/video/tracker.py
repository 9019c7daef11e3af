"""Follows corners through images, by Lucas and Kanade's method with a forward-backward check."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit.motion.video.opencv import cv2
from trajkit.motion.video.windows import Points

# New corners keep this share of the image's mean side from each other and from live tracks. That bounds their number,
# and unlike a limit it leaves room for a body that comes in late.
_SPACING = 1 / 60
_SEARCH_EVERY = 3
# Of the strongest corner in the image.
_MIN_STRENGTH = 0.005
# In pixels. Tracked back, a point must land this near where it was.
_MAX_ROUND_TRIP_ERROR = 0.3
_PATCH = 13
_LEVELS = 4


def follow_corners(images: Iterable[NDArray[Any]]) -> Iterator[Points]:
    """The live tracks in each of some BGR images. A track that is lost never comes back."""
    ids, places = np.empty(0, np.int64), np.empty((0, 2), np.float32)
    before, made = None, 0
    for frame, image in enumerate(images):
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        if before is not None and len(ids):
            places, kept = _follow(before, grey, places)
            ids, places = ids[kept], places[kept]
        if frame % _SEARCH_EVERY == 0:
            spacing = max(np.sqrt(grey.size) * _SPACING, 4)
            # Of tracks that have run together, the oldest stays.
            kept = np.sort(np.unique(places // (spacing / 3), axis=0, return_index=True)[1])
            new = _corners(grey, places, spacing)
            ids = np.concatenate([ids[kept], made + np.arange(len(new))])
            places, made = np.concatenate([places[kept], new]), made + len(new)
        before = grey
        yield Points(ids, places.astype(np.float64))


def _follow(
    before: NDArray[Any], after: NDArray[Any], places: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    def flow(first: NDArray[Any], second: NDArray[Any], start: NDArray[Any]) -> NDArray[np.float32]:
        end, found, _ = cv2.calcOpticalFlowPyrLK(
            first, second, start, start.copy(), winSize=(_PATCH, _PATCH), maxLevel=_LEVELS
        )
        return np.where(found.reshape(-1, 1), end.reshape(-1, 2), -1).astype(np.float32)

    moved = flow(before, after, places)
    missed = np.linalg.norm(flow(after, before, moved) - places, axis=1)
    return moved, (missed < _MAX_ROUND_TRIP_ERROR) & _is_inside(moved, after)


def _corners(grey: NDArray[Any], taken: NDArray[np.float32], spacing: float) -> NDArray[np.float32]:
    found = cv2.goodFeaturesToTrack(grey, 0, _MIN_STRENGTH, spacing, blockSize=5)
    corners = np.reshape([] if found is None else found, (-1, 2)).astype(np.float32)
    crowded = np.zeros_like(grey)
    for x, y in taken.round().astype(int).tolist():
        cv2.circle(crowded, (x, y), round(spacing), (1,), cv2.FILLED)
    columns, rows = corners.astype(int).T
    return np.asarray(corners[(crowded[rows, columns] == 0) & _is_inside(corners, grey)])


def _is_inside(places: NDArray[np.float32], grey: NDArray[Any]) -> NDArray[np.bool_]:
    """With the whole patch, since the image's edge does not move."""
    return np.asarray(((places >= _PATCH // 2) & (places < np.subtract(grey.shape[::-1], _PATCH // 2))).all(axis=1))
