"""The shipped model's error and time on Hopkins155 and KT3DMoSeg, beside RSIM and the published rows."""

import time

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from threadpoolctl import threadpool_limits

import trajkit as tk
from motion_sets import embedding, percent_errors, scenes
from rsim import rsim

# Mean errors in % and times in ms, from the slides of Lochman, Olsson and Zach (2024).
PUBLISHED = {
    "hopkins155": {
        "learned embedding": (0.62, 9),
        "RSIM": (1.01, 176),
        "SSC": (2.45, None),
        "LRR": (5.41, None),
        "RANSAC": (9.76, None),
    },
    "kt3dmoseg": {"learned embedding": (5.85, None), "SSC": (33.88, None), "LRR": (33.67, None)},
}


def row(method: str, part: str, *cells: object) -> None:
    print(
        f"{method:32}{part:16}"
        + "".join(f"{cell:>9.2f}" if isinstance(cell, float) else f"{cell or '':>9}" for cell in cells)
    )


def plain_ward(tracks: np.ndarray, count: int) -> np.ndarray:
    """The published grouping, with no whitening, by SciPy."""
    features = tk.motion.embed(tracks)
    known = ~np.isnan(features[:, 0])
    labels = np.full(len(tracks), -1)
    labels[known] = fcluster(ward(features[known]), count, "maxclust")
    return labels


def rsim_after_completion(tracks: np.ndarray, count: int) -> np.ndarray:
    """This RSIM takes no gaps, so it is given our filling."""
    filled = tk.motion.complete(tracks)
    whole = ~np.isnan(filled).any(axis=(1, 2))
    labels = np.full(len(tracks), -1)
    labels[whole] = rsim(filled[whole], count)
    return labels


for name, published in PUBLISHED.items():
    parts = {"all": scenes(name), "tune": scenes(name, "tune"), "test": scenes(name, "test")}
    methods = {"trajkit": embedding(), "trajkit, count not given": lambda tracks, _: tk.motion.segment(tracks).labels}
    methods["trajkit, not whitened"] = plain_ward
    if name == "hopkins155":
        parts = {f"{k} motions": [each for each in parts["all"] if each.labels.max() + 1 == k] for k in (2, 3)} | parts
        methods["RSIM"] = rsim
    else:
        methods["RSIM on completed tracks"] = rsim_after_completion
    print()
    row(name, "scenes", "mean %", "median %", "ms")
    for method, segment in methods.items():
        for part, labelled in parts.items():
            with threadpool_limits(1, "blas"):
                start = time.perf_counter()
                errors = percent_errors(segment, labelled)
                milliseconds = 1e3 * (time.perf_counter() - start) / len(labelled)
            row(method, f"{part} ({len(labelled)})", errors.mean(), np.median(errors), milliseconds)
    for method, (error, milliseconds) in published.items():
        row(f"{method} (published)", "all", error, None, milliseconds)
    right = [tk.motion.segment(tracks).n_motions == truth.max() + 1 for tracks, truth in parts["all"]]
    print(f"The estimated count is right in {np.mean(right):.0%} of the scenes.")
print("\ntrajkit was trained on synthetic scenes, and tuned on those and on `tune`. Times include the scoring.")
