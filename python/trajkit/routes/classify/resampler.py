"""Resampling as a step of a pipeline."""

from typing import Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from trajkit.routes.geometry.arguments import SetLike, Step, as_set, as_set_like
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.preprocess.resample import resample, resolve_step


class Resampler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`resample` as a scikit-learn transformer. With "auto" it keeps the step of its training set, as `step_`.

    >>> resampler = Resampler().fit([[(0, 0), (640, 0)], [(0, 200), (640, 200)]])
    >>> resampler.transform([[(0, 0), (0, 100)]])
    <Trajectories: 1 with 6 points, planar 2-D, step 20>
    """

    def __init__(self, step: Step = "auto", *, threads: int | None = None) -> None:
        self.step = step
        self.threads = threads

    def fit(self, X: SetLike, y: object = None) -> Self:
        """Settles the step on the trajectories `X`."""
        trips = as_set(X)
        self.step_ = resolve_step(trips, self.step, self.threads)
        self._frame = trips[:0]
        return self

    def transform(self, X: SetLike) -> Trajectories:
        """The trajectories, resampled at `step_`."""
        check_is_fitted(self)
        return resample(as_set_like(X, self._frame), self.step_, threads=self.threads)

    def fit_transform(self, X: SetLike, y: object = None) -> Trajectories:
        """Settles the step on the trajectories `X`, and resamples them at it."""
        # X may be an iterator, which can be read only once.
        trips = as_set(X)
        return self.fit(trips).transform(trips)
