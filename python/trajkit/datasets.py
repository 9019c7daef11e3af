"""Labelled sets made to order: the two of Li, Lin, Zhao and Rangwala (2017)."""

from __future__ import annotations

import operator

import numpy as np
from numpy.typing import NDArray

from trajkit import _sphere
from trajkit._arguments import SetLike, as_set
from trajkit._space import Space
from trajkit._trajectories import Origin, Trajectories

__all__ = ["make_highway", "make_variants"]

_Seed = int | np.random.Generator | None
_ROAD_LENGTH, _LANES, _LANE_WIDTH = 2400, 4, 3


def make_highway(
    rate: int = 30, noise: float = 1.0, *, per_lane: int = 100, seed: _Seed = 0
) -> tuple[Trajectories, NDArray[np.int64]]:
    """Two minutes on a straight road of 2,400 m with four lanes 3 m apart, and the lane of each trajectory.

    Args:
        rate: Fixes a minute. They lie at sorted, uniformly random places along the road.
        noise: The standard deviation of each fix across the road, in metres.

    >>> trips, lanes = make_highway(4, per_lane=2)
    >>> trips, lanes.tolist()
    (<Trajectories: 8 with 64 points, planar 2-D>, [0, 0, 1, 1, 2, 2, 3, 3])
    """
    _check_counts(rate=rate, per_lane=per_lane)
    _check_spread("noise", noise)
    rng = np.random.default_rng(seed)
    lanes = np.repeat(np.arange(_LANES), per_lane)
    along = np.sort(rng.uniform(0, _ROAD_LENGTH, (len(lanes), 2 * rate)))
    across = rng.normal(_LANE_WIDTH * lanes[:, None], noise, along.shape)
    return Trajectories(np.stack([along, across], axis=-1)), lanes


def make_variants(
    trajectories: SetLike, variants: int = 10, jitter: float = 20.0, *, dropped: float = 0.5, seed: _Seed = 0
) -> tuple[Trajectories, NDArray[np.int64]]:
    """Each trajectory as other devices might have logged it, and the position of each variant's original.

    A variant has as many points as its original, at random places along it. Each segment is as likely
    as any other, as if fixes fell at random moments. A uniformly random share of the points, up to
    `dropped`, is left out. The rest get Gaussian noise, with the standard deviation `jitter` on each
    axis; in metres for lon/lat. Times and lon/lat heights are not kept.

    >>> trips, originals = make_variants([[(0, 0), (900, 0)], [(0, 0), (0, 900)]], 3)
    >>> len(trips), originals.tolist()
    (6, [0, 0, 0, 1, 1, 1])
    """
    _check_counts(variants=variants)
    _check_spread("jitter", jitter)
    if not 0 <= dropped < 1:
        raise ValueError(f"dropped is {dropped}; it must be a share from 0 to below 1")
    rng, trips = np.random.default_rng(seed), as_set(trajectories)
    originals = np.repeat(np.arange(len(trips)), variants)
    if len(trips) == 0:
        return trips, originals
    points = _sphere.measured(trips)
    counts = trips.counts[originals]
    counts -= rng.integers(0, (dropped * counts).astype(np.int64), endpoint=True)
    owners = np.repeat(np.arange(len(counts)), counts)
    # A place is a row of the points, plus the fraction of the way to the next.
    places = rng.uniform(trips.offsets[originals[owners]], trips.offsets[originals[owners] + 1] - 1)
    places = places[np.lexsort((places, owners))]
    made = np.column_stack([np.interp(places, np.arange(len(points)), axis) for axis in points.T])
    made += rng.normal(0, jitter, made.shape)
    made = _sphere.to_degrees(made) if trips.crs else made
    offsets = np.concatenate([[0], np.cumsum(counts)])
    return Trajectories._from_flat(
        made, offsets, np.arange(len(counts)), None, None, Origin(Space(trips.crs))
    ), originals


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if operator.index(count) < 1:
            raise ValueError(f"{name} is {count}; it must be positive")


def _check_spread(name: str, value: float) -> None:
    if not 0 <= value < np.inf:
        raise ValueError(f"{name} is {value}; it must be finite, and 0 or more")
