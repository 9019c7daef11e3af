"""A copy of a video with its tracks drawn on it, coloured by motion."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import NDArray

from trajkit.io.motion.clip import Clip
from trajkit.io.results import MEDIA_MARK
from trajkit.motion.video.opencv import cv2
from trajkit.motion.video.windows import Window
from trajkit.report.style import GREY, colour

_TRAIL = 5
# OpenCV draws between pixels, in steps of 2 ** -_BITS.
_BITS = 4
# The picture is dimmed, so that the colours stand out on any background.
_DIMMING = 0.65


class Overlay:
    """It decodes the clip a second time, so that no frames need to be kept."""

    def __init__(self, clip: Clip, path: Path) -> None:
        self._clip, self._images, self._path = clip, iter(clip), path
        self._radius = max(np.sqrt(np.prod(clip.size)) / 220, 1.5)
        self._before: Window | None = None
        self._written = 0
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        self._writer = cv2.VideoWriter(str(path.absolute()), cv2.CAP_FFMPEG, codec, round(clip.rate, 2), clip.size)
        if not self._writer.isOpened():
            raise OSError(f"{path.parent}: cannot write the overlay; OpenCV may lack the codec for MPEG-4 (mp4v)")

    def add(self, window: Window) -> None:
        trails = self._clip.from_file_pixels(np.concatenate([self._lead_in(window), window.tracks], axis=1))
        for frame, image in zip(range(len(window.frames)), self._images, strict=False):
            picture = cv2.convertScaleAbs(image, alpha=_DIMMING)
            for label in np.unique(window.labels).tolist():
                self._draw(picture, trails[window.labels == label, frame : frame + _TRAIL + 1], label)
            self._writer.write(picture)
            self._written += 1
        self._before = window

    def finish(self) -> None:
        """OpenCV does not say when a write fails, so the file is read back."""
        self._writer.release()
        with self._path.open("ab") as file:
            # Players skip a box of this type.
            file.write((8 + len(MEDIA_MARK)).to_bytes(4) + b"free" + MEDIA_MARK.encode())
        written = cv2.VideoCapture(str(self._path.absolute()), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT)
        if written != self._written:
            raise OSError(f"{self._path.parent}: the overlay could not be written whole; the disk may be full")

    def _lead_in(self, window: Window) -> NDArray[np.float64]:
        lead = np.full((len(window.ids), _TRAIL, 2), np.nan)
        if self._before is not None:
            _, now, then = np.intersect1d(window.ids, self._before.ids, return_indices=True)
            lead[now] = self._before.tracks[then, -_TRAIL:]
        return lead

    def _draw(self, picture: NDArray[Any], trails: NDArray[np.float64], label: int) -> None:
        red, green, blue = to_rgb(colour(label) if label >= 0 else GREY)
        shade = np.multiply((blue, green, red), 255 / max(red, green, blue) if label >= 0 else 255).tolist()
        trails = trails[~np.isnan(trails[:, -1, 0])]
        for frame in reversed(range(_TRAIL)):
            trails[:, frame] = np.where(np.isnan(trails[:, frame]), trails[:, frame + 1], trails[:, frame])
        points = np.rint(trails * 2**_BITS).astype(np.int32)
        cv2.polylines(picture, list(points), False, shade, 1, cv2.LINE_AA, _BITS)
        radius = round(self._radius * 2**_BITS * (1 if label >= 0 else 0.6))
        for end in points[:, -1].tolist():
            cv2.circle(picture, end, radius, shade, cv2.FILLED, cv2.LINE_AA, _BITS)
