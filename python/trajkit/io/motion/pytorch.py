"""A .pt file with a tensor of tracks, or with a dictionary that may also hold their visibility and labels."""

import functools
import importlib.util
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from trajkit._common.errors import refusing
from trajkit.io.limits import check_read_size
from trajkit.io.motion.arrays import Stored, read_stored
from trajkit.io.motion.file import TrackFile
from trajkit.motion.model import TORCH_ADVICE

HOW_TO_CONVERT = (
    'if you trust it, load it yourself and save its arrays: numpy.savez("tracks.npz", tracks=..., occluded=...)'
)


def read_pytorch(path: Path, frames_first: bool | None) -> TrackFile:
    if importlib.util.find_spec("torch") is None:
        raise ModuleNotFoundError(f"{path}: reading it needs PyTorch; {TORCH_ADVICE}", name="torch")
    import torch

    def load(tensor: torch.Tensor) -> NDArray[Any]:
        with refusing("its tensors must be dense, and hold plain numbers"):
            return (tensor.double() if tensor.is_floating_point() else tensor).numpy(force=True)

    check_read_size(path.stat().st_size)
    with refusing(f"it is damaged, or holds more than tensors, which is not safe to load; {HOW_TO_CONVERT}"):
        held = torch.load(path, map_location="cpu", weights_only=True)
    if isinstance(held, list | tuple):
        held = {f"item {place}": item for place, item in enumerate(held)}
    stored = {
        str(name): Stored(tuple(item.shape), item.element_size(), functools.partial(load, item))
        for name, item in (held if isinstance(held, dict) else {"tracks": held}).items()
        if isinstance(item, torch.Tensor)
    }
    return read_stored(stored, frames_first)
