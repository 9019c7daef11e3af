"""What `cluster` was asked for, and its form for the core."""

import math
from dataclasses import dataclass, field

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.scalars import as_count, check_choice
from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.arguments import Step
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.measure import Options, for_core

LINKAGES = ("single", "complete", "average", "weighted", "ward")


@dataclass(frozen=True)
class ClusterSettings:
    """The arguments of `cluster`, the step aside. `options` are those of the measure."""

    method: str = "spectral"
    metric: str = "auto"
    n_clusters: int | None = None
    min_cluster_size: int | None = None
    options: Options = field(default_factory=Options)
    threads: int | None = None

    def __post_init__(self) -> None:
        method, count, least = self.method, self.n_clusters, self.min_cluster_size
        check_choice("method", method, ("spectral", "hdbscan", *LINKAGES))
        if count is not None:
            as_count("n_clusters", count, 1, _core.max_method_routes if method in LINKAGES else 2**62)
            if method == "hdbscan":
                raise ValueError(f"n_clusters is {count}, but hdbscan finds its own count; choose another method")
        if least is not None:
            as_count("min_cluster_size", least, 2, math.inf)
            if method != "hdbscan":
                raise ValueError(f"min_cluster_size is {least}, but only hdbscan has one")

    @property
    def base_metric(self) -> str:
        """The name of the measure, which is "pbmed" for "auto"."""
        return "pbmed" if self.metric == "auto" else self.metric

    def _for_core(self, trips: Trajectories, step: Step) -> tuple[_core.Trajectories, _core.ClusterOptions]:
        measure, (native,) = for_core(self.base_metric, step, self.options, trips)
        count = None if self.n_clusters is None else int(self.n_clusters)
        method = None if self.method == "spectral" else self._other_method
        return native, _core.ClusterOptions(count, measure, self.metric == "auto", method)

    def _other_method(self, distances: Values, by_default: Indices, count: int | None) -> Indices:
        from trajkit.routes.cluster.methods import cut_linkage, dense_groups

        if self.method == "hdbscan":
            return dense_groups(distances, self.min_cluster_size)
        return cut_linkage(distances, self.method, count, by_default)


def cluster_distances(trips: Trajectories, settings: ClusterSettings) -> Values:
    """The square matrix that `cluster` works on, for trajectories that are at their step already."""
    with execution(settings.threads) as running:
        return _core.cluster_distances(*settings._for_core(trips, None), running)
