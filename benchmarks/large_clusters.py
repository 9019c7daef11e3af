"""`cluster` in a made city, on one thread: its time against the neighbour graph, its memory, and its longest silence.

The silence is the longest time in which the core did not look for Ctrl-C.
"""

import pickle
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import city
import trajkit as tk
from timing import best_times, peak_bytes

SIZES = (2_000, 6_000, 20_000, 60_000, 200_000)


def measure(trips: tk.Trajectories) -> None:
    # Python runs a handler only when the core looks for signals.
    moments = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: moments.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    found = tk.cluster(trips, threads=1)
    signal.setitimer(signal.ITIMER_REAL, 0)
    moments.append(time.perf_counter())
    seconds, peak = moments[-1] - moments[0], peak_bytes()

    index = tk.Index(trips)
    graph = best_times({"graph": lambda: index.graph(k=15, threads=1)}, 1)["graph"]
    order = np.random.default_rng(0).permutation(len(trips))
    shuffled = tk.cluster(trips[order]).labels
    same = len(set(zip(found.labels[order], shuffled, strict=True))) == len(set(found.labels)) == len(set(shuffled))
    print(
        f"{len(trips):,} trips: {seconds:.2f} s, {seconds / graph:.2f}x the graph; the process peaks at "
        f"{peak / 1e9:.2f} GB; silent for {np.diff(moments).max():.2f} s; {found.n_clusters:,} clusters, "
        f"{(found.labels < 0).sum():,} in none; same when shuffled: {same}"
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(pickle.loads(Path(sys.argv[1]).read_bytes()))
        sys.exit()
    streets = city.streets_and_strangers()[0]
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            (path := Path(folder, "trips")).write_bytes(pickle.dumps(streets.drive(size, seed=0)))
            subprocess.run([sys.executable, __file__, path], check=True)
