"""One pair of taxi trips at a time from Python, against the fastest of aeon, dtaidistance and traj-dist-rs.

The trips are arrays in metres, in the layout that each library likes. A time is the mean over 500 random pairs.
"""

from collections.abc import Callable

import aeon.distances as aeon
import numpy as np
import traj_dist_rs as rust
from dtaidistance import dtw_ndim

import route_sets
import trajkit as tk
from city import METRES_A_DEGREE
from timing import best_times, print_row

Call = Callable[[np.ndarray, np.ndarray], object]

# Ours, then that of traj-dist-rs and of aeon.
CALLS: dict[str, tuple[Call, Call | None, Call | None]] = {
    "euclidean": (lambda a, b: tk.distance(a, a, "euclidean"), None, lambda a, b: aeon.euclidean_distance(a, a)),
    "dtw": (
        lambda a, b: tk.distance(a, b, "dtw"),
        lambda a, b: rust.dtw(a, b, "euclidean").distance,
        lambda a, b: aeon.dtw_distance(a, b),
    ),
    "frechet": (
        lambda a, b: tk.distance(a, b, "frechet"),
        lambda a, b: rust.discret_frechet(a, b, "euclidean").distance,
        None,
    ),
    "continuous_frechet": (lambda a, b: tk.distance(a, b, "continuous_frechet"), lambda a, b: rust.frechet(a, b), None),
    "lcss": (
        lambda a, b: tk.distance(a, b, "lcss", epsilon=50.0),
        lambda a, b: rust.lcss(a, b, "euclidean", 50.0).distance,
        lambda a, b: aeon.lcss_distance(a, b, None, 50.0),
    ),
    "edr": (
        lambda a, b: tk.distance(a, b, "edr", epsilon=50.0),
        lambda a, b: rust.edr(a, b, "euclidean", 50.0).distance,
        lambda a, b: aeon.edr_distance(a, b, None, 50.0),
    ),
    "erp": (
        lambda a, b: tk.distance(a, b, "erp"),
        lambda a, b: rust.erp_standard(a, b, "euclidean", [0.0, 0.0]).distance,
        lambda a, b: aeon.erp_distance(a, b),
    ),
    "hausdorff": (lambda a, b: tk.distance(a, b, "hausdorff"), lambda a, b: rust.hausdorff(a, b, "euclidean"), None),
    "sspd": (lambda a, b: tk.distance(a, b, "sspd"), lambda a, b: rust.sspd(a, b, "euclidean"), None),
    "pbmed at 100 m": (lambda a, b: tk.distance(a, b, "pbmed", 100), None, None),
    "pbmed, automatic step": (lambda a, b: tk.distance(a, b), None, None),
}


def for_each(call: Call, pairs: list[list[np.ndarray]]) -> Callable[[], object]:
    return lambda: [call(a, b) for a, b in pairs]


if __name__ == "__main__":
    trips = route_sets.taxi()
    chosen = np.random.default_rng(0).integers(len(trips), size=(500, 2))
    pairs = [[trips[i].points * METRES_A_DEGREE for i in pair] for pair in chosen]
    by_axis = [[np.ascontiguousarray(points.T) for points in pair] for pair in pairs]
    print(f"{trips.counts[chosen].mean():.0f} points on average")
    for metric, (ours, in_rust, in_aeon) in CALLS.items():
        ways = {"trajkit": (ours, pairs), "traj-dist-rs": (in_rust, pairs), "aeon": (in_aeon, by_axis)}
        ways["dtaidistance"] = dtw_ndim.distance_fast if metric == "dtw" else None, pairs
        seconds = best_times({name: for_each(*way) for name, way in ways.items() if way[0]}, 30)
        print_row(metric, *(f"{name} {1e6 * taken / len(pairs):.2f} µs" for name, taken in seconds.items()))
