"""The frames of a video file."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.execution import ProgressBar
from trajkit.io.errors import naming_errors
from trajkit.io.limits import check_read_size
from trajkit.motion.video.opencv import cv2
from trajkit.motion.video.tracker import follow_corners
from trajkit.motion.video.windows import Points

# Larger frames are shrunk to this many pixels, which bounds the time and memory for each.
_MAX_PIXELS = 1280 * 720
_MIN_SIDE, _MIN_FRAMES = 32, 3
_USUAL_RATE = 30.0
# Where a header gives only a duration, that includes the sound, which ends a little after the last frame. A file is
# whole if it lacks no more than a few frames, or no more than both this share and this time.
_SPARE_FRAMES, _SPARE_SHARE, _SPARE_SECONDS = 3, 0.1, 1.0
# After a frame that cannot be decoded, one that can is sought for this long. Key frames are seldom over 250 apart.
_RETRIED_FRAMES = 300
_USE_PARTIAL = "to use the frames that it has, give segment_video partial=True (trajkit motion segment --partial)"


class Clip:
    """Iterating decodes it from the start, as upright BGR images of `size`.

    A file that breaks off is an error, unless `partial` is set.

    Attributes:
        claimed_frames: What the file says, which may be an estimate, or 0.
        scale: The file's pixels in one of these images', for x and y.
    """

    def __init__(self, path: Path, *, partial: bool = False) -> None:
        self.path, self._partial = path, partial
        with naming_errors(path):
            # A file that may not be read gets the system's own message.
            path.open("rb").close()
            capture = self._open()
            if not capture.isOpened():
                raise ValueError(
                    "it cannot be opened as a video: it is damaged, holds no pictures, or OpenCV lacks its codec"
                )
            check_read_size(3 * capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
            rate, frames = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
            codec = int(capture.get(cv2.CAP_PROP_FOURCC)) % 2**32
            shapes = [image.shape for _, image in (capture.read() for _ in range(_MIN_FRAMES)) if image is not None]
            if not shapes:
                name = codec.to_bytes(4, "little").decode("latin-1")
                raise ValueError(f"no frame can be decoded: it is damaged, or OpenCV lacks the codec {name!r}")
            if len(shapes) < _MIN_FRAMES:
                raise ValueError(f"it has too few frames: {len(shapes)}, and this needs {_MIN_FRAMES}")
            height, width, _ = shapes[0]
            if min(width, height) < _MIN_SIDE:
                raise ValueError(f"its frames are {width} by {height} pixels, and this needs {_MIN_SIDE} each way")
        self.rate = rate if 0.1 <= rate <= 1000 else _USUAL_RATE
        self.claimed_frames = int(frames) if 0 < frames < 2**40 else 0
        if not partial:
            self._check_length()
        shrink = max(np.sqrt(width * height / _MAX_PIXELS), 1)
        self.size = round(width / shrink), round(height / shrink)
        self.scale = np.divide((width, height), self.size)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        capture, decoded = self._open(), 0
        try:
            while (image := capture.read()[1]) is not None:
                yield cv2.resize(image, self.size, interpolation=cv2.INTER_AREA)
                decoded += 1
            if not self._partial and any(capture.grab() for _ in range(_RETRIED_FRAMES)):
                raise ValueError(f"{self.path}: it is damaged after {decoded:,} frames; {_USE_PARTIAL}")
        finally:
            capture.release()

    def points(self) -> Iterator[Points]:
        """The corners of each frame, in the file's pixels. The centre of the first pixel is at 0."""
        with closing(ProgressBar()) as bar:
            for decoded, (ids, places) in enumerate(follow_corners(self), 1):
                bar("tracking", decoded / max(self.claimed_frames, decoded))
                yield Points(ids, (places + 0.5) * self.scale - 0.5)

    def from_file_pixels(self, places: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray((places + 0.5) / self.scale - 0.5)

    def _check_length(self) -> None:
        """Reads the packets without decoding them. Their times count too, since the frame rate may vary."""
        capture, packets, seconds = self._open(), 0, 0.0
        capture.set(cv2.CAP_PROP_FORMAT, -1)
        while capture.grab():
            packets, seconds = packets + 1, max(seconds, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
        frames = max(packets, round(seconds * self.rate) + 1)
        spare = max(_SPARE_FRAMES, min(_SPARE_SHARE * self.claimed_frames, _SPARE_SECONDS * self.rate))
        if frames < self.claimed_frames - spare:
            raise ValueError(
                f"{self.path}: it ends after {frames / self.rate:.1f} of the {self.claimed_frames / self.rate:.1f} "
                f"seconds in its header, so it is cut short or its sound runs on; {_USE_PARTIAL}"
            )

    def _open(self) -> cv2.VideoCapture:
        # Only an absolute path cannot be taken for an address.
        capture = cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
        # OpenCV 4.11 does not apply the file's rotation unless it is asked to.
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return capture
