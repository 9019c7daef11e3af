"""What the user has asked for."""

from __future__ import annotations

import math
from dataclasses import dataclass

from trajkit._common.scalars import as_count, check_choice

# The eigenvectors of this many trajectories take a few seconds.
MAX_FITTED = 3000
_METHODS = ("spectral", "hdbscan", "single", "complete", "average", "weighted", "ward")


@dataclass(frozen=True)
class Plan:
    method: str
    count: int | None
    least_size: int | None

    def __post_init__(self) -> None:
        method, count, least = self.method, self.count, self.least_size
        check_choice("method", method, _METHODS)
        if count is not None:
            as_count("n_clusters", count, 1, MAX_FITTED)
            if method == "hdbscan":
                raise ValueError(f"n_clusters is {count}, but hdbscan finds its own count; choose another method")
        if least is not None:
            as_count("min_cluster_size", least, 2, math.inf)
            if method != "hdbscan":
                raise ValueError(f"min_cluster_size is {least}, but only hdbscan has one")
