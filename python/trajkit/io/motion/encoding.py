"""Writes an MP4 file that browsers play."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from trajkit.io.results import MEDIA_MARK
from trajkit.motion.video.flow import Image
from trajkit.motion.video.libraries import av

_TICKS = 90_000  # in a second


@contextmanager
def h264_writer(
    path: Path, size: tuple[int, int], pixel_aspect: Fraction, rate: float, threads: int
) -> Iterator[Callable[[Image, float | None], None]]:
    """Gives a function that takes a BGR image and its time. One with no time of its own follows the last at `rate`."""
    with av.open(f"file:{path}", "w", format="mp4", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("h264", Fraction(rate).limit_denominator(1001), {"preset": "superfast"})
        codec = stream.codec_context
        # Colour is stored at half the size, so both sides must be even.
        codec.width, codec.height = width, height = [side - side % 2 for side in size]
        codec.pix_fmt, codec.time_base, codec.thread_count = "yuv420p", Fraction(1, _TICKS), threads
        codec.sample_aspect_ratio = pixel_aspect
        start: float | None = None
        last = -round(_TICKS / rate)

        def write(image: Image, seconds: float | None) -> None:
            nonlocal start, last
            start = seconds if start is None else start
            own = last if seconds is None or start is None else round((seconds - start) * _TICKS)
            frame = av.VideoFrame.from_ndarray(image[:height, :width], format="bgr24")
            frame.pts = last = own if own > last else last + round(_TICKS / rate)
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode())
    with path.open("ab") as file:
        # Players skip a box of this type.
        file.write((8 + len(MEDIA_MARK)).to_bytes(4) + b"free" + MEDIA_MARK.encode())
