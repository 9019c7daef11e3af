"""Fits clusters on a set or a sample of it, and assigns what is left."""

from __future__ import annotations

import operator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trajkit._arguments import SetLike, Step
from trajkit._clustering._likeness import Likeness
from trajkit._resample import resample

# The eigenvectors of this many trajectories take a few seconds. The rest of a larger set is assigned.
_MAX_FITTED = 3000
# Rows of distances that are held at a time while assigning.
_BLOCK = 4000
# Differences under this share of a step are rounding, and part nothing.
_RESOLUTION = 0.01


@dataclass(frozen=True, eq=False)
class Clustering:
    """The result of `cluster`.

    Attributes:
        labels: A cluster for each trajectory, numbered from 0 by falling size, or -1 for none.
        medoids: For each cluster, the position of the member that is nearest to the others.
        step: The step that was used, or None.
    """

    labels: NDArray[np.int64]
    medoids: NDArray[np.int64]
    step: float | None

    @property
    def n_clusters(self) -> int:
        return len(self.medoids)


def cluster(
    trajectories: SetLike,
    n_clusters: int | None = None,
    *,
    metric: str = "auto",
    step: Step = "auto",
    either_direction: bool = False,
    threads: int | None = None,
) -> Clustering:
    """Groups routes by spectral clustering of their distances. Nothing in it is left to chance.

    Without `n_clusters` it finds a count, and routes that are like no others get the label -1. With a
    count, those join the cluster of their nearest neighbour, unless they are far from all and a cluster
    is to spare. A trajectory shorter than the step always gets -1.

    The metric "auto" is `pbmed`, except that routes which go back and forth are alike whatever their
    number of laps. Other options are as for `pdist`.

    >>> lanes = [[(0, y), (500, y)] for y in (0, 1, 2, 3, 80, 81, 82)]
    >>> cluster(lanes).labels.tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """
    from trajkit._clustering._fit import fit_labels

    trips = resample(trajectories, step, threads=threads)
    usable = np.flatnonzero(trips.counts > 1)
    _check_count(n_clusters, len(usable), len(trips))
    likeness = Likeness(trips, str(metric), either_direction, threads)
    # Seeded and not evenly spaced, which would miss routes in a file that takes them in turn.
    fitted = np.sort(np.random.default_rng(0).permutation(usable)[:_MAX_FITTED])
    distances = likeness.among(fitted)
    # A route and its exact reverse are resampled from opposite ends, and differ by up to a step.
    resolution = (1 if either_direction else _RESOLUTION) * (trips.step or 0)
    least_scale = resolution or 1e-9 * distances.max(initial=0) or 1.0
    labels = np.full(len(trips), -1)
    labels[fitted] = fit_labels(distances, likeness.alike(distances, fitted, fitted), n_clusters, least_scale)
    core, medoids = fitted[labels[fitted] >= 0], fitted[_medoids(distances, labels[fitted])]

    rest = np.setdiff1d(usable, core)
    for start in range(0, len(rest) if len(core) else 0, _BLOCK):
        block = rest[start : start + _BLOCK]
        gaps = likeness.between(block, core)
        if n_clusters is None:
            gaps[~likeness.alike(gaps, block, core)] = np.inf
        labels[block] = np.where(np.isfinite(gaps.min(axis=1)), labels[core[gaps.argmin(axis=1)]], -1)
    return _by_falling_size(labels, medoids, trips.step)


def _check_count(n_clusters: int | None, usable: int, total: int) -> None:
    if n_clusters is None:
        return
    if operator.index(n_clusters) < 1:
        raise ValueError(f"n_clusters is {n_clusters}; it must be positive, or None to find it")
    if n_clusters > usable:
        raise ValueError(f"n_clusters is {n_clusters}, but only {usable} of {total} trajectories are a step long")
    if n_clusters > _MAX_FITTED:
        raise ValueError(f"n_clusters is {n_clusters}, above the limit of {_MAX_FITTED}")


def _medoids(distances: NDArray[np.float64], labels: NDArray[np.int64]) -> NDArray[np.int64]:
    groups = (np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0]))
    return np.array([group[distances[np.ix_(group, group)].sum(axis=1).argmin()] for group in groups], dtype=np.int64)


def _by_falling_size(labels: NDArray[np.int64], medoids: NDArray[np.int64], step: float | None) -> Clustering:
    _, firsts, sizes = np.unique(labels[labels >= 0], return_index=True, return_counts=True)
    order = np.lexsort((firsts, -sizes))
    # The label -1 picks the last entry, and stays as it is.
    renamed = np.append(np.argsort(order), -1)
    return Clustering(renamed[labels], medoids[order], step)
