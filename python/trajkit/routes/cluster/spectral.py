"""Spectral clustering of a distance matrix, with a local scale for each item and an eigengap.

The constants were chosen on the junctions of benchmarks/made_routes.py, and on the highway and taxi generators.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.linalg import eigh, qr, svd
from scipy.spatial.distance import squareform

# An item's scale is the distance to its k-th neighbour, with k = sqrt(n) up to this.
_MOST_NEIGHBOURS = 7
# Fine affinity falls off this much faster than the bell of that scale, so that a thin bridge weighs little.
_SHARPNESS = 2
# Coarse scales are at least this share of a route's size.
_COARSE = 0.05
# Gaps are ratios of eigenvalues with this added, so that all well-parted groups count alike.
_GAP_FLOOR = 0.01
# Keeps an item that is far from all others from having no weight at all.
_BACKGROUND = 1e-9
# Groups whose eigenvalue is below this are as good as unconnected.
_UNCONNECTED = 1e-4


@dataclass(frozen=True)
class Grain:
    """How fine a difference may part clusters."""

    floors: NDArray[np.float64]  # the least scale of each item
    is_fine: bool

    @classmethod
    def fine(cls, count: int, resolution: float) -> Grain:
        return cls(np.full(count, resolution), True)

    @classmethod
    def coarse(cls, sizes: NDArray[np.float64], resolution: float) -> Grain:
        """Leaves small differences to the search for lanes, which ragged ends do not mislead."""
        return cls(np.maximum(_COARSE * sizes, resolution), False)

    def __getitem__(self, chosen: NDArray[np.int64] | NDArray[np.bool_]) -> Grain:
        return Grain(self.floors[chosen], self.is_fine)


class Spectrum:
    """The eigenvectors of a set, from which any number of clusters can be cut. Only `linked` pairs attract."""

    def __init__(self, distances: NDArray[np.float64], linked: NDArray[np.bool_], grain: Grain) -> None:
        size = len(distances)
        self._distances, self._vectors = distances, np.eye(size)
        self.natural_count = self._unconnected = min(size, 1)
        if size < 3:
            return
        neighbour = min(round(np.sqrt(size)), _MOST_NEIGHBOURS)
        nearest = np.partition(np.where(linked, distances, np.inf), neighbour, axis=1)[:, : neighbour + 1]
        scales = np.maximum(np.max(nearest, axis=1, where=np.isfinite(nearest), initial=0), grain.floors)
        sharpness = _SHARPNESS if grain.is_fine else 1
        affinity = linked * np.exp(-sharpness * (distances / scales) * (distances / scales[:, None]))
        affinity += _BACKGROUND / size
        np.fill_diagonal(affinity, 0)
        weights = affinity.sum(axis=1) ** -0.5
        # Divide and conquer copes with the many equal eigenvalues that separate groups bring.
        values, self._vectors = eigh(affinity * weights * weights[:, None], driver="evd", overwrite_a=True)
        laplacian = np.maximum(1 - values[::-1][: size // 2 + 1], 0)
        self.natural_count = int(np.diff(np.log(laplacian + _GAP_FLOOR)).argmax()) + 1
        self._unconnected = int(np.count_nonzero(laplacian < _UNCONNECTED))

    def labels(self, count: int) -> NDArray[np.int64]:
        if count <= 1:
            return np.zeros(len(self._distances), dtype=np.int64)
        # The eigenvectors cannot say which of several unconnected groups are the closest.
        labels = _nearest_axes(self._vectors[:, -max(count, self._unconnected) :])
        return merge(self._distances, labels, count) if self._unconnected > count else labels


def merge(distances: NDArray[np.float64], labels: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Ward's method, with each item standing for its whole cluster."""
    shares = np.eye(labels.max() + 1)[labels] / np.bincount(labels)
    means = shares.T @ distances @ shares
    np.fill_diagonal(means, 0)
    tree = linkage(squareform(means[np.ix_(labels, labels)], checks=False), "ward")
    return np.asarray(cut_tree(tree, n_clusters=count).ravel(), dtype=np.int64)


def _nearest_axes(vectors: NDArray[np.float64]) -> NDArray[np.int64]:
    """Rotates the most distinct rows onto the axes, which needs no random start, unlike k-means."""
    count = vectors.shape[1]
    pivots = qr(vectors.T, mode="r", pivoting=True)[1][:count]
    left, _, right = svd(vectors[pivots].T)
    labels: NDArray[np.int64] = np.abs(vectors @ (left @ right)).argmax(axis=1)
    # No cluster is left empty.
    labels[pivots] = np.arange(count)
    return labels
