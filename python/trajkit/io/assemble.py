"""From the fixes of a file to trajectories: in time order, without jumps, and split into trips."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from trajkit import _core
from trajkit._common.types import Indices
from trajkit.io.errors import interleaving_error
from trajkit.io.fixes import EMPTY, NO_TIME, Fixes
from trajkit.io.further import kept_attributes
from trajkit.io.order import order_of
from trajkit.routes.geometry.arrays import unique_ids
from trajkit.routes.geometry.packed import Origin
from trajkit.routes.geometry.trajectories import Trajectories, from_flat
from trajkit.routes.preprocess.split import Splitter

_DROPPED = {
    "jumps": "impossible jump[s]",
    "at_stops": "fix[es] at stops",
    "mixed": "fix[es] that leap back and forth",
    "excluded": "fix[es] with another value in the column to split on",
}


def assemble(fixes: Fixes, splitter: Splitter, files: frozenset[Path]) -> Trajectories:
    """Uses `fixes` up, so as not to hold everything twice, and adds to its `left_out` and `notes`."""
    logs, members, contradicted = _in_order(fixes, files)
    id_levels, phases = np.broadcast_to(fixes.id_level, len(fixes.names))[members], fixes.phases
    try:
        found = splitter(logs, phases.rows if phases else None, id_levels, contradicted)
    except _core.InvalidTrajectory as error:
        raise interleaving_error(logs.ids[error.args[0]]) from None
    if phases and (phases.rows < 0).all():
        raise ValueError(f'no fix has the value "{phases.texts[0]}" in the column to split on')
    if len(logs) and not len(found.trips):
        raise ValueError("no trip is left, as every fix is at a stop; lengthen split_stops or shorten stop_radius")
    fixes.left_out.update({_DROPPED[reason]: count for reason, count in found.dropped.items()})
    parts = np.bincount(found.sources)
    if len(parts := parts[parts > 1]):
        fixes.notes.append(f"split {len(parts):,} of {len(logs):,} into {parts.sum():,} trips")
    return found.trips


def _in_order(fixes: Fixes, files: frozenset[Path]) -> tuple[Trajectories, Indices, Indices]:
    """The trajectories that have a fix, their positions among the names, and which contradict their times."""
    rows, offsets, times, contradicted = order_of(fixes)
    fixes.left_out[NO_TIME] = int(np.count_nonzero(fixes.owners >= 0)) - len(rows)
    fixes.parses, fixes.owners = {}, fixes.owners[:0].copy()
    members = np.flatnonzero(np.diff(offsets))
    fixes.left_out[EMPTY] += sum(bool(fixes.names[i]) for i in np.flatnonzero(np.diff(offsets) == 0))
    offsets = np.append(offsets[members], offsets[-1])
    attributes = kept_attributes(fixes.further, rows, offsets)

    # Heights above the Earth play no part.
    points = fixes.points[:, :2] if fixes.space.on_earth else fixes.points
    fixes.points = fixes.points[:0].copy()
    if len(rows) < len(points) or not (rows[1:] > rows[:-1]).all():
        times = None if times is None else times.take(rows)
        points = points.take(rows, axis=0)
        if fixes.phases is not None:
            fixes.phases = replace(fixes.phases, rows=fixes.phases.rows[rows])
    del rows
    points = np.ascontiguousarray(points)
    ids = unique_ids([fixes.names[i] for i in members.tolist()])
    sources = None if fixes.sources is None else np.array([fixes.sources[i] for i in members], dtype=object)
    if sources is not None and (sources == ids).all():
        sources = None
    origin = Origin(fixes.space, points if fixes.space.converted else None, sources, files, attributes=attributes)
    trips = from_flat(fixes.space.to_core(points), offsets, ids, times, None, origin)
    return trips, members, np.searchsorted(members, contradicted)
