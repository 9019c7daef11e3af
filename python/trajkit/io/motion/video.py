"""From a video file to tracks, whole or a window at a time."""

import functools
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np

from trajkit._common.scalars import as_count
from trajkit.io.motion.file import TrackFile
from trajkit.motion.model import Backend, ModelLike, as_model
from trajkit.motion.segmentation import choose_method, segment
from trajkit.motion.video.windows import MIN_LIFE, MIN_WINDOW, Window, segment_windows, stack

# One array of all tracks by all frames grows with the square of a clip's length.
_MAX_FRAMES = 300
_USUAL_SECONDS, _LONGEST_USUAL = 1.0, 60
_NO_TRACKS = f"no point can be followed for {MIN_LIFE} frames; the video is blank, or changes too fast"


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
    """Tracks corners through a video of any length, and yields them by motion a `Window` at a time. It needs OpenCV.

    See `segment` for the other arguments.

    Args:
        n_motions: In every window. None estimates it for each.
        window: How many frames are segmented together, from 16 to 300. None takes about a second. A body must move
            against the others within that time.
        partial: Of a file that breaks off, use the frames before the break. Otherwise it is an error.
        threads: For segmenting. Tracking uses OpenCV's threads, which `cv2.setNumThreads` sets.
    """
    # What needs OpenCV is imported on use, so that `from trajkit.motion import *` works without it.
    from trajkit.io.motion.clip import Clip

    clip = Clip(Path(path), partial=partial)
    usual = int(np.clip(round(clip.rate * _USUAL_SECONDS), MIN_WINDOW, _LONGEST_USUAL))
    length = usual if window is None else as_count("window", window, MIN_WINDOW)
    if length > _MAX_FRAMES:
        raise ValueError(f"window is {length}; the limit is {_MAX_FRAMES} frames")
    count = None if n_motions is None else as_count("n_motions", n_motions)
    model = as_model(model)
    method = choose_method(method, model._native)
    group = functools.partial(segment, method=method, seed=seed, model=model, backend=backend, threads=threads)
    return _with_tracks(clip.path, segment_windows(clip.points(), length, count, group))


def read_video(path: Path) -> TrackFile:
    from trajkit.io.motion.clip import Clip

    clip, frames = Clip(path), []
    for points in clip.points():
        frames.append(points)
        if len(frames) > _MAX_FRAMES:
            raise ValueError(
                f"{path}: it has over {_MAX_FRAMES} frames, which is too long for one array of tracks; "
                "segment_video and `trajkit motion segment` take any length"
            )
    ids, tracks = stack(frames)
    if not len(ids):
        raise ValueError(f"{path}: {_NO_TRACKS}")
    return TrackFile(tracks, ids.tolist(), range(len(frames)), None, "it is a video")


def _with_tracks(path: Path, windows: Iterator[Window]) -> Iterator[Window]:
    any_tracks = False
    for window in windows:
        any_tracks |= len(window.ids) > 0
        yield window
    if not any_tracks:
        raise ValueError(f"{path}: {_NO_TRACKS}")
