"""The most typical member of each cluster, and how odd each trajectory is."""

from __future__ import annotations

import numpy as np

from trajkit._common.positions import groups_of, sample
from trajkit._common.types import Indices, Values
from trajkit.routes.cluster.likeness import Likeness, Routes
from trajkit.routes.cluster.neighbourhood import Neighbourhood

# A trajectory's gap is its mean distance to this many neighbours, so that two strays do not vouch for each other.
_NEIGHBOURS = 3
# A larger cluster, or a larger set of all members, is stood for by a sample of this size.
_MAX_COMPARED = 3000


def summarise(likeness: Likeness, routes: Routes, labels: Indices) -> tuple[Indices, Values]:
    """Medoids, and outlier scores: each gap over the median gap in its cluster, or in all if that is larger."""
    groups, gaps, homes = groups_of(labels), np.full(len(routes), np.inf), labels.copy()
    medoids = np.empty(len(groups), dtype=np.int64)
    for label, group in enumerate(groups):
        chosen = sample(group, _MAX_COMPARED)
        distances, count = likeness.among(routes[chosen]), _count_among(chosen)
        medoids[label] = chosen[distances.sum(axis=1).argmin()]
        np.fill_diagonal(distances, np.inf)
        gaps[chosen] = np.partition(distances, count - 1, axis=1)[:, :count].mean(axis=1)
        if len(chosen) < len(group):
            rest = np.setdiff1d(group, chosen)
            gaps[rest], _ = _survey(likeness, routes, rest, chosen)
    if not groups:
        return medoids, gaps
    known = np.isfinite(gaps)
    least = max(np.median(gaps[known]) if known.any() else 0, likeness.resolution(routes))
    usual = np.array([max(np.median(gaps[group]), least) if len(group) > 1 else least for group in groups])

    # These have no cluster, or no fellow in it.
    alone, members = np.flatnonzero(~known), np.union1d(sample(np.flatnonzero(labels >= 0), _MAX_COMPARED), medoids)
    gaps[alone], nearest = _survey(likeness, routes, alone, members)
    homes[alone] = labels[nearest]
    return medoids, gaps / usual[homes] if len(routes) > 1 else np.zeros(1)


def _count_among(columns: Indices) -> int:
    return max(min(_NEIGHBOURS, len(columns) - 1), 1)


def _survey(likeness: Likeness, routes: Routes, rows: Indices, columns: Indices) -> tuple[Values, Indices]:
    """For each of `rows` among `columns`, itself aside: its gap, and its nearest."""
    places = np.full(len(routes), -1)
    places[columns] = np.arange(len(columns))
    gaps, nearest = Neighbourhood(likeness, routes[columns]).nearest(routes[rows], _count_among(columns), places[rows])
    return gaps.mean(axis=1), columns[nearest[:, 0]]
