"""Runs the tiles of a matrix, into memory or into a file."""

import hashlib
import math
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import numpy as np

from trajkit._common.files import check_outputs
from trajkit._common.memory import require_room
from trajkit._common.progress import Progress, ProgressBar
from trajkit.routes.geometry.arguments import Step
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.measures.measure import MetricSpec
from trajkit.routes.measures.resumable import resumable
from trajkit.routes.measures.tiles import Distances, Form, Job, MemoryPart, Tile, Tiling
from trajkit.routes.preprocess.resample import resample, shared_step

# A tile of 134 MB. The kernels are at their best with many routes of each size.
_EDGE = 4096

# What computes the tiles, in the order of their jobs: this process or a cluster.
Runner = Callable[[Iterable[Job], Progress], Generator[Tile, None, None]]


def tile_here(form: Form, rows: Trajectories, columns: Trajectories, step: Step, threads: int | None) -> Tiling:
    size = shared_step(rows, columns, step, threads)
    across = MemoryPart(resample(columns, size, threads=threads))
    down = across if rows is columns else MemoryPart(resample(rows, size, threads=threads))
    return Tiling(form, [down], [across], _EDGE, across.trips.step, rows._origin.files | columns._origin.files)


def run_here(jobs: Iterable[Job], progress: Progress) -> Generator[Tile, None, None]:
    return (job.run(progress) for job in jobs)


def fill(tiling: Tiling, run: Runner, spec: MetricSpec, path: Path | None, dtype: np.dtype[Any]) -> Distances:
    size, count = math.prod(tiling.shape), len(tiling)

    def compute(put: Callable[[int, Distances], None], done: int, after_each: Callable[[], None]) -> None:
        def progress(stage: str, share: float) -> None:
            bar("distances", (done + share * (stage == "distances")) / count)

        with closing(ProgressBar()) as bar, closing(run(tiling.jobs(spec, dtype, done), progress)) as tiles:
            for tile in tiles:
                tiling.place(tile, put)
                done += 1
                progress("distances", 0)
                after_each()

    if path is None:
        require_room(size * dtype.itemsize, f"a matrix of {size:,} distances", 'write it to a file, with out="d.npy"')
        values = np.empty(size, dtype)
        compute(lambda place, some: np.copyto(values[place : place + len(some)], some), 0, lambda: None)
        return values.reshape(tiling.shape)
    check_outputs([path], tiling.files)
    with resumable(path, tiling.shape, dtype, _settings(tiling, spec, dtype)) as draft:
        compute(draft.put, draft.done, draft.count_tile)
    return cast(Distances, np.load(path, mmap_mode="r" if size else None))


def _settings(tiling: Tiling, spec: MetricSpec, dtype: np.dtype[Any]) -> dict[str, Any]:
    """All that the values and the order of tiles depend on."""
    sides = (tiling.rows, tiling.columns) if tiling.form == "rectangle" else (tiling.rows,)
    return {
        "trajkit version": version("trajkit"),
        "metric": spec.metric,
        "options": spec.settled_options(),
        "step": tiling.step,
        "dtype": dtype.name,
        "form": tiling.form,
        "input": hashlib.sha256(repr([[part.digest for part in side] for side in sides]).encode()).hexdigest(),
        "tiles of": tiling.edge,
    }
