"""A video or a sequence of pictures, with frames of one size."""

import itertools
import math
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from trajkit._common.progress import ProgressBar
from trajkit.io.motion.decoding import Frame, Pictures, Video
from trajkit.io.motion.pictures import is_sequence, list_pictures
from trajkit.motion.video.flow import Image, rescaled
from trajkit.motion.video.libraries import cv2
from trajkit.motion.video.tracker import MIN_LIFE, Points, follow_points

# Larger frames are shrunk to this many pixels, which bounds the time and memory for each.
_MAX_PIXELS = 1280 * 720
_MIN_SIDE, _MAX_ASPECT = 32, 128


class Clip:
    """Iterating decodes it from the start, as frames of `size`.

    Attributes:
        pictures: Its files, if it is a sequence of them.
        scale: The file's pixels in one of these images', for x and y.
    """

    def __init__(self, path: Path, *, partial: bool = False) -> None:
        # It is read again for masks, when the working folder may have changed.
        self.path = path = path.absolute()
        self.pictures = list_pictures(path) if is_sequence(path) else []
        self._source = Pictures(self.pictures, partial) if self.pictures else Video(path, partial)
        self.rate = self._source.rate
        firsts = list(itertools.islice(self._source, MIN_LIFE))
        if len(firsts) < MIN_LIFE:
            raise ValueError(f"{path}: it has too few frames: {len(firsts)}, and this needs {MIN_LIFE}")
        (height, width, _), self.pixel_aspect = firsts[0].image.shape, firsts[0].pixel_aspect
        if (least := max(_MIN_SIDE, math.ceil(max(width, height) / _MAX_ASPECT))) > min(width, height):
            raise ValueError(f"{path}: its frames are {width} by {height} pixels, and this needs {least} each way")
        shrink = max(np.sqrt(width * height / _MAX_PIXELS), 1)
        self.file_size, self.size = (width, height), (round(width / shrink), round(height / shrink))
        self.scale = np.divide(self.file_size, self.size)
        self._reading: tuple[range, list[Frame], Iterator[Frame]] | None = None

    def __iter__(self) -> Iterator[Frame]:
        for number, frame in enumerate(self._source):
            height, width, _ = frame.image.shape
            if (width, height) != self.file_size:
                raise ValueError(
                    f"{frame.source}: frame {number:,} is {width} by {height} pixels, but those before it are "
                    f"{self.file_size[0]} by {self.file_size[1]}; all frames must have one size"
                )
            yield frame._replace(image=cv2.resize(frame.image, self.size, interpolation=cv2.INTER_AREA))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_reading": None}

    def points(self) -> Generator[Points, None, None]:
        """The tracks of each frame, in the file's pixels."""
        with closing(ProgressBar()) as bar:
            for decoded, (ids, places) in enumerate(follow_points(frame.image for frame in self), 1):
                bar("tracking", decoded / max(self._source.claimed_frames, decoded))
                yield Points(ids, rescaled(places, self.scale))

    def frames(self, wanted: range) -> list[Frame]:
        """Only the last that were asked for are kept. It reads on from those, or starts again for earlier ones."""
        # While this call holds the reader, another thread starts its own.
        (held, frames, rest), self._reading = self._reading or (range(0), [], iter(self)), None
        if wanted != held:
            rest, position = (rest, held.stop) if wanted.start >= held.stop else (iter(self), 0)
            frames = list(itertools.islice(rest, wanted.start - position, wanted.stop - position))
            if len(frames) < len(wanted):
                raise ValueError(f"{self.path}: it has changed since it was tracked")
        self._reading = wanted, frames, rest
        return frames

    def images(self, frames: range) -> list[Image]:
        return [frame.image for frame in self.frames(frames)]
