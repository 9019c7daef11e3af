"""Groups tracks by motion."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.scalars import as_count, check_choice
from trajkit._common.types import Indices, Values
from trajkit.motion.layout import arrange
from trajkit.motion.model import Backend, ModelLike, core_model
from trajkit.motion.tracks import own_rows

_METHODS = {"hybrid": _core.Method.hybrid, "geometry": _core.Method.geometry, "embedding": _core.Method.embedding}


class Segmentation:
    """The motions of a scene with P tracks and F frames.

    It keeps a copy of the tracks, and fits the subspaces when they or the residuals are first asked for.

    Attributes:
        labels: (P,) 0 for the background, and then from the largest motion down. -1 for a track that fits none, or is
            seen too little to tell.
        confidence: (P,) the probability of each label, -1 too. It is 0 for a track that is seen too little, and NaN
            under the method "embedding".
    """

    def __init__(
        self, labels: Indices, confidence: Values, rows: Values, model: _core.Model, threads: int | None
    ) -> None:
        self._labels, self._rows, self._model, self._threads = labels.copy(), rows, model, threads
        self.labels, self.confidence = labels, confidence

    @property
    def n_motions(self) -> int:
        """The number of motions, the background included."""
        return int(self._labels.max()) + 1

    @property
    def subspaces(self) -> Values:
        """An orthonormal basis of each motion's tracks, in an array of shape (n_motions, 2F, 4).

        Rows are x0, y0, x1, y1, ... in pixels. A motion with fewer than four tracks has zeros in the last columns.
        """
        return self._fit[0]

    @property
    def residuals(self) -> Values:
        """The root mean square distance in pixels from each track to its subspace, or NaN for the label -1."""
        return self._fit[1]

    @cached_property
    def _fit(self) -> tuple[Values, Values]:
        with execution(self._threads) as settings:
            bases, residuals = _core.fit_subspaces(self._rows, self._labels, self._model, settings)
        return np.reshape(bases, (-1, self._rows.shape[1], 4)), residuals

    def __repr__(self) -> str:
        unlabelled, *sizes = np.bincount(self._labels + 1).tolist()
        return f"Segmentation(n_motions={self.n_motions}, sizes={sizes}, unlabelled={unlabelled})"


def segment(
    tracks: ArrayLike,
    n_motions: int | None = None,
    *,
    visible: ArrayLike | None = None,
    occluded: ArrayLike | None = None,
    frames_first: bool | None = None,
    method: str | None = None,
    seed: int = 0,
    model: ModelLike = None,
    backend: Backend = "native",
    threads: int | None = None,
) -> Segmentation:
    """Groups point tracks by rigid motion. A clip that is much longer than its tracks last is taken in windows.

    Args:
        tracks: (P, F, 2) pixels of any image size, NaN where unseen; a placeholder such as 0 or -9999 is unseen too.
            F may be 2, for matches between two pictures.
        n_motions: How many, the background included. None estimates it.
        visible: For each point, whether it is seen, or the probability of that.
        occluded: The opposite, as TAP-Vid has it.
        frames_first: Whether `tracks` is (F, P, 2), as many trackers give it. None tells from how the points move.
        method: "hybrid", "geometry" or "embedding". None takes "hybrid", or "embedding" for a `model` that has no
            scene network, since only that method groups with it.
        seed: Picks the samples. The order of the tracks does not.
        model: A `Model`, or the path of a weights file. None takes the shipped model.
        backend: "native", or "libtorch" to run the model in the installed PyTorch's library.
        threads: None takes all cores. No result depends on it.

    >>> from trajkit.motion import synthetic_scene
    >>> tracks, truth = synthetic_scene(0, n_motions=2, n_tracks=200, n_frames=30)
    >>> found = segment(tracks)
    >>> found.labels.shape, found.subspaces.shape
    ((200,), (2, 60, 4))
    """
    if getattr(n_motions, "ndim", 0) > 0:
        raise ValueError("n_motions is an array; give a mask as visible=")
    options = segment_options(n_motions, method, seed, model, backend)
    rows = own_rows(arrange(tracks, visible, frames_first, occluded).tracks)
    with execution(threads) as settings:
        labels, confidence = _core.segment(rows, options, settings)
    return Segmentation(labels, confidence, rows, options.model, threads)


def segment_options(
    n_motions: int | None, method: str | None, seed: int, model: ModelLike, backend: Backend
) -> _core.SegmentOptions:
    network = core_model(model, backend)
    if method is None:
        method = "hybrid" if network.has_scene_network() else "embedding"
    check_choice("method", method, _METHODS)
    count = None if n_motions is None else as_count("n_motions", n_motions)
    return _core.SegmentOptions(count, as_count("seed", seed, 0), _METHODS[method], network)
