"""The calls that take logs: their arguments, and the core's result as `Found`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.scalars import as_count
from trajkit._common.types import Indices, Values
from trajkit._common.units import parse_duration, parse_length
from trajkit.routes.geometry.arguments import SetLike, as_set, as_set_like
from trajkit.routes.geometry.arrays import trajectory_error
from trajkit.routes.geometry.times import second_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.found import Found, Source
from trajkit.routes.legs.places import as_places, names_at

Result = TypeVar("Result")
# The places, the least stay, the radius of a place, and whether to group.
_Choices = tuple[_core.Trajectories | None, float | None, float | None, bool]


def find(
    logs: SetLike,
    places: Any = None,
    min_stay: object = None,
    place_radius: object = None,
    group: bool = True,
    threads: int | None = None,
    place_names: Any = None,
) -> Found:
    given = as_set(logs)
    second = _second_of(given)
    stay = radius = known = None
    if min_stay is not None:
        # The core refuses it if there are no times.
        stay = parse_duration("min_stay", min_stay).duration(bool(second) or given.times is None) * (second or 1)
    if place_radius is not None:
        radius = parse_length("place_radius", place_radius).length(given.crs is not None)
    if places is not None and place_names is not None:
        raise ValueError("give either places, which have their names, or place_names for those that are found")
    if places is not None:
        known = as_places(places, given)
    found = _found_in(
        given, _core.find_routes, threads, (None if known is None else known._native, stay, radius, group)
    )
    names = None if known is None else known.ids
    if place_names is not None:
        names = names_at(found.tables["places"], as_places(place_names, given), given)
    return replace(found, place_names=names, is_grouped=group, has_radius=bool(radius))


def assign(model: Found, logs: SetLike, threads: int | None, learn: bool = False) -> Found:
    found = _found_in(_like(model, logs), model.native.update if learn else model.native.assign, threads)
    names = model.place_names
    if names is not None:
        names = np.append(names.astype(object), np.full(len(found.tables["places"]) - len(names), None))
    found = replace(found, place_names=names, route_columns=model.kept_route_columns())
    # A model that goes on learning does not hold on to all its earlier logs.
    return (
        replace(found, known_profiles=model.profiles_for(found))
        if learn
        else replace(found, judged_by=model, is_in_profiles=False)
    )


def candidates(model: Found, trips: SetLike, k: object, threads: int | None) -> tuple[Indices, Values]:
    given, count = _like(model, trips), as_count("k", k)
    vehicles = np.empty(0, np.int64)
    options = _core.RouteOptions(None, None, None, True, given._origin.pieces is None, _second_of(given), vehicles)
    return _calling(lambda running: model.native.candidates(given._native, count, options, running), given.ids, threads)


def first_pieces(logs: Trajectories) -> Indices:
    """The trajectories that begin a log. Reading splits by rules in metres and hours, which may cut a leg in two."""
    pieces = logs._origin.pieces
    return np.arange(len(logs)) if pieces is None else np.flatnonzero(np.diff(pieces, prepend=pieces[:1]) != 1)


def with_pieces_together(logs: Trajectories) -> Trajectories:
    """The set itself, unless it was put in an order that parts the pieces of a log."""
    pieces = logs._origin.pieces
    if pieces is None or np.count_nonzero(np.diff(np.sort(pieces)) == 1) <= np.count_nonzero(np.diff(pieces) == 1):
        return logs
    return logs[np.argsort(pieces, kind="stable")]


def _found_in(
    given: Trajectories, call: Callable[..., Any], threads: int | None, choices: _Choices = (None, None, None, True)
) -> Found:
    logs = with_pieces_together(given)
    starts, second = first_pieces(logs), _second_of(logs)
    offsets = np.append(logs.offsets[starts], logs.offsets[-1])
    names = (logs.ids if logs.source_ids is None else logs.source_ids)[starts]
    vehicles = np.unique(names.astype(str), return_inverse=True)[1]
    options = _core.RouteOptions(*choices, logs._origin.pieces is None, second, vehicles)
    whole = _core.with_offsets(logs._native, offsets)
    *fields, wild = _calling(lambda running: call(whole, options, running), logs.ids[starts], threads)
    return Found(*fields, source=Source(logs, offsets, names, wild, second), threads=threads)  # type: ignore[misc]


def _calling(call: Callable[[_core.Execution], Result], ids: Any, threads: int | None) -> Result:
    with execution(threads) as running:
        try:
            return call(running)
        except _core.InvalidTrajectory as error:
            raise trajectory_error(ids[error.args[0]], error.args[1]) from None


def _like(model: Found, logs: SetLike) -> Trajectories:
    return as_set_like(logs, model.source.like, "the model's are")


def _second_of(logs: Trajectories) -> float | None:
    return None if logs.times is None else second_of(logs.times)
