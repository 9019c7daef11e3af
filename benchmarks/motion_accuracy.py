"""The error of `segment` on Hopkins155 and KT3DMoSeg: as it is, with gaps, with strays, and with parts left out."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits

import trajkit as tk
from motion_sets import Segmenter, embedding, labels_by, percent_errors, reference, scenes
from rsim import rsim
from trajkit.motion import Scene
from trajkit.motion.synthetic.footage import rough_scene

Change = Callable[[np.random.Generator, Scene], Scene]

HALVES = {name: [scenes(name, half) for half in ("tune", "test")] for name in ("hopkins155", "kt3dmoseg")}
SEEDS = 10


def changed(name: str, change: Change) -> list[list[Scene]]:
    rng = np.random.default_rng(0)
    return [[change(rng, scene) for scene in half] for half in HALVES[name]]


def on_tracks(change: Callable[..., np.ndarray], *arguments: float) -> Change:
    return lambda rng, scene: Scene(change(rng, scene.tracks, *arguments), scene.labels)


def by_half(segment: Segmenter, halves: list[list[Scene]]) -> str:
    errors = [percent_errors(segment, half) for half in halves]
    return "".join(f"{part.mean():8.2f}" for part in (*errors, np.concatenate(errors)))


def default_row(title: str, halves: list[list[Scene]], counted: bool = True) -> None:
    whole = halves[0] + halves[1]
    seeds = [percent_errors(labels_by(counted, seed=seed), whole).mean() for seed in range(SEEDS)]
    spread = f"{np.mean(seeds):.2f} ({min(seeds):.2f} to {max(seeds):.2f})"
    print(f"{title:52}{by_half(labels_by(counted), halves)}   {spread}")


def default() -> None:
    print(f"{'mean error, %':52}{'tune':>8}{'test':>8}{'all':>8}   all, over {SEEDS} seeds")
    for name, halves in HALVES.items():
        default_row(name, halves)
        default_row(f"{name}, count not given", halves, counted=False)
        right = [tk.motion.segment(tracks).n_motions == truth.max() + 1 for half in halves for tracks, truth in half]
        print(f"  the count is right in {np.mean(right):.0%} of the scenes")
    changes = {
        "30% hidden in one run": on_tracks(reference.hide_runs, 0.3),
        "30% hidden in three runs": on_tracks(reference.hide_runs, 0.3, 3),
        "30% hidden at either end": on_tracks(reference.hide_ends, 0.3),
        "70% hidden, one run left": on_tracks(reference.keep_a_run, 0.7),
        "70% hidden at random": on_tracks(reference.hide_at_random, 0.7),
        "noise of 1 px": on_tracks(np.random.Generator.normal, 1),
        "the first 5 frames": on_tracks(lambda _, tracks: tracks[:, :5]),
    }
    for title, change in changes.items():
        default_row(f"hopkins155, {title}", changed("hopkins155", change))
    for title, pace in (("the scene's pace", None), ("2 px a frame", 2)):
        halves = changed("hopkins155", partial(reference.add_random_walks, share=0.1, pace=pace))
        default_row(f"hopkins155, 10% random walks at {title}", halves)
        caught = [[tk.motion.segment(t, y.max() + 1).labels[y < 0] == -1 for t, y in half] for half in halves]
        shares = [100 * np.concatenate(part).mean() for part in (*caught, caught[0] + caught[1])]
        print(f"{'  % of them that get -1':52}" + "".join(f"{share:8.1f}" for share in shares))


def pieces_by_embedding(tracks: np.ndarray, count: int) -> np.ndarray:
    """Geometry makes three pieces for each motion, and Ward's method merges them by their mean whitened features."""
    pieces = tk.motion.segment(tracks, 3 * count, method="geometry").labels
    known = pieces >= 0
    features = tk.motion.embed(tracks)[known, :32].astype(float)
    covariance = np.cov(features.T)
    whitened = features @ np.linalg.cholesky(np.linalg.inv(covariance + 0.002 * np.trace(covariance) * np.eye(32)))
    means = np.array([whitened[pieces[known] == piece].mean(axis=0) for piece in range(3 * count)])
    pieces[known] = fcluster(ward(pdist(means[pieces[known]])), count, "maxclust")
    return pieces


def rsim_after_completion(tracks: np.ndarray, count: int) -> np.ndarray:
    """This RSIM takes no gaps, so it is given each track's own filling."""
    filled = tk.motion.complete(tracks, method="embedding")
    whole = ~np.isnan(filled).any(axis=(1, 2))
    labels = np.full(len(tracks), -1)
    labels[whole] = rsim(filled[whole], count)
    return labels


def ablation() -> None:
    methods = {
        "embedding alone": embedding(),
        "geometry alone": labels_by(method="geometry"),
        "geometry and the embedding": pieces_by_embedding,
        "geometry and the classifiers": labels_by(),
        "RSIM": rsim_after_completion,
    }
    synthetic = [rough_scene([2027, seed]) for seed in range(500)]
    print(f"\n{'count given':28}" + "".join(f"{name + ': tune, test, all':>30}" for name in HALVES) + "   synthetic")
    for title, segment in methods.items():
        cells = "".join(f"{by_half(segment, halves):>30}" for halves in HALVES.values())
        print(f"{title:28}{cells}" + (f"{percent_errors(segment, synthetic).mean():12.2f}" if title != "RSIM" else ""))


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        default()
        ablation()
    print("\ntrajkit was trained on synthetic scenes, and tuned on those and on `tune`.")
