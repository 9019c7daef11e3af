"""The tiles of a matrix as tasks. Their values come back one at a time, to the caller's file or array."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, Any

from trajkit._common.progress import Progress
from trajkit.distributed.summary import is_on_workers, summarise
from trajkit.distributed.tasks import in_order, reading_files
from trajkit.routes.geometry.arguments import Step, as_two_sets
from trajkit.routes.measures.tiles import Form, Job, Tile, Tiling
from trajkit.routes.preprocess.resample import shared_step

if TYPE_CHECKING:
    from distributed import Client

# A tile is at most 75 MB. A small matrix is still cut a few times each way, so that workers can share it.
_EDGE, _MIN_EDGE, _CUTS = 3072, 128, 8


def tile_on_cluster(client: Client, form: Form, sets: list[Any], step: Step) -> Tiling:
    if form != "rectangle":
        rows = columns = summarise(client, sets[0])
    elif is_on_workers(sets[0]):
        rows = summarise(client, sets[0])
        columns = summarise(client, sets[1], rows.sample)
    else:
        queries, references = sets if is_on_workers(sets[1]) else as_two_sets(*sets)
        columns = summarise(client, references)
        rows = summarise(client, queries, columns.sample)
    as_two_sets(rows.sample, columns.sample)
    size = shared_step(rows.sample, columns.sample, step, None)
    across = columns.parts(size)
    down = across if rows is columns else rows.parts(size)
    longer = max(sum(map(len, parts)) for parts in (down, across))
    return Tiling(form, down, across, min(max(longer // _CUTS, _MIN_EDGE), _EDGE), size, rows.files | columns.files)


def run_on_cluster(client: Client, jobs: Iterable[Job], _progress: Progress) -> Generator[Tile, None, None]:
    with reading_files(client):
        yield from in_order(client, Job.run, ((job,) for job in jobs))
