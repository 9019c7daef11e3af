"""Runs the tiles of a matrix, into memory or into a file."""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from trajkit._common.execution import Progress, ProgressBar
from trajkit._common.files import check_outputs
from trajkit._common.memory import require_room
from trajkit.routes.geometry.arguments import Step, as_set, as_two_sets, refuse_files
from trajkit.routes.measures.measure import MetricSpec
from trajkit.routes.measures.resumable import resumable
from trajkit.routes.measures.tiles import Distances, Form, Job, MemoryPart, Tiling
from trajkit.routes.preprocess.resample import resample, shared_step

# A tile of 134 MB. The kernels are at their best with many routes of each size.
_EDGE = 4096

Runner = Callable[[Iterable[Job], Progress], Generator[Distances, None, None]]


@dataclass(frozen=True)
class TileSchedule:
    """The tiles, and what computes them: this process or a cluster."""

    tiling: Tiling
    step: float | None
    files: frozenset[Path]
    run: Runner


def fill(schedule: TileSchedule, spec: MetricSpec, path: Path | None, dtype: np.dtype[Any]) -> Distances:
    if path is None:
        return _into_memory(schedule, spec, dtype)
    check_outputs([path], schedule.files)
    with resumable(path, schedule.tiling.shape, dtype, _settings(schedule, spec, dtype)) as draft:
        _run_tiles(schedule, spec, dtype, draft.put, draft.done, draft.count_tile)
    values: Distances = np.load(path, mmap_mode="r" if math.prod(schedule.tiling.shape) else None)
    return values


def schedule_locally(form: Form, sets: tuple[Any, Any], step: Step, threads: int | None) -> TileSchedule:
    refuse_files(*sets)
    rows, columns = as_two_sets(*sets) if form == "rectangle" else [as_set(sets[0])] * 2
    size = shared_step(rows, columns, step, threads)
    across = MemoryPart(resample(columns, size, threads=threads))
    down = across if rows is columns else MemoryPart(resample(rows, size, threads=threads))
    files = rows._origin.files | columns._origin.files
    return TileSchedule(Tiling(form, [down], [across], _EDGE), across.trips.step, files, _run_here)


def _run_here(jobs: Iterable[Job], progress: Progress) -> Generator[Distances, None, None]:
    return (job.run(progress) for job in jobs)


def _into_memory(schedule: TileSchedule, spec: MetricSpec, dtype: np.dtype[Any]) -> Distances:
    size = math.prod(schedule.tiling.shape)
    require_room(size * dtype.itemsize, f"a matrix of {size:,} distances", 'write it to a file, with out="d.npy"')
    values = np.empty(size, dtype)

    def put(place: int, run: Distances) -> None:
        values[place : place + len(run)] = run

    _run_tiles(schedule, spec, dtype, put)
    return values.reshape(schedule.tiling.shape)


def _run_tiles(
    schedule: TileSchedule,
    spec: MetricSpec,
    dtype: np.dtype[Any],
    put: Callable[[int, Distances], None],
    done: int = 0,
    after_each: Callable[[], None] = lambda: None,
) -> None:
    """Those after the first `done`."""
    tiling, count = schedule.tiling, len(schedule.tiling)
    left = functools.partial(itertools.islice, tiling, done, None)

    def progress(stage: str, share: float) -> None:
        bar("distances", (done + share * (stage == "distances")) / count)

    with (
        closing(ProgressBar()) as bar,
        closing(schedule.run((t.job(spec, dtype) for t in left()), progress)) as results,
    ):
        for tile, values in zip(left(), results, strict=True):
            tiling.place(tile, values, put)
            done += 1
            progress("distances", 0)
            after_each()


def _settings(schedule: TileSchedule, spec: MetricSpec, dtype: np.dtype[Any]) -> dict[str, Any]:
    """All that the values and the order of tiles depend on."""
    tiling = schedule.tiling
    sides = (tiling.rows, tiling.columns) if tiling.form == "rectangle" else (tiling.rows,)
    return {
        "trajkit version": version("trajkit"),
        "metric": spec.metric,
        "options": spec.settled_options(),
        "step": schedule.step,
        "dtype": dtype.name,
        "form": tiling.form,
        "input": hashlib.sha256(repr([[part.digest for part in side] for side in sides]).encode()).hexdigest(),
        "tiles of": tiling.edge,
    }
