"""The public face of clustering: its arguments and its result."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from trajkit._common.scalars import as_word
from trajkit._common.types import Indices, Values
from trajkit.routes.cluster.plan import Plan
from trajkit.routes.geometry.arguments import SetLike, Step, as_set, as_set_like
from trajkit.routes.geometry.copies import first_copies
from trajkit.routes.measures.measure import Options, as_measure, as_options, step_for, takes_options
from trajkit.routes.preprocess.resample import resample

if TYPE_CHECKING:
    from trajkit.routes.cluster.members import Members

# Exact copies count as one, unless there are this many of them, or the set has fewer different routes than this.
_MANY = 8


@dataclass(frozen=True, eq=False)
class Clustering:
    """The clusters that `cluster` has found, with their most typical members and the outliers.

    Attributes:
        labels: A cluster for each trajectory, numbered from 0 by falling size, or -1 for none.
        medoids: For each cluster, the position of the member that is nearest to the others.
        step: The step that was used, or None.
        outlier_scores: How far each trajectory is from its nearest members of a cluster, as a multiple
            of what is usual there: about 1 for an ordinary one. It is infinite for one that is shorter
            than the step, and for all if there is no cluster.
        n_too_short: How many got -1 for being shorter than the step. A smaller step takes them in.
    """

    labels: Indices
    medoids: Indices
    step: float | None
    outlier_scores: Values = field(repr=False)
    n_too_short: int
    _members: Members = field(repr=False)
    _plan: Plan = field(repr=False)

    @property
    def method(self) -> str:
        """The name of the method that found the clusters."""
        return self._plan.method

    @property
    def n_clusters(self) -> int:
        """The number of clusters, not counting the label -1."""
        return len(self.medoids)

    def assign(self, trajectories: SetLike) -> Indices:
        """Gives each new trajectory the label of its nearest member, or -1 if it is like none.

        >>> cluster([[(0, y), (500, y)] for y in (0, 1, 2, 80, 81)]).assign([[(0, 79), (500, 83)], [(0, 0), (0, 500)]])
        array([ 1, -1])
        """
        from trajkit.routes.cluster.likeness import Routes

        trips = resample(as_set_like(trajectories, self._members.routes.trips), self.step)
        labels, usable = np.full(len(trips), -1), np.flatnonzero(trips.counts > 1)
        labels[usable], _ = self._members.place(Routes.of(trips[usable]), alike_only=True)
        return labels

    def _oddest(self) -> Indices:
        """Those that have an outlier score, from the highest down."""
        order = np.argsort(-self.outlier_scores, kind="stable")
        return order[np.isfinite(self.outlier_scores[order])]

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
    """Groups routes that are alike. Nothing in it is left to chance.

    Args:
        n_clusters: Without it a count is found, and routes that are like no others get the label -1. With
            it, those join the cluster of their nearest neighbour, unless they are far from all and a
            cluster is to spare. A trajectory shorter than the step always gets -1.
        method: "spectral", "hdbscan", or the linkage of agglomerative clustering: "single", "complete",
            "average", "weighted" or "ward".
        metric: Any of `distance`, or "auto". That is `pbmed`, except that routes which go back and forth
            are alike whatever their number of laps, and that the spectral method also parts lanes.
        min_cluster_size: For "hdbscan". It is 5 by default, or less in a set of under 20.

    Other options are as for `pdist`.

    >>> lanes = [[(0, y), (500, y)] for y in (0, 1, 2, 3, 80, 81, 82)]
    >>> cluster(lanes).labels.tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """
    from trajkit.routes.cluster.groups import find_members
    from trajkit.routes.cluster.likeness import Likeness, Routes
    from trajkit.routes.cluster.summary import summarise

    plan = Plan(as_word("method", method), n_clusters, min_cluster_size)
    likeness = Likeness(as_word("metric", metric), as_options(options), threads)
    as_measure(likeness.base_metric, step, options)
    trips = resample(as_set(trajectories)._without_times(), step_for(metric, step), threads=threads)
    trips = trips._to_compare(options.get("either_direction"))
    usable = np.flatnonzero(trips.counts > 1)
    if n_clusters is not None and n_clusters > len(usable):
        short = f", with {len(trips) - len(usable)} more that are not a step long" if len(usable) < len(trips) else ""
        raise ValueError(f"n_clusters is {n_clusters}, above the count of trajectories, which is {len(usable)}{short}")
    kept, stand_ins = _without_copies(first_copies(trips)[usable], n_clusters)
    members = find_members(likeness, Routes.of(trips[usable[kept]]), np.bincount(stand_ins), plan)
    medoids, own_scores = summarise(likeness, members.routes, members.labels)
    labels, scores = np.full(len(trips), -1), np.full(len(trips), np.inf)
    labels[usable], scores[usable] = members.labels[stand_ins], own_scores[stand_ins]
    return Clustering(labels, usable[kept[medoids]], trips.step, scores, len(trips) - len(usable), members, plan)


def _without_copies(originals: Indices, n_clusters: int | None) -> tuple[Indices, Indices]:
    """The positions to cluster, and for each trajectory the one among those that stands for it."""
    _, firsts, kinds, counts = np.unique(originals, return_index=True, return_inverse=True, return_counts=True)
    itself = (counts[kinds] >= _MANY) | (len(firsts) < max(_MANY, n_clusters or 0))
    return np.unique(np.where(itself, np.arange(len(kinds)), firsts[kinds]), return_inverse=True)
