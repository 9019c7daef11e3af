"""The set of trajectories that every function takes."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit._common.memory import shape_of
from trajkit._common.positions import as_positions
from trajkit.routes.geometry.arrays import as_ids, as_list, is_collection, join_points, join_times
from trajkit.routes.geometry.attributes import Attributes
from trajkit.routes.geometry.packed import Origin, PackedTrajectories, Unresampled
from trajkit.routes.geometry.space import Space
from trajkit.routes.geometry.trajectory import (
    Trajectory,
    inherited_attributes,
    inherited_from,
    space_and_step,
    unresampled_members,
)

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from trajkit.routes.geometry.frames import Per, Results


class Trajectories(PackedTrajectories):
    """An immutable set of trajectories, each with its own number of points.

    Args:
        arrays: One (n, 2) or (n, 3) array of numbers for each trajectory. They are copied.
            Trajectories taken from other sets bring their ids, times, attributes, frame and step along.
        ids: A name for each trajectory; 0, 1, 2 ... if there are none.
        times: For each trajectory, a number or a datetime for each point; NaN or NaT if it is unknown.
        lonlat: The first two columns are WGS84 longitude and latitude in degrees. Steps and
            distances are then in metres.
        crs: The first two columns are x and y in this coordinate system, such as "EPSG:3857". Steps
            and distances are then true metres, and points come back in that system. "pixels" is a
            plane whose y runs downwards, as in an image.
        elevation: With `lonlat` or `crs`, the third column is a height in metres that counts towards
            distances. Otherwise a third column is only carried along.
        attributes: Columns by name, such as a ship's type, each with a value for each trajectory.

    >>> trips = Trajectories([[(0, 0), (3, 4)], [(1, 1), (2, 2), (5, 5)]], ids=["a", "b"])
    >>> len(trips), trips[1].id, len(trips[1])
    (2, 'b', 3)
    """

    __slots__ = ()

    def __init__(
        self,
        arrays: Iterable[ArrayLike],
        ids: Iterable[Any] | None = None,
        times: Iterable[ArrayLike] | None = None,
        lonlat: bool = False,
        *,
        crs: Any = None,
        elevation: bool = False,
        attributes: Mapping[str, Iterable[Any]] | None = None,
    ) -> None:
        if not is_collection(arrays):
            raise TypeError(
                f"expected a list of (n, 2) or (n, 3) arrays, not a {type(arrays).__name__}; "
                "trajkit.read opens files, and [rows[[x, y]] for _, rows in table.groupby(id)] splits a table"
            )
        given, items = Space.of(lonlat, crs, elevation), as_list(arrays)
        inherited = inherited_from(items)
        names = as_ids(inherited.ids if ids is None else ids, len(items))
        space, step = space_and_step(items, names, given, bool(lonlat) or crs is not None)
        before = unresampled_members(items) if step and times is None else None
        times = inherited.times if times is None else times
        points, offsets = join_points([item.points if isinstance(item, Trajectory) else item for item in items], names)
        points = points if items else np.empty((0, 3 if space.elevation else 2))
        flat_times = None if times is None else join_times(times, offsets, names)
        kept = inherited_attributes(items, offsets) if attributes is None else Attributes.of(attributes, offsets)
        origin = Origin(space, points if space.converted else None, inherited.source_ids, inherited.files, None, kept)
        origin = replace(origin, unresampled=Unresampled(Trajectories(before))) if before else origin
        checked = self._from_flat(space.to_core(points), offsets, names, flat_times, step, origin)
        self._hold(checked._native, names, flat_times, origin)

    def __iter__(self) -> Iterator[Trajectory]:
        return (Trajectory(self, index) for index in range(len(self)))

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Trajectory: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> Trajectories: ...
    def __getitem__(self, key: Any) -> Trajectory | Trajectories:
        """One trajectory by position, or a set by a slice, a mask or a list of positions."""
        depth = 1 if isinstance(key, slice) else len(shape_of(key))
        if depth == 0 and isinstance(key, SupportsIndex):
            index = operator.index(key)
            if not -len(self) <= index < len(self):
                raise IndexError(f"there is no trajectory {index} in a set of {len(self)}")
            return Trajectory(self, index % len(self))
        if depth != 1 or isinstance(key, tuple):
            raise TypeError("select by position, slice, mask or list of positions; by id, use trips[trips.ids == name]")
        return self._take(as_positions(key, len(self)))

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


# For readers and generators, which have flat arrays already.
from_flat = Trajectories._from_flat
