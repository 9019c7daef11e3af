"""`find_corridors`: its coverage, its time against `pdist` and TRACLUS, and its growth in a made city."""

import argparse
import io
import multiprocessing
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout

import numpy as np

import city
import corridor_checks as checks
import route_sets
import trajkit as tk
from timing import best_times, peak_bytes

TOLERANCE, COUNT, PDIST_STEP = 50, 50, 25


def read(name: str) -> tk.Trajectories:
    with warnings.catch_warnings(action="ignore"):
        return tk.read(route_sets.data_folder() / name)


def confirmed() -> None:
    print(f"\n| at {TOLERANCE} m | corridors | coverage | passes | refuted | time, ms | pdist, ms | ratio |")
    for name in ("chicago", "athens"):
        trips = read(f"corridors/{name}.csv.gz")
        found, points = tk.find_corridors(trips, TOLERANCE, COUNT), [trip.points for trip in trips]
        refuted = checks.false_passes(points, [line.points for line in found.lines], found.passes, TOLERANCE)
        calls = {
            "ours": lambda trips=trips: tk.find_corridors(trips, TOLERANCE, COUNT, threads=1),
            "pdist": lambda trips=trips: tk.pdist(trips, step=PDIST_STEP, threads=1),
        }
        ours, pdist = best_times(calls, 7).values()
        print(
            f"| {name} | {found.n_corridors} | {checks.coverage(points, found.passes):.2%} | {len(found.passes):,} | "
            f"{refuted} | {1000 * ours:.0f} | {1000 * pdist:.1f} | {ours / pdist:.1f} |"
        )


def defaults() -> None:
    sets = {
        "Chicago": read("corridors/chicago.csv.gz"),
        "Athens": read("corridors/athens.csv.gz"),
        "Porto": read("routes/porto/train.1k.csv"),
        "cabs": route_sets.taxi(),
        "harbour": route_sets.harbour(),
        "Washington": read("logs/washington.csv.gz"),
    }
    print("\n| with no options | fixes | tolerance, m | corridors | coverage | time, s |")
    for name, trips in sets.items():
        start = time.perf_counter()
        found = tk.find_corridors(trips, threads=1)
        print(
            f"| {name} | {len(trips.points):,} | {found.tolerance:g} | {found.n_corridors} | {found.coverage:.0%} | "
            f"{time.perf_counter() - start:.2f} |"
        )


def peer() -> None:
    from traclus.traclus import traclus

    chicago = read("corridors/chicago.csv.gz")
    print("\n| trips of Chicago | fixes | traclus-python, s | find_corridors, ms |")
    for count in (5, 10):
        trips = chicago[:: len(chicago) // count][:count]
        points = [np.array(trip.points) for trip in trips]
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            theirs = best_times({"": lambda points=points: traclus(points, max_eps=TOLERANCE, min_samples=3)}, 1)[""]
        ours = best_times({"": lambda trips=trips: tk.find_corridors(trips, TOLERANCE, threads=1)}, 5)[""]
        print(f"| {count} | {len(trips.points):,} | {theirs:.1f} | {1000 * ours:.1f} |", flush=True)


def in_city(count: int, tolerance: float | str) -> float:
    trips = city.streets_and_strangers()[0].drive(count, seed=1)
    start = time.perf_counter()
    found = tk.find_corridors(trips, tolerance, threads=1)
    seconds = time.perf_counter() - start
    print(
        f"| {count:,} | {found.tolerance:g} | {found.n_corridors} | {len(found.passes):,} | {found.coverage:.0%} | "
        f"{seconds:.1f} | {peak_bytes() / 1e9:.2f} |",
        flush=True,
    )
    return seconds


def growth(count: int, tolerance: float | str) -> None:
    """Each size has a fresh process, whose peak includes the imports and making the trips."""
    print("\n| city trips | tolerance, m | corridors | passes | coverage | time, s | peak, GB |", flush=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        small, large = fresh.map(in_city, (count // 10, count), (tolerance,) * 2)
    print(f"Ten times the trips cost {large / small:.1f} times as much.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=200_000, help="in the city; a tenth as many are measured too")
    parser.add_argument("--tolerance", default="auto", help="in the city")
    given = parser.parse_args()
    confirmed()
    peer()
    defaults()
    growth(given.trips, given.tolerance)
