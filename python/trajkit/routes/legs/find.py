"""`find_routes`: its arguments, and the call to the core."""

from datetime import timedelta
from typing import Any

import numpy as np

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.types import Indices
from trajkit._common.units import parse_duration, parse_length
from trajkit.routes.geometry.arguments import SetLike, as_set
from trajkit.routes.geometry.arrays import trajectory_error
from trajkit.routes.geometry.times import second_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.places import as_places
from trajkit.routes.legs.routes import Routes, Source


def find_routes(
    logs: SetLike,
    *,
    places: Any = None,
    min_stay: str | float | timedelta | None = None,
    place_radius: str | float | None = None,
    group: bool = True,
    threads: int | None = None,
) -> Routes:
    """Cuts logs into legs at stays and turnarounds, and groups the legs into routes by their ends and shapes.

    Every scale is taken from the data, and the routes do not depend on the order of the logs.

    Args:
        logs: Fixes in time order: whole logs or trips that are already cut, with or without times. Those with the
            same `source_ids` are of one vehicle. Where `read` split a log by its default rules, it is taken whole.
        places: Places that you know. Legs then end at every visit to one, and no others are looked for. Give a
            dict from names to points, to lists of a polygon's vertices or to Shapely geometries; a list of those;
            a GeoDataFrame, whose column "name" is used; or what `read_places` gives. Without a CRS they are in the
            coordinates of the logs.
        min_stay: A duration such as "5min". Every stay this long ends a leg, and no shorter one does, though a
            turnaround still may. With `places`, a shorter visit ends none.
        place_radius: A length such as "200m": how far from a place's centre a vehicle is still there.
        group: False finds only the stays, legs and places.

    >>> shuttle = [(abs(x % 200 - 100), 0) for x in range(0, 601, 5)]
    >>> find_routes([shuttle]).summary[["from", "to", "legs", "length"]]
       from  to  legs  length
    0     0   1     3   100.0
    1     1   0     3   100.0
    """
    given = as_set(logs)
    second = None if given.times is None else second_of(given.times)
    stay = radius = known = None
    if min_stay is not None:
        # The core refuses it if there are no times.
        stay = parse_duration("min_stay", min_stay).duration(bool(second) or given.times is None) * (second or 1)
    if place_radius is not None:
        radius = parse_length("place_radius", place_radius).length(given.crs is not None)
    if places is not None:
        known = as_places(places, given)

    starts = _first_pieces(given)
    offsets = np.append(given.offsets[starts], given.offsets[-1])
    names = (given.ids if given.source_ids is None else given.source_ids)[starts]
    vehicles = np.unique(names.astype(str), return_inverse=True)[1]
    is_raw = given._origin.pieces is None
    native_places = None if known is None else known._native
    options = _core.RouteOptions(native_places, stay, radius, bool(group), is_raw, second, vehicles)
    with execution(threads) as running:
        try:
            tables, wild, scale, left_out = _core.find_routes(given._native, offsets, options, running)
        except _core.InvalidTrajectory as error:
            raise trajectory_error(given.ids[starts[error.args[0]]], error.args[1]) from None

    legs = tables["legs"]
    first, last = (offsets[legs["source"]] + legs[end] for end in ("first", "last"))
    source = Source(given, wild, names, None if known is None else known.ids, second, bool(group))
    return Routes(legs["route"].copy(), first, last, scale, left_out, tables, source)


def _first_pieces(logs: Trajectories) -> Indices:
    """The trajectories that begin a log. Reading splits by rules in metres and hours, which may cut a leg in two."""
    pieces = logs._origin.pieces
    return np.arange(len(logs)) if pieces is None else np.flatnonzero(np.diff(pieces, prepend=pieces[:1]) != 1)
