"""Labelled sets made to order: the two of Li, Lin, Zhao and Rangwala (2017)."""

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.memory import require_room
from trajkit._common.scalars import as_count, as_rng, as_size
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.arguments import SetLike, as_set
from trajkit.routes.geometry.packed import Origin
from trajkit.routes.geometry.space import Space
from trajkit.routes.geometry.trajectories import Trajectories, from_flat

__all__ = ["make_highway", "make_variants"]

_Seed = int | np.random.Generator | None
_ROAD_LENGTH, _LANES, _LANE_WIDTH = 2400, 4, 3
# Wider noise could pass the limit on coordinates.
_MAX_SPREAD = 1e48
# What is held for each point while a set is made.
_HIGHWAY_BYTES, _VARIANT_BYTES = 64, 96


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
    rate, per_lane = as_count("rate", rate), as_count("per_lane", per_lane)
    noise, rng = as_size("noise", noise, _MAX_SPREAD), as_rng(seed)
    require_room(_HIGHWAY_BYTES * _LANES * per_lane * 2 * rate, "the highway set", "lower rate or per_lane")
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
    variants, jitter = as_count("variants", variants), as_size("jitter", jitter, _MAX_SPREAD)
    dropped, rng, trips = as_size("dropped", dropped, 1), as_rng(seed), as_set(trajectories)
    require_room(_VARIANT_BYTES * variants * int(trips.offsets[-1]), "the set of variants", "ask for fewer")
    originals = np.repeat(np.arange(len(trips)), variants)
    if len(trips) == 0:
        return trips, originals
    points = earth.cartesian(trips)
    counts = trips.counts[originals]
    counts -= rng.integers(0, (dropped * counts).astype(np.int64), endpoint=True)
    owners = np.repeat(np.arange(len(counts)), counts)
    # A place is a row of the points, plus the fraction of the way to the next.
    places = rng.uniform(trips.offsets[originals[owners]], trips.offsets[originals[owners] + 1] - 1)
    places = places[np.lexsort((places, owners))]
    made = np.column_stack([np.interp(places, np.arange(len(points)), axis) for axis in points.T])
    made += rng.normal(0, jitter, made.shape)
    made = _core.to_degrees(made) if trips.crs else made
    offsets = np.concatenate([[0], np.cumsum(counts)])
    origin = Origin(Space(trips.crs, pixels=trips.pixels))
    logged = from_flat(made, offsets, np.arange(len(counts)), None, None, origin)
    return logged, originals
