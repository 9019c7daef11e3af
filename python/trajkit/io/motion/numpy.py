"""A .npy file of tracks, or a .npz file that may also hold their visibility and labels."""

import functools
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from trajkit._common.errors import refusing
from trajkit.io.limits import check_read_size
from trajkit.io.motion.file import TrackFile, from_arrays
from trajkit.io.motion.flags import ambiguous_flag, is_flag
from trajkit.io.zip import open_zip

_DAMAGED = "it is not a whole NumPy file of plain numbers; pickled objects are never loaded"


class _Stored:
    """An array of which only the header has been read."""

    def __init__(self, open: Callable[[], IO[bytes]]) -> None:
        with refusing(_DAMAGED), open() as file:
            read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            self.shape, _, self.dtype = read_header(file)
        self._open, self.size = open, math.prod(self.shape)

    def load(self) -> NDArray[Any]:
        with refusing(_DAMAGED), self._open() as file:
            return npy.read_array(file, allow_pickle=False)


def read_numpy(path: Path, frames_first: bool | None) -> TrackFile:
    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"
    if not is_archive:
        return _read_stored({"tracks": _Stored(lambda: path.open("rb"))}, frames_first)
    with open_zip(path, _DAMAGED) as archive:
        members = (name for name in archive.namelist() if name.endswith(".npy"))
        stored = {name.removesuffix(".npy"): _Stored(functools.partial(archive.open, name)) for name in members}
        return _read_stored(stored, frames_first)


def _read_stored(named: Mapping[str, _Stored], frames_first: bool | None) -> TrackFile:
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
    others = sum(array.size * array.dtype.itemsize for array in (*flags.values(), labels) if array)
    # Small types become doubles, which is one of the two copies that there must be room for.
    check_read_size(tracks.size * max(tracks.dtype.itemsize, 4) + others)
    return from_arrays(
        tracks.load(),
        {name: array.load() for name, array in flags.items()},
        labels.load() if labels else None,
        'array "labels" in a .npz file',
        frames_first,
    )
