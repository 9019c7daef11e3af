"""The scores by which the benchmarks and the tests judge routes, against their definitions."""

import math
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

import log_scores
from log_scores import Cutting

START = np.datetime64("2024-05-01T06:00:00", "us")
MINUTE = np.timedelta64(1, "m")


def random_case(seed, lonlat):
    """Shuffled rows, and legs that share fixes, leave some out, and end on or near the ends of the trips."""
    rng, rows, legs = np.random.default_rng(seed), [], []
    for vehicle in (7, 12, 100):
        sizes = rng.integers(3, 22, 7)
        trips = np.repeat(10 * vehicle + np.arange(7), sizes)
        routes = np.repeat(rng.choice(["a", "b", "c", None], 7), sizes)
        points = rng.choice([3, 16, 40, 90], (len(trips), 2)).cumsum(axis=0)
        points = points * (1.8e-5, 0.9e-5) + (10, 60) if lonlat else points
        for i, (point, route, trip) in enumerate(zip(points, routes, trips, strict=True)):
            rows.append((vehicle, START + i * MINUTE, *point, route, trip if route else None))
        cuts = np.append(0, sizes.cumsum() - 1 + rng.choice([-1, 0, 0, 1], 7))
        cuts[3] = (cuts[3] + cuts[4]) // 2
        for first, last in zip(cuts[:-1] + rng.integers(0, 2, 7), cuts[1:], strict=True):
            legs.append((str(vehicle), START + first * MINUTE, START + last * MINUTE, rng.integers(-1, 3)))
    axes = ["lon", "lat"] if lonlat else ["x", "y"]
    log = pd.DataFrame(rows, columns=["vehicle", "time", *axes, "route", "trip"])
    return log.sample(frac=1, random_state=seed), [legs[i] for i in rng.permutation(len(legs))[2:]]


def brute_force(log, legs, min_move):
    def distance(a, b):
        return Geod(ellps="WGS84").inv(*a, *b)[2] if "lon" in log else math.dist(a, b)

    previous, scored, in_trip, in_leg = {}, [], defaultdict(set), defaultdict(set)
    for fix, (vehicle, time, *point, route, trip) in enumerate(log.sort_values("time").itertuples(index=False)):
        if distance(previous.get(vehicle, point), point) > min_move and pd.notna(route):
            holders = sorted(leg for leg in legs if leg[0] == str(vehicle) and leg[1] <= time <= leg[2])
            scored.append((route, holders[0][3] if holders and holders[0][3] >= 0 else f"alone {fix}"))
            in_trip[trip].add(fix)
            if holders:
                in_leg[holders[0]].add(fix)
        previous[vehicle] = point

    pairs = Counter((a[0] == b[0], a[1] == b[1]) for a, b in combinations(scored, 2))
    true, found = pairs[True, True] + pairs[True, False], pairs[True, True] + pairs[False, True]
    chance = true * found / pairs.total()
    trips, cut = ([fixes for fixes in sets.values() if len(fixes) >= 5] for sets in (in_trip, in_leg))
    matches = sum(5 * len(a & b) >= 4 * len(a | b) for a in trips for b in cut)
    return (pairs[True, True] - chance) / ((true + found) / 2 - chance), 2 * matches / (len(trips) + len(cut))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("lonlat", "min_move"), [(True, 30), (False, 30), (False, 60)])
def test_scores_are_as_defined(seed, lonlat, min_move):
    log, legs = random_case(seed, lonlat)
    expected = brute_force(log, legs, min_move)
    assert 0 < expected[1] < 1
    assert log_scores.score(log, Cutting(*zip(*legs, strict=True)), min_move) == pytest.approx(expected)


def test_no_legs_score_nothing():
    assert log_scores.score(random_case(0, lonlat=False)[0], Cutting([], [], [], [])) == (0, 0)


def test_the_trips_that_reading_makes_are_found_in_the_log():
    minutes = np.arange(20) + 600 * (np.arange(20) >= 10)
    log = pd.DataFrame({"vehicle": 7, "time": START + minutes * MINUTE, "lon": minutes / 500, "lat": 50.0})
    log = log.assign(route=np.repeat(["a", "b"], 10), trip=np.repeat([1, 2], 10))
    assert log_scores.score(log, Cutting.of(log_scores.unlabelled(log), [1, 0])) == (1, 1)
