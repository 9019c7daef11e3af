"""The command that trains a model of motion."""

import dataclasses
import itertools
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import trajkit as tk
from trajkit._common.files import check_outputs
from trajkit._common.progress import ProgressBar
from trajkit.cli import options as opt
from trajkit.cli.output import Console
from trajkit.cli.track_reader import TrackReader
from trajkit.io.sources import files_in

# A step takes 18 tracks of a scene, so more would only cost memory.
_SYNTHETIC_TRACKS = 56
_SYNTHETIC_VALIDATION = 400


def train(
    output: Annotated[Path, opt.output("The weights file to write.")],
    reader: TrackReader,
    scenes: Annotated[list[Path] | None, Argument(help="Files with labelled tracks, or folders of them.")] = None,
    synthetic: Annotated[int, Option(min=0, help="Add this many synthetic scenes.")] = 0,
    validate: Annotated[
        list[Path] | None, Option(help="A file or folder to score along the way; may be repeated.")
    ] = None,
    steps: Annotated[int, Option(min=1, help="About 6 a second on one core.")] = 2000,
    model: opt.ModelFile = None,
    from_scratch: Annotated[bool, Option("--from-scratch", help="Start from random weights, not a model.")] = False,
    only: Annotated[
        Literal["scene", "track"] | None, Option(help="Train only the scene network, or only the track network.")
    ] = None,
    augment: Annotated[bool, Option(help="Also mirror, tilt and reverse the scenes.")] = True,
    seed: Annotated[int, Option(min=0)] = 0,
    device: Annotated[str, Option(help="cpu or cuda.")] = "cpu",
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Fine-tune the model on labelled scenes, or train a new one. Needs PyTorch.

    If it is stopped, the same command goes on from the checkpoint beside the output.

    Example: trajkit motion train scenes/ --validate others/ -o mine.weights
    """
    from trajkit.io.motion.read import WITH_LABELS

    console = Console(as_json)
    files, held_out = files_in(scenes or [], WITH_LABELS), files_in(validate or [], WITH_LABELS)
    if not files and not synthetic:
        raise ValueError("name some files with labelled tracks, or ask for synthetic ones with --synthetic")
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    check_outputs([output, checkpoint], [*files, *held_out, *([model] if model else [])])
    unseen = _synthetic(_SYNTHETIC_VALIDATION if synthetic and not held_out else 0, seed, only, for_training=False)
    with console.showing_warnings():
        trained = tk.motion.train(
            itertools.chain(map(reader.scene, files), _synthetic(synthetic, seed, only, for_training=True)),
            validation=itertools.chain(map(reader.scene, held_out), unseen),
            steps=steps,
            model=model,
            from_scratch=from_scratch,
            only=only,
            augment=augment,
            seed=seed,
            device=device,
            threads=threads,
            checkpoint=checkpoint,
            on_report=lambda report: console.say(str(report), last_report=dataclasses.asdict(report)),
        )
    trained.save(output)
    checkpoint.unlink()
    console.say(f"wrote {output}")
    console.finish(outputs=[output])


def _synthetic(count: int, seed: int, only: str | None, *, for_training: bool) -> Iterator["tk.motion.Scene"]:
    """The track network alone takes clean scenes. Those with one motion hold no contrast for it."""
    from trajkit.motion.synthetic.footage import rough_scene

    seeds, tracks = (
        ([seed, int(for_training), i] for i in itertools.count()),
        _SYNTHETIC_TRACKS if for_training else None,
    )
    clean = (scene for each in seeds if (scene := tk.motion.synthetic_scene(each, n_tracks=tracks)).labels.any())
    with closing(ProgressBar()) as bar:
        for index, scene in enumerate(itertools.islice(clean if only == "track" else map(rough_scene, seeds), count)):
            bar("making scenes", index / count)
            yield scene
