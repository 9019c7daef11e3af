"""The error of `segment` on the public sets: as it is, with gaps, with strays, and with parts left out."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

import trajkit as tk
from motion_sets import PER_TRACK, Segmenter, embedding, image_pairs, labels_by, percent_errors, reference, scenes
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


def over_seeds(measure: Callable[[list[Scene], int], ArrayLike], halves: list[list[Scene]]) -> str:
    """The means on each half and on both, and the range of the last. `measure` gives a figure for each scene."""
    figures = [np.array([measure(half, seed) for seed in range(SEEDS)]) for half in halves]
    both = np.hstack(figures).mean(axis=1)
    means = "".join(f"{part.mean():8.2f}" for part in (*figures, both))
    return f"{means}   {both.min():.2f} to {both.max():.2f}"


def default_row(title: str, halves: list[list[Scene]], **options: object) -> None:
    print(f"{title:52}{over_seeds(lambda half, seed: percent_errors(labels_by(seed=seed, **options), half), halves)}")


def count_is_right(half: list[Scene], seed: int) -> list[float]:
    return [100 * (tk.motion.segment(tracks, seed=seed).n_motions == truth.max() + 1) for tracks, truth in half]


def confident_tracks(half: list[Scene]) -> str:
    """With no count: the share of all tracks whose confidence is above 0.9, and the share of those that are right."""
    runs = [(tk.motion.segment(tracks, seed=seed), truth) for tracks, truth in half for seed in range(SEEDS)]
    is_sure = np.concatenate([found.confidence > 0.9 for found, _ in runs])
    right = np.concatenate([reference.is_right(found.labels, truth) for found, truth in runs])
    return f"{is_sure.mean():.1%}, of which {right[is_sure].mean():.2%} are right"


def two_frames() -> None:
    """A mismatch that does not get -1 is an error too."""
    for title, counted in (("count not given", False), ("count given", True)):
        right = [
            reference.is_right(labels_by(counted, seed=seed)(tracks, truth.max() + 1), truth).mean()
            for tracks, truth in image_pairs().values()
            for seed in range(SEEDS)
        ]
        print(f"{'adelaide, ' + title:68}{100 * (1 - np.mean(right)):8.2f}")


def default() -> None:
    print(f"{f'mean error over {SEEDS} seeds, %':52}{'tune':>8}{'test':>8}{'all':>8}   range")
    for name, halves in HALVES.items():
        default_row(name, halves)
        default_row(f"{name}, count not given", halves, counted=False)
        print(f"{'  % of scenes with the right count':52}{over_seeds(count_is_right, halves)}")
        for title, half in zip(("tune", "test", "all"), (*halves, halves[0] + halves[1]), strict=True):
            print(f"  confidence above 0.9, {title}: {confident_tracks(half)}")
    two_frames()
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


def rsim_after_completion(tracks: np.ndarray, count: int) -> np.ndarray:
    """This RSIM takes no gaps, so it is given each track's own filling."""
    filled = tk.motion.complete(tracks, method="embedding")
    whole = ~np.isnan(filled).any(axis=(1, 2))
    labels = np.full(len(tracks), -1)
    labels[whole] = rsim(filled[whole], count)
    return labels


def ablation() -> None:
    methods = {
        "the track network alone": embedding(model=PER_TRACK),
        "geometry alone": labels_by(method="geometry"),
        "the embedding": embedding(),
        "the default": labels_by(),
        "RSIM": rsim_after_completion,
    }
    synthetic = [rough_scene([2029, seed]) for seed in range(500)]
    print(f"\n{'count given':28}" + "".join(f"{name + ': tune, test, all':>30}" for name in HALVES) + "   synthetic")
    for title, segment in methods.items():
        cells = "".join(f"{by_half(segment, halves):>30}" for halves in HALVES.values())
        print(f"{title:28}{cells}" + (f"{percent_errors(segment, synthetic).mean():12.2f}" if title != "RSIM" else ""))


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        default()
        ablation()
    print("\ntrajkit was trained on synthetic scenes, and tuned on those and on `tune`.")
