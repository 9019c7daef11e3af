"""The public side of training: arguments, validation, reports and checkpoints."""

import hashlib
import importlib.util
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from trajkit import _core
from trajkit._common.progress import ProgressBar
from trajkit._common.scalars import as_count, check_choice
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
        stage: 1 while InfoNCE alone trains a new track network, and otherwise 2.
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
    only: Literal["scene", "track"] | None = None,
    augment: bool = True,
    seed: int = 0,
    device: str = "cpu",
    threads: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    on_report: Callable[[Report], object] | None = None,
) -> Model:
    """Fine-tunes a model on labelled scenes, or trains a new one. It needs PyTorch.

    Args:
        scenes: Pairs of tracks and labels. A track with the label -1 is left out, except that a new scene network
            learns from those what an outlier is. The track network takes only fully visible tracks.
        validation: Other scenes, which are only scored for the reports.
        steps: Each takes 8 scenes for the scene network, and 18 tracks from each of 32 for the track network.
        model: The model to start from. None takes the shipped one.
        from_scratch: Start from random weights instead.
        only: "scene" keeps the track network of `model` as it is. "track" gives a model with no scene network, which
            embeds each track by itself.
        augment: Also learn from the scenes mirrored, tilted, played backwards, cut short and with jitter.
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
    from trajkit.motion.training.checkpoint import resume, save
    from trajkit.motion.training.device import find_device, torch_threads
    from trajkit.motion.training.scene_training import SceneTraining
    from trajkit.motion.training.track_batches import NEEDS, Batches
    from trajkit.motion.training.track_training import TrackTraining

    if only is not None:
        check_choice("only", only, ("scene", "track"))
    if from_scratch and model is not None and only != "scene":
        raise ValueError("give either a model to start from or from_scratch, not both")
    steps, seed, where = as_count("steps", steps), as_count("seed", seed, 0), find_device(device)
    given = as_model(model)._native
    tensors = _core.Model.shipped().tensors() | given.tensors()
    start = None if from_scratch else tensors
    with torch_threads(threads), closing(ProgressBar()) as bar:
        held_out, examples = list(_checked(validation, "validation scene")), list(_checked(scenes, "scene"))
        batches = Batches([] if only == "scene" else examples, seed, augment)
        trainings: list[loop.Training] = []
        first_stage = 0
        if len(batches):
            trainings.append(of_tracks := TrackTraining(batches, steps, seed, start, where))
            first_stage = of_tracks.first_stage
        if only != "track":
            trainings.append(SceneTraining(examples, augment, seed, start, where))
        elif not trainings:
            raise ValueError(f"none of the {len(examples):,} scenes can be learned from; a scene needs {NEEDS}")
        elif unused := len(examples) - len(batches):
            warnings.warn(f"left out {unused:,} of {len(examples):,} scenes; a scene needs {NEEDS}", stacklevel=2)
        kept = {name: values for name, values in tensors.items() if not name.startswith(SceneTraining.prefix)}
        trainer = loop.Trainer(trainings, steps, kept)
        settings = {"scenes": _digest(examples), "steps": steps, "seed": seed, "augment": bool(augment), "only": only}
        settings["model"] = [hashlib.sha256(given.bytes()).hexdigest(), bool(from_scratch)]
        if checkpoint is not None and Path(checkpoint).exists():
            resume(Path(checkpoint), trainer, settings)

        def current() -> Model:
            return Model._from_core(_core.Model(trainer.tensors()))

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
                    stage = 1 if first_stage and trainer.step <= first_stage else 2
                    on_report(Report(trainer.step, steps, stage, _means(recent), error))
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
            # This is where the core checks the values.
            tracks = scene_units(as_tracks(scene[0]))
            # Single precision halves the memory of a large set.
            yield Scene(tracks.astype(np.float32), as_labels(scene[1], len(tracks)))
        except _core.TooLargeError:
            raise
        except ValueError as error:
            raise ValueError(f"{noun} {index}: {error}") from None


def _digest(scenes: list[Scene]) -> str:
    digest = hashlib.sha256()
    for tracks, labels in scenes:
        digest.update(tracks.tobytes() + labels.tobytes())
    return digest.hexdigest()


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
