"""The frames of a video file or of some pictures, as BGR."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from trajkit._common.errors import refusing
from trajkit.io.errors import naming_errors
from trajkit.io.limits import check_read_size
from trajkit.motion.video.flow import Image
from trajkit.motion.video.libraries import av, cv2

# For pictures, and for a file that states none.
_USUAL_RATE = 24.0
# A file is whole if it ends no more than this many frames before its header says.
_SPARE_FRAMES = 2
_SAMPLED_FRAMES = 16
# COLMAP and Pillow do not turn a picture by its Exif orientation, and masks must fit what they read.
_AS_STORED = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
_USE_PARTIAL = "to use the frames that it has, give segment_video partial=True (trajkit motion segment --partial)"


class Frame(NamedTuple):
    image: Image
    seconds: float | None
    source: Path
    pixel_aspect: Fraction = Fraction(1)  # its width over its height


class Pictures:
    rate = _USUAL_RATE

    def __init__(self, files: Sequence[Path], partial: bool) -> None:
        self._files, self._partial, self.claimed_frames = files, partial, len(files)

    def __iter__(self) -> Iterator[Frame]:
        for number, file in enumerate(self._files):
            image = _decoded(file)
            if image is None and number and self._partial:
                return
            if image is None:
                raise ValueError(f"{file}: it is damaged, or not a picture" + f"; {_USE_PARTIAL}" * (number > 0))
            if image.dtype != np.uint8:
                image = cv2.convertScaleAbs(image, alpha=255 / (self._white or 1))
            yield Frame(image, None, file)

    @cached_property
    def _white(self) -> float:
        """Cameras store 10 or 12 bits in 16, so frames from all along the clip set the range."""
        images = map(_decoded, self._files[:: max(len(self._files) // _SAMPLED_FRAMES, 1)])
        return max(float(np.nanmax(image)) for image in images if image is not None)


def _decoded(file: Path) -> Image | None:
    """Unlike imread, imdecode refuses a JPEG file that is cut short."""
    with naming_errors(file), refusing("it is not a picture that can be read"):
        return cv2.imdecode(np.fromfile(file, np.uint8), _AS_STORED) if file.stat().st_size else None


class Video:
    """Its frames are turned upright. A file that breaks off is an error, unless `partial` is set."""

    def __init__(self, path: Path, partial: bool) -> None:
        self._path, self._partial = path, partial
        with naming_errors(path), self._open() as (container, stream):
            check_read_size(3 * stream.codec_context.width * stream.codec_context.height)
            rate = float(stream.guessed_rate or 0)
            self.rate = rate if 0.1 <= rate <= 1000 else _USUAL_RATE
            claimed = _claimed_seconds(container, stream)
            self.claimed_frames = round(claimed * self.rate)
            if not partial and (found := _found_seconds(container)) < claimed - _SPARE_FRAMES / self.rate:
                raise ValueError(
                    f"it is cut short, after {found:.1f} of the {claimed:.1f} seconds in its header; {_USE_PARTIAL}"
                )

    def __iter__(self) -> Iterator[Frame]:
        decoded = 0
        with naming_errors(self._path), self._open() as (container, stream):
            stated = stream.sample_aspect_ratio
            aspect = Fraction(stated.numerator, stated.denominator) if stated else Fraction(1)
            try:
                for frame in container.decode(stream):
                    if frame.is_corrupt:
                        break
                    turns = round(frame.rotation / 90)
                    image = np.ascontiguousarray(np.rot90(frame.to_ndarray(format="bgr24"), turns))
                    yield Frame(image, frame.time, self._path, 1 / aspect if turns % 2 else aspect)
                    decoded += 1
                else:
                    return
            except av.FFmpegError:
                pass
            if not decoded:
                raise ValueError("no frame can be decoded, so it is damaged")
            if not self._partial:
                raise ValueError(f"it is damaged after {decoded:,} frames; {_USE_PARTIAL}")

    @contextmanager
    def _open(self) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
        # A file that may not be read gets the system's own message.
        self._path.open("rb").close()
        with refusing("it cannot be opened as a video: it is empty or damaged"):
            # Neither the path nor a playlist in the file may lead to the network.
            container = av.open(f"file:{self._path}", options={"protocol_whitelist": "file"})
        with container:
            if not container.streams.video:
                raise ValueError("it holds no pictures")
            if container.streams.video[0].codec_context is None:
                raise ValueError("PyAV lacks its codec")
            yield container, container.streams.video[0]


def _claimed_seconds(container: av.container.InputContainer, stream: av.VideoStream) -> float:
    """FFmpeg shortens the duration of an AVI file that is cut, but not its count of frames."""
    if container.format.name == "avi":
        return float(stream.frames * (stream.time_base or 0))
    return (container.duration or 0) / av.time_base


def _found_seconds(container: av.container.InputContainer) -> float:
    """Where the last packet ends, which may be of the sound, whose header may count one more. None is decoded."""
    end = 0.0
    with suppress(av.FFmpegError):
        for packet in container.demux():
            if (start := packet.dts if packet.pts is None else packet.pts) is not None:
                end = max(end, float((start + 2 * (packet.duration or 0)) * packet.time_base))
    return end
