"""The classical measures on one thread against aeon, dtaidistance and traj-dist-rs: all pairs of 300 tracks.

Each peer gets the tracks in the layout that it likes, and a first call to compile. trajkit's time includes copying
them in. Our values are checked against the tests' reference first. The peers' are not: their conventions differ.
"""

import os

os.environ["NUMBA_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"

import sys
from functools import partial
from pathlib import Path

import numpy as np
import traj_dist_rs
from aeon.distances import pairwise_distance
from dtaidistance import dtw_ndim
from scipy.spatial.distance import squareform

import trajkit as tk
from timing import best_times

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import classical_reference

EPSILON = 5.0
OPTIONS = {"lcss": {"epsilon": EPSILON}, "edr": {"epsilon": EPSILON}}
RUST = traj_dist_rs.Metric
IN_RUST = {
    "dtw": RUST.dtw(),
    "frechet": RUST.discret_frechet(),
    "continuous_frechet": RUST.frechet(),
    "lcss": RUST.lcss(EPSILON),
    "edr": RUST.edr(EPSILON),
    "erp": RUST.erp([0.0, 0.0]),
    "hausdorff": RUST.hausdorff(),
    "sspd": RUST.sspd(),
}


def peers_for(metric: str, tracks: list[np.ndarray]) -> dict:
    calls = {"traj-dist-rs": partial(traj_dist_rs.pdist, tracks, IN_RUST[metric], parallel=False)}
    if metric in ("dtw", "lcss", "edr", "erp"):
        by_axis = [np.ascontiguousarray(track.T) for track in tracks]
        calls["aeon"] = partial(pairwise_distance, by_axis, method=metric, **OPTIONS.get(metric, {}))
    if metric == "dtw":
        calls["dtaidistance"] = partial(dtw_ndim.distance_matrix_fast, tracks, compact=True, parallel=False)
    return calls


def on_instruction_set(name: str, metric: str, tracks: list[np.ndarray]) -> np.ndarray:
    os.environ["TRAJKIT_ISA"] = name
    return tk.pdist(tracks, metric, threads=1, **OPTIONS.get(metric, {}))


def main() -> None:
    rng = np.random.default_rng(0)
    walks = [rng.normal(size=(size, 2)).cumsum(axis=0) for size in rng.integers(50, 151, 300)]
    for metric in IN_RUST:
        # The peer would take minutes for all.
        tracks = walks[:60] if metric == "continuous_frechet" else walks
        ours = {name: partial(on_instruction_set, name, metric, tracks) for name in tk.instruction_sets()}
        pairs = rng.permutation(len(tracks))[:20].reshape(-1, 2)
        expected = [
            classical_reference.distance(tracks[i], tracks[j], metric, **OPTIONS.get(metric, {})) for i, j in pairs
        ]
        for call in ours.values():
            np.testing.assert_allclose(squareform(call())[tuple(pairs.T)], expected, rtol=1e-9)
        for call in peers_for(metric, tracks[:3]).values():
            call()
        peers = peers_for(metric, tracks)
        seconds = best_times(peers | ours, 3)
        fastest = min(seconds[name] for name in peers)
        print(
            f"{metric}:",
            ", ".join(f"{name} {seconds[name]:.2f} s" for name in peers) + ";",
            ", ".join(f"{name} {seconds[name] * 1e3:.0f} ms ({fastest / seconds[name]:.1f}x)" for name in ours),
            flush=True,
        )


if __name__ == "__main__":
    main()
