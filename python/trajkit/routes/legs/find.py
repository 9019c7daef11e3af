"""`find_routes`: its arguments, and the legs as a set."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.types import Indices
from trajkit._common.units import parse_duration, parse_length
from trajkit.routes.geometry.arguments import SetLike, as_set
from trajkit.routes.geometry.arrays import Ids, trajectory_error, unique_ids
from trajkit.routes.geometry.times import second_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.places import as_places
from trajkit.routes.legs.routes import Routes


def find_routes(
    logs: SetLike,
    *,
    places: Any = None,
    min_stay: str | float | timedelta | None = None,
    place_radius: str | float | None = None,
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

    >>> shuttle = [(abs(x % 200 - 100), 0) for x in range(0, 601, 5)]
    >>> find_routes([shuttle]).summary[["from", "to", "legs", "length"]]
       from  to  legs  length
    0     0   1     3   100.0
    1     1   0     3   100.0
    """
    given = as_set(logs)
    second = None if given.times is None else second_of(given.times)
    stay = (
        None if min_stay is None else parse_duration("min_stay", min_stay).duration(bool(second) or given.times is None)
    )
    radius = None if place_radius is None else parse_length("place_radius", place_radius).length(given.crs is not None)
    known = None if places is None else as_places(places, given)
    starts = _first_pieces(given)
    names = (given.ids if given.source_ids is None else given.source_ids)[starts]
    vehicles = np.unique(names.astype(str), return_inverse=True)[1]
    options = _core.RouteOptions(
        None if known is None else known._native, stay and stay * (second or 1), radius, second, vehicles
    )
    with execution(threads) as running:
        try:
            found = _core.find_routes(
                given._native, np.append(given.offsets[starts], given.offsets[-1]), options, running
            )
        except _core.InvalidTrajectory as error:
            raise trajectory_error(given.ids[starts[error.args[0]]], error.args[1]) from None
    rows, sources = found.pop("rows"), found["legs"]["source"]
    origin = replace(given._origin.part(starts[sources], rows), source_ids=names[sources], pieces=None)
    native = found.pop("trips")
    times = None if given.times is None else native.times if given.times.dtype == np.float64 else given.times[rows]
    legs = Trajectories._holding(native, _leg_ids(names[sources], vehicles[sources], native), times, origin)
    first, last = rows[native.offsets[:-1]], rows[native.offsets[1:] - 1]
    scale, left_out, place_names = found.pop("scale"), found.pop("left_out"), None if known is None else known.ids
    return Routes(legs, found["legs"]["route"].copy(), first, last, scale, left_out, found, names, place_names, second)


def _first_pieces(logs: Trajectories) -> Indices:
    """The trajectories that begin a log. Reading splits by rules in metres and hours, which may cut a leg in two."""
    pieces = logs._origin.pieces
    return np.arange(len(logs)) if pieces is None else np.flatnonzero(np.diff(pieces, prepend=pieces[:1]) != 1)


def _leg_ids(names: Ids, vehicles: Indices, legs: _core.Trajectories) -> Ids:
    """The legs of "a" are "a#1", "a#2" and so on, in time order."""
    order = np.lexsort((legs.times[legs.offsets[:-1]], vehicles) if len(legs.times) else (vehicles,))
    numbers = np.empty(len(names), np.int64)
    numbers[order] = np.arange(len(names)) - np.searchsorted(vehicles[order], vehicles[order]) + 1
    return unique_ids(map("{}#{}".format, names.tolist(), numbers.tolist()))
