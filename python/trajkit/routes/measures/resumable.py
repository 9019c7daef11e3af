"""A .npy file that is written over a long time, and survives the end of its process.

The values go to NAME.partial, which has zeros in place of a header, so nothing opens it as an array. NAME.partial.json
has the settings, and how many tiles are surely on the disk. The file gets its header and its name last.
"""

import errno
import fcntl
import io
import json
import math
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from trajkit._common.files import copy_permissions, draft_mode, naming_file, sync, write_files
from trajkit.routes.measures.tiles import Distances

# A kill loses the tiles of at most this long, and the one at hand.
_SECONDS_BETWEEN_NOTES = 2.0


class Draft:
    def __init__(self, file: IO[bytes], target: Path, journal: Path, settings: dict[str, Any], start: int) -> None:
        self._file, self._target, self._journal, self._settings, self._start = file, target, journal, settings, start
        self._due, self.done = 0.0, 0

    def put(self, place: int, values: Distances) -> None:
        left, at = values.view(np.uint8).data, self._start + place * values.itemsize
        while left:
            written = os.pwrite(self._file.fileno(), left, at)
            left, at = left[written:], at + written

    def count_tile(self) -> None:
        self.done += 1
        if time.monotonic() >= self._due:
            self.note()

    def note(self) -> None:
        sync(self._file)
        text = json.dumps({"tiles_done": self.done, "settings": self._settings}, indent=1)
        write_files({self._journal: lambda file: file.write(text.encode())}, durable=True, like=self._target)
        self._due = time.monotonic() + _SECONDS_BETWEEN_NOTES


@contextmanager
def resumable(path: Path, shape: tuple[int, ...], dtype: np.dtype[Any], settings: dict[str, Any]) -> Iterator[Draft]:
    """The caller goes on from tile `Draft.done`. If it returns, the file is finished."""
    target, header = path.resolve(), _header(shape, dtype)
    partial, journal = (target.with_name(target.name + ending) for ending in (".partial", ".partial.json"))
    size = len(header) + math.prod(shape) * dtype.itemsize
    target.parent.mkdir(parents=True, exist_ok=True)
    with naming_file(path), _locked(partial, draft_mode(target)) as file:
        # The target may have changed its permissions since an earlier run began this draft.
        copy_permissions(target, partial)
        draft = Draft(file, target, journal, settings, len(header))
        if os.fstat(file.fileno()).st_size and journal.exists():
            draft.done = _tiles_done(partial, journal, settings, size)
        try:
            if not draft.done:
                journal.unlink(missing_ok=True)
                file.truncate(0)
            _check_room(partial, size)
            file.truncate(size)
            yield draft
            draft.note()
        except BaseException:
            if draft.done:
                # If this fails too, the last note stands.
                with suppress(OSError):
                    draft.note()
            if not journal.exists():
                partial.unlink()
            raise
        file.seek(0)
        file.write(header)
        sync(file)
        copy_permissions(target, partial)
        partial.replace(target)
        journal.unlink()


def _header(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bytes:
    header = io.BytesIO()
    write: Callable[..., None] = np.lib.format.write_array_header_1_0
    write(header, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    return header.getvalue()


@contextmanager
def _locked(path: Path, mode: int) -> Iterator[IO[bytes]]:
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, mode), "r+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Whoever held the lock may just have finished, and moved this file to its place.
            ours = os.path.samestat(os.fstat(file.fileno()), path.stat())
        except (BlockingIOError, FileNotFoundError):
            ours = False
        if not ours:
            raise ValueError(f"another process is writing {path}; wait for it, or choose another output")
        yield file


def _tiles_done(partial: Path, journal: Path, settings: dict[str, Any], size: int) -> int:
    advice = f"delete {partial} to start afresh"
    try:
        noted = json.loads(journal.read_bytes())
        done, before = int(noted["tiles_done"]), dict(noted["settings"])
    except (ValueError, LookupError, TypeError):
        raise ValueError(f"{journal} is damaged, so the run cannot be resumed; {advice}") from None
    for name, now in settings.items():
        if before.get(name) != now:
            change = "other trajectories" if name == "input" else f"{name} {before.get(name)}, not {now}"
            raise ValueError(f"an unfinished run for this output had {change}; repeat it as it was, or {advice}")
    if partial.stat().st_size != size or done < 0:
        raise ValueError(f"{partial} is damaged, so the run cannot be resumed; delete it to start afresh")
    return done


def _check_room(partial: Path, size: int) -> None:
    needed, free = size - 512 * partial.stat().st_blocks, shutil.disk_usage(partial).free
    if needed > free:
        raise OSError(
            errno.ENOSPC, f"the matrix needs {needed / 1e6:,.0f} MB, but the disk has {free / 1e6:,.0f} MB free"
        )
