"""`cluster` with no full matrix: its time and memory in a made city, and what it loses on the labelled sets."""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from sklearn.metrics import adjusted_rand_score

import city
import route_sets
import trajkit as tk
from trajkit.routes.cluster import groups

SIZES = (20_000, 200_000)
# In place of 3,000, so that sets of 1,500 and 1,900 count as large. The sample is half of it, as it is by default.
LIMITS = (1000, 600, 300)

CLUSTER = """
import pickle, sys, time, timing, trajkit as tk
trips = pickle.load(open(sys.argv[1], "rb"))
tk.cluster(trips[:100])
start = time.perf_counter()
found = tk.cluster(trips)
print(time.perf_counter() - start, timing.peak_bytes() / 1e9, found.step, found.n_clusters, (found.labels < 0).sum())
"""


def score_labelled_sets() -> None:
    for name in ("CROSS", "VMT"):
        trips, classes = route_sets.labelled(name)
        dense = tk.cluster(trips).labels
        print(f"{name}: adjusted Rand {adjusted_rand_score(classes, dense):.3f} from the full matrix")
        for limit in LIMITS:
            with mock.patch.multiple(groups, MAX_FITTED=limit, _ROUGH_SAMPLE=limit // 2):
                labels = tk.cluster(trips).labels
            print(
                f"  in parts of up to {limit}: {adjusted_rand_score(classes, labels):.3f}; "
                f"{adjusted_rand_score(dense, labels):.3f} against the labels from the full matrix"
            )


def time_the_city() -> None:
    streets, times = city.streets_and_strangers()[0], []
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            (path := Path(folder, "trips")).write_bytes(pickle.dumps(streets.drive(size, seed=0)))
            said = subprocess.check_output([sys.executable, "-c", CLUSTER, path], cwd=Path(__file__).parent)
            seconds, peak, step, clusters, odd = map(float, said.split())
            times.append(seconds)
            print(
                f"{size:,} trips: {seconds:.1f} s, {seconds / times[0]:.1f}x the first; "
                f"the process peaks at {peak:.2f} GB; step {step:g}, {clusters:,.0f} clusters, {odd:,.0f} in none",
                flush=True,
            )


if __name__ == "__main__":
    score_labelled_sets()
    time_the_city()
