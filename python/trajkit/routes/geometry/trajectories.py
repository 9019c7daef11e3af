"""The set of trajectories that every function takes."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.memory import require_room, shape_of
from trajkit._common.positions import as_positions
from trajkit.routes.geometry.arrays import Ids, as_ids, as_list, fault, is_collection, join_points, join_times
from trajkit.routes.geometry.space import WGS84, Space
from trajkit.routes.geometry.times import Times, from_numbers, to_numbers
from trajkit.routes.geometry.trajectory import Trajectory, as_given, heritage_of, space_and_step

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from trajkit.routes.geometry.frames import Per, Results


@dataclass(frozen=True, eq=False)
class Given:
    """What a set was resampled from, for `Index.find` and `either_direction`. Parts of the set share it."""

    trips: Trajectories
    members: NDArray[np.int64] | None = None  # None for all

    def part(self, members: slice | NDArray[np.int64]) -> Given:
        if self.members is not None:
            return Given(self.trips, self.members[members])
        return Given(self.trips, as_positions(members, len(self.trips)))


@dataclass(frozen=True)
class Origin:
    """Where a set came from, beyond what the core needs."""

    space: Space
    # The points as they were given, if the core has them in other coordinates.
    points: NDArray[np.float64] | None = None
    source_ids: Ids | None = None
    files: frozenset[Path] = frozenset()
    given: Given | None = None

    def part(self, members: slice | NDArray[np.int64], rows: slice | NDArray[np.int64]) -> Origin:
        return replace(
            self,
            points=None if self.points is None else self.points[rows],
            source_ids=None if self.source_ids is None else self.source_ids[members],
            given=self.given and self.given.part(members),
        )


class Trajectories:
    """An immutable set of trajectories, each with its own number of points.

    Args:
        arrays: One (n, 2) or (n, 3) array of numbers for each trajectory. They are copied.
            Trajectories taken from other sets bring their ids, times, frame and step along.
        ids: A name for each trajectory; 0, 1, 2 ... if there are none.
        times: For each trajectory, a number or a datetime for each point; NaN or NaT if it is unknown.
        lonlat: The first two columns are WGS84 longitude and latitude in degrees. Steps and
            distances are then in metres.
        crs: The first two columns are x and y in this coordinate system, such as "EPSG:3857". Steps
            and distances are then true metres, and points come back in that system. "pixels" is a
            plane whose y runs downwards, as in an image.
        elevation: With `lonlat` or `crs`, the third column is a height in metres that counts towards
            distances. Otherwise a third column is only carried along.

    >>> trips = Trajectories([[(0, 0), (3, 4)], [(1, 1), (2, 2), (5, 5)]], ids=["a", "b"])
    >>> len(trips), trips[1].id, len(trips[1])
    (2, 'b', 3)
    """

    __slots__ = ("_ids", "_native", "_origin", "_times")
    _ids: Ids
    _native: _core.Trajectories
    _origin: Origin
    _times: Times | None

    def __init__(
        self,
        arrays: Iterable[ArrayLike],
        ids: Iterable[Any] | None = None,
        times: Iterable[ArrayLike] | None = None,
        lonlat: bool = False,
        *,
        crs: Any = None,
        elevation: bool = False,
    ) -> None:
        if not is_collection(arrays):
            raise TypeError(
                f"expected a list of (n, 2) or (n, 3) arrays, not a {type(arrays).__name__}; "
                "trajkit.read opens files, and [rows[[x, y]] for _, rows in table.groupby(id)] splits a table"
            )
        given, items = Space.of(lonlat, crs, elevation), as_list(arrays)
        heritage = heritage_of(items)
        names = as_ids(heritage.ids if ids is None else ids, len(items))
        space, step = space_and_step(items, names, given, bool(lonlat) or crs is not None)
        before = as_given(items) if step and times is None else None
        times = heritage.times if times is None else times
        points, offsets = join_points([item.points if isinstance(item, Trajectory) else item for item in items], names)
        points = points if items else np.empty((0, 3 if space.elevation else 2))
        flat_times = None if times is None else join_times(times, offsets, names)
        origin = Origin(space, points if space.converted else None, heritage.source_ids, heritage.files)
        origin = replace(origin, given=Given(Trajectories(before))) if before else origin
        self._adopt(space.to_core(points), offsets, names, flat_times, step, origin)

    def _adopt(
        self,
        points: NDArray[np.float64],
        offsets: NDArray[np.int64],
        ids: Ids,
        times: Times | None,
        step: float | None,
        origin: Origin,
    ) -> None:
        numbers = None if times is None else to_numbers(times)
        try:
            with execution() as settings:
                native = _core.Trajectories(points, offsets, numbers, origin.space.frame, step, settings)
        except _core.InvalidTrajectory as error:
            index, cause = error.args
            converted = f", once it is converted from {origin.space.name}" if origin.space.converted else ""
            raise fault(ids[index], cause + converted) from None
        self._hold(native, ids, times, origin)

    def _hold(self, native: _core.Trajectories, ids: Ids, times: Times | None, origin: Origin) -> None:
        for array in (ids, times, origin.points, origin.source_ids):
            if array is not None:
                array.flags.writeable = False
        self._native, self._ids, self._times, self._origin = native, ids, times, origin

    @classmethod
    def _from_flat(
        cls,
        points: NDArray[np.float64],
        offsets: NDArray[np.int64],
        ids: Ids,
        times: Times | None,
        step: float | None,
        origin: Origin,
    ) -> Trajectories:
        """Takes the arrays over without a copy; nobody else may write to them. The points are the core's."""
        result = cls.__new__(cls)
        result._adopt(points, offsets, ids, times, step, origin)
        return result

    @classmethod
    def _around(cls, native: _core.Trajectories, ids: Ids, times_like: Times | None, origin: Origin) -> Trajectories:
        """A set that the core has made."""
        result = cls.__new__(cls)
        result._hold(native, ids, None if times_like is None else from_numbers(native.times, times_like), origin)
        return result

    def _with_points(self, native: _core.Trajectories) -> Trajectories:
        """The same trajectories after the core has resampled them."""
        return self._around(native, self._ids, self._times, replace(self._origin, points=None, given=Given(self)))

    def _as_given(self) -> Trajectories:
        """The set before it was resampled, if that is known."""
        if (given := self._origin.given) is None:
            return self
        return given.trips if given.members is None else given.trips[given.members]

    def _to_compare(self, either_direction: bool | None) -> Trajectories:
        """Without what it was resampled from, unless the measure needs that. It is then lighter to keep or send."""
        if either_direction or self._origin.given is None:
            return self
        result = Trajectories.__new__(Trajectories)
        result._hold(self._native, self._ids, self._times, replace(self._origin, given=None))
        return result

    def _without_times(self) -> Trajectories:
        if self._times is None:
            return self
        return self._from_flat(self._native.points, self.offsets, self._ids, None, self.step, self._origin)

    @property
    def ids(self) -> Ids:
        """The name of each trajectory: 0, 1, 2 ... unless others were given."""
        return self._ids

    @property
    def source_ids(self) -> Ids | None:
        """The ship, car or log that each trip is from, if `read` found one beside the trip's id or split a log."""
        return self._origin.source_ids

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
    def points(self) -> NDArray[np.float64]:
        """All points in one array, in which trajectory i is `points[offsets[i]:offsets[i + 1]]`."""
        if self._origin.space.converted and self._origin.points is None:
            points = self._origin.space.from_core(self._native.points)
            self._hold(self._native, self._ids, self._times, replace(self._origin, points=points))
        return self._native.points if self._origin.points is None else self._origin.points

    @property
    def offsets(self) -> NDArray[np.int64]:
        """The row of `points` at which each trajectory starts, and last the number of all points."""
        return self._native.offsets

    @property
    def counts(self) -> NDArray[np.int64]:
        """The number of points of each trajectory."""
        return np.diff(self.offsets)

    @property
    def times(self) -> Times | None:
        """A time for each row of `points`, or None."""
        return self._times

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Trajectory]:
        return (Trajectory(self, index) for index in range(len(self)))

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Trajectory: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> Trajectories: ...
    def __getitem__(self, key: Any) -> Trajectory | Trajectories:
        """One trajectory by position, or a set by a slice, a mask or a list of positions."""
        depth = 1 if isinstance(key, slice) else len(shape_of(key, "the list of positions"))
        if depth == 0 and isinstance(key, SupportsIndex):
            index = operator.index(key)
            if not -len(self) <= index < len(self):
                raise IndexError(f"there is no trajectory {index} in a set of {len(self)}")
            return Trajectory(self, index % len(self))
        if depth != 1 or isinstance(key, tuple):
            raise TypeError("select by position, slice, mask or list of positions; by id, use trips[trips.ids == name]")
        chosen = as_positions(key, len(self))
        starts = self.offsets[chosen]
        return self._gather(starts, self.offsets[chosen + 1] - starts, chosen, whole=True)

    def to_pandas(self, results: Results = None, per: Per = "fix") -> pd.DataFrame:
        """A data frame with a row for each fix, or with `per="trip"` for each trajectory.

        `results` is a `Clustering`, a `Classification`, or a mapping from column names to a value for each trajectory.

        >>> Trajectories([[(0, 0), (3, 4)]], ids=["a"]).to_pandas({"colour": ["red"]}).to_dict("list")
        {'id': ['a', 'a'], 'x': [0.0, 3.0], 'y': [0.0, 4.0], 'colour': ['red', 'red']}
        """
        from trajkit.routes.geometry.frames import to_arrow

        return to_arrow(self, results, per).to_pandas()

    def to_geopandas(self, results: Results = None, per: Per = "trip") -> gpd.GeoDataFrame:
        """A GeoDataFrame with a line for each trajectory, or with `per="fix"` a point for each fix.

        It needs GeoPandas. `results` is as for `to_pandas`.
        """
        import geopandas as gpd

        from trajkit.routes.geometry.frames import geometries

        return gpd.GeoDataFrame(self.to_pandas(results, per), geometry=geometries(self, per), crs=self.crs)

    def _gather(
        self, starts: NDArray[np.int64], counts: NDArray[np.int64], members: NDArray[np.int64], whole: bool = False
    ) -> Trajectories:
        """A new set from runs of rows of `points`, each with the id of one of these members."""
        offsets = np.concatenate([[0], np.cumsum(counts)])
        points = self._native.points
        # A point needs its row number and its time, besides its coordinates.
        require_room(8 * (2 + points.shape[1]) * int(offsets[-1]), "a copy of the chosen trajectories")
        rows = np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])
        times = None if self._times is None else self._times[rows]
        origin = (self._origin if whole else replace(self._origin, given=None)).part(members, rows)
        return self._from_flat(points.take(rows, axis=0), offsets, self._ids[members], times, self.step, origin)

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle may travel, so it names no file.
        origin = replace(self._origin, files=frozenset(), given=self._origin.given and Given(self._as_given()))
        return _unpickle, (self._native.points, self.offsets, self._ids, self._times, self.step, origin)

    def __sizeof__(self) -> int:
        arrays = (self._native.points, self.offsets, self._ids, self._times, self._origin.points)
        given = self._origin.given
        kept = given.trips.__sizeof__() if given and given.members is None else 0
        return kept + sum(array.nbytes for array in arrays if array is not None)

    def __repr__(self) -> str:
        return f"<Trajectories: {len(self):,} with {self.offsets[-1]:,} points, {self._space()}>"

    def _space(self) -> str:
        space = self._origin.space.name if self.crs else f"planar {self.points.shape[1]}-D"
        space += " with elevation" if self.elevation else ""
        return space if self.step is None else f"{space}, step {self.step:g}{' m' if self.crs else ''}"


def _unpickle(*parts: Any) -> Trajectories:
    return Trajectories._from_flat(*(part.copy() if _is_borrowed(part) else part for part in parts))


def _is_borrowed(part: object) -> bool:
    """Buffers that came out of band stay the caller's to change, and the core trusts what it has checked once."""
    owner = part
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    return isinstance(part, np.ndarray) and not isinstance(owner, bytes | None)
