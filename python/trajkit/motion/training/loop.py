"""The steps of a training, and the state that a checkpoint holds."""

import warnings
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from trajkit._common.scalars import as_count

Arrays = dict[str, NDArray[np.float32]]

_WARM_UP, _COOL_DOWN = 0.02, 0.7  # of the steps
_MAX_GRADIENT_NORM = 1.0
_MOMENTS = {torch.optim.AdamW: ("exp_avg", "exp_avg_sq", "step"), torch.optim.Muon: ("momentum_buffer",)}


class Training(Protocol):
    """That of one network."""

    prefix: str  # of its tensors' names
    network: nn.Module
    optimisers: list[torch.optim.Optimizer]

    def backward(self, step: int) -> dict[str, float]:
        """Sets the gradients for that step, and returns its losses."""


def load(network: nn.Module, prefix: str, tensors: Arrays) -> None:
    shapes = {name: values.shape for name, values in network.state_dict().items()}
    network.load_state_dict({name: torch.tensor(tensors[prefix + name]).view(shapes[name]) for name in shapes})


class Trainer:
    """The tensors of `start` that no training replaces stay as they are."""

    def __init__(self, trainings: Sequence[Training], steps: int, start: Arrays) -> None:
        self.step, self._steps, self._trainings, self._start = 0, steps, trainings, start
        self._optimisers = [optimiser for training in trainings for optimiser in training.optimisers]

    def advance(self) -> dict[str, float]:
        """Takes one step, and returns its losses."""
        self.step += 1
        done, losses = (self.step - 0.5) / self._steps, dict[str, float]()
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = optimiser.defaults["lr"] * min(done / _WARM_UP, 1, (1 - done) / _COOL_DOWN)
        for training in self._trainings:
            training.network.zero_grad()
            with torch.enable_grad():
                losses |= training.backward(self.step)
            if not nn.utils.clip_grad_norm_(training.network.parameters(), _MAX_GRADIENT_NORM).isfinite():
                warnings.warn(f"step {self.step:,} was skipped, since its gradient is not finite", stacklevel=3)
                continue
            for optimiser in training.optimisers:
                optimiser.step()
        return losses

    def tensors(self) -> Arrays:
        """As a weights file holds them."""
        return self._start | {
            training.prefix + name: np.atleast_2d(values.numpy(force=True))
            for training in self._trainings
            for name, values in training.network.state_dict().items()
        }

    def state(self) -> Arrays:
        return self.tensors() | {
            f"{name}.{index}.{number}": values.numpy(force=True)
            for number, optimiser in enumerate(self._optimisers)
            for index, moments in optimiser.state_dict()["state"].items()
            for name, values in moments.items()
        }

    def restore(self, step: int, arrays: Arrays) -> None:
        """Refuses moments that do not fit their parameters, since the fused optimiser would write past their ends."""
        self.step = as_count("step", step, 0, self._steps)
        for training in self._trainings:
            load(training.network, training.prefix, arrays)
        for number, optimiser in enumerate(self._optimisers):
            names, state = _MOMENTS[type(optimiser)], {}
            for index, parameter in enumerate(p for group in optimiser.param_groups for p in group["params"]):
                if f"{names[0]}.{index}.{number}" in arrays:
                    state[index] = {name: torch.tensor(arrays[f"{name}.{index}.{number}"]) for name in names}
                    if any(state[index][name].shape != (() if name == "step" else parameter.shape) for name in names):
                        raise ValueError(f"the moments of parameter {index} do not have its shape")
            optimiser.load_state_dict({"param_groups": optimiser.state_dict()["param_groups"], "state": state})
