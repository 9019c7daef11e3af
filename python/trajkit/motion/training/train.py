"""The public side of training: arguments, validation, reports and checkpoints."""

import hashlib
import importlib.util
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from trajkit import _core
from trajkit._common.execution import ProgressBar
from trajkit._common.scalars import as_count
from trajkit.motion.model import TORCH_ADVICE, Model, ModelLike, as_model
from trajkit.motion.score import error_rate
from trajkit.motion.segmentation import segment
from trajkit.motion.tracks import Scene, as_labels, as_tracks, scene_units

Scenes = Iterable[tuple[ArrayLike, ArrayLike]]

DEFAULT_STEPS = 2000
_REPORTS = 20
_CHECKPOINT_SECONDS = 30


@dataclass(frozen=True)
class Report:
    """How a training stands. `str` gives it as one line.

    Attributes:
        stage: 1 while InfoNCE alone trains the features, 2 with all three losses.
        losses: The mean of each since the last report. There are none before the first step.
        validation_error: The mean `error_rate` of this model on the validation scenes, given their counts of motions.
    """

    step: int
    steps: int
    stage: int
    losses: dict[str, float]
    validation_error: float | None

    def __str__(self) -> str:
        figures = [f"{name} {value:.4f}" for name, value in self.losses.items()]
        if self.validation_error is not None:
            figures.append(f"validation error {self.validation_error:.2%}")
        return ", ".join([f"step {self.step:,} of {self.steps:,}", f"stage {self.stage}", *figures])


def train(
    scenes: Scenes,
    *,
    validation: Scenes = (),
    steps: int = DEFAULT_STEPS,
    model: ModelLike = None,
    from_scratch: bool = False,
    augment: bool = True,
    seed: int = 0,
    device: str = "cpu",
    threads: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    on_report: Callable[[Report], object] | None = None,
) -> Model:
    """Fine-tunes a model on labelled scenes, or trains a new one. It needs PyTorch.

    Args:
        scenes: Pairs of tracks and labels. It learns from the fully visible tracks whose label is not -1.
        validation: Other scenes, which are only scored for the reports.
        steps: Each takes 18 tracks from each of 32 scenes.
        model: The model to start from. None takes the shipped one.
        from_scratch: Start from random weights instead, and go through both stages.
        augment: Also learn from the scenes mirrored, tilted and played backwards.
        seed: On one processor and with the same `threads`, the same seed gives the same model.
        device: "cpu" or "cuda".
        threads: None leaves PyTorch's own setting.
        checkpoint: A file that is written every half minute. If it is there, the training goes on from it, to the
            same result as without a break.
        on_report: Called with a `Report` at the start and 20 times along the way; `print` will do.
    """
    if importlib.util.find_spec("torch") is None:
        raise ModuleNotFoundError(f"training needs PyTorch; {TORCH_ADVICE}", name="torch")
    from trajkit.motion.training import loop
    from trajkit.motion.training.batches import Batches
    from trajkit.motion.training.checkpoint import resume, save
    from trajkit.motion.training.device import find_device, torch_threads

    if from_scratch and model is not None:
        raise ValueError("give either a model to start from or from_scratch, not both")
    steps, seed, where = as_count("steps", steps), as_count("seed", seed, 0), find_device(device)
    start = None if from_scratch else as_model(model)._native.parameters()
    with torch_threads(threads), closing(ProgressBar()) as bar:
        held_out = list(_checked(validation, "validation scene"))
        batches = Batches(_checked(scenes, "scene"), seed, augment)
        trainer = loop.Trainer(batches, steps, seed, start, where)
        settings = {"scenes": batches.digest, "steps": steps, "seed": seed, "augment": bool(augment)}
        settings["model"] = None if start is None else hashlib.sha256(start.tobytes()).hexdigest()
        if checkpoint is not None and Path(checkpoint).exists():
            resume(Path(checkpoint), trainer, settings)

        def current() -> Model:
            return Model._from_core(_core.Model(trainer.parameters()))

        recent: list[dict[str, float]] = []
        save_at, reported = 0.0, -1
        while True:
            due = trainer.step * _REPORTS // steps > reported
            if checkpoint is not None and (due or time.monotonic() >= save_at):
                save(Path(checkpoint), trainer, settings)
                save_at = time.monotonic() + _CHECKPOINT_SECONDS
            if due:
                if on_report is not None:
                    error = _mean_error(held_out, current(), threads)
                    bar.close()
                    on_report(Report(trainer.step, steps, trainer.stage, _means(recent), error))
                recent, reported = [], trainer.step * _REPORTS // steps
            if trainer.step == steps:
                return current()
            recent.append(trainer.advance())
            bar("training", trainer.step / steps)


def _checked(scenes: Scenes, noun: str) -> Iterator[Scene]:
    rule = "must be a pair of tracks and labels, in a list of scenes; tk.motion.read_scene reads one from a file"
    for index, scene in enumerate(scenes):
        if not isinstance(scene, tuple | list) or len(scene) != 2:
            raise ValueError(f"{noun} {index} {rule}")
        try:
            tracks = as_tracks(scene[0])
            # This is where the core checks the values.
            scene_units(tracks)
            yield Scene(tracks, as_labels(scene[1], len(tracks)))
        except _core.TooLargeError:
            raise
        except ValueError as error:
            raise ValueError(f"{noun} {index}: {error}") from None


def _means(losses: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([each[name] for each in losses if name in each])) for name in (losses or [{}])[-1]}


def _mean_error(scenes: list[Scene], model: Model, threads: int | None) -> float | None:
    errors = []
    for index, (tracks, labels) in enumerate(scenes):
        try:
            found = segment(tracks, labels.max(initial=0) + 1, frames_first=False, model=model, threads=threads)
            errors.append(error_rate(found.labels, labels))
        except ValueError as error:
            raise ValueError(f"validation scene {index}: {error}") from None
    return float(np.mean(errors)) if errors else None
