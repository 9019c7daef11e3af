"""Routes by way of trackintel and MovingPandas, which find stays and legs but do not group legs.

Both start from the trajectories that trajkit has read, so wild positions are gone and parked vehicles are split. Each
function of PEERS converts those, and returns the call that is timed. Splitting at gaps and grouping are not timed.
"""

import warnings
from collections.abc import Callable
from datetime import timedelta
from itertools import product
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN

import log_scores
import trajkit as tk
from log_scores import EARTH_RADIUS, Cutting, great_circle

with warnings.catch_warnings(action="ignore"):
    import movingpandas as mpd
    import trackintel as ti

# For each leg: the position of its trajectory, and its first and last time.
Spans = list[tuple[int, pd.Timestamp, pd.Timestamp]]
Cutter = Callable[[float, float], Spans]


class Setting(NamedTuple):
    stay_metres: float  # a radius for trackintel, and a diameter for MovingPandas
    stay_minutes: float
    gap_minutes: float  # a leg is split at a longer gap
    min_length: float  # a shorter leg is dropped
    place_radius: float | None  # legs are grouped by their end places, or with None by `tk.cluster`


def fixes_of(logs: tk.Trajectories) -> gpd.GeoDataFrame:
    columns = {"user_id": np.repeat(np.arange(len(logs)), logs.counts), "tracked_at": logs.times}
    return gpd.GeoDataFrame(columns, geometry=gpd.points_from_xy(*logs.points.T), crs="EPSG:4326")


def trackintel(logs: tk.Trajectories) -> Cutter:
    fixes = fixes_of(logs)
    fixes = ti.Positionfixes(fixes.assign(tracked_at=fixes["tracked_at"].dt.tz_localize("UTC")))
    never = 1e6

    def cut(metres: float, minutes: float) -> Spans:
        with warnings.catch_warnings(action="ignore"):
            marked, stays = fixes.generate_staypoints(
                dist_threshold=metres,
                time_threshold=minutes,
                gap_threshold=never,
                include_last=True,
                exclude_duplicate_pfs=False,
            )
            legs = ti.preprocessing.generate_triplegs(marked, stays if len(stays) else None, gap_threshold=never)[1]
        ends = (legs[column].dt.tz_localize(None) for column in ("started_at", "finished_at"))
        return list(zip(legs["user_id"], *ends, strict=True))

    return cut


def movingpandas(logs: tk.Trajectories) -> Cutter:
    """It is faster on a plane than in lon/lat, and faster for giving only the times of its legs."""
    lon, lat = np.median(logs.points, axis=0)
    fixes = fixes_of(logs).to_crs(f"+proj=aeqd +lon_0={lon} +lat_0={lat}")
    collection = mpd.TrajectoryCollection(fixes, "user_id", t="tracked_at")

    def cut(metres: float, minutes: float) -> Spans:
        spans = []
        for log in collection:
            stays = mpd.TrajectoryStopDetector(log).get_stop_time_ranges(metres, timedelta(minutes=minutes))
            spans += [(log.id, leg.t_0, leg.t_n) for leg in mpd.StopSplitter.get_time_ranges_between_stops(log, stays)]
        return spans

    return cut


PEERS = {"trackintel": trackintel, "MovingPandas": movingpandas}
# What `search` finds, with mean route scores of 0.588 and 0.590. Grouping by end places reaches 0.531 for both.
BEST = {"trackintel": Setting(30, 5, 10, 0, None), "MovingPandas": Setting(250, 6, 10, 1000, None)}
# Metres and minutes: a grid, and some steps past the edge on which its best lies. trackintel counts a stay up to the
# first fix outside it, so at durations near the interval every fix would be a stay.
STAYS = {
    "trackintel": [*product((30, 60, 120, 250), (3, 4, 5, 7)), (15, 5), (120, 10)],
    "MovingPandas": [*product((30, 60, 120, 250, 500), (1.5, 2, 3, 4, 6)), (120, 8), (250, 8), (500, 8)],
}
GAP_MINUTES, MIN_LENGTHS, PLACE_RADII = (10, np.inf), (0, 1000), (None, 150, 400, 1000, 3000)


def legs_of(logs: tk.Trajectories, spans: Spans, gap_minutes: float, min_length: float) -> tk.Trajectories:
    """Their ids are their vehicles."""
    points, times, offsets = logs.points, logs.times, logs.offsets
    along = np.append(0, great_circle(points[:-1], points[1:]).cumsum())
    after_gap = np.append(False, np.diff(times) / np.timedelta64(1, "m") > gap_minutes)
    vehicles, legs = log_scores.vehicles_of(logs), []
    for log, *ends in spans:
        first, last = offsets[log] + times[offsets[log] : offsets[log + 1]].searchsorted(np.array(ends, times.dtype))
        rows = np.arange(first, last + 1)
        pieces = np.split(rows, np.flatnonzero(after_gap[rows[1:]]) + 1)
        legs += [(vehicles[log], piece) for piece in pieces if along[piece[-1]] - along[piece[0]] > min_length]
    ids, rows = zip(*legs, strict=True)
    return tk.Trajectories([points[i] for i in rows], ids, [times[i] for i in rows], lonlat=True)


def grouped(legs: tk.Trajectories, place_radius: float | None) -> Cutting:
    """Places are found by DBSCAN as in trackintel's `generate_locations`, but of all ends and not only of stays."""
    if place_radius is None:
        return Cutting.of(legs, tk.cluster(legs, threads=1).labels)
    ends = np.radians(legs.points[np.concatenate([legs.offsets[:-1], legs.offsets[1:] - 1]), ::-1])
    places = DBSCAN(place_radius / EARTH_RADIUS, min_samples=1, metric="haversine").fit_predict(ends)
    return Cutting.of(legs, np.unique(places.reshape(2, -1), axis=1, return_inverse=True)[1].ravel())


def search(peer: str) -> pd.DataFrame:
    """The route score of each setting on each log, by falling mean."""
    rows = []
    for name in log_scores.LOGS:
        log = log_scores.load(name)
        logs = log_scores.unlabelled(log)
        cut = PEERS[peer](logs)
        for stay in STAYS[peer]:
            spans = cut(*stay)
            for cleaning in product(GAP_MINUTES, MIN_LENGTHS):
                legs = legs_of(logs, spans, *cleaning)
                for radius in PLACE_RADII:
                    rows.append((*stay, *cleaning, radius, name, log_scores.score(log, grouped(legs, radius)).route))
    table = pd.DataFrame(rows, columns=[*Setting._fields, "log", "score"])
    table = table.pivot(index=list(Setting._fields), columns="log", values="score")
    return table.assign(mean=table.mean(axis=1)).sort_values("mean", ascending=False).reset_index()
