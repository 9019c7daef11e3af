"""Assigns the logs of each file, or of each batch, on a worker."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from trajkit.distributed.partitions import FilePart, Partitions
from trajkit.distributed.summary import in_batches, summarise
from trajkit.distributed.tasks import in_order
from trajkit.routes.geometry.arguments import names_files
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.find import assign, first_pieces, with_pieces_together
from trajkit.routes.legs.found import Found
from trajkit.routes.legs.select import join_assigned, without_logs

if TYPE_CHECKING:
    from distributed import Client


def assign_on_cluster(client: Client, model: Found, logs: Any) -> Found:
    if names_files(logs):
        # The files' further columns are kept, as `read` keeps them.
        logs = copy(logs) if isinstance(logs, Partitions) else Partitions(logs)
        if logs.options.get("keep") is None:
            logs.options = logs.options | {"keep": "auto"}
    summary = summarise(client, logs, model.source.like)
    parts: Sequence[FilePart | Trajectories] = summary.files_at(None) or _batches(with_pieces_together(summary.sample))
    alone = without_logs(model)
    empty = {name: table[:0] for name, table in alone.tables.items() if name in ("legs", "stays")}
    alone = replace(
        alone,
        tables=alone.tables | empty,
        route_columns=model.kept_route_columns(),
        source=replace(alone.source, leg_columns={}),
    )
    shared = client.scatter([alone], hash=False)[0]  # type: ignore[no-untyped-call]
    found = list(in_order(client, _assign_part, [(shared, part) for part in parts], "assigning legs"))
    return replace(join_assigned(found, partial(_read_all, parts)), judged_by=model, threads=None)


def _batches(logs: Trajectories) -> list[Trajectories]:
    """Each has whole logs."""
    return in_batches(logs, first_pieces(logs))


def _logs_of(part: FilePart | Trajectories) -> Trajectories:
    return part if isinstance(part, Trajectories) else part.read()


def _assign_part(model: Found, part: FilePart | Trajectories) -> Found:
    return without_logs(assign(model, _logs_of(part), threads=1))


def _read_all(parts: Sequence[FilePart | Trajectories]) -> Trajectories:
    return Trajectories([trip for part in parts for trip in _logs_of(part)])
