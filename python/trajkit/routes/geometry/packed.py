"""The flat arrays of a set of trajectories, and the sets that are derived from them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.memory import require_room
from trajkit._common.positions import as_positions
from trajkit._common.types import Indices, Values
from trajkit.routes.geometry.arrays import Ids, trajectory_error
from trajkit.routes.geometry.attributes import Attributes, Columns
from trajkit.routes.geometry.space import WGS84, Space
from trajkit.routes.geometry.times import Times, from_numbers, to_numbers

AnySet = TypeVar("AnySet", bound="PackedTrajectories")


@dataclass(frozen=True, eq=False)
class Unresampled:
    """What a set was resampled from, for `Index.find` and `either_direction`. Parts of the set share it."""

    trips: PackedTrajectories
    members: Indices | None = None  # None for all

    def part(self, members: slice | Indices) -> Unresampled:
        if self.members is not None:
            return Unresampled(self.trips, self.members[members])
        return Unresampled(self.trips, as_positions(members, len(self.trips)))


@dataclass(frozen=True)
class Origin:
    """Where a set came from, beyond what the core needs."""

    space: Space
    # The points as they were given, if the core has them in other coordinates.
    points: Values | None = None
    source_ids: Ids | None = None
    files: frozenset[Path] = frozenset()
    unresampled: Unresampled | None = None
    attributes: Attributes | None = None
    # Once it has been cleaned, a number for each trajectory. Two in a row mark a log that the default rules split.
    pieces: Indices | None = None

    def part(self, members: slice | Indices, rows: slice | NDArray[Any]) -> Origin:
        return replace(
            self,
            points=None if self.points is None else self.points[rows],
            source_ids=None if self.source_ids is None else self.source_ids[members],
            unresampled=self.unresampled and self.unresampled.part(members),
            attributes=self.attributes and self.attributes.part(rows),
            pieces=None if self.pieces is None else self.pieces[members],
        )


class PackedTrajectories:
    """What `Trajectories` holds, without the ways to make a set, to index it and to export it."""

    __slots__ = ("_columns", "_ids", "_native", "_origin", "_times")
    _columns: Columns | None  # `attributes`, once they are asked for
    _ids: Ids
    _native: _core.Trajectories
    _origin: Origin
    _times: Times | None

    def _hold(self, native: _core.Trajectories, ids: Ids, times: Times | None, origin: Origin) -> None:
        for array in (ids, times, origin.points, origin.source_ids):
            if array is not None:
                array.flags.writeable = False
        self._native, self._ids, self._times, self._origin, self._columns = native, ids, times, origin, None

    @classmethod
    def _from_flat(
        cls, points: Values, offsets: Indices, ids: Ids, times: Times | None, step: float | None, origin: Origin
    ) -> Self:
        """Takes the arrays over without a copy; nobody else may write to them. The points are the core's."""
        numbers = None if times is None else to_numbers(times)
        try:
            with execution() as settings:
                native = _core.Trajectories(points, offsets, numbers, origin.space.frame, step, settings)
        except _core.InvalidTrajectory as error:
            index, cause = error.args
            converted = f", once it is converted from {origin.space.name}" if origin.space.converted else ""
            raise trajectory_error(ids[index], cause + converted) from None
        return cls._holding(native, ids, times, origin)

    @classmethod
    def _holding(cls, native: _core.Trajectories, ids: Ids, times: Times | None, origin: Origin) -> Self:
        result = cls.__new__(cls)
        result._hold(native, ids, times, origin)
        return result

    @classmethod
    def _around(cls, native: _core.Trajectories, ids: Ids, times_like: Times | None, origin: Origin) -> Self:
        """A set that the core has made."""
        return cls._holding(native, ids, None if times_like is None else from_numbers(native.times, times_like), origin)

    def _with_points(self, native: _core.Trajectories) -> Self:
        """The same trajectories after the core has resampled them."""
        kept = self._origin.attributes and self._origin.attributes.resampled(self.offsets, native.offsets.copy())
        origin = replace(self._origin, points=None, unresampled=Unresampled(self), attributes=kept)
        return self._around(native, self._ids, self._times, origin)

    def _to_compare(self, either_direction: bool | None) -> Self:
        """Without what it was resampled from, unless the measure needs that. It is then lighter to keep or send."""
        if either_direction or self._origin.unresampled is None:
            return self
        return self._holding(self._native, self._ids, self._times, replace(self._origin, unresampled=None))

    def _without_times(self) -> Self:
        if self._times is None:
            return self
        return self._from_flat(self._native.points, self.offsets, self._ids, None, self.step, self._origin)

    @property
    def ids(self) -> Ids:
        """The name of each trajectory: 0, 1, 2 ... unless others were given."""
        return self._ids

    @property
    def source_ids(self) -> Ids | None:
        """The ship, car or log that each trip is from, if the file named one or a log was split."""
        return self._origin.source_ids

    @property
    def attributes(self) -> Columns:
        """The kept columns by name. A trajectory has the value that most of its fixes have; None or NaN is blank."""
        if self._columns is None:
            columns = self._origin.attributes.most_frequent(self.offsets) if self._origin.attributes else {}
            for values in columns.values():
                values.flags.writeable = False
            self._columns = columns
        return dict(self._columns)

    @property
    def step(self) -> float | None:
        """The step of a resampled set, else None."""
        return self._native.step

    @property
    def lonlat(self) -> bool:
        """Whether the points are WGS84 longitude and latitude."""
        return self.crs == WGS84

    @property
    def crs(self) -> str | None:
        """The coordinate system of `points`: "EPSG:4326" for lon/lat, and None for planar ones."""
        return self._origin.space.crs

    @property
    def pixels(self) -> bool:
        """Whether the plane is an image, so that pictures have y downwards."""
        return self._origin.space.pixels

    @property
    def elevation(self) -> bool:
        """Whether the third column is a height above the Earth that counts towards distances."""
        return self._origin.space.elevation

    @property
    def points(self) -> Values:
        """All points in one array, in which trajectory i is `points[offsets[i]:offsets[i + 1]]`."""
        if self._origin.space.converted and self._origin.points is None:
            points = self._origin.space.from_core(self._native.points)
            self._hold(self._native, self._ids, self._times, replace(self._origin, points=points))
        return self._native.points if self._origin.points is None else self._origin.points

    @property
    def offsets(self) -> Indices:
        """The row of `points` at which each trajectory starts, and last the number of all points."""
        return self._native.offsets

    @property
    def counts(self) -> Indices:
        """The number of points of each trajectory."""
        return np.diff(self.offsets)

    @property
    def times(self) -> Times | None:
        """A time for each row of `points`, or None."""
        return self._times

    def __len__(self) -> int:
        return len(self._ids)

    def _take(self, members: Indices) -> Self:
        return self._take_rows(members, self.offsets[members], self.offsets[members + 1])

    def _take_rows(self, members: Indices, starts: Indices, stops: Indices, less: Indices | None = None) -> Self:
        """A trajectory for each range of rows, with the ids of `members`. `less` are sorted rows to leave out."""
        counts = stops - starts
        offsets = np.concatenate([[0], np.cumsum(counts)])
        points = self._native.points
        # A point needs its row number and its time, besides its coordinates.
        require_room(8 * (2 + points.shape[1]) * int(offsets[-1]), "a copy of the chosen trajectories")
        rows = np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])
        if less is not None and len(less):
            rows = rows[~np.isin(rows, less)]
            offsets[1:] -= np.cumsum(less.searchsorted(stops) - less.searchsorted(starts))
        times = None if self._times is None else self._times[rows]
        origin = self._origin.part(members, rows)
        return self._from_flat(points.take(rows, axis=0), offsets, self._ids[members], times, self.step, origin)

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle may travel, so it names no file.
        origin = replace(
            self._origin,
            files=frozenset(),
            unresampled=self._origin.unresampled and Unresampled(before_resampling(self)),
            attributes=self._origin.attributes and self._origin.attributes.compacted(),
        )
        return _unpickle, (type(self), self._native.points, self.offsets, self._ids, self._times, self.step, origin)

    def __sizeof__(self) -> int:
        arrays = (self._native.points, self.offsets, self._ids, self._times, self._origin.points)
        given = self._origin.unresampled
        kept = given.trips.__sizeof__() if given and given.members is None else 0
        return kept + sum(array.nbytes for array in arrays if array is not None)

    def __repr__(self) -> str:
        return f"<Trajectories: {len(self):,} with {self.offsets[-1]:,} points, {describe_space(self)}>"


def origin_of(trips: PackedTrajectories) -> Origin:
    return trips._origin


def core_points(trips: PackedTrajectories) -> Values:
    """As `points`, but in WGS84 degrees for any set on the Earth."""
    return trips._native.points


def before_resampling(trips: AnySet) -> AnySet:
    """The set itself if it is not resampled, or if its original points are not known."""
    if (source := trips._origin.unresampled) is None:
        return trips
    return cast(AnySet, source.trips if source.members is None else source.trips._take(source.members))


def describe_space(trips: PackedTrajectories) -> str:
    """Its coordinates and step, for messages."""
    space = trips._origin.space.name if trips.crs else f"planar {trips.points.shape[1]}-D"
    space += " with elevation" if trips.elevation else ""
    return space if trips.step is None else f"{space}, step {trips.step:g}{' m' if trips.crs else ''}"


def _unpickle(kind: type[AnySet], *parts: Any) -> AnySet:
    return kind._from_flat(*(part.copy() if _is_borrowed(part) else part for part in parts))


def _is_borrowed(part: object) -> bool:
    """Buffers that came out of band stay the caller's to change, and the core trusts what it has checked once."""
    owner = part
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    return isinstance(part, np.ndarray) and not isinstance(owner, bytes | None)
