"""The public face of clustering: its arguments and its result."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.scalars import as_word
from trajkit._common.types import Indices, Values
from trajkit.routes.cluster.settings import ClusterSettings
from trajkit.routes.geometry.arguments import SetLike, Step, as_set, as_set_like
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.measure import Options, as_options, takes_options


@dataclass(frozen=True, eq=False)
class Clustering:
    """The clusters that `cluster` has found, with their most typical members and the outliers.

    Attributes:
        labels: A cluster for each trajectory, numbered from 0 by falling size, or -1 for none.
        medoids: For each cluster, the position of the member that is nearest to the others.
        step: The step that was used, or None.
        outlier_scores: How far each trajectory is from its three nearest others, as a multiple of what is
            usual in its cluster: about 1 for an ordinary one. It is infinite for one that is shorter
            than the step, and for all if there is no cluster.
        n_too_short: How many got -1 for being shorter than the step. A smaller step takes them in.
        settings: What was asked for: `method`, `metric`, `n_clusters`, `min_cluster_size`, and the
            measure's `options`.
    """

    labels: Indices
    medoids: Indices
    step: float | None
    outlier_scores: Values = field(repr=False)
    n_too_short: int
    _roads: Indices = field(repr=False)
    settings: ClusterSettings = field(repr=False)
    _trips: Trajectories = field(repr=False)

    @property
    def method(self) -> str:
        """The name of the method that found the clusters."""
        return self.settings.method

    @property
    def n_clusters(self) -> int:
        """The number of clusters, not counting the label -1."""
        return len(self.medoids)

    @property
    def outliers(self) -> Indices:
        """The positions of all that have a finite outlier score, from the highest score down."""
        order = np.argsort(-self.outlier_scores, kind="stable")
        return order[np.isfinite(self.outlier_scores[order])]

    def assign(self, trajectories: SetLike) -> Indices:
        """Gives each new trajectory the label of its nearest member, or -1 if it is like none.

        >>> cluster([[(0, y), (500, y)] for y in (0, 1, 2, 80, 81)]).assign([[(0, 79), (500, 83)], [(0, 0), (0, 500)]])
        array([ 1, -1])
        """
        native, _ = self.settings._for_core(as_set_like(trajectories, self._trips), self.step)
        with execution(self.settings.threads) as running:
            return self._assigner.assign(native, running)

    @cached_property
    def _assigner(self) -> _core.ClusterAssigner:
        found = _core.Clustering(self.labels, self.medoids, self._roads, self.outlier_scores, self.step)
        with execution(self.settings.threads) as running:
            return _core.ClusterAssigner(*self.settings._for_core(self._trips, self.step), found, running)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_assigner"}

    def _columns(self) -> dict[str, NDArray[Any]]:
        is_medoid = np.isin(np.arange(len(self.labels)), self.medoids)
        return {"cluster": self.labels, "is_medoid": is_medoid, "outlier_score": self.outlier_scores}


@takes_options
def cluster(
    trajectories: SetLike,
    n_clusters: int | None = None,
    *,
    method: str = "spectral",
    metric: str = "auto",
    step: Step = "auto",
    min_cluster_size: int | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Clustering:
    """Groups routes that are alike. The groups do not depend on the order of the trajectories.

    Args:
        n_clusters: Without it a count is found, and routes that are like no others get the label -1. With
            it, those join the cluster of their nearest neighbour, unless they are far from all and a
            cluster is to spare. A trajectory shorter than the step always gets -1.
        method: "spectral", the normalised cut of a neighbour graph; "hdbscan"; or the linkage of
            agglomerative clustering: "single", "complete", "average", "weighted" or "ward".
        metric: Any of `distance`, or "auto". That is `pbmed`, except that routes which go back and forth
            are alike whatever their number of laps, and that the spectral method also parts lanes.
        min_cluster_size: For "hdbscan". It is 5 by default, or less in a set of under 20.

    Other options are as for `pdist`.

    >>> lanes = [[(0, y), (500, y)] for y in (0, 1, 2, 3, 80, 81, 82)]
    >>> cluster(lanes).labels.tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """
    method, metric = as_word("method", method), as_word("metric", metric)
    settings = ClusterSettings(method, metric, n_clusters, min_cluster_size, as_options(options), threads)
    trips = as_set(trajectories)._without_times()._to_compare(options.get("either_direction"))
    with execution(threads) as running:
        return Clustering(*_core.cluster(*settings._for_core(trips, step), running), settings, trips)
