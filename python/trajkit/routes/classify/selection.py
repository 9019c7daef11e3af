"""Picks a classifier's measure and step by leave-one-out.

The constants were chosen on the junctions of benchmarks/made_routes.py, and on the highway and taxi generators.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from trajkit._common.positions import sample
from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.distance import matrix
from trajkit.routes.measures.measure import MetricSpec, Options
from trajkit.routes.preprocess.resample import resample

# The first of each is the default. `bmed` never does much better than `cbmed`, and would only add lucky wins.
_METRICS = ("pbmed", "cbmed")
_STEP_FACTORS = (1, 0.25, 0.5, 2, 4)
# A finer step than the suggested one may give no more points than this on average.
_MAX_MEAN_POINTS = 1000
# Trajectories that are left out in turn, and further ones among which they find their neighbours.
_MAX_HELD_OUT, _MAX_OTHERS = 200, 800
# The loss rises from 0 to 1 with the ratio of the distances to the true class and to another, to this power.
# That tells apart candidates which make equally few mistakes on a small set.
_STEEPNESS = 4


def usable(routes: Trajectories, metric: str) -> NDArray[np.bool_]:
    """Under `bmed` and `cbmed`, a single point would match every route that passes it."""
    return routes.counts > (1 if metric in ("bmed", "cbmed") else 0)


def select(
    trips: Trajectories, classes: Indices, step: float | None, vary_step: bool, options: Options, threads: int | None
) -> tuple[str, float | None]:
    """It keeps `pbmed` at `step` unless another choice makes fewer mistakes."""
    distinct = _without_copies(trips)
    held_out = sample(distinct[np.bincount(classes[distinct])[classes[distinct]] > 1], _MAX_HELD_OUT)
    chosen = np.union1d(held_out, sample(distinct, _MAX_OTHERS))
    itself = held_out[:, None] == chosen
    same = classes[held_out, None] == classes[chosen]
    informative = (same & ~itself).any(axis=1) & ~same.all(axis=1)
    if not informative.any():
        return _METRICS[0], step
    itself, same, trips = itself[informative], same[informative], trips[chosen]

    scores = {}
    points = resample(trips, step, threads=threads).counts.mean()
    for factor in _STEP_FACTORS if vary_step else (1,):
        if factor < 1 and points / factor > _MAX_MEAN_POINTS:
            continue
        size = step and step * factor
        routes = resample(trips, size, threads=threads)
        for metric in _METRICS:
            distances = matrix(MetricSpec(metric, options, threads), None, routes[itself.argmax(axis=1)], routes)
            distances[itself | ~usable(routes, metric)] = np.inf
            scores[metric, size] = _mistakes_and_loss(distances, same)
    default = _METRICS[0], step
    better = [choice for choice, (mistakes, _) in scores.items() if mistakes < scores[default][0]]
    return min(better, key=lambda choice: scores[choice][1], default=default)


def _without_copies(trips: Trajectories) -> Indices:
    """The position of the first of each. A copy, as overlapping exports leave, would be its own nearest neighbour."""
    digests = [hashlib.sha256(rows.data).digest() for rows in np.split(trips._native.points, trips.offsets[1:-1])]
    return np.sort(np.unique(digests, return_index=True)[1])


def _mistakes_and_loss(distances: Values, same: NDArray[np.bool_]) -> tuple[int, float]:
    own, other = (distances.min(axis=1, where=side, initial=np.inf) for side in (same, ~same))
    with np.errstate(all="ignore"):
        losses = 1 / (1 + (other / own) ** _STEEPNESS)
    return int(np.count_nonzero(own >= other)), float(np.nan_to_num(losses, nan=1).mean())
