"""Agglomerative clustering from SciPy and HDBSCAN from scikit-learn, on a full matrix."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from trajkit._common.types import Indices, Values

# A branch counts from this share of the mean cluster's size, or single linkage would spend the count on strays.
_LEAST_SHARE = 0.1
# HDBSCAN's least cluster: scikit-learn's default, or this share of a smaller set.
_LEAST_DENSE, _DENSE_SHARE = 5, 0.25


def cut_linkage(distances: Values, method: str, count: int | None, known: Indices) -> Indices:
    """Cuts the tree as high as leaves `count` branches of some size. Routes on smaller ones join their nearest.

    A branch that holds the whole of one of the `known` groups counts however small it is. Without a count, there
    are as many as of those.
    """
    _, groups, sizes = np.unique(known, return_inverse=True, return_counts=True)
    size, count = len(distances), count or len(sizes)
    if count <= 1:
        return np.zeros(size, dtype=np.int64)
    tree = linkage(squareform(distances, checks=False), method)
    children = tree[:, :2].astype(np.int64)
    # Of the leaves and then of each merge. A branch counts from a weight of 1, less rounding.
    weights, least = np.empty(2 * size - 1), 1 - 1e-9
    weights[:size] = np.maximum(count / (_LEAST_SHARE * size), 1 / sizes[groups])
    for merge, pair in enumerate(children):
        weights[size + merge] = weights[pair].sum()
    while True:
        counts = weights >= least
        # How many branches count after each number of merges. Once every leaf does, every number occurs.
        branches = np.cumsum([counts[:size].sum(), *(counts[size:] - counts[children].sum(axis=1))])
        if count in branches:
            break
        least /= 2
    # With its rank as the height of each merge, the tree can be cut between two that tie.
    tree[:, 2] = np.arange(1, size)
    labels = fcluster(tree, np.flatnonzero(branches == count)[-1], "distance") - 1
    kept = np.bincount(labels, weights[:size]) >= least
    anchors, strays = np.flatnonzero(kept[labels]), np.flatnonzero(~kept[labels])
    labels[strays] = labels[anchors[distances[np.ix_(strays, anchors)].argmin(axis=1)]]
    return np.asarray(labels, dtype=np.int64)


def dense_groups(distances: Values, least_size: int | None) -> Indices:
    """HDBSCAN's labels. A set that it cannot part is one cluster, if it is large enough."""
    from sklearn.cluster import HDBSCAN

    size = len(distances)
    least = least_size or int(np.clip(_DENSE_SHARE * size, 2, _LEAST_DENSE))
    if size >= 2 * least:
        labels = HDBSCAN(least, metric="precomputed", copy=False).fit_predict(distances)
        if labels.max() >= 0:
            return np.asarray(labels, dtype=np.int64)
    return np.full(size, 0 if size >= (least_size or 1) else -1)
