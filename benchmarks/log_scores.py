"""Raw logs with known routes, and the scores of a way to cut them into legs and group those.

A log is a frame `vehicle,time,lon,lat,route,trip`, or with `x,y` on a plane. `route` and `trip` are empty out of
service. Both scores are taken over the labelled fixes that lie more than `min_move` from the vehicle's previous one, so
layovers count for nobody.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_rand_score

import trajkit as tk
from route_sets import data_folder

LOGS = ("washington", "austin", "buffalo", "flights")
MIN_MOVE = 30
MIN_OVERLAP, MIN_FIXES = 0.8, 5
EARTH_RADIUS = 6_371_000


class Scores(NamedTuple):
    # The adjusted Rand index of `route` and the label of the fix's leg. A fix with -1, or in no leg, is a group.
    route: float
    # A leg matches a trip if they share MIN_OVERLAP of the union of their fixes. Those under MIN_FIXES are left out.
    leg_f1: float


class Cutting(NamedTuple):
    """For each leg: its vehicle, the times of its first and last fix, and its route or -1."""

    vehicles: ArrayLike
    first: ArrayLike
    last: ArrayLike
    labels: ArrayLike

    @classmethod
    def of(cls, legs: tk.Trajectories, labels: ArrayLike) -> "Cutting":
        if not len(legs):
            return cls([], [], [], [])
        return cls(vehicles_of(legs), legs.times[legs.offsets[:-1]], legs.times[legs.offsets[1:] - 1], labels)


def vehicles_of(trips: tk.Trajectories) -> np.ndarray:
    return trips.ids if trips.source_ids is None else trips.source_ids


def load(name: str) -> pd.DataFrame:
    """One of LOGS, with its times in UTC."""
    log = pd.read_csv(data_folder() / "logs" / f"{name}.csv.gz")
    return log.assign(time=pd.to_datetime(log["time"]).dt.tz_localize(None))


def unlabelled(log: pd.DataFrame) -> tk.Trajectories:
    """What trajkit reads from the first four columns."""
    return tk.info(log.iloc[:, :4]).trajectories


def score(log: pd.DataFrame, cutting: Cutting, min_move: float = MIN_MOVE) -> Scores:
    rows = np.flatnonzero((_moves(log) > min_move) & log["route"].notna().to_numpy())
    legs = legs_at(log[["vehicle", "time"]].iloc[rows], cutting)
    labels = np.append(cutting.labels, -1).astype(int)[legs]
    groups = np.where(labels < 0, -1 - np.arange(len(rows)), labels)
    routes, trips = (pd.factorize(log[column])[0][rows] for column in ("route", "trip"))
    return Scores(adjusted_rand_score(routes, groups), _leg_f1(trips, legs))


def legs_at(fixes: pd.DataFrame, cutting: Cutting) -> np.ndarray:
    """For each row, the leg that holds its `vehicle` and `time`, or -1. A shared fix goes to the leg that arrives."""
    vehicles, names = pd.factorize(fixes["vehicle"])
    times = fixes["time"].to_numpy()
    first, last = (np.asarray(ends, times.dtype) for ends in (cutting.first, cutting.last))
    owners = names.astype(str).get_indexer(np.asarray(cutting.vehicles, str))
    legs = pd.DataFrame({"vehicle": owners, "first": first, "time": last, "leg": np.arange(len(last))})
    by_time = pd.DataFrame({"vehicle": vehicles, "time": times}).sort_values("time")
    joined = pd.merge_asof(by_time, legs.sort_values(["time", "first"]), on="time", by="vehicle", direction="forward")
    result = np.empty(len(fixes), int)
    result[by_time.index] = joined["leg"].where(joined["first"] <= joined["time"], -1)
    return result


def great_circle(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Metres between points in lon/lat."""
    (lon, lat), (end_lon, end_lat) = np.radians(start).T, np.radians(end).T
    haversine = np.sin((end_lat - lat) / 2) ** 2 + np.cos(lat) * np.cos(end_lat) * np.sin((end_lon - lon) / 2) ** 2
    return 2 * EARTH_RADIUS * np.arcsin(np.sqrt(haversine.clip(0, 1)))


def _moves(log: pd.DataFrame) -> np.ndarray:
    """For each fix, the distance from its vehicle's previous one, or 0."""
    vehicles = pd.factorize(log["vehicle"])[0]
    order = np.lexsort((log["time"].to_numpy(), vehicles))
    points = log.iloc[:, 2:4].to_numpy()[order]
    steps = great_circle(points[:-1], points[1:]) if "lon" in log else np.hypot(*np.diff(points, axis=0).T)
    moves = np.zeros(len(log))
    moves[order[1:]] = np.where(np.diff(vehicles[order]) == 0, steps, 0)
    return moves


def _leg_f1(trips: np.ndarray, legs: np.ndarray) -> float:
    trip_sizes, leg_sizes = np.bincount(trips), np.bincount(legs[legs >= 0])
    pairs, shared = np.unique((legs * len(trip_sizes) + trips)[legs >= 0], return_counts=True)
    leg, trip = np.divmod(pairs, len(trip_sizes))
    sizes = np.array([trip_sizes[trip], leg_sizes[leg]])
    matches = (shared / (sizes.sum(axis=0) - shared) >= MIN_OVERLAP) & (sizes.min(axis=0) >= MIN_FIXES)
    return float(2 * matches.sum() / ((trip_sizes >= MIN_FIXES).sum() + (leg_sizes >= MIN_FIXES).sum()))
