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
from trajkit.distributed.partitions import Partitions, Source, Stored
from trajkit.distributed.tasks import in_order
from trajkit.io.errors import NoTrajectories
from trajkit.routes.geometry.arguments import as_set, names_files
from trajkit.routes.geometry.times import kind_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.tiles import Held, Part
from trajkit.routes.preprocess.resample import resample

if TYPE_CHECKING:
    from distributed import Client

Hashes = NDArray[np.uint64]

# The automatic step comes from about this many trajectories, equally many of each file.
_SAMPLE = 5000
# A set in memory travels in parts of about this many points, which Dask does not find too large.
_POINTS_A_MESSAGE = 150_000


@dataclass(frozen=True)
class _Report:
    source: Source
    size: int
    digest: str
    sample: Trajectories
    notes: list[str]
    id_hashes: Hashes
    # Of the trips that have a source: their numbers, and those with the source.
    number_hashes: Hashes
    pair_hashes: Hashes


@dataclass(frozen=True)
class Survey:
    """`sample` is all of a set in memory, and then there are no reports."""

    sample: Trajectories
    files: frozenset[Path]
    reports: Sequence[_Report] = ()

    def stored(self, step: float | None) -> list[Stored]:
        return [Stored(report.source, report.digest, step, 0, report.size) for report in self.reports]

    def parts(self, step: float | None) -> Sequence[Part]:
        return self.stored(step) or [Held(part) for part in messages(resample(self.sample, step))]


def is_spread(value: object) -> bool:
    return isinstance(value, Survey) or names_files(value)


def messages(trips: Trajectories) -> list[Trajectories]:
    starts = np.flatnonzero(np.diff(trips.offsets[:-1] // _POINTS_A_MESSAGE, prepend=-1)).tolist() or [0]
    return [trips[start:stop] for start, stop in zip(starts, [*starts[1:], len(trips)], strict=True)]


def survey(client: Client, value: Any, beside: Trajectories | None = None) -> Survey:
    if not hasattr(client, "submit"):
        raise TypeError(
            f"client is a {type(client).__name__}; it must be a distributed.Client, as Client(address) gives"
        )
    if isinstance(value, Survey):
        return value
    if not names_files(value):
        trips = as_set(value, beside)
        return Survey(trips, trips._origin.files)
    partitions = value if isinstance(value, Partitions) else Partitions(value)
    sources = partitions._sources()
    found = _reports(client, sources)
    if _numbers_start_again([report for report in found if isinstance(report, _Report)]):
        found = _reports(client, [replace(source, under_sources=True) for source in sources])
    reports = [report for report in found if isinstance(report, _Report)]
    if not reports:
        raise ValueError(found[0])
    _check_alike(reports)
    _check_whole(client, reports)
    noted = [note for each in found for note in (each.notes if isinstance(each, _Report) else [each])]
    if noted:
        warnings.warn(noted[0] + f"; and {len(noted) - 1:,} more files have notes" * (len(noted) > 1), stacklevel=4)
    pooled = Trajectories([trip for report in reports for trip in report.sample])
    none = _hashes([])
    reports = [_Report(own.source, own.size, own.digest, own.sample[:0], [], none, none, none) for own in reports]
    return Survey(pooled, frozenset(partitions.files), reports)


def _reports(client: Client, sources: list[Source]) -> list[_Report | str]:
    return list(in_order(client, _report, [(source, -(-_SAMPLE // len(sources))) for source in sources], "reading"))


def _numbers_start_again(reports: list[_Report]) -> bool:
    def distinct(name: str) -> int:
        return len(np.unique(np.concatenate([_hashes([]), *(getattr(report, name) for report in reports)])))

    return distinct("number_hashes") < distinct("pair_hashes")


def _report(source: Source, count: int) -> _Report | str:
    """Or why the file has no trajectories."""
    try:
        read = source.read()
    except NoTrajectories as error:
        return str(error)
    trips, notes = read.trips, [f"{source.file}: {'; '.join(read.notes)}"] if read.notes else []
    names = read.open_ids, [number for _, number in read.sourced], ["\n".join(pair) for pair in read.sourced]
    hashes = (np.unique(_hashes(texts)) for texts in names)
    return _Report(source, len(trips), Held(trips).digest, trips[sample(np.arange(len(trips)), count)], notes, *hashes)


def _hashes(ids: list[str]) -> Hashes:
    import pandas as pd

    return np.asarray(pd.util.hash_array(np.array(ids, dtype=object), categorize=False))


def _check_alike(reports: list[_Report]) -> None:
    def kind(trips: Trajectories) -> str:
        return f"{trips._space()} with {'no times' if trips.times is None else f'{kind_of(trips.times)} for times'}"

    kinds = {kind(report.sample): report.source.file for report in reports}
    if len(kinds) > 1:
        first, second, *_ = (f"{file} is {kind}" for kind, file in kinds.items())
        raise ValueError(f"{first}, but {second}; a set cannot mix those")


def _check_whole(client: Client, reports: list[_Report]) -> None:
    hashes = np.sort(np.concatenate([report.id_hashes for report in reports]))
    for twice in hashes[1:][hashes[1:] == hashes[:-1]]:
        sources = [report.source for report in reports if twice in report.id_hashes][:2]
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
