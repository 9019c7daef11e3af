"""A training's state on disk: arrays and text in a .npz file, with no pickle."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from trajkit._common.errors import refusing
from trajkit._common.files import write_files
from trajkit.motion.training.loop import Trainer

_VERSION = 2
# Far more than the parameters and their two moments take.
_MAX_BYTES = 100_000_000


def save(path: Path, trainer: Trainer, settings: Mapping[str, object]) -> None:
    about = json.dumps({"version": _VERSION, "step": trainer.step, "settings": settings})
    arrays: dict[str, Any] = {"trajkit_checkpoint": about, **trainer.state()}
    write_files({path: lambda file: np.savez(file, **arrays)}, pack=False)


def resume(path: Path, trainer: Trainer, settings: Mapping[str, object]) -> None:
    """Refuses a checkpoint of another training, which would otherwise be overwritten."""
    damaged = f"{path}: it is not a trajkit checkpoint, or it is damaged"
    if not path.is_file():
        raise ValueError(damaged)
    with refusing(damaged), path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > _MAX_BYTES:
            raise ValueError
        arrays = dict(archive)
        about = json.loads(arrays.pop("trajkit_checkpoint").item())
        is_foreign = about["version"] != _VERSION
        changed = [] if is_foreign else [name for name, value in settings.items() if about["settings"][name] != value]
    if is_foreign:
        raise ValueError(f"{path}: this checkpoint is from another version of trajkit; finish it there, or delete it")
    if changed:
        raise ValueError(
            f"{path}: this checkpoint is of a training that differs in {' and '.join(changed)}. "
            "Delete it or name another checkpoint to start anew"
        )
    with refusing(damaged):
        trainer.restore(about["step"], arrays)
