"""One pass of the workers over a set: its parts, their common space, and one step for all."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trajkit._arguments import Step, as_set, fixed_step
from trajkit._distributed._partitions import Partitions, Source, Stored
from trajkit._distributed._tasks import in_order
from trajkit._matrices._tiles import Held, Part
from trajkit._positions import sample
from trajkit._resample import resample, suggest_step
from trajkit._times import kind_of
from trajkit._trajectories import Trajectories
from trajkit.io._errors import NoTrajectories

if TYPE_CHECKING:
    from distributed import Client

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
    id_hashes: NDArray[np.uint64]
    notes: list[str]


@dataclass(frozen=True)
class Survey:
    """`sample` is all of a set in memory, and then there are no reports."""

    sample: Trajectories
    files: frozenset[Path]
    reports: Sequence[_Report] = ()

    def step_for(self, step: Step) -> float | None:
        size = fixed_step(step)
        return suggest_step(self.sample) if size is None and step is not None else size or self.sample.step

    def stored(self, step: float | None) -> list[Stored]:
        return [Stored(report.source, report.digest, step, 0, report.size) for report in self.reports]

    def parts(self, step: float | None) -> Sequence[Part]:
        return self.stored(step) or [Held(part) for part in messages(resample(self.sample, step))]


def is_spread(value: object) -> bool:
    return isinstance(value, Partitions | str | PathLike)


def messages(trips: Trajectories) -> list[Trajectories]:
    starts = np.flatnonzero(np.diff(trips.offsets[:-1] // _POINTS_A_MESSAGE, prepend=-1)).tolist() or [0]
    return [trips[start:stop] for start, stop in zip(starts, [*starts[1:], len(trips)], strict=True)]


def survey(client: Client, value: Any, beside: Trajectories | None = None) -> Survey:
    if not is_spread(value):
        trips = as_set(value, beside)
        return Survey(trips, trips._origin.files)
    partitions = value if isinstance(value, Partitions) else Partitions(value)
    sources = partitions._sources()
    count = -(-_SAMPLE // len(sources))
    found = list(in_order(client, _report, [(source, count) for source in sources], "reading"))
    reports = [report for report in found if isinstance(report, _Report)]
    if not reports:
        raise ValueError(found[0])
    _check_alike(reports)
    _check_whole(client, reports)
    noted = [note for each in found for note in (each.notes if isinstance(each, _Report) else [each])]
    if noted:
        warnings.warn(noted[0] + f"; and {len(noted) - 1:,} more files have notes" * (len(noted) > 1), stacklevel=4)
    pooled = Trajectories([trip for report in reports for trip in report.sample])
    reports = [replace(report, sample=report.sample[:0], id_hashes=report.id_hashes[:0].copy()) for report in reports]
    return Survey(pooled, frozenset(partitions.files), reports)


def _report(source: Source, count: int) -> _Report | str:
    """Or why the file has no trajectories."""
    try:
        trips, open_ids, notes = source.read()
    except NoTrajectories as error:
        return str(error)
    chosen = trips[sample(np.arange(len(trips)), count)]
    said = [f"{source.file}: {'; '.join(notes)}"] if notes else []
    return _Report(source, len(trips), Held(trips).digest, chosen, np.unique(_hashes(open_ids)), said)


def _hashes(ids: list[str]) -> NDArray[np.uint64]:
    import pandas as pd

    return np.asarray(pd.util.hash_array(np.array(ids, dtype=object), categorize=False))


def _check_alike(reports: list[_Report]) -> None:
    def kind(trips: Trajectories) -> str:
        return f"{trips._space()} with {'no times' if trips.times is None else f'{kind_of(trips.times)} for times'}"

    kinds = {kind(report.sample): report.source.file for report in reports}
    if len(kinds) > 1:
        raise ValueError(
            ", but ".join(f"{file} is {kind}" for kind, file in kinds.items()) + "; a set cannot mix those"
        )


def _check_whole(client: Client, reports: list[_Report]) -> None:
    hashes = np.sort(np.concatenate([report.id_hashes for report in reports]))
    for twice in hashes[1:][hashes[1:] == hashes[:-1]]:
        sources = [report.source for report in reports if twice in report.id_hashes][:2]
        first, second = in_order(client, _ids_with_hash, [(source, twice) for source in sources], "reading")
        if shared := first & second:
            raise ValueError(
                f'the id "{shared.pop()}" is in both {sources[0].file} and {sources[1].file}, but each trajectory must '
                "lie whole in one file; partition by id, or make it two with join_files=False (--no-join-files)"
            )


def _ids_with_hash(source: Source, wanted: np.uint64) -> set[str]:
    ids = source.read()[1]
    return {ids[i] for i in np.flatnonzero(_hashes(ids) == wanted)}
