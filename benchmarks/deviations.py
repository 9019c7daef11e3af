"""Detours planted in real logs, and how well `Routes.deviations` ranks and places them.

The legs of the untouched logs are found first. Some get a detour and others are cut short, in the raw fixes, and then
all of reading and `find_routes` runs again. A leg that holds a fix at half of a detour's height or more is one to find.
Every other leg counts against the score if it ranks higher, however odd it really is.
"""

import argparse
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import ferry
import log_scores
import made_logs
import trajkit as tk
from route_sets import data_folder, harbour_file
from timing import print_row

DETOUR_SHARE, CUT_SHARE = 0.03, 0.1
LOWEST, HIGHEST = 150, 2000
HEIGHTS: dict[str, Callable[[np.random.Generator], float]] = {
    "uniform": lambda rng: rng.uniform(LOWEST, HIGHEST),
    "log-uniform": lambda rng: np.exp(rng.uniform(np.log(LOWEST), np.log(HIGHEST))),
}
# A leg needs this many fixes to be changed.
MIN_FIXES = 5
# The constants were chosen on seeds below 10.
FRESH_SEEDS = range(200, 220)
PASSENGER_TYPES = range(60, 70)


def harbour(vessels: pd.Series) -> pd.DataFrame:
    fixes = pd.read_csv(harbour_file(), parse_dates=["time"]).rename(columns={"mmsi": "vehicle"})
    return fixes.loc[fixes["vehicle"].isin(vessels), ["vehicle", "time", "lon", "lat"]]


def passenger_vessels() -> pd.Series:
    """The week has no types of vessel, so they are taken from the hour of another month."""
    hour = pd.read_csv(next(harbour_file().parent.glob("NYHarbor*.csv")))
    return hour.loc[hour["VesselType"].isin(PASSENGER_TYPES), "MMSI"]


def chicago() -> pd.DataFrame:
    fixes = pd.read_csv(data_folder() / "corridors" / "chicago.csv.gz").rename(columns={"trip_id": "vehicle"})
    return fixes.assign(time=pd.to_datetime(fixes["time"], unit="s"))


SETS: dict[str, Callable[[], pd.DataFrame]] = {
    "Washington": lambda: log_scores.load("washington").iloc[:, :4],
    "Staten Island ferries": lambda: harbour(ferry.crossings()["vehicle"]),
    "all passenger vessels": lambda: harbour(passenger_vessels()),
    "Chicago": chicago,
}


def detour(rng: np.random.Generator, points: np.ndarray, height: float) -> np.ndarray:
    """The shift of each fix, in metres: a raised cosine to one side, that peaks at a fix near the leg's middle.

    It is two to four times as long as high, but at least four steps, and ends within the leg.
    """
    along = made_logs.distances_along(points)
    centre = along[1:-1][np.abs(along[1:-1] - rng.uniform(0.3, 0.7) * along[-1]).argmin()]
    wanted = max(rng.uniform(1, 2) * height, 2 * np.median(np.diff(along)))
    half = min(wanted, 0.9 * centre, 0.9 * (along[-1] - centre))
    chord = np.diff(made_logs.interpolate(centre + np.array([-half, half]), along, points), axis=0)[0]
    aside = rng.choice([-1, 1]) * chord[::-1] * (1, -1) / np.hypot(*chord)
    phase = (along - centre) / half
    return height * np.where(np.abs(phase) < 1, np.cos(np.pi / 2 * phase) ** 2, 0)[:, None] * aside


def plant(found: tk.Routes, logs: tk.Trajectories, seed: int, heights: str) -> pd.DataFrame:
    """The fixes of the logs, with the number of a fix's `detour` or -1, and its `share` of the height.

    A leg that is cut short loses 20% to 60% of its fixes at one end, and its log goes on under another name.
    """
    rng, points = np.random.default_rng(seed), logs.points.copy()
    count = len(found.labels)
    able = rng.permutation(np.flatnonzero(found.last - found.first + 1 >= MIN_FIXES))
    detours, cuts, _ = np.split(able, np.cumsum([round(DETOUR_SHARE * count), round(CUT_SHARE * count)]))
    numbers, (shares, breaks) = np.full(len(points), -1), np.zeros((2, len(points)))
    for leg in detours:
        rows, height = np.arange(found.first[leg], found.last[leg] + 1), HEIGHTS[heights](rng)
        degree = np.radians(log_scores.EARTH_RADIUS)
        metres = degree * np.array([np.cos(np.radians(points[rows[0], 1])), 1]) if logs.lonlat else 1
        shifts = detour(rng, points[rows] * metres, height)
        points[rows] += shifts / metres
        numbers[rows[shifts.any(axis=1)]], shares[rows] = leg, np.hypot(*shifts.T) / height
    kept = np.ones(len(points), bool)
    for leg in cuts:
        rows = np.arange(found.first[leg], found.last[leg] + 1)[:: rng.choice([-1, 1])]
        lost = rows[: round(rng.uniform(0.2, 0.6) * len(rows))]
        kept[lost], breaks[lost[0]] = False, 1
    vehicles = pd.Series(np.repeat(log_scores.vehicles_of(logs), np.diff(logs.offsets))).astype(str)
    names = vehicles + "." + pd.Series(breaks.astype(int)).groupby(vehicles).cumsum().astype(str)
    axes = dict(zip(("lon", "lat") if logs.lonlat else "xy", points.T, strict=True))
    truth = {"detour": numbers, "share": shares}
    return pd.DataFrame({"vehicle": names, "time": logs.times, **axes, **truth})[kept].reset_index(drop=True)


