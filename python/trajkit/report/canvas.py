"""Draws a set on Matplotlib axes, true to shape."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter
from numpy.typing import NDArray

from trajkit import _core
from trajkit.report.flat import Flat
from trajkit.report.style import thin
from trajkit.routes.geometry.packed import core_points, origin_of
from trajkit.routes.geometry.trajectories import Trajectories

Line = NDArray[np.float64]

# A longer line loses the points that move it by less than this share of its size, which cannot be seen.
_MAX_POINTS, _SIMPLIFY_SHARE = 3000, 1 / 4000


class Canvas:
    """A set's own coordinates. Longitudes run on across ±180°, and are scaled for the latitude."""

    def __init__(self, trips: Trajectories) -> None:
        self._trips = trips
        self._flat = Flat.of(trips) if trips.lonlat and len(trips) else None

    def lines(self, chosen: NDArray[np.int64], limit: int = 300) -> list[Line]:
        """The chosen trajectories, thinned out if they are many or long."""
        lines = (self.line(self._trips[index].points) for index in chosen[thin(len(chosen), limit)])
        return [line if len(line) <= _MAX_POINTS else _simplified(line) for line in lines]

    def line(self, points: NDArray[np.float64]) -> Line:
        return points[:, :2] if self._flat is None else self._flat.place(points, np.array([0, len(points)]))

    def many_lines(self, chosen: NDArray[np.int64]) -> list[Line]:
        """As `lines`, for a sample that is small enough to copy, and far quicker if they are short."""
        trips = self._trips[chosen]
        points = trips.points[:, :2] if self._flat is None else self._flat.place(trips.points, trips.offsets)
        lines = np.split(points, trips.offsets[1:])[:-1]
        return [line if len(line) <= _MAX_POINTS else _simplified(line) for line in lines]

    def beside(self, points: NDArray[np.float64], anchors: Line) -> Line:
        """Single points, each on the same side of ±180° as its anchor, which is on the canvas."""
        if self._flat is None:
            return points
        placed = self._flat.place(points, np.arange(len(points) + 1))
        if not self._flat.pole:
            placed[:, 0] += 360 * np.rint((anchors[:, 0] - placed[:, 0]) / 360)
        return placed

    def frame(self, axes: Axes, lines: list[Line]) -> None:
        """Shows all of these lines, true to shape. The y of an image runs downwards."""
        if lines:
            axes.ignore_existing_data_limits = True
            axes.update_datalim(np.concatenate(lines))
            axes.autoscale_view()
        if self._trips.pixels:
            axes.yaxis.set_inverted(True)
        stretched = self._flat is not None and not self._flat.pole
        axes.set_aspect(1 / _core.longitude_scale(self._flat.latitude) if self._flat and stretched else 1, "datalim")

    def name_axes(self, axes: Axes) -> None:
        axes.ticklabel_format(useOffset=False)
        if self._flat is None:
            system = f" ({origin_of(self._trips).space.name})" if self._trips.crs or self._trips.pixels else ""
            axes.set(xlabel=f"x{system}", ylabel="y")
        elif self._flat.pole:
            axes.set(xlabel=f"km from the {'north' if self._flat.pole > 0 else 'south'} pole", ylabel="km")
        else:
            axes.set(xlabel="longitude", ylabel="latitude")
            axes.xaxis.set_major_formatter(FuncFormatter(lambda lon, _: f"{(lon + 180) % 360 - 180:.8g}"))


def side_by_side(first: Trajectories, second: Trajectories) -> Trajectories:
    """Two sets as one to draw: in their system if they share it, and else in degrees. An image sets a plane's y."""
    one_system = first.crs == second.crs
    sides = [(side.points if one_system else core_points(side), side.offsets) for side in (first, second)]
    routes = [route for points, offsets in sides for route in np.split(points[:, :2], offsets[1:])[:-1]]
    crs = "pixels" if first.pixels or second.pixels else first.crs if one_system else "lonlat"
    return Trajectories(routes, [*first.ids, *second.ids], crs=crs)


def _simplified(line: Line) -> Line:
    import shapely

    fewer = shapely.simplify(
        shapely.linestrings(line), _SIMPLIFY_SHARE * np.ptp(line, axis=0).max(), preserve_topology=False
    )
    return np.asarray(shapely.get_coordinates(fewer))
