"""One member of a set, and what such members bring along into a new set."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from trajkit._common.memory import check_array
from trajkit._common.types import Indices
from trajkit.routes.geometry.arrays import Ids, as_ids, trajectory_error
from trajkit.routes.geometry.attributes import Attributes, join_attributes
from trajkit.routes.geometry.packed import PackedTrajectories, describe_space
from trajkit.routes.geometry.space import Space
from trajkit.routes.geometry.times import Times, kind_of


class Trajectory:
    """One member of a set, as `trips[i]` gives it. `np.asarray` gives its points."""

    __slots__ = ("_index", "_set")

    def __init__(self, owner: PackedTrajectories, index: int) -> None:
        self._set, self._index = owner, index

    @property
    def id(self) -> Any:
        """The name of this trajectory in its set."""
        return self._set.ids.item(self._index)

    @property
    def source_id(self) -> Any:
        """The ship, car or log that this trip is from, or None."""
        return None if self._set.source_ids is None else self._set.source_ids.item(self._index)

    @property
    def attributes(self) -> dict[str, Any]:
        """Its value in each of the kept columns."""
        return {name: values[self._index] for name, values in self._set.attributes.items()}

    @property
    def step(self) -> float | None:
        """The step if it has been resampled, else None."""
        return self._set.step

    @property
    def crs(self) -> str | None:
        """The coordinate system of `points`, or None for planar ones."""
        return self._set.crs

    @property
    def lonlat(self) -> bool:
        """Whether the points are WGS84 longitude and latitude."""
        return self._set.lonlat

    @property
    def elevation(self) -> bool:
        """Whether the third column is a height above the Earth that counts towards distances."""
        return self._set.elevation

    @property
    def points(self) -> NDArray[np.float64]:
        """The points, as a read-only (n, 2) or (n, 3) array."""
        return self._set.points[self._rows()]

    @property
    def times(self) -> Times | None:
        """A time for each point, or None."""
        return None if self._set.times is None else self._set.times[self._rows()]

    def _rows(self) -> slice:
        return slice(*self._set.offsets[self._index : self._index + 2])

    def _alone(self) -> PackedTrajectories:
        """A set of this one, on the same memory."""
        member, rows = slice(self._index, self._index + 1), self._rows()
        points, origin = self._set._native.points[rows], self._set._origin.part(member, rows)
        offsets = np.array([0, len(points)])
        return self._set._from_flat(points, offsets, self._set.ids[member], self.times, self.step, origin)

    def __len__(self) -> int:
        start, stop = self._set.offsets[self._index : self._index + 2].tolist()
        return int(stop - start)

    def __getitem__(self, key: Any) -> Any:
        """Indexes the points, and gives a plain array."""
        for part in key if type(key) is tuple else (key,):
            if type(part) not in (int, slice):
                check_array(part, "the list of positions", 24)
        return self.points[key]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.points, dtype=dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return Trajectory, (self._alone(), 0)

    def __repr__(self) -> str:
        return f"<Trajectory {self.id!r}: {len(self):,} points, {describe_space(self._set)}>"


class Inherited(NamedTuple):
    """What a new set takes over from trajectories of other sets. It needs all of them for ids and times."""

    ids: list[Any] | None = None
    times: list[Times] | None = None
    source_ids: Ids | None = None
    files: frozenset[Path] = frozenset()


def inherited_from(items: list[Any]) -> Inherited:
    members = [item for item in items if isinstance(item, Trajectory)]
    if not members:
        return Inherited()
    files = frozenset[Path]().union(*{member._set._origin.files for member in members})
    if len(members) < len(items):
        return Inherited(files=files)
    times = [own for member in members if (own := member.times) is not None]
    sources = [own for member in members if (own := member.source_id) is not None]
    return Inherited(
        [member.id for member in members],
        times if len(times) == len(members) and len(set(map(kind_of, times))) == 1 else None,
        as_ids(sources, len(members)) if len(sources) == len(members) else None,
        files,
    )


def inherited_attributes(items: list[Any], offsets: Indices) -> Attributes | None:
    """`offsets` are those of the new set."""
    if not any(issubclass(kind, Trajectory) for kind in set(map(type, items))):
        return None
    by_set: dict[PackedTrajectories | None, list[int]] = {}
    for place, item in enumerate(items):
        has_any = isinstance(item, Trajectory) and item._set._origin.attributes
        by_set.setdefault(item._set if has_any else None, []).append(place)
    if not by_set.keys() - {None}:
        return None

    def part_of(owner: PackedTrajectories | None, places: list[int]) -> Attributes | None:
        if owner is None or owner._origin.attributes is None:
            return None
        members = np.array([items[place]._index for place in places])
        return owner._origin.attributes.ranges(owner.offsets[members], owner.offsets[members + 1])

    counts, order = np.diff(offsets), np.concatenate(list(by_set.values()))
    parts = [part_of(owner, places) for owner, places in by_set.items()]
    joined = join_attributes(parts, [counts[places].sum() for places in by_set.values()])
    stops = np.cumsum(counts[order])[np.argsort(order)]
    return joined.ranges(stops - counts, stops)


def unresampled_members(members: list[Trajectory]) -> list[Trajectory] | None:
    """Each of a resampled set as it was before, if all are known."""
    found = []
    for member in members:
        if (given := member._set._origin.unresampled) is None:
            return None
        found.append(
            Trajectory(given.trips, member._index if given.members is None else int(given.members[member._index]))
        )
    return found


def space_and_step(items: list[Any], names: Ids, given: Space, is_named: bool) -> tuple[Space, float | None]:
    """Of a new set. Bare arrays take the space of the trajectories beside them, and a plane that of an image."""
    first = next((item for item in items if isinstance(item, Trajectory)), None)
    if first is None:
        return given, None
    own, pixels = first._set._origin.space, False
    for name, item in zip(names, items, strict=True):
        step = item.step if isinstance(item, Trajectory) else None
        if step != first.step:
            raise trajectory_error(name, f"its step is {step}, but another's is {first.step}; a set cannot mix steps")
        if isinstance(item, Trajectory):
            if (item.crs, item.elevation) != (own.crs, own.elevation):
                raise trajectory_error(
                    name, f"it is {describe_space(item._set)}, but another is {describe_space(first._set)}"
                )
            pixels |= item._set.pixels
    if (given.crs or given.pixels) and own.crs and given.crs != own.crs:
        raise ValueError(f"these trajectories are in {own.name}, not in {given.name}")
    space = Space(given.crs or own.crs, given.elevation or own.elevation, given.pixels if is_named else pixels)
    # A step means nothing in another space.
    return space, first.step if (space.crs, space.elevation) == (own.crs, own.elevation) else None
