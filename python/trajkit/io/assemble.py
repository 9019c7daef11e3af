"""From the fixes of a file to trajectories: in time order, without jumps, and split into trips."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.units import Amount
from trajkit.io.errors import mixed_up
from trajkit.io.fixes import EMPTY, MIXED_SHARE, NO_TIME, Fixes, IdLevel, unique_names
from trajkit.io.order import order_of
from trajkit.routes.geometry import sphere
from trajkit.routes.geometry.packed import Origin
from trajkit.routes.geometry.times import second_of, to_numbers
from trajkit.routes.geometry.trajectories import Trajectories

Rows = NDArray[np.int64]

_JUMP = "impossible jump[s]"
_AT_STOP = "fix[es] at stops"
_OTHER_PHASE = "fix[es] with another value in the column to split on"
# In metres. A parked receiver wanders less than this.
_STOP_RADIUS = 50.0
_MIXED = "fix[es] that leap back and forth"
# A trip's id has come again if it starts over after this many seconds. A round trip ends within these metres.
_NIGHT, _SAME_PLACE = 6 * 3600, 500
# It starts over elsewhere too, if the pause is this many times as long as the drives on both sides.
_IDLE = 5


@dataclass(frozen=True)
class Cleaning:
    drop_jumps: bool
    split_gaps: bool | Amount  # True for the long gaps of logs
    split_stops: Amount | None
    stop_radius: Amount | None

    def for_core(self, trips: Trajectories, has_logs: bool) -> _core.Cleaning:
        second, on_earth = None if trips.times is None else second_of(trips.times), trips.crs is not None
        max_gap = self.split_gaps if isinstance(self.split_gaps, Amount) else None
        for asked in (max_gap, self.split_stops):
            if asked and trips.times is None:
                raise ValueError(f"{asked.option} needs times, and there are none")
        stop = None
        if self.split_stops:
            if not (self.stop_radius or on_earth):
                raise ValueError("split_stops needs a stop_radius, as the coordinates are planar")
            radius = self.stop_radius.length(on_earth) if self.stop_radius else _STOP_RADIUS
            stop = _core.Stop(self.split_stops.duration(second), radius)
        gap = max_gap.duration(second) if max_gap else None
        return _core.Cleaning(self.drop_jumps, self.split_gaps is True and has_logs, gap, stop, second)


def assemble(fixes: Fixes, cleaning: Cleaning, files: frozenset[Path], notes: list[str]) -> Trajectories:
    """Uses `fixes` up, so as not to hold everything twice, and adds to its `left_out`."""
    trips, members, contradicted = _in_order(fixes, files, notes)
    id_levels = np.broadcast_to(fixes.id_level, len(fixes.names))[members]
    with execution() as settings:
        fates = _core.clean(trips._native, cleaning.for_core(trips, bool((id_levels != IdLevel.WHOLE).any())), settings)
    marked = np.flatnonzero(fates)
    fate = _core.Fate
    contested, after_gap, after_stop, jumps, at_stops = (
        marked[fates[marked] == kind.value]
        for kind in (fate.contested, fate.after_gap, fate.after_stop, fate.jump, fate.at_stop)
    )
    if cleaning.split_gaps is True:
        own = id_levels[_member_at(trips, after_gap)]
        repeats = _repeats(trips, after_gap[own == IdLevel.TRIP])
        after_gap = np.concatenate([after_gap[own == IdLevel.LOG], repeats])
    fixes.left_out.update({_JUMP: len(jumps), _AT_STOP: len(at_stops)})
    cuts, dropped = [after_gap, after_stop], fates >= fate.jump.value
    if cleaning.drop_jumps:
        mixed = _mixed_rows(trips, contested, contradicted)
        fixes.left_out[_MIXED] = int(np.count_nonzero(~dropped[mixed]))
        dropped[mixed] = True
    if fixes.phases is not None:
        cuts.append(np.flatnonzero(np.diff(fixes.phases.rows)) + 1)
        if (fixes.phases.rows < 0).all():
            raise ValueError(f'no fix has the value "{fixes.phases.texts[0]}" in the column to split on')
        fixes.left_out[_OTHER_PHASE] = int(np.count_nonzero(~dropped & (fixes.phases.rows < 0)))
        dropped |= fixes.phases.rows < 0
    return _cut(trips, np.concatenate(cuts), dropped, notes)


def _mixed_rows(trips: Trajectories, contested: Rows, contradicted: Rows) -> Rows:
    """Fixes that leap back and forth. A few are damage, and more are refused."""
    rows = np.unique(np.concatenate([contested, *(np.arange(*trips.offsets[i : i + 2]) for i in contradicted)]))
    if len(rows) > MIXED_SHARE * trips.offsets[-1]:
        raise mixed_up(trips.ids[_member_at(trips, rows[:1])[0]])
    return np.asarray(rows)


def _repeats(trips: Trajectories, after_gap: Rows) -> Rows:
    """Where a trip is driven again under the same id, as a timetable's are each day."""
    if not len(after_gap) or trips.times is None or not (second := second_of(trips.times)):
        return after_gap[:0]
    members = _member_at(trips, after_gap)
    bounds = np.union1d(trips.offsets, after_gap)
    places = np.searchsorted(bounds, after_gap)
    began, paused, resumed, ended = (
        to_numbers(trips.times[rows]) for rows in (bounds[places - 1], after_gap - 1, after_gap, bounds[places + 1] - 1)
    )
    pauses = resumed - paused
    next_start, start, end = (
        sphere.measured(trips._gather(rows, np.ones_like(rows), members))
        for rows in (after_gap, trips.offsets[members], after_gap - 1)
    )
    slack = _SAME_PLACE if trips.crs else 0
    leaps = np.linalg.norm(next_start - end, axis=1)
    starts_over = np.linalg.norm(next_start - start, axis=1) <= leaps + slack
    starts_over |= (leaps > slack) & (pauses > _IDLE * np.maximum(paused - began, ended - resumed))
    return np.asarray(after_gap[starts_over & (pauses >= _NIGHT * second)])


