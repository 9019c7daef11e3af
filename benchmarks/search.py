"""The index in a city of up to a million trips, against scanning it with `cdist`. Results are checked first."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import city
import trajkit as tk
from timing import best_times

SIZES = (100_000, 1_000_000)
K = 10
QUERIES = 1000
# The scan takes this many at once, which spreads its work on the set thin. They are also the ones that are checked.
SCANNED = 200
SEGMENT_POINTS, TOLERANCE, FEW = 11, 30, 1000

OPEN_AND_ASK = """
import re, sys, time, trajkit as tk
def resident():
    return int(re.search(r"RssFile:\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1000
query = [[(-122.42, 37.77), (-122.40, 37.79)]]
tk.Index(tk.Trajectories(query, lonlat=True), step=100).query(query, 1)
before, start = resident(), time.perf_counter()
index = tk.Index.open(sys.argv[1])
print(f"opening takes {1e3 * (time.perf_counter() - start):.2f} ms and maps in {resident() - before:.1f} MB;", end=" ")
start = time.perf_counter()
index.query(query)
print(f"the first query takes {1e3 * (time.perf_counter() - start):.1f} ms")
"""


def each_alone(call: Callable[[tk.Trajectories], object], queries: tk.Trajectories) -> np.ndarray:
    """The seconds of a call from Python for each query, resampling included: the better of two rounds."""
    calls = {i: partial(call, queries[[i]]) for i in range(len(queries))}
    return np.array(list(best_times(calls, 2).values()))


def scan(queries: tk.Trajectories, routes: tk.Trajectories, metric: str) -> tuple[np.ndarray, float]:
    """The distances, and the seconds for each query. Picking the best is left out."""
    start = time.perf_counter()
    distances = tk.cdist(queries, routes, metric, threads=1)
    return distances, (time.perf_counter() - start) / len(queries)


def report(name: str, seconds: np.ndarray, baseline: float) -> None:
    slowest = np.sort(seconds)[-max(len(seconds) // 100, 1) :].mean()
    print(
        f"  {name}: {1e3 * seconds.mean():.2f} ms, {baseline / seconds.mean():.0f}x the scan's {1e3 * baseline:.1f} ms;"
        f" slowest 1% of {len(seconds)}: {1e3 * slowest:.2f} ms, {baseline / slowest:.0f}x",
        flush=True,
    )


def time_queries(index: tk.Index, routes: tk.Trajectories, queries: tk.Trajectories) -> None:
    for metric in ("pbmed", "bmed", "cbmed"):
        distances, baseline = scan(queries[:SCANNED], routes, metric)
        if metric != "pbmed":
            distances[:, routes.counts == 1] = np.inf
        gaps, nearest = index.query(queries[:SCANNED], K, metric=metric)
        for i, row in enumerate(distances):
            near = np.flatnonzero(row <= np.partition(row, K - 1)[K - 1])
            near = near[np.argsort(row[near], kind="stable")]
            assert (nearest[i].tolist(), gaps[i].tolist()) == (near[:K].tolist(), row[near[:K]].tolist())
            assert index.within(queries[[i]], gaps[i, -1], metric=metric)[1][0].tolist() == near.tolist()
        del distances, row
        report(f"top {K}, {metric}", each_alone(partial(index.query, k=K, metric=metric, threads=1), queries), baseline)
    print(f"  a pbmed scan for one query by itself takes {scan(queries[:1], routes, 'pbmed')[1]:.2f} s")
    threads = best_times({n: partial(index.query, queries, K, threads=n) for n in (1, 2)}, 5)
    print(f"  as one batch: {len(queries) / threads[1]:,.0f} a second, {len(queries) / threads[2]:,.0f} on two threads")


def time_segments(index: tk.Index, trips: tk.Trajectories, routes: tk.Trajectories, strangers: tk.Trajectories) -> None:
    rng, pieces = np.random.default_rng(2), tk.resample(strangers, city.STEP)
    pieces = pieces[rng.choice(np.flatnonzero(pieces.counts >= SEGMENT_POINTS), QUERIES)]
    starts = rng.integers(pieces.counts - SEGMENT_POINTS + 1)
    parts = [piece[start : start + SEGMENT_POINTS] for piece, start in zip(pieces, starts, strict=True)]
    segments = tk.Trajectories(parts, lonlat=True)
    _, baseline = scan(segments[:SCANNED], routes, "cbmed")
    own, coarse = (each.find(segments[:SCANNED], TOLERANCE) for each in (index, tk.Index(trips, step=4 * city.STEP)))
    assert own.to_pandas().equals(coarse.to_pandas()), "the step has changed the passes"
    counts = np.bincount(index.find(segments, TOLERANCE).segments, minlength=len(segments))
    seconds = each_alone(partial(index.find, tolerance=TOLERANCE, threads=1), segments)
    report(f"find, 1 to {FEW} passes", seconds[(counts > 0) & (counts <= FEW)], baseline)
    report(f"find, any number ({counts.mean():,.0f} on average)", seconds, baseline)


def time_building(trips: tk.Trajectories) -> None:
    flat = tk.Trajectories(np.split(trips.points * city.METRES_A_DEGREE, trips.offsets[1:-1]))
    for name, given in (("lon/lat", trips), ("planar, no times", flat)):
        calls = {"resample": partial(tk.resample, given, city.STEP), "index": partial(tk.Index, given, step=city.STEP)}
        seconds = best_times(calls, 3)
        ratio = seconds["index"] / seconds["resample"]
        print(f"  {name}: resampling and building take {seconds['index']:.2f} s, {ratio:.2f}x the resampling alone")


def save(trips: tk.Trajectories, routes: tk.Trajectories, path: Path) -> None:
    tk.Index(routes).save(path)
    size, content = path.stat().st_size, sum(each.points.nbytes + each.times.nbytes for each in (trips, routes))
    print(
        f"  the file has {size / 1e6:,.0f} MB, {size / content:.2f}x the points and times of both forms",
        end="; ",
        flush=True,
    )
    subprocess.run([sys.executable, "-c", OPEN_AND_ASK, path], check=True)


if __name__ == "__main__":
    streets, strangers = city.streets_and_strangers()
    # Real trips that no part of the city comes from, among further made ones.
    mixed = [*strangers, *streets.drive(QUERIES - len(strangers), seed=1)]
    asked = tk.Trajectories([mixed[i].points for i in np.random.default_rng(1).permutation(QUERIES)], lonlat=True)
    for size in map(int, sys.argv[1:] or SIZES):
        trips = streets.drive(size, seed=0)
        assert len(np.unique(trips.points[trips.offsets[:-1]], axis=0)) == size
        print(trips, flush=True)
        time_building(trips)
        routes = tk.resample(trips, city.STEP)
        with tempfile.TemporaryDirectory() as folder:
            save(trips, routes, Path(folder, "city.tki"))
            index = tk.Index.open(Path(folder, "city.tki"))
            time_queries(index, routes, asked)
            time_segments(index, trips, routes, strangers)
