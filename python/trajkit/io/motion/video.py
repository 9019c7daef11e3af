"""From a video to tracks, whole or a window at a time."""

import itertools
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from trajkit import _core
from trajkit._common.scalars import as_count
from trajkit.io.motion.file import TrackFile
from trajkit.motion.model import Backend, ModelLike
from trajkit.motion.segmentation import segment_options
from trajkit.motion.video.windows import Window, segment_windows

if TYPE_CHECKING:
    from trajkit.io.motion.clip import Clip

# One array of all tracks by all frames grows with the square of a clip's length.
_MAX_FRAMES = 300
_MIN_WINDOW, _USUAL_SECONDS, _LONGEST_USUAL = 16, 1.0, 60
_NO_TRACKS = "no point can be followed; the video is blank, or changes too fast"


def segment_video(
    path: str | PathLike[str],
    n_motions: int | None = None,
    *,
    window: int | None = None,
    partial: bool = False,
    method: str | None = None,
    seed: int = 0,
    model: ModelLike = None,
    backend: Backend = "native",
    threads: int | None = None,
) -> Iterator[Window]:
    """Tracks points through a video of any length, and yields them by motion a `Window` at a time.

    It needs OpenCV and PyAV. See `segment` for the other arguments.

    Args:
        path: A video, a folder of its frames, or a pattern such as "frames/*.jpg".
        n_motions: In every window. None estimates it for each.
        window: How many frames are segmented together, from 16 to 300. None takes about a second. A body must move
            against the others within that time.
        partial: Of a file that breaks off, use the frames before the break. Otherwise it is an error.
        threads: For segmenting. Tracking uses OpenCV's threads, which `cv2.setNumThreads` sets.
    """
    # What needs OpenCV is imported on use, so that `from trajkit.motion import *` works without it.
    from trajkit.io.motion.clip import Clip

    options = segment_options(n_motions, method, seed, model, backend)
    return windows_of(Clip(Path(path), partial=partial), window, options, threads)


def windows_of(
    clip: "Clip", window: int | None, options: _core.SegmentOptions, threads: int | None
) -> Iterator[Window]:
    usual = int(np.clip(round(clip.rate * _USUAL_SECONDS), _MIN_WINDOW, _LONGEST_USUAL))
    length = usual if window is None else as_count("window", window, _MIN_WINDOW)
    if length > _MAX_FRAMES:
        raise ValueError(f"window is {length}; the limit is {_MAX_FRAMES} frames")
    return _with_tracks(clip.path, segment_windows(clip, length, options, threads))


def read_video(path: Path) -> TrackFile:
    from trajkit.io.motion.clip import Clip

    frames = list(itertools.islice(Clip(path).points(), _MAX_FRAMES + 1))
    if len(frames) > _MAX_FRAMES:
        raise ValueError(
            f"{path}: it has over {_MAX_FRAMES} frames, which is too long for one array of tracks; "
            "segment_video and `trajkit motion segment` take any length"
        )
    ids = np.unique(np.concatenate([points.ids for points in frames]))
    if not len(ids):
        raise ValueError(f"{path}: {_NO_TRACKS}")
    tracks = np.full((len(ids), len(frames), 2), np.nan)
    for frame, points in enumerate(frames):
        tracks[np.searchsorted(ids, points.ids), frame] = points.places
    return TrackFile(tracks, ids.tolist(), range(len(frames)), None, "it is a video")


def _with_tracks(path: Path, windows: Iterator[Window]) -> Iterator[Window]:
    any_tracks = False
    for window in windows:
        any_tracks |= len(window.ids) > 0
        yield window
    if not any_tracks:
        raise ValueError(f"{path}: {_NO_TRACKS}")
