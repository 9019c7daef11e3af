"""Places that users give, as a set with one point or one polygon for each."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.memory import as_array
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.arrays import Ids
from trajkit.routes.geometry.space import Space
from trajkit.routes.geometry.trajectories import Trajectories


def as_places(places: Any, logs: Trajectories) -> Trajectories:
    """Its ids are the names. What has no CRS is in the coordinates of the logs."""
    if isinstance(places, Trajectories):
        if places.crs and not logs.crs:
            raise ValueError("the places are on the Earth, but the logs are planar; give the crs of the logs")
        return places if places.crs else Trajectories([place.points for place in places], places.ids, crs=logs.crs)
    crs = logs.crs
    if hasattr(places, "geometry"):
        crs = crs if places.crs is None else Space.named(places.crs).crs
        column = next((name for name in getattr(places, "columns", ()) if str(name).lower() == "name"), None)
        names, shapes = list(places.index if column is None else places[column]), list(places.geometry)
    elif isinstance(places, Mapping):
        names, shapes = list(places), list(places.values())
    elif isinstance(places, Iterable) and not isinstance(places, str) and not hasattr(places, "columns"):
        shapes = list(places)
        names = list(range(len(shapes)))
    else:
        raise TypeError(
            f"places is a {type(places).__name__}; it must be a dict or list of points and polygons, or a GeoDataFrame"
        )
    return Trajectories(vertices_of_each(names, shapes), names, crs=crs)


def vertices_of_each(names: list[Any], shapes: list[Any]) -> list[NDArray[np.float64]]:
    import shapely

    # The stops of a country take Shapely far less time in one call.
    if set(map(type, shapes)) == {shapely.Point} and len(points := shapely.get_coordinates(shapes)) == len(shapes):
        return list(points[:, None])
    return [_vertices_of(name, shape) for name, shape in zip(names, shapes, strict=True)]


def _vertices_of(name: object, shape: Any) -> NDArray[np.float64]:
    if hasattr(shape, "geom_type"):
        import shapely

        if shape.is_empty or shape.geom_type not in ("Point", "Polygon", "MultiPolygon"):
            kind = f"an empty {shape.geom_type}" if shape.is_empty else f"a {shape.geom_type}"
            raise ValueError(f'the place "{name}" is {kind}; it must be a point or a polygon')
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]
        # Each ring is reached from the first vertex and left by the same line, which so bounds nothing.
        return np.vstack([part for ring in rings for part in (ring, rings[0][:1])] or shapely.get_coordinates(shape))
    points = np.atleast_2d(as_array(shape, f'the place "{name}"'))
    if points.ndim != 2 or len(points) == 2 or points.shape[1] not in (2, 3) or points.dtype.kind not in "iuf":
        raise ValueError(f'the place "{name}" must be a point (x, y), or three or more vertices of a polygon')
    return np.asarray(points, np.float64)


def names_at(places: NDArray[Any], named: Trajectories, logs: Trajectories) -> Ids:
    """For each place that was found, the name of the nearest that is within twice its radius, or None.

    A polygon stands at the mean of its vertices, and its own radius adds to that.
    """
    from scipy.spatial import KDTree

    if not len(places) or not len(named):
        return np.full(len(places), None)
    points = earth.cartesian(named)[:, : 3 if logs.crs else 2]
    centres = np.add.reduceat(points, named.offsets[:-1]) / named.counts[:, None]
    radii = np.maximum.reduceat(np.linalg.norm(points - centres.repeat(named.counts, 0), axis=1), named.offsets[:-1])
    found = Trajectories(list(np.column_stack([places["x"], places["y"]])[:, None]), lonlat=logs.crs is not None)
    distances, nearest = KDTree(centres).query(earth.cartesian(found))
    names: Ids = named.ids.astype(object)[nearest]
    names[distances > 2 * places["radius"] + radii[nearest]] = None
    return names
