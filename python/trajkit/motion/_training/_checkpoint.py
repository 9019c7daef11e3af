"""A training's state on disk: arrays and text in a .npz file, with no pickle."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from trajkit._files import write_files
from trajkit.motion._training._loop import Trainer

_VERSION = 1


def save(path: Path, trainer: Trainer, settings: Mapping[str, object]) -> None:
    about = json.dumps({"version": _VERSION, "step": trainer.step, "settings": settings})
    arrays: dict[str, Any] = {"trajkit_checkpoint": about, **trainer.state()}
    write_files({path: lambda file: np.savez(file, **arrays)}, pack=False)


def resume(path: Path, trainer: Trainer, settings: Mapping[str, object]) -> None:
    """Refuses a checkpoint of another training, which would otherwise be overwritten."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        about = json.loads(arrays.pop("trajkit_checkpoint").item())
    except (ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        raise ValueError(f"{path}: it is not a trajkit checkpoint, or it is damaged") from None
    if about["version"] > _VERSION:
        raise ValueError(f"{path}: this checkpoint is from a newer trajkit; upgrade to resume it")
    if changed := [name for name, value in settings.items() if about["settings"][name] != value]:
        raise ValueError(
            f"{path}: this checkpoint is of a training that differs in {' and '.join(changed)}. "
            "Delete it or name another checkpoint to start anew"
        )
    trainer.restore(about["step"], arrays)
