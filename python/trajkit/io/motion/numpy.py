"""A .npy file of tracks, or a .npz file that may also hold their visibility and labels."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from trajkit._common.errors import refusing
from trajkit.io.motion.arrays import Stored, read_stored
from trajkit.io.motion.file import TrackFile
from trajkit.io.zip import open_zip

_DAMAGED = "it is not a whole NumPy file of plain numbers; pickled objects are never loaded"


def read_numpy(path: Path, frames_first: bool | None) -> TrackFile:
    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"
    if not is_archive:
        return read_stored({"tracks": _stored(lambda: path.open("rb"))}, frames_first)
    with open_zip(path, _DAMAGED) as archive:
        members = (name for name in archive.namelist() if name.endswith(".npy"))
        stored = {name.removesuffix(".npy"): _stored(functools.partial(archive.open, name)) for name in members}
        return read_stored(stored, frames_first)


def _stored(open: Callable[[], IO[bytes]]) -> Stored:
    def load() -> NDArray[Any]:
        with refusing(_DAMAGED), open() as file:
            return npy.read_array(file, allow_pickle=False)

    with refusing(_DAMAGED), open() as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    return Stored(shape, dtype.itemsize, load)
