"""From labelled scenes to the batch of each step."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from trajkit._common.memory import require_room
from trajkit.motion.tracks import Scene

# Tracks of one scene are much alike, so a step takes few from each of many.
_SCENES, _TRACKS, _PAIRS = 32, 18, 192
# So that features and bases also hold for a part of a track, most tracks are cut short in the first few scenes.
CUT_SCENES, _CUT_TRACKS, _MIN_RUN = 4, 0.85, 3
# What a step holds for a track in a frame, gradients included. On clips of 2,000 frames it came to 720.
_FRAME_BYTES = 800
NEEDS = f"two motions among its fully visible tracks, two tracks of one motion, and {_MIN_RUN} frames"


class Batch(NamedTuple):
    tracks: Tensor  # (S, N, F, 2) in scene units
    seen: Tensor  # (S, N, F): 1 on the run that the network is shown
    same: Tensor  # (S, M): pairs of one motion, as i * N + j
    different: Tensor  # (S, M): pairs of two motions


class _Example(NamedTuple):
    tracks: NDArray[np.float32]
    labels: NDArray[np.int64]


class Batches:
    """Keeps the fully visible, labelled tracks, in scene units. A batch depends on the seed and the step alone."""

    def __init__(self, scenes: Iterable[Scene], seed: int, augment: bool) -> None:
        self._seed, self._augment = seed, augment
        self._by_frames: dict[int, list[_Example]] = {}
        for tracks, labels in scenes:
            usable = (labels >= 0) & ~np.isnan(tracks).any(axis=(1, 2))
            sizes = np.unique(labels[usable], return_counts=True)[1]
            if len(sizes) > 1 and sizes.max() > 1 and tracks.shape[1] >= _MIN_RUN:
                example = _Example(tracks[usable].astype(np.float32), labels[usable])
                self._by_frames.setdefault(tracks.shape[1], []).append(example)
        self._frames = [frames for frames, examples in self._by_frames.items() for _ in examples]
        longest = max(self._by_frames, default=0)
        require_room(
            _FRAME_BYTES * _SCENES * _TRACKS * longest, f"a step on {longest:,} frames", "cut the clip shorter"
        )

    def __len__(self) -> int:
        """The number of scenes that it takes."""
        return len(self._frames)

    def at(self, step: int, device: torch.device) -> Batch:
        """All scenes of a batch have the same number of frames."""
        rng = np.random.default_rng([self._seed, step])
        examples = self._by_frames[self._frames[rng.integers(len(self._frames))]]
        picks = [_pick(rng, examples[i]) for i in rng.integers(len(examples), size=_SCENES)]
        tracks, labels = np.stack([pick.tracks for pick in picks]), np.stack([pick.labels for pick in picks])
        if self._augment:
            tracks = _augmented(rng, tracks)
        same = labels[:, :, None] == labels[:, None]
        pairs = _draw_pairs(rng, same & ~np.eye(_TRACKS, dtype=bool)), _draw_pairs(rng, ~same)
        return Batch(*(torch.from_numpy(part).to(device) for part in (tracks, _runs(rng, tracks.shape[2]), *pairs)))


def _pick(rng: np.random.Generator, example: _Example) -> _Example:
    """Tracks of at least two motions, with at least one pair of the same."""
    tracks, labels = example
    chosen = np.resize(rng.permutation(len(labels)), _TRACKS)
    kinds = len(set(labels[chosen].tolist()))
    if kinds == 1:
        chosen[-1] = rng.choice(np.flatnonzero(labels != labels[chosen[0]]))
    elif kinds == _TRACKS:
        chosen[-1] = rng.choice(np.flatnonzero(labels == labels[chosen[0]]))
    return _Example(tracks[chosen], labels[chosen])


def _augmented(rng: np.random.Generator, tracks: NDArray[np.float32]) -> NDArray[np.float32]:
    """Mirrors and tilts each scene, and may play the batch backwards."""
    angle = rng.normal(size=len(tracks)) * 0.15
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]).transpose(2, 0, 1)
    turn *= np.where(rng.random((len(tracks), 1, 2)) < (0.5, 0.2), -1, 1)
    played = tracks[:, :, :: rng.choice([-1, 1])].reshape(len(tracks), -1, 2)
    return (played @ turn.astype(np.float32)).reshape(tracks.shape)


def _runs(rng: np.random.Generator, frames: int) -> NDArray[np.float32]:
    """A cut track has lost its start, its end, or both."""
    shape = (_SCENES, _TRACKS, 1)
    cut = (np.arange(_SCENES)[:, None, None] < CUT_SCENES) & (rng.random(shape) < _CUT_TRACKS)
    lost = np.minimum(np.rint(rng.beta(1.3, 2, shape) * frames), frames - _MIN_RUN) * cut
    start = np.rint(lost * np.clip(rng.uniform(-1, 2, shape), 0, 1))
    return np.asarray((np.arange(frames) >= start) & (np.arange(frames) < start + frames - lost), dtype=np.float32)


def _draw_pairs(rng: np.random.Generator, allowed: NDArray[np.bool_]) -> NDArray[np.int64]:
    counts = allowed.sum(axis=(1, 2))[:, None]
    places = counts.cumsum(axis=0) - counts + rng.integers(counts, size=(len(counts), _PAIRS))
    return np.asarray(np.flatnonzero(allowed)[places] % _TRACKS**2)
