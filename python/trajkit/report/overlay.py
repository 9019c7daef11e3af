"""Draws tracks and masks on the frames of a clip, coloured by motion."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import NDArray

from trajkit.io.motion.clip import Clip
from trajkit.motion.video.flow import Image, rescaled
from trajkit.motion.video.libraries import cv2
from trajkit.motion.video.windows import Window
from trajkit.report.style import GREY, colour

_TRAIL = 3
# OpenCV draws between pixels, in steps of 2 ** -_BITS.
_BITS = 4
# The picture is dimmed, so that the colours stand out on any background.
_DIMMING, _TINT = 0.8, 0.4


class Overlay:
    """It takes the windows in their order."""

    def __init__(self, clip: Clip) -> None:
        self._clip = clip
        self._radius = max(np.sqrt(np.prod(clip.size)) / 280, 1.5)
        self._before: Window | None = None

    def frames(self, window: Window, masks: NDArray[Any] | None) -> Iterator[tuple[Image, float | None]]:
        """Each with its time."""
        trails = rescaled(np.concatenate([self._lead_in(window), window.tracks], axis=1), 1 / self._clip.scale)
        self._before, labels = window, np.unique(window.labels).tolist()
        for number, frame in enumerate(self._clip.frames(window.frames)):
            picture = cv2.convertScaleAbs(frame.image, alpha=_DIMMING)
            if masks is not None:
                _tint(picture, masks[number], [label for label in labels if label > 0])
            for label in labels:
                self._draw(picture, trails[window.labels == label, number : number + _TRAIL + 1], label)
            _add_legend(picture, sorted(labels, key=lambda label: label < 0))
            yield picture, frame.seconds

    def _lead_in(self, window: Window) -> NDArray[np.float64]:
        lead = np.full((len(window.ids), _TRAIL, 2), np.nan)
        if self._before is not None:
            _, now, then = np.intersect1d(window.ids, self._before.ids, return_indices=True)
            lead[now] = self._before.tracks[then, -_TRAIL:]
        return lead

    def _draw(self, picture: Image, trails: NDArray[np.float64], label: int) -> None:
        """Only bodies have trails, which would hide the picture when the camera pans."""
        shade, trails = _shade(label), trails[~np.isnan(trails[:, -1, 0])]
        for frame in reversed(range(_TRAIL)):
            trails[:, frame] = np.where(np.isnan(trails[:, frame]), trails[:, frame + 1], trails[:, frame])
        points = np.rint(trails * 2**_BITS).astype(np.int32)
        if label > 0:
            cv2.polylines(picture, list(points), False, shade, 1, cv2.LINE_AA, _BITS)
        radius = round(self._radius * 2**_BITS * (1 if label > 0 else 0.6))
        for end in points[:, -1].tolist():
            cv2.circle(picture, end, radius, shade, cv2.FILLED, cv2.LINE_AA, _BITS)


def _shade(label: int) -> list[float]:
    """As BGR, and as bright as it can be."""
    parts = to_rgb(colour(label) if label >= 0 else GREY)[::-1]
    return [255 * part / (max(parts) if label >= 0 else 1) for part in parts]


def _tint(picture: Image, mask: NDArray[Any], labels: list[int]) -> None:
    mask = cv2.resize(mask.astype(np.int32), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    for label in labels:
        inside = mask == label
        picture[inside] = (1 - _TINT) * picture[inside] + _TINT * np.array(_shade(label))


def _add_legend(picture: Image, labels: list[int]) -> None:
    """In the top left corner, in as many rows as it takes."""
    scale, font = max(min(picture.shape[:2]) / 1000, 0.35), cv2.FONT_HERSHEY_SIMPLEX
    side, x, y = round(44 * scale), 0, 0
    for label in labels:
        text = {-1: "none", 0: "0 background"}.get(label, str(label))
        (width, height), _ = cv2.getTextSize(text, font, scale, 1)
        width += side * 3 // 2
        if x and x + width > picture.shape[1]:
            x, y = 0, y + side
        picture[y : y + side, x : x + width] //= 4
        cv2.circle(picture, (x + side // 2, y + side // 2), side // 4, _shade(label), cv2.FILLED, cv2.LINE_AA)
        cv2.putText(picture, text, (x + side, y + (side + height) // 2), font, scale, (255, 255, 255), 1, cv2.LINE_AA)
        x += width
