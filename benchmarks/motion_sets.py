"""The public motion data sets, from the folder that TRAJKIT_DATA names. docs/reference/benchmarks.md lists them."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.io import loadmat

import trajkit as tk
from route_sets import data_folder

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import motion_reference as reference  # noqa: F401

Segmenter = Callable[[np.ndarray, int], np.ndarray]

# The shipped track network, with no scene network.
PER_TRACK = tk.motion.Model(Path(__file__).parents[1] / "tests/fixtures/model-1.weights")


def scenes(name: str, split: str | None = None) -> list[tk.motion.Scene]:
    """All of "hopkins155" or "kt3dmoseg", or its half "tune" or "test"."""
    folder = data_folder() / "motion"
    paths = sorted((folder / name).glob("*.mat"))
    if split:
        chosen = json.loads((folder / "splits.json").read_text())[name][split]
        paths = [path for path in paths if path.name in chosen]
    return [tk.motion.read_scene(path) for path in paths]


def image_pairs() -> dict[str, tk.motion.Scene]:
    """Those of AdelaideRMF, as scenes of two frames. A mismatch has the label -1."""
    files = {path.stem: loadmat(path) for path in sorted((data_folder() / "motion/adelaide").glob("*.mat"))}
    return {
        name: tk.motion.Scene(file["data"].T.reshape(-1, 2, 3)[..., :2], file["label"].ravel().astype(int) - 1)
        for name, file in files.items()
    }


def percent_errors(segment: Segmenter, labelled: list[tk.motion.Scene]) -> np.ndarray:
    """For each scene, given its true count of motions."""
    return 100 * np.array([tk.motion.error_rate(segment(tracks, truth.max() + 1), truth) for tracks, truth in labelled])


def labels_by(counted: bool = True, **options: object) -> Segmenter:
    segment = partial(tk.motion.segment, frames_first=False, **options)
    return lambda tracks, count: segment(tracks, count if counted else None).labels


def embedding(**options: object) -> Segmenter:
    return labels_by(method="embedding", **options)