def judge(log: pd.DataFrame) -> pd.DataFrame:
    """A row for each leg, and one for each detour that is in no leg. What has no score ranks last."""
    found = tk.find_routes(log_scores.unlabelled(log))
    table = found.deviations.join(found.to_pandas()[["start_time", "end_time"]])
    left, back = table["left_time"].fillna(table["start_time"]), table["back_time"].fillna(table["end_time"])
    is_reported = table["left_time"].notna() | table["back_time"].notna()
    is_planted, is_placed, lost = np.zeros(len(table), bool), np.zeros(len(table), bool), 0
    for _, fixes in log[log["detour"] >= 0].groupby("detour"):
        high = fixes[fixes["share"] >= 0.5]
        spans = (table["start_time"] <= high["time"].max()) & (table["end_time"] >= high["time"].min())
        legs = spans & (table["vehicle"] == high["vehicle"].iloc[0])
        is_planted |= legs
        is_placed |= legs & is_reported & (left < fixes["time"].max()) & (back > fixes["time"].min())
        lost += not legs.any()
    return pd.DataFrame(
        {
            "score": np.pad(table["score"].fillna(-1), (0, lost), constant_values=-1),
            "is_planted": np.pad(is_planted, (0, lost), constant_values=True),
            "is_placed": np.pad(is_placed, (0, lost)),
        }
    )


class Result(NamedTuple):
    mean_precision: float
    least_precision: float
    found: float  # the share of the planted legs with a score of 1 or more
    placed: float  # the share of those whose reported stretch overlaps the planted one


def measure(log: pd.DataFrame, seeds: range, heights: str) -> Result:
    logs = log_scores.unlabelled(log)
    untouched = tk.find_routes(logs)
    tables = [judge(plant(untouched, logs, seed, heights)) for seed in seeds]
    precisions = [average_precision_score(table["is_planted"], table["score"]) for table in tables]
    planted = pd.concat(tables).query("is_planted")
    is_found = planted["score"] >= 1
    return Result(np.mean(precisions), min(precisions), is_found.mean(), planted["is_placed"][is_found].mean())


def rank_planted(seeds: range) -> None:
    print_row(f"{len(seeds)} seeds", "heights", "average precision", "its least", "found", "of those, placed")
    for name, load in SETS.items():
        log = load()
        for heights in HEIGHTS:
            print_row(name, heights, *(f"{value:.3f}" for value in measure(log, seeds, heights)))


def list_oddest() -> None:
    for name, load in SETS.items():
        table = tk.find_routes(log_scores.unlabelled(load())).deviations
        oddest = table.nlargest(10, "score")[["id", "route", "score", "reason", "offset", "spreads", "extra_length"]]
        print(
            f"\n{name}: {(table['score'] >= 1).sum():,} of {len(table):,} legs are odd\n{oddest.round(1).to_string()}"
        )
    scores = tk.find_routes(log_scores.unlabelled(log_scores.load("flights"))).deviations["score"]
    print(f"\nflights: {(scores >= 1).sum():,} of {len(scores):,} legs are odd")


def time_city() -> None:
    print_row("fixes", "legs", "seconds for find_routes", "for deviations", "odd legs")
    for fixes in (2_000_000, 20_000_000):
        logs = log_scores.unlabelled(made_logs.city_logs(fixes))
        start = time.perf_counter()
        found = tk.find_routes(logs)
        middle = time.perf_counter()
        odd = (found.deviations["score"] >= 1).sum()
        seconds = f"{middle - start:.1f}", f"{time.perf_counter() - middle:.1f}"
        print_row(f"{fixes:,}", f"{len(found.labels):,}", *seconds, odd)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", action="store_true", help="time it on made logs of a city instead")
    if parser.parse_args().time:
        time_city()
    else:
        rank_planted(FRESH_SEEDS)
        list_oddest()
