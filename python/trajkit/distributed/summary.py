"""One pass of the workers over a set: its parts, their common space, and one step for all."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.positions import sample
from trajkit._common.types import Indices
from trajkit.distributed.partitions import FilePart, Partitions, Source, sources_of
from trajkit.distributed.tasks import in_order
from trajkit.io.errors import NoTrajectories
from trajkit.routes.geometry.arguments import as_set, names_files
from trajkit.routes.geometry.packed import describe_space, origin_of
from trajkit.routes.geometry.times import kind_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.tiles import MemoryPart, Part
from trajkit.routes.preprocess.resample import resample

if TYPE_CHECKING:
    from distributed import Client

Hashes = NDArray[np.uint64]

# The automatic step comes from about this many trajectories, equally many of each file.
_SAMPLE = 5000
# A set in memory travels in parts of about this many points, which Dask does not find too large.
_POINTS_PER_BATCH = 150_000


@dataclass(frozen=True)
class _FileSummary:
    part: FilePart
    sample: Trajectories
    notes: list[str]
    id_hashes: Hashes
    # Of the trips that have a source: their numbers, and those with the source.
    number_hashes: Hashes
    pair_hashes: Hashes


@dataclass(frozen=True)
class SetSummary:
    """`sample` is all of a set in memory, which has no `file_parts`."""

    sample: Trajectories
    files: frozenset[Path]
    file_parts: Sequence[FilePart] = ()

    def files_at(self, step: float | None) -> list[FilePart]:
        return [replace(part, step=step) for part in self.file_parts]

    def parts(self, step: float | None) -> Sequence[Part]:
        return self.files_at(step) or [MemoryPart(part) for part in in_batches(resample(self.sample, step))]


def is_on_workers(value: object) -> bool:
    return isinstance(value, SetSummary) or names_files(value)


def in_batches(trips: Trajectories, firsts: Indices | None = None) -> list[Trajectories]:
    """`firsts` are the positions at which a batch may begin; by default all."""
    firsts = np.arange(len(trips)) if firsts is None else firsts
    starts = firsts[np.diff(trips.offsets[firsts] // _POINTS_PER_BATCH, prepend=-1) > 0].tolist() or [0]
    return [trips[start:stop] for start, stop in zip(starts, [*starts[1:], len(trips)], strict=True)]


def summarise(client: Client, value: Any, beside: Trajectories | None = None) -> SetSummary:
    if not hasattr(client, "submit"):
        raise TypeError(
            f"client is a {type(client).__name__}; it must be a distributed.Client, as Client(address) gives"
        )
    if isinstance(value, SetSummary):
        return value
    if not names_files(value):
        trips = as_set(value, beside)
        return SetSummary(trips, origin_of(trips).files)
    partitions = value if isinstance(value, Partitions) else Partitions(value)
    sources = sources_of(partitions.files, partitions.options)
    found = _summarise_files(client, sources)
    if _numbers_start_again([summary for summary in found if isinstance(summary, _FileSummary)]):
        found = _summarise_files(client, [replace(source, under_sources=True) for source in sources])
    summaries = [summary for summary in found if isinstance(summary, _FileSummary)]
    if not summaries:
        raise ValueError(found[0])
    _check_alike(summaries)
    _check_whole(client, summaries)
    noted = [note for each in found for note in (each.notes if isinstance(each, _FileSummary) else [each])]
    if noted:
        warnings.warn(noted[0] + f"; and {len(noted) - 1:,} more files have notes" * (len(noted) > 1), stacklevel=4)
    pooled = Trajectories([trip for summary in summaries for trip in summary.sample])
    return SetSummary(pooled, frozenset(partitions.files), [summary.part for summary in summaries])


def _summarise_files(client: Client, sources: list[Source]) -> list[_FileSummary | str]:
    count = -(-_SAMPLE // len(sources))
    return list(in_order(client, _summarise_file, [(source, count) for source in sources], "reading"))


def _numbers_start_again(summaries: list[_FileSummary]) -> bool:
    def distinct(name: str) -> int:
        return len(np.unique(np.concatenate([_hashes([]), *(getattr(summary, name) for summary in summaries)])))

    return distinct("number_hashes") < distinct("pair_hashes")


def _summarise_file(source: Source, count: int) -> _FileSummary | str:
    """Or why the file has no trajectories."""
    try:
        read = source.read()
    except NoTrajectories as error:
        return str(error)
    trips, notes = read.trips, [f"{source.file}: {'; '.join(read.notes)}"] if read.notes else []
    names = read.open_ids, [number for _, number in read.sourced], ["\n".join(pair) for pair in read.sourced]
    hashes = (np.unique(_hashes(texts)) for texts in names)
    part = FilePart(source, MemoryPart(trips).digest, None, 0, len(trips), trips.source_ids is not None)
    return _FileSummary(part, trips[sample(np.arange(len(trips)), count)], notes, *hashes)


def _hashes(ids: list[str]) -> Hashes:
    import pandas as pd

    return np.asarray(pd.util.hash_array(np.array(ids, dtype=object), categorize=False))


def _check_alike(summaries: list[_FileSummary]) -> None:
    def kind(trips: Trajectories) -> str:
        times = "no times" if trips.times is None else f"{kind_of(trips.times)} for times"
        return f"{describe_space(trips)} with {times}"

    kinds = {kind(summary.sample): summary.part.source.file for summary in summaries}
    if len(kinds) > 1:
        first, second, *_ = (f"{file} is {kind}" for kind, file in kinds.items())
        raise ValueError(f"{first}, but {second}; a set cannot mix those")


def _check_whole(client: Client, summaries: list[_FileSummary]) -> None:
    hashes = np.sort(np.concatenate([summary.id_hashes for summary in summaries]))
    for twice in hashes[1:][hashes[1:] == hashes[:-1]]:
        sources = [summary.part.source for summary in summaries if twice in summary.id_hashes][:2]
        first, second = in_order(client, _ids_with_hash, [(source, twice) for source in sources], "reading")
        if shared := first & second:
            raise ValueError(
                f'the id "{shared.pop()}" is in both {sources[0].file} and {sources[1].file}, but each trajectory must '
                "lie whole in one file; partition by a hash of the id, "
                "or make it two with join_files=False (--no-join-files)"
            )


def _ids_with_hash(source: Source, wanted: np.uint64) -> set[str]:
    ids = source.read().open_ids
    return {ids[i] for i in np.flatnonzero(_hashes(ids) == wanted)}
