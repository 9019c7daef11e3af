"""Trains the network that sees a track at a time."""

import torch
from torch import nn

from trajkit.motion.training.loop import Arrays, load
from trajkit.motion.training.track_batches import Batches
from trajkit.motion.training.track_losses import losses
from trajkit.motion.training.track_network import fresh_network

# The residual's weight is from short runs, scored on synthetic scenes and `tune`. The rest are usual values.
_WEIGHTS = {"info_nce": 1.0, "residual": 0.1, "feature_difference": 0.2}
_PRETRAINED = 0.15  # of the steps
_LEARNING_RATE, _FINE_TUNING_RATE, _WEIGHT_DECAY = 1.5e-3, 5e-4, 0.04


class TrackTraining:
    """From a fresh network, it first trains the features with InfoNCE alone. From `start`, all losses count at once."""

    prefix = ""

    def __init__(self, batches: Batches, steps: int, seed: int, start: Arrays | None, device: torch.device) -> None:
        self._batches, self._device, self._network = batches, device, fresh_network(seed).to(device)
        self.network: nn.Module = self._network
        if start is not None:
            load(self.network, self.prefix, start)
        self.first_stage = round(_PRETRAINED * steps) if start is None else 0
        named = dict(self.network.named_parameters())
        groups = [
            {"params": [p for name, p in named.items() if name.endswith("weight") == decayed], "weight_decay": decay}
            for decayed, decay in ((True, _WEIGHT_DECAY), (False, 0.0))
        ]
        rate = _LEARNING_RATE if start is None else _FINE_TUNING_RATE
        self.optimisers: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, rate, (0.9, 0.98), fused=True)]

    def backward(self, step: int) -> dict[str, float]:
        found = losses(self._network, self._batches.at(step, self._device), with_subspaces=step > self.first_stage)
        torch.autograd.backward(torch.stack([_WEIGHTS[name] * loss for name, loss in found.items()]).sum())
        return {name: loss.item() for name, loss in found.items()}
