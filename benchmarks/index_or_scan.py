"""A batch of queries to an index over `cdist` of the same, on one thread, on sets that suit an index badly."""

from functools import partial

import numpy as np

import route_sets
import trajkit as tk
from timing import best_times, print_row

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    line = np.linspace((0, 0), (60, 0), 61)
    sets = {
        "harbour": tk.resample(route_sets.harbour(), 100),
        "VMT": tk.resample(route_sets.labelled("VMT")[0], 3),
        "taxi": tk.resample(route_sets.taxi(), 100),
        "one line with jitter": tk.Trajectories([rng.normal(line[:size], 0.3) for size in rng.integers(50, 62, 2000)]),
        "noise": tk.Trajectories([rng.random((size, 2)) for size in rng.integers(20, 401, 500)]),
    }
    print_row("set", *(f"{metric}, {reach}" for metric in ("pbmed", "bmed") for reach in ("10", "a tenth")))
    for name, routes in sets.items():
        is_query = np.arange(len(routes)) % 5 == 0
        queries, others, ratios = routes[is_query], routes[~is_query], []
        for metric in ("pbmed", "bmed"):
            index = tk.Index(others, metric, step=routes.step, threads=1)
            calls = {k: partial(index.query, queries, k) for k in (10, len(others) // 10)}
            seconds = best_times(calls | {0: partial(tk.cdist, queries, others, metric, routes.step, threads=1)}, 3)
            ratios += [f"{seconds[k] / seconds[0]:.2f}" for k in calls]
        print_row(name, *ratios)
