"""Trains the classifiers built into the core: python -m trajkit.motion.training.classifiers FILE."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.files import write_files
from trajkit.motion.synthetic.footage import rough_scene
from trajkit.motion.training.classifier_examples import TASKS, Examples, examples_of
from trajkit.motion.training.device import torch_threads

# Each round meets the groups that the classifiers of the round before make. These are their shares of the scenes.
_ROUNDS = (0.05, 0.2, 0.75)
_BATCH = 1024
# Chosen on other synthetic scenes and the `tune` halves.
_RATE, _DECAY = 6e-3, 0.2


@torch.random.fork_rng(devices=[])
def train_classifiers(scenes: int, seed: int = 0, report: Callable[[str], object] = print) -> NDArray[np.float32]:
    """All parameters, in the order of classifiers.weights. It takes a step for every other scene."""
    torch.default_generator.manual_seed(seed)
    weights, first = None, 0
    gathered: list[list[Examples]] = [[] for _ in TASKS]
    for share in _ROUNDS:
        last = first + max(round(share * scenes), 1)
        for number in range(first, last):
            for kept, more in zip(gathered, examples_of(rough_scene([seed, number]), weights, number), strict=True):
                kept.append(more)
        parts = []
        for task, kept, layers in zip(TASKS, gathered, _core.classifier_layers(), strict=True):
            kept[:] = [Examples(*map(np.concatenate, zip(*kept, strict=True)))]
            part, loss = _fit(kept[0], layers, steps=20 + last // 2)
            report(f"{last:,} scenes, {task}: {len(kept[0].sizes):,} examples, loss {loss:.4f}")
            parts.append(part)
        parameters, first = np.concatenate(parts), last
        weights = _core.ClassifierWeights(parameters)
    return parameters


def _fit(examples: Examples, layers: Sequence[int], steps: int) -> tuple[NDArray[np.float32], float]:
    """A perceptron's parameters, with the scaling of its inputs folded in, and its final loss."""
    inputs, right, sizes, weights = map(torch.from_numpy, examples)
    some = inputs[:: 1 + len(inputs) // 200_000]
    mean, scale = some.mean(dim=0), 1 / some.std(dim=0).clamp(min=0.1)
    first, second, last = (torch.nn.Linear(a, b) for a, b in zip(layers, [*layers[1:], 1], strict=True))
    network = torch.nn.Sequential(first, torch.nn.ReLU(), second, torch.nn.ReLU(), last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps, pct_start=0.1)
    starts, losses = sizes.cumsum(0) - sizes, []
    for _ in range(steps):
        chosen = torch.randint(len(sizes), (_BATCH,))
        owner = torch.repeat_interleave(sizes[chosen])
        rows = (starts[chosen] - sizes[chosen].cumsum(0) + sizes[chosen])[owner] + torch.arange(len(owner))
        logits = network((inputs.index_select(0, rows) - mean) * scale)[:, 0].clamp(max=60)
        # A softmax over each example's rows and "none of them", whose logit is 0.
        each = torch.ones(_BATCH).index_add(0, owner, logits.exp()).log().index_add(0, owner, -logits * right[rows])
        loss = each @ weights[chosen] / weights[chosen].sum()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    with torch.no_grad():
        first.weight.mul_(scale)
        first.bias.sub_(first.weight @ mean)
        return torch.nn.utils.parameters_to_vector(network.parameters()).numpy(), float(np.mean(losses[-steps // 10 :]))


def main(
    output: Annotated[Path, typer.Argument(help="The core is built with models/classifiers.weights.")],
    scenes: Annotated[int, typer.Option(min=20)] = 40_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the classifiers on synthetic scenes, on one core."""
    with torch_threads(1):
        parameters = train_classifiers(scenes, seed, typer.echo)
    write_files({output: lambda file: file.write(parameters.astype("<f4").tobytes())})


if __name__ == "__main__":
    typer.run(main)
