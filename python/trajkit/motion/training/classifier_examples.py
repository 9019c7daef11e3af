"""From a labelled scene to training examples for each classifier of `segment`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.types import Indices, Values
from trajkit.motion.tracks import Scene, as_rows

# As `ClassifierTask` in cpp/src/motion/geometry/classifier.hpp.
TASKS = ("outlier", "merge", "assignment")
# About so many examples are kept from a scene, for each task.
_KEPT = (40, 80, 30)


class Examples(NamedTuple):
    """An example is a few rows of inputs, of which at most one is positive."""

    inputs: NDArray[np.float32]
    right: NDArray[np.bool_]  # for each row
    sizes: Indices  # the rows of each example
    weights: NDArray[np.float32]  # for each example


def examples_of(scene: Scene, weights: _core.ClassifierWeights | None, seed: int) -> list[Examples]:
    """The inputs that the classifiers get while the core segments the scene with those weights."""
    with execution(1) as settings:
        recorded = _core.collect_training_samples(as_rows(scene.tracks), scene.labels, weights, seed, settings)
    rng = np.random.default_rng(seed)
    found = []
    for task, samples, kept in zip(TASKS, recorded, _KEPT, strict=True):
        label, size, track, other_label, other_size, _ = samples.track_sets.T
        right = label < 0 if task == "outlier" else (label == other_label) & (label >= 0)
        owner = np.cumsum(np.diff(track, prepend=-1) != 0) - 1 if task == "assignment" else np.arange(len(label))
        sizes, hits = np.bincount(owner), np.bincount(owner, right)
        starts = np.cumsum(sizes) - sizes
        if task == "merge":
            # A mistake about large groups costs more tracks.
            weight = np.sqrt(size * other_size) / len(scene.labels) * (np.minimum(label, other_label) >= 0)
            weight *= min(1, kept / max(len(weight), 1))
        else:
            # A track whose motion was not found says nothing.
            weight = ((task == "outlier") | (hits == 1) | (label[starts] < 0)) / max(len(sizes), 100)
        rate = np.minimum(_importance(samples, owner, right) * kept / max(len(sizes), 1), 1) * (weight > 0)
        taken = rng.random(len(sizes)) < rate
        rows = taken[owner]
        found.append(
            Examples(samples.inputs[rows], right[rows], sizes[taken], (weight[taken] / rate[taken]).astype(np.float32))
        )
    return found


def _importance(samples: _core.TrainingSamples, owner: Indices, right: NDArray[np.bool_]) -> Values:
    """For importance sampling: examples with a high loss are kept more often, and weigh less to make up for it."""
    odds = np.exp(np.minimum(samples.logits.astype(np.float64), 60))
    if_right = np.where(np.bincount(owner, right) > 0, np.bincount(owner, odds * right), 1)
    return np.asarray(0.5 + 40 * np.sqrt(np.maximum(1 - if_right / (1 + np.bincount(owner, odds)), 0)))
