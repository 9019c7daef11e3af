"""Picks the tracks, their visibility and their labels among the named arrays of a file."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from trajkit.io.limits import check_read_size
from trajkit.io.motion.file import TrackFile, from_arrays
from trajkit.io.motion.flags import ambiguous_flag, is_flag


@dataclass(frozen=True)
class Stored:
    """An array that is not loaded yet."""

    shape: tuple[int, ...]
    item_bytes: int
    load: Callable[[], NDArray[Any]]

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def read_stored(named: Mapping[str, Stored], frames_first: bool | None) -> TrackFile:
    """Arrays that are of no use, such as the frames of the video, are not loaded."""
    arrays = {name.lower(): array for name, array in named.items()}
    shaped = [name for name, array in arrays.items() if len(array.shape) > 2 and array.shape[-1] == 2]
    candidates = ["tracks"] if "tracks" in arrays else shaped
    if len(candidates) != 1:
        held = ", ".join(f"{name} {array.shape}" for name, array in named.items()) or "nothing"
        raise ValueError(f'it must hold one array of shape (tracks, frames, 2), or name it "tracks"; it holds {held}')
    tracks, labels = arrays.pop(candidates[0]), arrays.get("labels")
    masks = [name for name, array in arrays.items() if 2 * array.size == tracks.size and len(array.shape) > 1]
    flags = {name: array for name, array in arrays.items() if is_flag(name)}
    if masks and not flags:
        raise ambiguous_flag(min(masks))
    others = sum(array.size * array.item_bytes for array in (*flags.values(), labels) if array)
    # Small types become doubles, which is one of the two copies that there must be room for.
    check_read_size(tracks.size * max(tracks.item_bytes, 4) + others)
    return from_arrays(
        tracks.load(),
        {name: array.load() for name, array in flags.items()},
        labels.load() if labels else None,
        'array "labels"',
        frames_first,
    )
