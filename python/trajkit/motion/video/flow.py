"""Dense optical flow, on a small copy of each frame. Lengths here are in the pixels of that copy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit.motion.video.libraries import cv2

Image = NDArray[Any]
Floats = NDArray[np.float32]

_PIXELS = 427 * 240
# The dominant flow is fitted to every so many pixels, by this many rounds of reweighting.
_STRIDE, _ROUNDS = 8, 5


def shrunk(image: Image) -> Image:
    factor = min(np.sqrt(_PIXELS / (image.shape[0] * image.shape[1])), 1)
    return cv2.resize(image, [round(side * factor) for side in image.shape[1::-1]], interpolation=cv2.INTER_AREA)


def rescaled(places: NDArray[Any], factor: Any) -> NDArray[Any]:
    """In the pixels of an image that is larger by that factor. The centre of the first pixel is at 0 in both."""
    return np.asarray((places + 0.5) * factor - 0.5, places.dtype)


def dense_flow(first: Image, second: Image, smoothed: bool) -> Floats:
    """Between two grey images, by dense inverse search (Kroeger and others, 2016)."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(1)
    search.setGradientDescentIterations(12)
    search.setVariationalRefinementIterations(5 if smoothed else 0)
    return np.asarray(search.calc(first, second, None))  # type: ignore[call-overload]


def dominant_flow(flow: Floats) -> Floats:
    """The affine flow that most of the picture follows, which is usually the camera's."""
    y, x = (np.arange(side, dtype=np.float32) for side in flow.shape[:2])
    terms = np.stack(np.broadcast_arrays(1, x[::_STRIDE], y[::_STRIDE, None]), axis=2).reshape(-1, 3)
    steps = flow[::_STRIDE, ::_STRIDE].reshape(-1, 2)
    weighted = terms
    for _ in range(_ROUNDS):
        fit = np.linalg.lstsq(weighted.T @ terms, weighted.T @ steps)[0].astype(np.float32)
        weighted = terms / (0.25 + ((steps - terms @ fit) ** 2).sum(axis=1, keepdims=True))
    return np.dstack([np.add.outer(start + y * down, x * across) for start, across, down in fit.T])


def sample(image: Image, places: Floats) -> Floats:
    """The image's values at (N, K, 2) places, as (N, K) or (N, K, channels)."""
    return np.asarray(cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), np.float32)
