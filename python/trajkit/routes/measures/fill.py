"""Runs the tiles of a matrix, here or on a cluster, into memory or into a file."""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from trajkit._common.execution import Progress, ProgressBar
from trajkit._common.files import check_outputs
from trajkit._common.memory import require_room
from trajkit.routes.geometry.arguments import Step, as_set, as_two_sets, refuse_files
from trajkit.routes.measures.measure import Question, step_for
from trajkit.routes.measures.resumable import resumable
from trajkit.routes.measures.tiles import Distances, Form, Held, Job, Tiling
from trajkit.routes.preprocess.resample import resample, shared_step

if TYPE_CHECKING:
    from distributed import Client

# A tile of 134 MB. The kernels are at their best with many routes of each size.
_EDGE = 4096

Runner = Callable[[Iterable[Job], Progress], Generator[Distances, None, None]]


@dataclass(frozen=True)
class Plan:
    tiling: Tiling
    step: float | None
    files: frozenset[Path]
    run: Runner


def fill(
    form: Form,
    sets: tuple[Any, Any],
    question: Question,
    step: Step,
    out: str | PathLike[str] | None,
    dtype: np.dtype[Any],
    client: Client | None,
) -> Distances:
    """`sets` has the rows and the columns, which are one set unless the form is "rectangle"."""
    path = None if out is None else Path(out).expanduser()
    if path and (path.suffix.lower() != ".npy" or (path.exists() and not path.is_file())):
        raise ValueError(f"out is {path}; it must be a file whose name ends in .npy")
    step = step_for(question.metric, step)
    if client is None:
        plan = _plan_here(form, sets, step, question.threads)
    else:
        from trajkit.distributed.matrices import plan_on

        plan = plan_on(client, form, sets, step)
        question = question.on_worker()
    if path is None:
        return _into_memory(plan, question, dtype)
    check_outputs([path], plan.files)
    with resumable(path, plan.tiling.shape, dtype, _settings(plan, question, dtype)) as draft:
        _run_tiles(plan, question, dtype, draft.put, draft.done, draft.count_tile)
    values: Distances = np.load(path, mmap_mode="r" if math.prod(plan.tiling.shape) else None)
    return values


def _plan_here(form: Form, sets: tuple[Any, Any], step: Step, threads: int | None) -> Plan:
    refuse_files(*sets)
    rows, columns = as_two_sets(*sets) if form == "rectangle" else [as_set(sets[0])] * 2
    size = shared_step(rows, columns, step, threads)
    across = Held(resample(columns, size, threads=threads))
    down = across if rows is columns else Held(resample(rows, size, threads=threads))
    files = rows._origin.files | columns._origin.files
    return Plan(Tiling(form, [down], [across], _EDGE), across.trips.step, files, _run_here)


def _run_here(jobs: Iterable[Job], progress: Progress) -> Generator[Distances, None, None]:
    return (job.run(progress) for job in jobs)


def _into_memory(plan: Plan, question: Question, dtype: np.dtype[Any]) -> Distances:
    size = math.prod(plan.tiling.shape)
    require_room(size * dtype.itemsize, f"a matrix of {size:,} distances", 'write it to a file, with out="d.npy"')
    values = np.empty(size, dtype)

    def put(place: int, run: Distances) -> None:
        values[place : place + len(run)] = run

    _run_tiles(plan, question, dtype, put)
    return values.reshape(plan.tiling.shape)


def _run_tiles(
    plan: Plan,
    question: Question,
    dtype: np.dtype[Any],
    put: Callable[[int, Distances], None],
    done: int = 0,
    after_each: Callable[[], None] = lambda: None,
) -> None:
    """Those after the first `done`."""
    tiling, count = plan.tiling, len(plan.tiling)
    left = functools.partial(itertools.islice, tiling, done, None)

    def progress(stage: str, share: float) -> None:
        bar("distances", (done + share * (stage == "distances")) / count)

    with (
        closing(ProgressBar()) as bar,
        closing(plan.run((t.job(question, dtype) for t in left()), progress)) as results,
    ):
        for tile, values in zip(left(), results, strict=True):
            tiling.place(tile, values, put)
            done += 1
            progress("distances", 0)
            after_each()


def _settings(plan: Plan, question: Question, dtype: np.dtype[Any]) -> dict[str, Any]:
    """All that the values and the order of tiles depend on."""
    tiling = plan.tiling
    sides = (tiling.rows, tiling.columns) if tiling.form == "rectangle" else (tiling.rows,)
    return {
        "trajkit version": version("trajkit"),
        "metric": question.metric,
        "options": question.settled_options(),
        "step": plan.step,
        "dtype": dtype.name,
        "form": tiling.form,
        "input": hashlib.sha256(repr([[part.digest for part in side] for side in sides]).encode()).hexdigest(),
        "tiles of": tiling.edge,
    }
