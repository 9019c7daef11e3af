"""Merges neighbouring pieces of a set, the closest first, unless a valley lies between them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from trajkit._common.positions import groups_of
from trajkit._common.types import Indices, Values
from trajkit.routes.cluster.valleys import across_valley

# A piece may merge with this many of its nearest others.
_NEIGHBOURS = 2


def merge_pieces(
    squares: Values, pieces: Indices, resolution: float, linked: NDArray[np.bool_] | None = None
) -> Indices:
    """Labels from 0, given squared distances. Two pieces stay apart unless some of their members are `linked`."""
    groups = groups_of(pieces)
    if len(groups) < 2:
        return pieces
    members = np.eye(len(groups))[pieces]
    sums, sizes = members.T @ squares @ members, members.sum(axis=0)
    touching = np.ones(sums.shape, dtype=bool) if linked is None else members.T @ linked @ members > 0
    np.fill_diagonal(touching, False)
    untested = touching.copy()
    costs = _costs(sums, sizes, touching, untested)
    while costs.min() < np.inf:
        i, j = divmod(int(costs.argmin()), len(groups))
        both = np.concatenate([groups[i], groups[j]])
        beyond = across_valley(squares[np.ix_(both, both)], len(groups[i]), resolution)
        if beyond is not None:
            # The few members that change sides hardly move the centres.
            groups[i], groups[j] = both[~beyond], both[beyond]
            untested[[i, j], [j, i]], costs[[i, j], [j, i]] = False, np.inf
            continue
        groups[i], groups[j], sizes[i] = both, both[:0], sizes[i] + sizes[j]
        for table in (sums, sums.T, touching, touching.T):
            table[i] += table[j]
        touching[j] = touching[:, j] = touching[i, i] = False
        untested[i] = untested[:, i] = True
        costs = _costs(sums, sizes, touching, untested)
    labels = np.empty_like(pieces)
    for label, group in enumerate(group for group in groups if len(group)):
        labels[group] = label
    return labels


def _costs(sums: Values, sizes: Values, touching: NDArray[np.bool_], untested: NDArray[np.bool_]) -> Values:
    """Ward's, so that small pieces have grown before they are tested against large ones."""
    means = sums / np.outer(sizes, sizes)
    between_centres = np.where(touching, means - np.add.outer(means.diagonal(), means.diagonal()) / 2, np.inf)
    near = between_centres <= np.partition(between_centres, _NEIGHBOURS - 1)[:, _NEIGHBOURS - 1, None]
    return np.where((near | near.T) & untested, between_centres / np.add.outer(1 / sizes, 1 / sizes), np.inf)
