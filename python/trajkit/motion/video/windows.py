"""Segments a stream of frames in overlapping windows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trajkit.motion.segmentation import Segmentation
from trajkit.motion.video.linking import Linker

# A tracker loses most of its mistakes sooner than this.
MIN_LIFE = 5
# A window reaches a quarter of its length beyond the frames that it labels, which must show a track's least life.
MIN_WINDOW = 4 * (MIN_LIFE - 1)


class Points(NamedTuple):
    """The tracks that one frame sees."""

    ids: NDArray[np.int64]
    places: NDArray[np.float64]


@dataclass(frozen=True)
class Window:
    """Some frames of a clip, with the P tracks that they see.

    Attributes:
        frames: Numbered from 0. The next window starts where this one stops.
        ids: (P,) rising. A track keeps its id from window to window.
        tracks: (P, len(frames), 2) pixels, NaN where unseen.
        labels: (P,) each track's motion in these frames, or -1 for none. A motion keeps its label too.
        confidence: (P,) as `segment` gives it.
    """

    frames: range
    ids: NDArray[np.int64]
    tracks: NDArray[np.float64]
    labels: NDArray[np.int64]
    confidence: NDArray[np.float64]


def stack(frames: Sequence[Points]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The ids and the (P, F, 2) array of the tracks that last."""
    ids, places = (np.concatenate(parts) for parts in zip(*frames, strict=True))
    when = np.repeat(np.arange(len(frames)), [len(frame.ids) for frame in frames])
    unique, rows, lives = np.unique(ids, return_inverse=True, return_counts=True)
    lasts = lives >= min(MIN_LIFE, len(frames))
    tracks = np.full((lasts.sum(), len(frames), 2), np.nan)
    kept = lasts[rows]
    tracks[(np.cumsum(lasts) - 1)[rows[kept]], when[kept]] = places[kept]
    return unique[lasts], tracks


def segment_windows(
    frames: Iterable[Points], length: int, n_motions: int | None, segment: Callable[..., Segmentation]
) -> Iterator[Window]:
    """Windows overlap by half, and each labels its middle. The last one is up to half as long again."""
    linker, hop = Linker(n_motions), length // 2
    held: list[Points] = []
    start = done = 0

    def label(some: Sequence[Points], stop: int) -> Window:
        ids, tracks = stack(some)
        labels, confidence = np.empty(0, np.int64), np.empty(0)
        if len(ids):
            found = segment(tracks, n_motions and min(n_motions, len(ids)), frames_first=False)
            labels, confidence = linker.link(ids, found.labels), found.confidence
        own = tracks[:, done - start : stop - start]
        seen = ~np.isnan(own[..., 0]).all(axis=1)
        return Window(range(done, stop), ids[seen], own[seen], labels[seen], confidence[seen])

    for frame in frames:
        held.append(frame)
        if len(held) == length + hop:
            yield (window := label(held[:length], start + (length + hop) // 2))
            held, start, done = held[hop:], start + hop, window.frames.stop
    yield label(held, start + len(held))
