"""Segments a stream of frames in overlapping windows."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution

Item = TypeVar("Item")


class Footage(Protocol):
    """A clip that can be read more than once."""

    file_size: tuple[int, int]

    def points(self) -> Generator[tuple[NDArray[np.int64], NDArray[np.float64]], None, None]:
        """The ids and the places of the tracks that each frame sees."""

    def images(self, frames: range) -> Sequence[NDArray[Any]]: ...


@dataclass(frozen=True, eq=False)
class Window:
    """Some frames of a clip, with the P tracks that they see.

    Attributes:
        frames: Numbered from 0. The next window starts where this one stops.
        ids: (P,) rising. A track keeps its id from window to window.
        tracks: (P, len(frames), 2) pixels, NaN where unseen.
        labels: (P,) each track's motion in these frames: 0 for the background, or -1 for none. A motion keeps its
            label too.
        confidence: (P,) as `segment` gives it.
    """

    frames: range
    ids: NDArray[np.int64]
    tracks: NDArray[np.float64]
    labels: NDArray[np.int64]
    confidence: NDArray[np.float64]
    _footage: Footage = field(repr=False, compare=False)

    def masks(self) -> NDArray[np.unsignedinteger[Any]]:
        """The label of every pixel, as (len(frames), height, width). The background has 0.

        It reads the frames from the clip again, which is quickest if windows are asked in their order.
        """
        from trajkit.motion.video.masks import label_pixels

        return label_pixels(self._footage.images(self.frames), self.tracks, self.labels, self._footage.file_size)


def segment_windows(
    footage: Footage, length: int, options: _core.SegmentOptions, threads: int | None
) -> Iterator[Window]:
    segmenter = _core.WindowSegmenter(length, options)

    def as_window(first: int, ids: Any, rows: Any, labels: Any, confidence: Any) -> Window:
        frames = range(first, first + rows.shape[1] // 2)
        return Window(frames, ids, rows.reshape(len(ids), len(frames), 2), labels, confidence, footage)

    with closing(footage.points() if threads == 1 else _ahead(footage.points(), length // 2)) as points:
        for ids, places in points:
            with execution(threads) as settings:
                parts = segmenter.push(ids, places, settings)
            if parts is not None:
                yield as_window(*parts)
    with execution(threads) as settings:
        parts = segmenter.finish(settings)
    yield as_window(*parts)


def _ahead(items: Generator[Item, None, None], count: int) -> Generator[Item, None, None]:
    """Another thread makes up to that many in advance, so that tracking goes on while a window is segmented."""
    with closing(items), ThreadPoolExecutor(1) as pool:
        waiting = deque(pool.submit(next, items, None) for _ in range(count))
        try:
            while (item := waiting.popleft().result()) is not None:
                waiting.append(pool.submit(next, items, None))
                yield item
        finally:
            pool.shutdown(cancel_futures=True)
