"""A whole distance matrix of the raw VMT tracks on one thread: the peers' DTW against trajkit.

trajkit's time includes copying the arrays in, choosing the step, and resampling.
"""

import os

os.environ["NUMBA_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"

import itertools
from functools import partial
from importlib.metadata import version

import numpy as np
import traj_dist_rs
from aeon.distances import dtw_pairwise_distance
from dtaidistance import dtw_ndim
from scipy.spatial.distance import cdist, squareform

import route_sets
import trajkit as tk
from timing import best_times


def plain_dtw(costs: np.ndarray) -> float:
    table = np.full(np.add(costs.shape, 1), np.inf)
    table[0, 0] = 0
    for i, j in np.ndindex(costs.shape):
        table[i + 1, j + 1] = costs[i, j] + min(table[i, j], table[i, j + 1], table[i + 1, j])
    return table[-1, -1]


# For each peer: the layout that it likes, its call, and its own definition of DTW.
PEERS = {
    "aeon": (
        lambda track: np.ascontiguousarray(track.T),
        lambda tracks: squareform(dtw_pairwise_distance(tracks, n_jobs=1), checks=False),
        lambda a, b: plain_dtw(cdist(a, b, "sqeuclidean")),
    ),
    "dtaidistance": (
        np.array,
        lambda tracks: np.asarray(dtw_ndim.distance_matrix_fast(tracks, compact=True, parallel=False)),
        lambda a, b: np.sqrt(plain_dtw(cdist(a, b, "sqeuclidean"))),
    ),
    "traj-dist-rs": (
        np.array,
        lambda tracks: traj_dist_rs.pdist(tracks, traj_dist_rs.Metric.dtw(type_d="euclidean"), parallel=False),
        lambda a, b: plain_dtw(cdist(a, b)),
    ),
}


def plain_value(a: np.ndarray, b: np.ndarray, metric: str) -> float:
    p, q = sorted((a, b), key=len)
    m, n = len(p), len(q)
    if metric == "bmed":
        return np.sqrt(min(np.sum((p - q[s : s + m]) ** 2) for s in range(n - m + 1)) / m)
    padded = (np.pad(p, ((s, n - m - s), (0, 0)), mode="edge") for s in range(n - m + 1))
    return np.sqrt(min(np.sum((ends - q) ** 2) for ends in padded) / n) * n / m


def main() -> None:
    tracks = [np.array(track) for track in route_sets.labelled("VMT")[0]]
    sample = tracks[::300]
    sizes = np.array([len(track) for track in tracks])
    cells = (sizes.sum() ** 2 - (sizes**2).sum()) / 2
    calls = {}
    for name, (layout, matrix, definition) in PEERS.items():
        # This also compiles what is compiled on first use.
        expected = [definition(a, b) for a, b in itertools.combinations(sample, 2)]
        np.testing.assert_allclose(matrix([layout(track) for track in sample]), expected, rtol=1e-9, err_msg=name)
        calls[name] = partial(matrix, [layout(track) for track in tracks])
    routes = [route.points for route in tk.resample(tracks)[::300]]
    ours = {metric: partial(tk.pdist, tracks, metric, threads=1) for metric in ("bmed", "pbmed")}
    for metric, call in ours.items():
        expected = [plain_value(a, b, metric) for a, b in itertools.combinations(routes, 2)]
        np.testing.assert_allclose(squareform(squareform(call())[::300, ::300]), expected, rtol=1e-9)

    peers = best_times(calls, 1)
    for name, seconds in peers.items():
        print(f"{name} {version(name)}: DTW in {seconds:.1f} s, {seconds / cells * 1e9:.2f} ns a cell")
    for metric, seconds in best_times(ours, 5).items():
        ratio = min(peers.values()) / seconds
        print(f"trajkit {metric} at step {tk.suggest_step(tracks)}: {seconds * 1e3:.0f} ms, {ratio:.0f}x the fastest")


if __name__ == "__main__":
    main()
