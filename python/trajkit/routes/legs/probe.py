"""Whether a set is of logs or of trips, from a sample."""

import numpy as np

from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.find import find

# `find_routes` takes some hundredths of a second for so many.
_MAX_FIXES, _MAX_TRAJECTORIES = 20_000, 100
# The trips in the benchmark data have up to 1.4 on average, a round trip has 2, and the logs have 3.7 or more.
_MANY_LEGS = 2.5


def holds_many_legs(trips: Trajectories, threads: int | None) -> bool:
    """By the first fixes of trajectories that are evenly spread over the set."""
    count = int(np.clip(_MAX_FIXES * len(trips) // len(trips.points), 1, _MAX_TRAJECTORIES))
    chosen = [trips[i] for i in range(0, len(trips), -(-len(trips) // count))]
    times = None if trips.times is None else [trip.times[:_MAX_FIXES] for trip in chosen if trip.times is not None]
    sample = Trajectories([trip.points[:_MAX_FIXES] for trip in chosen], times=times, crs=trips.crs)
    found = find(sample, group=False, threads=threads)
    return len(found.tables["legs"]) >= _MANY_LEGS * max(
        len(sample) - found.left_out["still"] - found.left_out["one_fix"], 1
    )
