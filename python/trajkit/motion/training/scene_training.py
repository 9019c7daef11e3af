"""Trains the network that sees the whole scene."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from trajkit.motion.synthetic.footage import rough_scene
from trajkit.motion.synthetic.paths import log_uniform
from trajkit.motion.tracks import Scene, scene_units
from trajkit.motion.training.loop import Arrays, load
from trajkit.motion.training.scene_losses import scene_losses
from trajkit.motion.training.scene_network import SceneNetwork

_SCENES_PER_STEP = 8
_WEIGHTS = {"outliers": 0.3, "edges": 1.0, "memberships": 0.5, "labels": 0.5}
# Muon reached the loss of AdamW in under half the steps.
_LEARNING_RATE, _FINE_TUNING_RATE, _WEIGHT_DECAY = 3e-3, 3e-4, 0.03


class SceneTraining:
    """A fresh network learns that tracks with the label -1 are outliers.

    In fine-tuning they may just be unlabelled, and are left out. Every other scene is then a synthetic one, so that
    the network does not forget outliers, or all else that a few scenes lack.
    """

    prefix = "scene."

    def __init__(
        self, scenes: Sequence[Scene], augment: bool, seed: int, start: Arrays | None, device: torch.device
    ) -> None:
        self._augment, self._seed, self._is_fresh = augment, seed, start is None
        self._scenes = []
        for tracks, labels in scenes:
            kept = (np.isfinite(tracks[..., 0]).sum(axis=1) >= 2) & ((labels >= 0) | self._is_fresh)
            if kept.sum() >= 2:
                self._scenes.append(Scene(tracks, labels) if kept.all() else Scene(tracks[kept], labels[kept]))
        if not self._scenes:
            raise ValueError(f"none of the {len(scenes):,} scenes has two labelled tracks that are seen in two frames")
        self._order = np.random.default_rng(seed).permutation(len(self._scenes))
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self._network = SceneNetwork().to(device)
        self.network: nn.Module = self._network
        if start is not None:
            load(self.network, self.prefix, start)
        matrices = [p for p in self.network.parameters() if p.squeeze().ndim == 2]
        vectors = [p for p in self.network.parameters() if p.squeeze().ndim < 2]
        rate = _LEARNING_RATE if start is None else _FINE_TUNING_RATE
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Muon(matrices, rate, _WEIGHT_DECAY),
            torch.optim.AdamW(vectors, rate / 2, (0.9, 0.98), weight_decay=0, fused=True),
        ]

    def backward(self, step: int) -> dict[str, float]:
        means: dict[str, float] = defaultdict(float)
        for number in range((step - 1) * _SCENES_PER_STEP, step * _SCENES_PER_STEP):
            rng = np.random.default_rng([self._seed, number])
            turn, is_synthetic = (number, 0) if self._is_fresh else divmod(number, 2)
            own = self._scenes[self._order[turn % len(self._order)]]
            scene = _synthetic([self._seed, 2, turn]) if is_synthetic else own
            found = scene_losses(self._network, rng, _augmented(rng, scene) if self._augment else scene)
            torch.autograd.backward(torch.stack([_WEIGHTS[name] * loss for name, loss in found.items()]).sum())
            for name, loss in found.items():
                means[name] += loss.item() / _SCENES_PER_STEP
        return means


def _synthetic(seed: list[int]) -> Scene:
    tracks, labels = rough_scene(seed)
    return Scene(scene_units(tracks), labels)


def _augmented(rng: np.random.Generator, scene: Scene) -> Scene:
    """Tilted, and maybe mirrored, played backwards, cut to a few frames, or with up to about 2 pixels of jitter."""
    angle = rng.normal() * 0.1
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    turn *= np.where(rng.random(2) < (0.5, 0.1), -1, 1)
    tracks = scene.tracks[:, :: -1 if rng.random() < 0.3 else 1]
    if rng.random() < 0.1 and not np.isnan(tracks).any():
        tracks = tracks[:, : rng.integers(3, 12)]
    if rng.random() < 0.12:
        tracks = rng.normal(tracks, log_uniform(rng, 0.001, 0.012))
    return Scene((tracks.reshape(-1, 2) @ turn).reshape(tracks.shape), scene.labels)
