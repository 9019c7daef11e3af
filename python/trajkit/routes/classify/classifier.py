"""Nearest-neighbour classification of routes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from trajkit._common.memory import require_room
from trajkit._common.scalars import as_count, as_size, as_word, check_choice, shown
from trajkit._common.scores import accuracy, as_labels
from trajkit._common.types import Indices, Values
from trajkit.routes.classify.labels import encode, with_unknown
from trajkit.routes.classify.nearest import Nearest
from trajkit.routes.classify.selection import select, usable
from trajkit.routes.geometry.arguments import SetLike, Step, as_set, as_set_like, fixed_step
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.distance import matrix
from trajkit.routes.measures.measure import MetricSpec, Options, as_measure, as_options, step_for
from trajkit.routes.preprocess.resample import resample, resolve_step


@dataclass(frozen=True, eq=False)
class Classification:
    """The result of `KNeighborsClassifier.classify`, with an entry for each query.

    Attributes:
        labels: What `predict` gives.
        distances: To the nearest training trajectory of the class that won, even if the label is unknown.
        margins: How much farther the nearest of any other class is. Near 0, two classes fit equally well.
            It can be negative if `n_neighbors` is above 1, and is infinite if there is no other class.
        neighbours: The position in the training set of the trajectory that `distances` refers to.
        rivals: The same for the nearest of any other class, or -1.
    """

    labels: NDArray[Any]
    distances: Values
    margins: Values
    neighbours: Indices
    rivals: Indices

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {"label": self.labels, "distance": self.distances, "margin": self.margins}


class KNeighborsClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Labels a route by a vote of its nearest known ones. A tie goes to the class with the nearest.

    Args:
        metric: Any of `distance`, or "auto". That picks between "pbmed" and "cbmed", and among steps
            unless one is given, by leave-one-out. It keeps "pbmed" where no other choice makes fewer mistakes.
        step: As for `cdist`.
        weights: "uniform", or "distance" to weigh each vote by the inverse of its distance.
        max_distance, min_margin: The label is unknown beyond this distance, or under this margin.
        unknown_label: By default "unknown" if the classes are text, and -1 if they are numbers.
        metric_params: The options of the measure, such as `{"epsilon": 20}` or `{"either_direction": True}`.

    Attributes:
        classes_: The labels that were seen, sorted.
        metric_, step_: What is used.
        n_too_short_: Training trajectories that "bmed" or "cbmed" leaves out, as shorter than the step.

    >>> known = [[(0, 0), (50, 0), (50, 50)], [(0, 0), (50, 0), (50, -50)]]
    >>> classifier = KNeighborsClassifier(max_distance=20).fit(known, ["left", "right"])
    >>> classifier.predict([[(0, 2), (48, 1), (49, 47)], [(0, 0), (100, 0)]]).tolist()
    ['left', 'unknown']
    """

    def __init__(
        self,
        n_neighbors: int = 1,
        metric: str = "auto",
        step: Step = "auto",
        *,
        weights: str = "uniform",
        max_distance: float | None = None,
        min_margin: float | None = None,
        unknown_label: object = None,
        metric_params: Options | None = None,
        threads: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.step = step
        self.weights = weights
        self.max_distance = max_distance
        self.min_margin = min_margin
        self.unknown_label = unknown_label
        self.metric_params = metric_params
        self.threads = threads

    def fit(self, X: SetLike, y: ArrayLike) -> Self:
        """Learns from the trajectories `X` and their labels `y`, and picks the measure and step if they are "auto"."""
        trips, metric = as_set(X), as_word("metric", self.metric)
        classes, numbers = encode(y, len(trips))
        if not isinstance(self.metric_params, Mapping | None):
            raise TypeError(f"metric_params is {shown(self.metric_params)}; it must be a dict of options, or None")
        options = as_options(self.metric_params or {})
        if metric == "auto" and any(
            value is not False for name, value in options.items() if name != "either_direction"
        ):
            raise ValueError('with the metric "auto", the only option is either_direction; name the metric')
        as_measure("pbmed" if metric == "auto" else metric, self.step, options)
        self._answers(classes)

        step = resolve_step(trips, step_for(metric, self.step), self.threads)
        if metric == "auto":
            free = self.step is not None and fixed_step(self.step) is None and trips.step is None
            metric, step = select(trips, numbers, step, free, options, self.threads)
        routes = resample(trips, step, threads=self.threads)
        kept = np.flatnonzero(usable(routes, metric))
        known = routes[kept] if len(kept) < len(routes) else routes
        _check_neighbours(self.n_neighbors, len(kept), len(trips) - len(kept))
        # Options that do not suit these trajectories fail here, and not at the first prediction.
        spec = MetricSpec(metric, options, self.threads)
        matrix(spec, None, known[:1], known if spec.measure.needs_equal_counts else known[:1])
        self._training, self._kept, self._numbers = routes, kept, numbers[kept]
        self._nearest = Nearest(known, spec)
        self.classes_, self.metric_, self.step_, self.n_too_short_ = classes, metric, step, len(trips) - len(kept)
        return self

    def classify(self, X: SetLike) -> Classification:
        """The label of each trajectory, with how well it fits and how clear the choice was."""
        queries = self._queries(X)
        winners, own, nearest = self._decide(queries)
        other, rivals = np.full(len(queries), np.inf), np.full(len(queries), -1)
        if self._numbers.min() < self._numbers.max():
            other, rivals = (found[:, 0] for found in self._nearest.search(queries, 1, (self._numbers, winners)))
        labels = self._labels(winners, own, other)
        return Classification(labels, own, other - own, self._kept[nearest], np.append(self._kept, -1)[rivals])

    def predict(self, X: SetLike) -> NDArray[Any]:
        """The label of each trajectory, or the label for unknown where a limit is not met."""
        if self.min_margin is not None:
            return self.classify(X).labels
        winners, own, _ = self._decide(self._queries(X))
        return self._labels(winners, own, own)

    def predict_proba(self, X: SetLike) -> Values:
        """Each class's share of the vote, in the order of `classes_`."""
        queries = self._queries(X)
        require_room(16 * len(queries) * len(self.classes_), "the table of shares", "ask for fewer at a time")
        gaps, neighbours = self._voters(queries)
        votes = np.zeros((len(queries), len(self.classes_)))
        np.put_along_axis(votes, self._numbers[neighbours], self._votes(gaps, neighbours), axis=1)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def score(self, X: SetLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of predictions that equal `y`. Unknown is wrong, unless that is the label in `y` too."""
        return accuracy(np.ravel(as_labels(y, "y")), self.predict(X), sample_weight)

    def kneighbors(
        self, X: SetLike | None = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Values, Indices] | Indices:
        """The distances to each trajectory's nearest, and their positions in the training set. Ties go to the first.

        Without `X`, the queries are the training trajectories, and none is its own neighbour.
        """
        check_is_fitted(self)
        queries = self._training if X is None else self._queries(X)
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        _check_neighbours(count, len(self._kept) - (X is None), self.n_too_short_)
        apart = (self._kept, np.arange(len(queries))) if X is None else None
        gaps, places = self._nearest.search(queries, count, apart)
        return (gaps, self._kept[places]) if return_distance else self._kept[places]

    def _queries(self, X: SetLike) -> Trajectories:
        check_is_fitted(self)
        return resample(as_set_like(X, self._nearest.routes), self.step_, threads=self.threads)

    def _voters(self, queries: Trajectories) -> tuple[Values, Indices]:
        _check_neighbours(self.n_neighbors, len(self._kept), self.n_too_short_)
        return self._nearest.search(queries, self.n_neighbors)

    def _decide(self, queries: Trajectories) -> tuple[Indices, Values, Indices]:
        """The class that wins for each query, and the distance and the position of its nearest."""
        gaps, neighbours = self._voters(queries)
        # The neighbours are in order, so of classes with as many votes the first is the nearest.
        won = np.arange(len(queries)), self._votes(gaps, neighbours).argmax(axis=1)
        return self._numbers[neighbours[won]], gaps[won], neighbours[won]

    def _labels(self, winners: Indices, own: Values, other: Values) -> NDArray[Any]:
        answers, unsure = self._answers(self.classes_), np.zeros(len(winners), dtype=bool)
        if self.max_distance is not None:
            unsure |= own > as_size("max_distance", self.max_distance)
        if self.min_margin is not None:
            unsure |= other - own < as_size("min_margin", self.min_margin)
        return answers[np.where(unsure, -1, winners)]

    def _votes(self, gaps: Values, neighbours: Indices) -> Values:
        """For each neighbour, those of its class."""
        weights = np.ones_like(gaps)
        if self.weights == "distance":
            # Relative to the nearest, so that exact matches share the whole vote.
            np.divide(gaps[:, :1], gaps, out=weights, where=gaps > 0)
        cells = np.arange(len(gaps))[:, None] * len(self.classes_) + self._numbers[neighbours]
        _, tallies = np.unique(cells.ravel(), return_inverse=True)
        return np.asarray(np.bincount(tallies, weights.ravel())[tallies], np.float64).reshape(gaps.shape)

    def _answers(self, classes: NDArray[Any]) -> NDArray[Any]:
        """The classes, and last the label for unknown if it may be needed. Checks the settings of the vote."""
        check_choice("weights", self.weights, ("uniform", "distance"))
        limits = {"max_distance": self.max_distance, "min_margin": self.min_margin}
        given = [as_size(name, limit) for name, limit in limits.items() if limit is not None]
        return with_unknown(classes, self.unknown_label) if given else classes


def _check_neighbours(count: int, known: int, too_short: int) -> None:
    if as_count("n_neighbors", count, most=math.inf) > known:
        raise ValueError(
            f"n_neighbors is {count}; it must be from 1 to {known:,}, the count of training trajectories to choose from"
            + (f" ({too_short:,} more are shorter than the step)" if too_short else "")
        )
