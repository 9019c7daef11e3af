"""The public motion data sets, from the folder that TRAJKIT_DATA names. docs/motion-benchmarks.md lists them."""

import json
from collections.abc import Callable

import numpy as np

import trajkit as tk
from route_sets import data_folder


def scenes(name: str, split: str | None = None) -> list[tk.motion.Scene]:
    """All of "hopkins155" or "kt3dmoseg", or its half "tune" or "test"."""
    folder = data_folder() / "motion"
    paths = sorted((folder / name).glob("*.mat"))
    if split:
        chosen = json.loads((folder / "splits.json").read_text())[name][split]
        paths = [path for path in paths if path.name in chosen]
    return [tk.motion.read_scene(path) for path in paths]


def percent_errors(segment: Callable[[np.ndarray, int], np.ndarray], labelled: list[tk.motion.Scene]) -> np.ndarray:
    """For each scene, given its true count of motions."""
    return 100 * np.array([tk.motion.error_rate(segment(tracks, truth.max() + 1), truth) for tracks, truth in labelled])


def embedding(**options: object) -> Callable[[np.ndarray, int], np.ndarray]:
    return lambda tracks, count: tk.motion.segment(tracks, count, method="embedding", **options).labels
