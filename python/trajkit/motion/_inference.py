"""The uses of the network. Each is one call into the core."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit._execution import execution
from trajkit.motion._model import Backend, ModelLike, core_model
from trajkit.motion._tracks import as_count, as_rows


class Segmentation:
    """The motions of a scene with P tracks and F frames.

    It keeps a copy of the tracks, and fits the subspaces when they or the residuals are first asked for.
    """

    def __init__(
        self, labels: NDArray[np.int64], rows: NDArray[np.float64], model: _core.Model, threads: int | None
    ) -> None:
        self._labels, self._rows, self._model, self._threads = labels.copy(), rows.copy(), model, threads
        self.labels = labels
        """(P,) from 0 for the largest motion. -1 for a track seen in fewer than two frames."""

    @property
    def n_motions(self) -> int:
        return int(self._labels.max()) + 1

    @property
    def subspaces(self) -> NDArray[np.float64]:
        """(n_motions, 2F, 4): orthonormal columns that span each motion's tracks, as x0, y0, x1, y1, ... in pixels.

        A motion with fewer than four tracks has zeros in the last columns.
        """
        return self._fit[0]

    @property
    def residuals(self) -> NDArray[np.float64]:
        """(P,) the root mean square distance in pixels from each track to its subspace. NaN for label -1."""
        return self._fit[1]

    @cached_property
    def _fit(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        with execution(self._threads) as settings:
            bases, residuals = _core.fit_subspaces(self._rows, self._labels, self._model, settings)
        return np.stack(bases), residuals

    def __repr__(self) -> str:
        unlabelled, *sizes = np.bincount(self._labels + 1).tolist()
        return f"Segmentation(n_motions={self.n_motions}, sizes={sizes}, unlabelled={unlabelled})"


def segment(
    tracks: ArrayLike,
    n_motions: int | None = None,
    *,
    method: str = "embedding",
    model: ModelLike = None,
    backend: Backend = "native",
    threads: int | None = None,
) -> Segmentation:
    """Groups point tracks by rigid motion.

    Args:
        tracks: (P, F, 2) pixels of any image size, NaN where unseen. F must be at least 3.
        n_motions: How many, the background included. None estimates a count from 1 to 6.
        method: "embedding": Ward's method on the features of `embed`, whitened.
        model: A `Model`, or the path of a weights file. None takes the shipped model.
        backend: "native", or "libtorch" to run the network in the installed PyTorch's library.
        threads: None takes all cores. No result depends on it.

    >>> from trajkit.motion import synthetic_scene
    >>> tracks, truth = synthetic_scene(0, n_motions=2, n_tracks=200, n_frames=30)
    >>> found = segment(tracks, 2)
    >>> found.labels.shape, found.subspaces.shape
    ((200,), (2, 60, 4))
    """
    if method != "embedding":
        raise ValueError(f'method is {method!r}; it must be "embedding"')
    count = None if n_motions is None else as_count("n_motions", n_motions)
    rows, network = as_rows(tracks), core_model(model, backend)
    with execution(threads) as settings:
        return Segmentation(_core.segment(rows, count, network, settings), rows, network, threads)


def embed(
    tracks: ArrayLike, *, model: ModelLike = None, backend: Backend = "native", threads: int | None = None
) -> NDArray[np.float32]:
    """A unit vector for each track, (P, 64), near those of the same motion. See `segment` for the arguments.

    Features can be compared within one scene only. A track seen in fewer than two frames gets NaN.
    """
    with execution(threads) as settings:
        return _core.embed(as_rows(tracks), core_model(model, backend), settings)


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
    rows = np.asarray(features, dtype=np.float32)
    at = np.asarray(np.arange(frames) if times is None else times, dtype=np.float64)
    if rows.ndim != 2 or at.ndim != 1:
        raise ValueError(f"features has shape {rows.shape} and times {at.shape}; they must be (P, 64) and (T,)")
    with execution(threads) as settings:
        bases = _core.estimate_bases(rows, frames, at, core_model(model, backend), settings)
    return bases.reshape(len(rows), 2 * len(at), 4)


def complete(
    tracks: ArrayLike, *, model: ModelLike = None, backend: Backend = "native", threads: int | None = None
) -> NDArray[np.float64]:
    """A copy of the tracks with their gaps filled, each from its own basis. See `segment` for the arguments.

    Seen entries never change. A track seen in fewer than three frames keeps its gaps.
    """
    with execution(threads) as settings:
        filled = _core.complete(as_rows(tracks), core_model(model, backend), settings)
    return filled.reshape(len(filled), -1, 2)
