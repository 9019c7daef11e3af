"""A clustering in words and readable units, as the picture and the report show it."""

import numpy as np

from trajkit._common.positions import groups_of
from trajkit._common.units import counted
from trajkit.report.route_table import MAX_BUSIEST, amounts, on_one_line
from trajkit.routes.cluster.cluster import Clustering
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.trajectories import Trajectories


def cluster_outcome(found: Clustering) -> str:
    outcome = f"{counted(len(found.labels), 'trajectory', 'trajectories')} and {counted(found.n_clusters, 'cluster')}"
    return outcome + (f"; {found.n_too_short:,} shorter than the step" if found.n_too_short else "")


def cluster_columns(found: Clustering, trips: Trajectories) -> dict[str, list[str]]:
    """Of the largest clusters."""
    groups, lengths = groups_of(found.labels)[:MAX_BUSIEST], earth.lengths(trips)
    return {
        "cluster": list(map(str, range(len(groups)))),
        "medoid": list(map(on_one_line, trips.ids[found.medoids[:MAX_BUSIEST]])),
        "size": [f"{len(members):,}" for members in groups],
        "length": amounts((float(np.median(lengths[members])) for members in groups), "m" if trips.crs else None),
    }


def cluster_settings(found: Clustering, trips: Trajectories) -> dict[str, str]:
    asked = found.settings
    options = {
        name.replace("_", " "): str(value) for name, value in asked.options.items() if value not in (None, False)
    }
    return {
        "step": "none" if found.step is None else f"{found.step:.12g}{' m' if trips.crs else ''}",
        "measure": "auto (pbmed, with lanes parted and laps left aside)" if asked.metric == "auto" else asked.metric,
        **options,
        "method": found.method,
        "number of clusters": "found" if asked.n_clusters is None else "given",
        **({} if asked.min_cluster_size is None else {"least cluster size": str(asked.min_cluster_size)}),
    }
