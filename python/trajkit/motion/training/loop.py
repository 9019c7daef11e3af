"""The steps of both stages, and the state that a checkpoint holds."""

import warnings

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from trajkit._common.scalars import as_count
from trajkit.motion.training.batches import Batches
from trajkit.motion.training.losses import losses
from trajkit.motion.training.network import Network, fresh_network

# The residual's weight is from short runs, scored on synthetic scenes and `tune`. The rest are usual values.
_WEIGHTS = {"info_nce": 1.0, "residual": 0.1, "feature_difference": 0.2}
_PRETRAINED = 0.15  # of the steps
_LEARNING_RATE, _FINE_TUNING_RATE, _WARM_UP, _COOL_DOWN = 1.5e-3, 5e-4, 0.02, 0.7
_WEIGHT_DECAY, _MAX_GRADIENT_NORM = 0.04, 1.0
_MOMENTS = ("exp_avg", "exp_avg_sq", "step")

Arrays = dict[str, NDArray[np.float32]]


class Trainer:
    """From a fresh network, it first trains the features with InfoNCE alone. From `start`, all losses count at once."""

    def __init__(
        self, batches: Batches, steps: int, seed: int, start: NDArray[np.float32] | None, device: torch.device
    ) -> None:
        self.step, self._steps, self._batches, self._device = 0, steps, batches, device
        self._network = (fresh_network(seed) if start is None else network_from(start)).to(device)
        self._first_stage = round(_PRETRAINED * steps) if start is None else 0
        self._rate = _LEARNING_RATE if start is None else _FINE_TUNING_RATE
        named = dict(self._network.named_parameters())
        groups = [
            {"params": [p for name, p in named.items() if name.endswith("weight") == decayed], "weight_decay": decay}
            for decayed, decay in ((True, _WEIGHT_DECAY), (False, 0.0))
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    @property
    def stage(self) -> int:
        """Of the last step."""
        return 1 if self.step <= self._first_stage else 2

    def advance(self) -> dict[str, float]:
        """Takes one step, and returns its losses."""
        self.step += 1
        done = (self.step - 0.5) / self._steps
        for group in self._optimiser.param_groups:
            group["lr"] = self._rate * min(done / _WARM_UP, 1, (1 - done) / _COOL_DOWN)
        with torch.enable_grad():
            found = losses(self._network, self._batches.at(self.step, self._device), with_subspaces=self.stage == 2)
            self._optimiser.zero_grad()
            torch.autograd.backward(torch.stack([_WEIGHTS[name] * loss for name, loss in found.items()]).sum())
        if nn.utils.clip_grad_norm_(self._network.parameters(), _MAX_GRADIENT_NORM).isfinite():
            self._optimiser.step()
        else:
            warnings.warn(f"step {self.step:,} was skipped, since its gradient is not finite", stacklevel=3)
        return {name: loss.item() for name, loss in found.items()}

    def parameters(self) -> NDArray[np.float32]:
        """In the order of the weights file."""
        return np.asarray(nn.utils.parameters_to_vector(self._network.parameters()).detach().cpu())

    def state(self) -> Arrays:
        moments = self._optimiser.state_dict()["state"]
        arrays = {f"{name}.{index}": np.asarray(moments[index][name].cpu()) for index in moments for name in _MOMENTS}
        return arrays | {"parameters": self.parameters()}

    def restore(self, step: int, arrays: Arrays) -> None:
        """Refuses moments that do not fit their parameters, since the fused optimiser would write past their ends."""
        self.step = as_count("step", step, 0, self._steps)
        self._network.load_state_dict(network_from(arrays["parameters"]).state_dict())
        indices = {int(key.partition(".")[2]) for key in arrays if key.startswith("step.")}
        moments = {index: {name: torch.tensor(arrays[f"{name}.{index}"]) for name in _MOMENTS} for index in indices}
        shapes = [parameter.shape for group in self._optimiser.param_groups for parameter in group["params"]]
        for index, own in moments.items():
            if [own[name].shape for name in _MOMENTS] != [shapes[index], shapes[index], ()]:
                raise ValueError(f"the moments of parameter {index} do not have its shape")
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})


def network_from(parameters: NDArray[np.float32]) -> Network:
    network = fresh_network(0)
    nn.utils.vector_to_parameters(torch.tensor(parameters), network.parameters())
    return network
