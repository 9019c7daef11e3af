"""A .npy file of tracks, or a .npz file that may also hold their visibility and labels."""

from __future__ import annotations

import tokenize
import zipfile
import zlib
from pathlib import Path

import numpy as np

from trajkit.io.motion._file import SEEN_FLAGS, TrackFile, from_arrays


def read_numpy(path: Path, frames_first: bool | None) -> TrackFile:
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            named = {"tracks": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, tokenize.TokenError):
        raise ValueError("it is not a whole NumPy file of plain numbers; pickled objects are never loaded") from None
    arrays = {name.lower(): array for name, array in named.items()}
    shaped = [name for name, array in arrays.items() if np.ndim(array) > 2 and np.shape(array)[-1] == 2]
    candidates = ["tracks"] if "tracks" in arrays else shaped
    if len(candidates) != 1:
        held = ", ".join(f"{name} {np.shape(array)}" for name, array in named.items()) or "nothing"
        raise ValueError(f'it must hold one array of shape (tracks, frames, 2), or name it "tracks"; it holds {held}')
    tracks = arrays.pop(candidates[0])
    masks = {
        name: array for name, array in arrays.items() if 2 * np.size(array) == np.size(tracks) and np.ndim(array) > 1
    }
    flags = {name: array for name, array in arrays.items() if name in SEEN_FLAGS}
    if masks and not flags:
        raise ValueError(
            f'"{min(masks)}" may say which points are seen; name it "visible" or "occluded", or leave it out'
        )
    return from_arrays(tracks, flags, arrays.get("labels"), 'array "labels" in a .npz file', frames_first)
