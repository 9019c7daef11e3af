"""From a labelled scene to examples for each of the judge's questions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit.motion.scene import Scene
from trajkit.motion.tracks import as_rows

QUESTIONS = ("is it a stray", "are they one", "where does it belong")
# About so many examples are kept from a scene, for each question.
_KEPT = (40, 80, 30)


class Examples(NamedTuple):
    """An example is a few rows of inputs, of which at most one is right."""

    inputs: NDArray[np.float32]
    right: NDArray[np.bool_]  # for each row
    sizes: NDArray[np.int64]  # the rows of each example
    weights: NDArray[np.float32]  # for each example


def examples_of(scene: Scene, weights: _core.ClassifierWeights | None, seed: int) -> list[Examples]:
    """What the core asks while it segments the scene with those weights."""
    with execution(1) as settings:
        recorded = _core.collect_training_samples(as_rows(scene.tracks), scene.labels, weights, seed, settings)
    rng = np.random.default_rng(seed)
    found = []
    for question, (samples, kept) in enumerate(zip(recorded, _KEPT, strict=True)):
        label, size, track, other_label, other_size, _ = samples.track_sets.T
        right = label < 0 if question == 0 else (label == other_label) & (label >= 0)
        owner = np.cumsum(np.diff(track, prepend=-1) != 0) - 1 if question == 2 else np.arange(len(label))
        sizes, hits = np.bincount(owner), np.bincount(owner, right)
        starts = np.cumsum(sizes) - sizes
        if question == 1:
            # A wrong answer about large groups costs more tracks.
            worth = np.sqrt(size * other_size) / len(scene.labels) * (np.minimum(label, other_label) >= 0)
            worth *= min(1, kept / max(len(worth), 1))
        else:
            # A track whose motion was not found says nothing.
            worth = ((question == 0) | (hits == 1) | (label[starts] < 0)) / max(len(sizes), 100)
        chance = np.minimum(_interest(samples, owner, right) * kept / max(len(sizes), 1), 1) * (worth > 0)
        taken = rng.random(len(sizes)) < chance
        rows = taken[owner]
        found.append(
            Examples(samples.inputs[rows], right[rows], sizes[taken], (worth[taken] / chance[taken]).astype(np.float32))
        )
    return found


def _interest(
    samples: _core.TrainingSamples, owner: NDArray[np.int64], right: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Examples that the judge is unsure of or gets wrong are kept more often, and weigh less to make up for it."""
    odds = np.exp(np.minimum(samples.logits.astype(np.float64), 60))
    if_right = np.where(np.bincount(owner, right) > 0, np.bincount(owner, odds * right), 1)
    return np.asarray(0.5 + 40 * np.sqrt(np.maximum(1 - if_right / (1 + np.bincount(owner, odds)), 0)))
