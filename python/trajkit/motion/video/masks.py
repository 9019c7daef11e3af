"""From the labels of tracks to those of pixels.

A logistic model says whether a pixel is on a body. Lengths are in the pixels of the flow, and the constants were chosen
on DAVIS.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from trajkit._common.types import Indices, Values
from trajkit.motion.video.flow import Floats, Image, rescaled, sample, shrunk
from trajkit.motion.video.libraries import cv2

# The weights of the logarithms of: the distances to the nearest track of a body and of the background, the odds of the
# colour, and the change that the background's motion does not explain.
_BIAS, _TO_BODY, _TO_BACKGROUND, _COLOUR, _CHANGE = -2.0, -1.6, 1.0, 1.8, 1.4
_LEAST_DISTANCE, _FARTHEST_BACKGROUND, _MAX_LOG_ODDS = 3, 20, 4
# Colours are counted this near to the bodies' tracks, and between these distances from them.
_INSIDE, _AROUND = 1.5, (8, 80)
_BINS = (16, 64, 64)  # of L, a and b
# The background's steps are summed in squares of this side, and spread over so many of those: near, and weakly far.
_CELL, _NEAR, _FAR, _FAR_WEIGHT = 4, 2, 10, 0.05
_GUIDE_SIDE, _GUIDE_VARIANCE = 11, 100


def label_pixels(
    images: Sequence[Image], tracks: Values, labels: Indices, size: tuple[int, int]
) -> NDArray[np.unsignedinteger[Any]]:
    """The tracks are in the pixels of frames of that size, as the masks will be."""
    masks = np.zeros((len(images), *size[::-1]), np.min_scalar_type(labels.max(initial=0)))
    images = [shrunk(image) for image in images]
    shape = images[0].shape[:2]
    places = rescaled(tracks, np.divide(shape[::-1], size)).astype(np.float32)
    bodies, background = places[labels > 0], places[labels == 0]
    frames = np.flatnonzero(~np.isnan(bodies[..., 0]).all(axis=0)).tolist()
    if not frames:
        return masks
    distances, nearest = zip(*(_nearest(shape, bodies[:, frame], labels[labels > 0]) for frame in frames), strict=True)
    colours = np.array([_colour_bins(images[frame]) for frame in frames])
    log_odds = _colour_log_odds(colours, np.array(distances))
    for frame, to_body, body, colour in zip(frames, distances, nearest, colours, strict=True):
        to_background, _ = _nearest(shape, background[:, frame], np.ones(len(background), np.int64))
        logits = (
            _BIAS
            + _TO_BODY * np.log(to_body + _LEAST_DISTANCE)
            + _TO_BACKGROUND * np.log(np.minimum(to_background, _FARTHEST_BACKGROUND) + _LEAST_DISTANCE)
            + _COLOUR * log_odds[colour]
            + _CHANGE * np.log1p(_unexplained_change(images, background, frame))
        )
        is_body = cv2.resize(_guided_filter(expit(logits), images[frame]), size) > 0.5
        masks[frame] = is_body * cv2.resize(body, size, interpolation=cv2.INTER_NEAREST)
    return masks


def _pixels(shape: tuple[int, ...], places: Floats) -> tuple[Indices, Indices]:
    x, y = np.rint(places).astype(np.int64).T
    return y.clip(0, shape[0] - 1), x.clip(0, shape[1] - 1)


def _nearest(shape: tuple[int, ...], places: Floats, labels: Indices) -> tuple[Floats, NDArray[np.int32]]:
    """For each pixel, the distance to the nearest place that is seen, and its label."""
    seen, marks = ~np.isnan(places[:, 0]), np.zeros(shape, np.int32)
    marks[_pixels(shape, places[seen])] = labels[seen]
    distances, numbers = cv2.distanceTransformWithLabels(
        (marks == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    named = np.zeros(numbers.max() + 1, np.int32)
    named[numbers[marks > 0]] = marks[marks > 0]
    return np.asarray(distances, np.float32), named[numbers]


def _colour_bins(image: Image) -> NDArray[np.uint16]:
    lightness, a, b = (part.astype(np.uint16) for part in cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2Lab)))
    return np.asarray((lightness >> 4 << 12) | (a >> 2 << 6) | (b >> 2))


def _colour_log_odds(colours: NDArray[np.uint16], to_body: Floats) -> Floats:
    """For each bin: on the bodies, against around them."""

    def shares(where: NDArray[np.bool_]) -> Values:
        counts = np.bincount(colours[where], minlength=np.prod(_BINS)).reshape(_BINS) / max(where.sum(), 1)
        return np.asarray(gaussian_filter(counts, 0.5).ravel() + 1e-5)

    odds = shares(to_body < _INSIDE) / shares((to_body > _AROUND[0]) & (to_body < _AROUND[1]))
    return np.asarray(np.log(odds).clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS), np.float32)


def _unexplained_change(images: Sequence[Image], background: Floats, frame: int) -> Floats:
    """The lesser, against the frames before and after. What a body covers or bares differs from only one of them."""
    image, changes = images[frame], []
    height, width, _ = image.shape
    grid = np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))
    for other in {frame - 1, frame + 1}.intersection(range(len(images))):
        steps = background[:, other] - background[:, frame]
        seen, sums = ~np.isnan(steps[:, 0]), np.zeros((height // _CELL + 1, width // _CELL + 1, 3), np.float32)
        cells = _pixels(sums.shape, rescaled(background[seen, frame], np.divide(sums.shape[1::-1], (width, height))))
        np.add.at(sums, cells, np.column_stack([steps[seen], np.ones(seen.sum())]))
        spread = cv2.GaussianBlur(sums, (0, 0), _NEAR) + _FAR_WEIGHT * cv2.GaussianBlur(sums, (0, 0), _FAR)
        flow = cv2.resize(spread[..., :2] / (spread[..., 2:] + 1e-12), (width, height))
        differences = np.abs(sample(images[other], grid + flow) - image)
        changes.append(cv2.blur(differences @ np.full(3, 1 / 3, np.float32), (3, 3)))
    return np.asarray(np.min(changes, axis=0))


def _guided_filter(values: Floats, image: Image) -> Floats:
    """Smooths them, but not across the image's edges (He, Sun and Tang, 2010)."""

    def mean(each: Image) -> Floats:
        return np.asarray(cv2.blur(each, (_GUIDE_SIDE, _GUIDE_SIDE)))

    guide = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    mean_guide, mean_value = mean(guide), mean(values)
    slope = (mean(guide * values) - mean_guide * mean_value) / (mean(guide**2) - mean_guide**2 + _GUIDE_VARIANCE)
    return mean(slope) * guide + mean(mean_value - slope * mean_guide)
