"""A set of files that no process reads all of."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

from trajkit.io.read import ReadOptions, SingleFile, check_options, files_of, read_single_file, takes_read_options
from trajkit.io.sources import short_names
from trajkit.routes.geometry.arguments import FileSet
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.measure import MetricSpec
from trajkit.routes.measures.tiles import MemoryPart
from trajkit.routes.preprocess.resample import resample

# Tiles come a pair of partitions at a time, and one more covers the change to the next pair.
_KEPT_IN_MEMORY = 3


class Partitions(FileSet):
    """Files, as a rule Parquet, that the workers of a Dask cluster read one at a time. Nothing is read here.

    Args:
        path: A folder, a file or a list of those. Every worker must see them under the same paths.
        options: As for `read`. Each trajectory must lie whole in one file. An id that is in two is an error,
            unless `join_files=False` makes it two trajectories.

    Positions count through the files in order of name, as they do for `read`.
    """

    @takes_read_options
    def __init__(self, path: Any, **options: Unpack[ReadOptions]) -> None:
        check_options(options)
        self.files = [file.absolute() for file in files_of(path)]
        self.options = options

    def __repr__(self) -> str:
        return f"<Partitions: {len(self.files):,} files>"


def sources_of(files: list[Path], options: ReadOptions) -> list[Source]:
    names = short_names(files)
    return [Source(file, name, len(names) > 1, options) for file, name in zip(files, names, strict=True)]


@dataclass(frozen=True)
class Source:
    file: Path
    name: str
    among_others: bool
    options: ReadOptions
    under_sources: bool = False  # trip numbers start again for each source, somewhere in the set

    def read(self) -> SingleFile:
        return read_single_file(self.file, self.name, self.among_others, self.under_sources, self.options)


@dataclass(frozen=True)
class FilePart:
    """Some or all trajectories of a file, at a step. It is small, and can be sent anywhere."""

    source: Source
    digest: str
    step: float | None
    start: int
    stop: int
    has_sources: bool

    def __len__(self) -> int:
        return self.stop - self.start

    def cut(self, start: int, stop: int, spec: MetricSpec) -> FilePart:
        return replace(self, start=self.start + start, stop=self.start + stop)

    def read(self) -> Trajectories:
        """The whole file, afresh."""
        trips = self.source.read().trips
        if MemoryPart(trips).digest != self.digest:
            raise ValueError(f"{self.source.file} has changed since the work began, or differs between machines")
        return resample(trips, self.step, threads=1)

    def load(self) -> Trajectories:
        """For distances only: the ids may be those of another file with the same points."""
        trips = cached(self.digest, self.step, self.read)
        return trips if len(self) == len(trips) else trips[self.start : self.stop]


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    trips: Trajectories | None = None


@functools.lru_cache(_KEPT_IN_MEMORY)
def _slot(_digest: str, _step: float | None) -> _Slot:
    return _Slot()


def cached(digest: str, step: float | None, read: Callable[[], Trajectories]) -> Trajectories:
    """Of several threads that want the same set, one reads it."""
    slot = _slot(digest, step)
    with slot.lock:
        if slot.trips is None:
            slot.trips = read()
        return slot.trips


def forget_files() -> None:
    _slot.cache_clear()
