"""Labels from a full matrix: odd routes are set aside, and the others are clustered."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from trajkit.routes.cluster.likeness import Likeness, Routes
from trajkit.routes.cluster.pieces import merge_pieces
from trajkit.routes.cluster.plan import Plan
from trajkit.routes.cluster.spectral import Grain, Spectrum, merge
from trajkit.routes.cluster.trees import cut_linkage, dense_groups

# A route needs this many others that are alike to be part of a cluster; one will do in a small set.
COMPANIONS, _SMALL_SET = 2, 20
# Odd routes that are this many times farther from all clusters than any cluster is wide may have a
# cluster of their own, if a given count leaves one to spare.
_FAR = 3
# Clusters that come within this share of the limit for being alike need a valley to stay apart.
_CLOSE = 0.05
# Some member of a cluster must be like more than this share of it.
_COHERENT = 0.5


class Fit:
    """Labels have -1 for the odd routes. `natural` holds those that the set itself suggests."""

    def __init__(self, likeness: Likeness, routes: Routes, grain: Grain, plan: Plan) -> None:
        distances, resolution = likeness.among(routes), likeness.resolution(routes)
        alike = likeness.alike(distances, routes, routes)
        regular = _have_companions(alike)
        if plan.count is not None and regular.sum() < max(plan.count, len(regular) / 2):
            regular[:], alike = True, np.ones_like(alike)
        self._all, self._alike, self._resolution, self._plan = distances, alike, resolution, plan
        self._regular, self._kept = regular, np.ix_(regular, regular)
        self.natural = np.full(len(regular), -1)
        if plan.method == "hdbscan":
            return
        kept = distances[self._kept]
        self._spectrum = Spectrum(kept, alike[self._kept], grain[regular])
        self.natural[regular] = self._spectrum.labels(self._spectrum.natural_count)
        if plan.count is None:
            if grain.is_fine:
                # At a fine grain, chance gaps within one bundle show in the eigenvalues too.
                close = likeness.alike(distances / _CLOSE, routes, routes)[self._kept]
                self.natural[regular] = merge_pieces(kept**2, self.natural[regular], resolution, close)
            _split_chains(distances, alike, self.natural, grain)

    def labels(self, lanes: NDArray[np.int64] | None) -> NDArray[np.int64]:
        """`lanes` parts the natural clusters further. A given count is spent on that first."""
        plan, labels = self._plan, (self.natural if lanes is None else lanes).copy()
        if plan.method == "hdbscan":
            labels[self._regular] = dense_groups(self._all[self._kept], plan.least_size, self._resolution)
            return labels
        found = labels.max(initial=-1) + 1
        if found == 0 or (plan.method, plan.count) == ("spectral", None):
            return labels
        count = plan.count or found
        far = _far_groups(self._all, self._alike, self.natural)[: count - found] if count > found else []
        labels[self._regular] = self._cut(count - len(far), labels[self._regular], lanes is not None)
        for label, group in enumerate(far, count - len(far)):
            labels[group] = label
        return labels

    def _cut(self, count: int, found: NDArray[np.int64], with_lanes: bool) -> NDArray[np.int64]:
        distances = self._all[self._kept]
        if self._plan.method != "spectral":
            return cut_linkage(distances, self._plan.method, count, found)
        if not with_lanes:
            return self._spectrum.labels(count)
        if found.max() + 1 >= count:
            return merge(distances, found, count)
        linked = self._alike[self._kept] & (found[:, None] == found)
        return Spectrum(distances, linked, Grain.fine(len(found), self._resolution)).labels(count)


def _split_chains(
    distances: NDArray[np.float64], alike: NDArray[np.bool_], labels: NDArray[np.int64], grain: Grain
) -> None:
    """Cuts up each cluster that has no member which is like most of it.

    Where routes shade into each other, as taxi trips do, there is no gap, and all would be one.
    """
    pending = list(range(labels.max(initial=-1) + 1))
    while pending:
        label = pending.pop()
        members = np.flatnonzero(labels == label)
        among = np.ix_(members, members)
        if alike[among].mean(axis=1).max() > _COHERENT:
            continue
        spectrum = Spectrum(distances[among], alike[among], grain[members])
        count, first = max(spectrum.natural_count, 2), labels.max() + 1
        parts = spectrum.labels(count)
        labels[members] = np.where(parts == 0, label, first + parts - 1)
        pending += [label, *range(first, first + count - 1)]


def _far_groups(
    distances: NDArray[np.float64], alike: NDArray[np.bool_], labels: NDArray[np.int64]
) -> list[NDArray[np.int64]]:
    """The groups of odd routes that lie far from every cluster, the largest and then the farthest first."""
    width = distances.max(where=(labels[:, None] == labels) & (labels >= 0), initial=0)
    gaps = distances.min(axis=1, where=labels >= 0, initial=np.inf)
    far = np.flatnonzero(gaps > _FAR * width)
    count, parts = connected_components(alike[np.ix_(far, far)], directed=False)
    return sorted((far[parts == part] for part in range(count)), key=lambda group: (-len(group), -gaps[group].min()))


def _have_companions(alike: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The largest subset in which every route has enough others that are alike."""
    needed = min(COMPANIONS if len(alike) >= _SMALL_SET else 1, len(alike) - 1)
    companions = alike.sum(axis=1) - 1
    regular = np.ones(len(alike), dtype=bool)
    while (lonely := regular & (companions < needed)).any():
        regular &= ~lonely
        companions -= alike[lonely].sum(axis=0)
    return regular
