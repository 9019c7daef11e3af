"""Completion on Hopkins155 against straight lines, how steady the features are, and how well the basis fits."""

import sys
from functools import partial

import numpy as np

import trajkit as tk
from motion_sets import PER_TRACK, embedding, percent_errors, reference, scenes

HIDDEN = 0.3
LABELLED = scenes("hopkins155", *sys.argv[1:])


def completion() -> None:
    fills = {"complete": tk.motion.complete, "complete, each alone": partial(tk.motion.complete, method="embedding")}
    fills |= {f"lines, pace of {n} steps": partial(reference.straight_lines, steps=n) for n in (1, 2, 3, 5, 10, 100)}
    hidings = {
        "at random": reference.hide_at_random,
        "in one run": reference.hide_runs,
        "as a run at either end": reference.hide_ends,
    }
    for name, hide in hidings.items():
        rng = np.random.default_rng(0)
        pairs = [(hide(rng, tracks, HIDDEN), tracks) for tracks, _ in LABELLED]
        print(f"\n{HIDDEN:.0%} hidden {name}\n  {'':28}{'mean px':>9}{'median px':>11}")
        for method, fill in fills.items():
            errors = [reference.filling_error(fill(gapped), gapped, tracks) for gapped, tracks in pairs]
            print(f"  {method:28}{np.mean(errors):9.2f}{np.median(errors):11.2f}")


def fail(rng: np.random.Generator, tracks: np.ndarray) -> np.ndarray:
    """A tenth of the tracks jump 10 pixels at some frame, as onto a neighbouring corner, and stay there."""
    count, frames, _ = tracks.shape
    after = (np.arange(frames) >= rng.integers(1, frames, (count, 1))) & (rng.random((count, 1)) < 0.1)
    angle = rng.uniform(0, 2 * np.pi, (count, 1))
    return tracks + 10 * after[..., None] * np.dstack([np.cos(angle), np.sin(angle)])


def steadiness() -> None:
    """Only a track's own features can be compared between two scenes."""
    changes = {f"noise of {px} px": lambda rng, tracks, px=px: rng.normal(tracks, px) for px in (0.25, 0.5, 1, 2)}
    changes |= {f"tracks {share:.0%} shorter": partial(reference.hide_ends, share=share) for share in (0.1, 0.3, 0.5)}
    changes["a jump in a tenth of them"] = fail
    clean = [tk.motion.embed(tracks, model=PER_TRACK) for tracks, _ in LABELLED]
    within, between = [], []
    for features, (_, truth) in zip(clean, LABELLED, strict=True):
        distances, same = np.linalg.norm(features[:, None] - features, axis=2), truth[:, None] == truth
        within.append(distances[same].mean())
        between.append(distances[~same].mean())
    print(f"\nFeatures lie {np.mean(within):.3f} apart within a motion, and {np.mean(between):.3f} between motions.")
    print(f"  {'':28}{'they move':>9}{'segmentation %':>16}")
    for name, change in changes.items():
        rng = np.random.default_rng(0)
        changed = [tk.motion.Scene(change(rng, tracks), truth) for tracks, truth in LABELLED]
        moves = [
            np.linalg.norm(tk.motion.embed(after.tracks, model=PER_TRACK) - features, axis=1)[
                (after.tracks != before.tracks).any(axis=(1, 2))
            ].mean()
            for features, before, after in zip(clean, LABELLED, changed, strict=True)
        ]
        print(f"  {name:28}{np.mean(moves):9.3f}{percent_errors(embedding(), changed).mean():16.2f}")


def basis() -> None:
    ours, fixed = [], []
    for seed in range(1000):
        tracks = tk.motion.synthetic_scene([2024, seed]).tracks
        (units, _, scale), frames = reference.scene_units(tracks), tracks.shape[1]
        estimated = tk.motion.estimate_bases(tk.motion.embed(tracks), frames).astype(float)
        for kept, bases in ((ours, estimated), (fixed, reference.dct_basis(frames))):
            kept.append(scale * reference.residuals(units, bases).mean() / np.sqrt(frames))
    print(
        f"\nOn 1,000 unseen synthetic scenes the estimated basis leaves {np.mean(ours):.2f} px, and a rank-4 DCT "
        f"basis {np.mean(fixed):.2f} px. It is the better one in {np.mean(np.less(ours, fixed)):.1%} of them."
    )


if __name__ == "__main__":
    completion()
    steadiness()
    basis()
