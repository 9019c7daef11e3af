"""What a point tracker does to true tracks. All lengths are pixels."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Values
from trajkit.motion.synthetic.paths import log_uniform


def add_noise(rng: np.random.Generator, tracks: Values, noise: float) -> Values:
    """Adds jitter and a slow drift. Some tracks get several times as much as others."""
    spread = noise * np.exp(rng.normal(size=(len(tracks), 1, 1)) * 0.5)
    jitter, steps = rng.normal(size=(2, *tracks.shape))
    return np.asarray(tracks + spread * (jitter + steps.cumsum(axis=1) * log_uniform(rng, 0.3, 2)))


def drift_off(rng: np.random.Generator, tracks: Values) -> Values:
    """Each track slips off its point somewhere in its first half, and walks at random from there."""
    count, frames, _ = tracks.shape
    lost = np.arange(frames)[:, None] > rng.integers((frames + 1) // 2, size=(count, 1, 1))
    pace = np.sqrt(np.mean(np.diff(tracks, axis=1) ** 2, axis=(1, 2), keepdims=True)) + 1
    steps = np.where(lost, rng.normal(size=tracks.shape) * pace, np.diff(tracks, axis=1, prepend=tracks[:, :1]))
    return np.asarray(tracks[:, :1] + steps.cumsum(axis=1))


def unseen(rng: np.random.Generator, count: int, frames: int, share: float) -> NDArray[np.bool_]:
    """(P, F) with about that share set. A track starts late, ends early, is covered for a while, or flickers."""
    length = np.minimum(np.rint(rng.beta(4 * share, 4 * (1 - share), (count, 1)) * frames), frames - 2)
    kind = rng.integers(4, size=(count, 1))
    start = np.choose(kind % 3, [0, frames - length, np.floor(rng.random((count, 1)) * (frames - length))])
    order = np.where(kind == 3, rng.random((count, frames)).argsort(axis=1), np.arange(frames))
    return np.asarray((order >= start) & (order < start + length))
