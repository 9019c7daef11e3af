"""What the report shows of routes, corridors or clusters, as one structure of plain lists and dicts.

docs/internals/report.md describes its fields. A *trip* is a leg or a whole trajectory, and a *group* is a route, a
corridor or a cluster.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Indices, Values
from trajkit.report.cluster_table import cluster_outcome, cluster_settings
from trajkit.report.corridor_table import coverage_text, speed_unit, tolerance_text
from trajkit.report.page.columns import Clock, numbers, texts
from trajkit.report.page.lines import Plane, packed_lines
from trajkit.report.route_table import place_labels, route_outcome
from trajkit.report.style import thin
from trajkit.routes.cluster.cluster import Clustering
from trajkit.routes.cluster.deviations import cluster_deviations
from trajkit.routes.corridors.corridors import Corridors, section_durations, trips_of
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.packed import origin_of
from trajkit.routes.geometry.times import to_numbers
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.deviations import REASONS
from trajkit.routes.legs.routes import BaseRoutes, deviation_rows, found_of

# A member of a cluster is listed as an outlier from this score on. Ordinary ones have about 1.
_OUTLIER_SCORE = 3
# The oddest keep their full shape where other lines are simplified.
_MAX_DETAILED = 500
# Of the times that passes take for sections, at most about so many are kept, which bounds the size of the page.
_MAX_SECTION_DURATIONS = 1_500_000
# A kept column of such a name gets "_kept" after it, as in the CSV files.
_OWN_COLUMNS = {"id", "vehicle", "route", "cluster", "from", "to", "start", "duration", "length", "cut_short"}


@dataclass(frozen=True)
class Content:
    data: dict[str, Any]
    summary: str
    settings: dict[str, str] = field(default_factory=dict)


def of_routes(found: BaseRoutes, names: Sequence[str] | None = None) -> Content:
    """`names` has one for each route."""
    legs, rows = found.legs, found_of(found).tables["legs"]
    plane, places, stays = Plane.of(legs if len(legs) else found.logs), found.places, found.stays
    points, deviations = plane.place(legs), deviation_rows(found)
    data = _common("routes", plane, legs, points, found_of(found).leg_columns, deviations["score"], 1)
    data["odd"] |= _deviations(legs, points, deviations[data["odd"]["trip"]])
    data["trips"] |= {name: rows[name].tolist() for name in ("from", "to", "cut_short")}
    data["trips"] |= {"group": found.labels.tolist(), "length": numbers(rows["length"], 6)}
    data["groups"] = {side: found.summary[side].tolist() for side in ("from", "to")}
    data["groups"] |= {"lines": plane.lines(found.lines), "name": names and list(names)}
    centres = places[["lon", "lat"] if legs.lonlat else ["x", "y"]].to_numpy()
    data["places"] = {
        "name": place_labels(found)[:-1],
        "lines": plane.lines(Trajectories(list(centres[:, None]), crs=origin_of(legs).space.word)),
    }
    if legs.times is not None:
        clock = Clock(legs.times)
        data["trips"] |= clock.period(rows["start"], rows["end"])
        data["stays"] = {"vehicle": texts(stays["vehicle"]), "place": stays["place"].tolist()}
        data["stays"] |= clock.period(stays["start_time"].to_numpy(), stays["end_time"].to_numpy())
    return Content(data, route_outcome(found))


def of_clusters(trips: Trajectories, found: Clustering) -> Content:
    plane = Plane.of(trips)
    points = plane.place(trips)
    data = _common("clusters", plane, trips, points, trips.attributes, found.outlier_scores, _OUTLIER_SCORE)
    if odd := data["odd"]["trip"]:
        data["odd"] |= _deviations(trips, points, cluster_deviations(trips, found)[odd])
    data["trips"] |= _extents(trips) | {"group": found.labels.tolist()}
    data["groups"] = {"lines": plane.lines(trips[found.medoids]), "medoid": found.medoids.tolist()}
    return Content(data, cluster_outcome(found), cluster_settings(found, trips))


def of_corridors(found: Corridors) -> Content:
    trips, passes = trips_of(found), found.passes
    plane = Plane.of(trips)
    data = _common("corridors", plane, trips, plane.place(trips), trips.attributes, np.zeros(len(trips)), 1)
    data["trips"] |= _extents(trips)
    data["groups"] = {"lines": plane.lines(found.lines), "length": numbers(found.summary["length"], 6)}
    data["passes"] = {
        "trip": passes["index"].tolist(),
        "group": passes["corridor"].tolist(),
        "length": numbers(passes["end"] - passes["start"], 6),
        "lines": plane.lines(found.pieces),
    }
    if trips.times is not None:
        data["passes"] |= Clock(trips.times).period(passes["start_time"].to_numpy(), passes["end_time"].to_numpy())
    if found.speeds["median_speed"].notna().any():
        data["sections"] = _sections(plane, found)
    return Content(data, coverage_text(found), {"tolerance": tolerance_text(found)})


def _common(
    kind: str,
    plane: Plane,
    trips: Trajectories,
    points: Values,
    kept: Mapping[str, Any],
    scores: Values,
    odd_from: float,
) -> dict[str, Any]:
    """`points` are those of the trips, on the plane."""
    odd = np.flatnonzero(np.isfinite(scores) & (scores >= odd_from))
    odd = odd[np.argsort(-scores[odd], kind="stable")]
    detailed = np.isin(np.arange(len(trips)), odd[:_MAX_DETAILED])
    return {
        "kind": kind,
        "plane": plane.name,
        "clock": Clock(trips.times).name,
        "trips": {
            "id": [str(name) for name in trips.ids],
            "vehicle": None if trips.source_ids is None else texts(trips.source_ids),
            "columns": [
                {"name": name + "_kept" * (name in _OWN_COLUMNS), **texts(values)} for name, values in kept.items()
            ],
            "lines": packed_lines(points, trips.offsets, detailed),
        },
        "odd": {"from": odd_from, "trip": odd.tolist(), "score": numbers(scores[odd])},
    }


def _extents(trips: Trajectories) -> dict[str, Any]:
    """The length and the period of each."""
    columns = {"length": numbers(earth.lengths(trips), 6)}
    if trips.times is None:
        return columns
    times, starts = to_numbers(trips.times), trips.offsets[:-1]
    return columns | Clock(trips.times).period(np.fmin.reduceat(times, starts), np.fmax.reduceat(times, starts))


def _deviations(trips: Trajectories, points: Values, rows: NDArray[Any]) -> dict[str, Any]:
    """`rows` has the fields of `Deviation`. A stretch that has no end runs on to that of its trip."""
    clock = Clock(trips.times)
    owners = trips.offsets.searchsorted(rows["farthest"], "right") - 1
    first = np.where(rows["left"] < 0, trips.offsets[owners], rows["left"])
    last = np.where(rows["back"] < 0, trips.offsets[owners + 1] - 1, rows["back"])
    has_stretch = (rows["farthest"] >= 0) & ((rows["left"] >= 0) | (rows["back"] >= 0))
    counts = np.where(has_stretch, last + 1 - first, 1)
    offsets: Indices = np.append(0, np.cumsum(counts))
    stretches = points[np.repeat(np.where(has_stretch, first, 0) - offsets[:-1], counts) + np.arange(offsets[-1])]
    columns = {
        "reason": texts(REASONS[rows["reason"]]),
        "group": rows["route"].tolist(),
        "delay": numbers(rows["delay"] / clock.second),
        "has_left": (rows["left"] >= 0).tolist(),
        "came_back": (rows["back"] >= 0).tolist(),
        "spans_legs": (has_stretch & ((first < trips.offsets[owners]) | (last >= trips.offsets[owners + 1]))).tolist(),
        "has_stretch": has_stretch.tolist(),
        "lines": packed_lines(stretches, offsets),
    }
    if trips.times is not None and len(rows):
        columns |= clock.period(trips.times[first], trips.times[last])
    return columns | {name: numbers(rows[name]) for name in ("offset", "spreads", "extra_length", "driven")}


def _sections(plane: Plane, found: Corridors) -> dict[str, Any]:
    """With the durations of an even sample of each corridor's passes, so that the page can apply its filter."""
    speeds, passes = found.speeds, found.summary["passes"].to_numpy()
    counts, durations = np.bincount(speeds["corridor"]), section_durations(found)
    limit = len(found.passes) if len(durations) <= _MAX_SECTION_DURATIONS else _MAX_SECTION_DURATIONS // len(speeds) + 1
    blocks = np.split(durations, np.cumsum(counts * passes)[:-1])
    chosen = [thin(count, limit) for count in passes]
    factor, unit = speed_unit(found)
    return {
        "group": speeds["corridor"].tolist(),
        "length": numbers(speeds["end"] - speeds["start"]),
        "lines": plane.lines(found.sections),
        "speed": {"factor": factor, "unit": unit},
        "samples": [
            {"passes": (first + rows).tolist(), "durations": numbers(block.reshape(count, -1)[rows].ravel(), 4)}
            for first, count, rows, block in zip(np.cumsum(passes) - passes, passes, chosen, blocks, strict=True)
        ],
    }
