"""Labels from a full matrix: odd routes are set aside, and the others clustered spectrally."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from trajkit._clustering._spectral import Spectrum

# A route needs this many others that are alike to be part of a cluster; one will do in a small set.
_COMPANIONS, _SMALL_SET = 2, 20
# Odd routes that are this many times farther from all clusters than any cluster is wide may have a
# cluster of their own, if a given count leaves one to spare.
_FAR = 3
# Some member of a cluster must be like more than this share of it.
_COHERENT = 0.5


def fit_labels(
    distances: NDArray[np.float64], alike: NDArray[np.bool_], count: int | None, least_scale: float
) -> NDArray[np.int64]:
    """Labels, with -1 for the odd routes."""
    regular = _have_companions(alike)
    if count is not None and regular.sum() < max(count, len(regular) / 2):
        regular[:], alike = True, np.ones_like(alike)
    kept = np.ix_(regular, regular)
    spectrum = Spectrum(distances[kept], alike[kept], least_scale)
    labels = np.full(len(regular), -1)
    labels[regular] = spectrum.labels(spectrum.natural_count)
    if count is None:
        _split_chains(distances, alike, labels, least_scale)
    else:
        far = _far_groups(distances, alike, labels)[: max(count - spectrum.natural_count, 0)]
        labels[regular] = spectrum.labels(count - len(far))
        for label, group in enumerate(far, count - len(far)):
            labels[group] = label
    return labels


def _split_chains(
    distances: NDArray[np.float64], alike: NDArray[np.bool_], labels: NDArray[np.int64], least_scale: float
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
        spectrum = Spectrum(distances[among], alike[among], least_scale)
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
    needed = min(_COMPANIONS if len(alike) >= _SMALL_SET else 1, len(alike) - 1)
    companions = alike.sum(axis=1) - 1
    regular = np.ones(len(alike), dtype=bool)
    while (lonely := regular & (companions < needed)).any():
        regular &= ~lonely
        companions -= alike[lonely].sum(axis=0)
    return regular
