"""The tiles of a matrix as tasks. Their values come back one at a time, to the caller's file or array."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, Any

from trajkit._common.execution import Progress
from trajkit.distributed.survey import is_spread, survey
from trajkit.distributed.tasks import in_order, reading_files
from trajkit.routes.geometry.arguments import Step, as_two_sets
from trajkit.routes.measures.fill import Plan
from trajkit.routes.measures.tiles import Distances, Form, Job, Tiling
from trajkit.routes.preprocess.resample import shared_step

if TYPE_CHECKING:
    from distributed import Client

# A tile is at most 75 MB. A small matrix is still cut a few times each way, so that workers can share it.
_EDGE, _LEAST_EDGE, _CUTS = 3072, 128, 8


def plan_on(client: Client, form: Form, sets: tuple[Any, Any], step: Step) -> Plan:
    if form != "rectangle":
        rows = columns = survey(client, sets[0])
    elif is_spread(sets[0]):
        rows = survey(client, sets[0])
        columns = survey(client, sets[1], rows.sample)
    else:
        queries, references = sets if is_spread(sets[1]) else as_two_sets(*sets)
        columns = survey(client, references)
        rows = survey(client, queries, columns.sample)
    as_two_sets(rows.sample, columns.sample)
    size = shared_step(rows.sample, columns.sample, step, None)
    across = columns.parts(size)
    down = across if rows is columns else rows.parts(size)
    longer = max(sum(map(len, parts)) for parts in (down, across))

    def run(jobs: Iterable[Job], _progress: Progress) -> Generator[Distances, None, None]:
        with reading_files(client):
            yield from in_order(client, Job.run, ((job,) for job in jobs))

    edge = min(max(longer // _CUTS, _LEAST_EDGE), _EDGE)
    return Plan(Tiling(form, down, across, edge), size, rows.files | columns.files, run)