def _in_order(fixes: Fixes, files: frozenset[Path], notes: list[str]) -> tuple[Trajectories, Rows, Rows]:
    """The trajectories that have a fix, their positions among the names, and which contradict their times."""
    rows, offsets, times, contradicted = order_of(fixes, notes)
    fixes.left_out[NO_TIME] = int(np.count_nonzero(fixes.owners >= 0)) - len(rows)
    fixes.readings, fixes.owners = {}, fixes.owners[:0].copy()
    members = np.flatnonzero(np.diff(offsets))
    fixes.left_out[EMPTY] += sum(bool(fixes.names[i]) for i in np.flatnonzero(np.diff(offsets) == 0))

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
    ids = _objects(unique_names([fixes.names[i] for i in members]))
    sources = None if fixes.sources is None else _objects([fixes.sources[i] for i in members])
    if sources is not None and (sources == ids).all():
        sources = None
    origin = Origin(fixes.space, points if fixes.space.converted else None, sources, files)
    offsets = np.append(offsets[members], offsets[-1])
    trips = Trajectories._from_flat(fixes.space.to_core(points), offsets, ids, times, None, origin)
    return trips, members, np.searchsorted(members, contradicted)


def _member_at(trips: Trajectories, rows: Rows) -> Rows:
    return np.searchsorted(trips.offsets, rows, side="right") - 1


def _cut(trips: Trajectories, cuts: Rows, dropped: NDArray[np.bool_], notes: list[str]) -> Trajectories:
    """A new trip starts at each of the rows `cuts`."""
    if not len(cuts) and not dropped.any():
        return trips
    if dropped.all():
        raise ValueError("no trip is left, as every fix is at a stop; lengthen split_stops or shorten stop_radius")
    bounds = np.union1d(trips.offsets, cuts)
    offsets = bounds - np.searchsorted(np.flatnonzero(dropped), bounds)
    filled = np.flatnonzero(np.diff(offsets))
    members = _member_at(trips, bounds[filled])
    kept: Any = ~dropped if dropped.any() else slice(None)
    origin, ids = trips._origin.part(members, kept), trips.ids[members]
    pieces = np.bincount(members)
    if (pieces > 1).any():
        numbers = np.arange(len(members)) - np.searchsorted(members, members) + 1
        names = [
            f"{name}#{n}" if many else name for name, n, many in zip(ids, numbers, pieces[members] > 1, strict=True)
        ]
        sources = ids if origin.source_ids is None else origin.source_ids
        origin, ids = replace(origin, source_ids=sources), _objects(unique_names(names))
        split = np.count_nonzero(pieces > 1)
        notes.append(f"split {split:,} of {len(trips):,} into {pieces[pieces > 1].sum():,} trips")
    times = None if trips.times is None else trips.times[kept]
    points = trips._native.points if isinstance(kept, slice) else np.compress(kept, trips._native.points, axis=0)
    return Trajectories._from_flat(points, np.append(offsets[filled], offsets[-1]), ids, times, None, origin)


def _objects(texts: list[str]) -> NDArray[Any]:
    return np.array(texts, dtype=object)
