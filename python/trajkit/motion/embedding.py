"""From tracks to features, and from those to bases."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.memory import as_reals, require_room
from trajkit._common.scalars import as_count
from trajkit.motion.layout import arrange
from trajkit.motion.model import Backend, ModelLike, core_model
from trajkit.motion.tracks import as_rows


def embed(
    tracks: ArrayLike,
    *,
    visible: ArrayLike | None = None,
    occluded: ArrayLike | None = None,
    frames_first: bool | None = None,
    model: ModelLike = None,
    backend: Backend = "native",
    threads: int | None = None,
) -> NDArray[np.float32]:
    """A unit vector for each track, (P, 96), near those of the same motion. See `segment` for the arguments.

    The first 32 columns come from the whole scene, and say what the track moves with. The last 64 are small, and
    describe the track by itself; a model with no scene network gives only those.

    Features can be compared within one scene only. A track seen in fewer than two frames gets NaN.
    """
    rows = as_rows(arrange(tracks, visible, frames_first, occluded).tracks)
    with execution(threads) as settings:
        return _core.embed(rows, core_model(model, backend), settings)


def estimate_bases(
    features: ArrayLike,
    n_frames: int,
    times: ArrayLike | None = None,
    *,
    model: ModelLike = None,
    backend: Backend = "native",
    threads: int | None = None,
) -> NDArray[np.float32]:
    """The basis B that the network estimates from each feature: (P, 2T, 4), with rows x, y at each of T times.

    B nearly spans the track, less the mean position of its scene.

    Args:
        features: From `embed`.
        n_frames: Of the scene that they came from.
        times: In frames from 0, whole or not. None takes every frame.
    """
    frames = as_count("n_frames", n_frames)
    rows = as_reals(features, "features", 16)
    if times is None:
        require_room(8 * frames, "a time for each of n_frames")
    at = np.arange(frames, dtype=np.float64) if times is None else as_reals(times, "times")
    if rows.ndim != 2 or at.ndim != 1:
        raise ValueError(f"features has shape {rows.shape} and times {at.shape}; they must be (P, 96) and (T,)")
    # The core refuses far less than this, but the cast must not overflow first.
    floats = rows.clip(-1e30, 1e30).astype(np.float32)
    with execution(threads) as settings:
        bases = _core.estimate_bases(floats, frames, at, core_model(model, backend), settings)
    return bases.reshape(len(rows), 2 * len(at), 4)
