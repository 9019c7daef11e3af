import numpy as np
import pytest

import brute_force
import reference
import route_sets
import trajkit as tk
from shapes import laps, streets, winding


def check(routes, segments, tolerance, metric, either_direction=False, measured=np.asarray):
    """Returns the number of passes."""
    found = tk.Index(routes, step=routes.step).find(
        segments, tolerance, metric=metric, either_direction=either_direction
    )
    points = [measured(route) for route in routes]
    expected = [
        (s, i, *one)
        for s, segment in enumerate(map(measured, tk.resample(segments, routes.step)))
        for i, route in enumerate(points)
        for one in brute_force.passes(segment, route, tolerance, metric == "cbmed", either_direction)
    ]
    ways = [np.append(0, np.linalg.norm(np.diff(route, axis=0), axis=1).cumsum()) for route in points]
    expected = [(s, i, gap, np.interp(at, np.arange(len(ways[i])), ways[i]), back) for s, i, gap, at, back in expected]
    rows = np.column_stack([found.segments, found.indices, found.distances, found.start, found.reversed])
    np.testing.assert_allclose(rows, np.reshape(expected, (-1, 5)), rtol=1e-6, atol=1e-5)
    return len(found)


@pytest.mark.parametrize("metric", ["bmed", "cbmed"])
@pytest.mark.parametrize("either_direction", [False, True])
@pytest.mark.parametrize("tolerance", [0.35, 3.0])
def test_passes_are_those_of_brute_force(rng, metric, either_direction, tolerance):
    routes = tk.resample(streets(rng, 120), 1.0)
    long = routes[routes.counts > 45]
    sizes = [2, 3, 6, 7, 8, 11, 20, 40]
    segments = [long[i].points[3 : 3 + size] + rng.normal(0, 0.1, 2) for i, size in enumerate(sizes)]
    assert check(routes, tk.Trajectories(segments), tolerance, metric, either_direction) > 10


@pytest.mark.parametrize("metric", ["bmed", "cbmed"])
def test_laps_and_uneven_points(rng, instruction_set, metric):
    routes = tk.resample([laps(rng, size, 3) for size in (20, 100, 400)], 0.3)
    assert check(routes, tk.Trajectories([laps(rng, size, 3) for size in (4, 12, 45, 150)]), 0.4, metric) > 30
    uneven = tk.Trajectories([winding(rng, 50, spread=3, uneven=True) for _ in range(40)])
    assert check(uneven, tk.Trajectories([uneven[0][5:8], uneven[1][5:15], [(0, 0)]]), 6, metric) > 10


@pytest.mark.parametrize("metric", ["bmed", "cbmed"])
def test_real_routes(public_data, harbour, metric):
    for trips in (route_sets.taxi()[:700], harbour[:150]):
        routes = tk.resample(trips, 100)
        segments = tk.Trajectories([route[10:21] for route in routes[routes.counts > 30][:5]], lonlat=True)
        assert check(routes, segments, 60, metric, measured=reference.earth_centred) > 20


def test_a_pass_says_where_and_when_and_each_lap_is_one():
    corners = [(0, 0), (400, 0), (400, 400), (0, 400)] * 3
    noon = np.datetime64("2024-05-01T12:00")
    trips = tk.Trajectories(
        [corners, corners[::-1]], ["runner", "other way"], [noon + np.arange(12) * np.timedelta64(100, "s")] * 2
    )
    index = tk.Index(trips, step=50)
    found = index.find([(120, 3), (320, 3)], 5)
    assert found.ids.tolist() == ["runner"] * 3
    np.testing.assert_allclose(
        [found.distances, found.start, found.end], [[3] * 3, [120, 1720, 3320], [320, 1920, 3520]]
    )
    assert ((found.start_time - noon) / np.timedelta64(1, "s")).tolist() == [30, 430, 830]
    assert ((found.end_time - found.start_time) / np.timedelta64(1, "s")).tolist() == [50] * 3
    both = index.find(np.array([(120, 3), (320, 3)]), 5, either_direction=True).to_pandas()
    assert both.groupby("id")["reversed"].agg(list).to_dict() == {"runner": [False] * 3, "other way": [True] * 3}
    assert (both["start_time"] < both["end_time"]).all()


def test_a_trip_that_is_shorter_than_the_segment_never_matches():
    index = tk.Index([[(0, 0), (90, 0)], [(0, 0), (100, 0)], [(0, 0)]], step=10)
    found = index.find([(0, 0), (100, 0)], np.inf)
    assert (found.indices.tolist(), found.start_time) == ([1], None)


def test_a_pass_at_exactly_the_tolerance_counts():
    index = tk.Index([[(0, 0), (100, 0)]], step=10)
    assert [len(index.find([(10, 2), (90, 2)], gap)) for gap in (2, np.nextafter(2, 0))] == [1, 0]


def test_a_route_as_long_as_the_segment_passes_at_the_very_distance_of_cdist(rng):
    for a, b in rng.random((200, 2, 9, 2)):
        gap = tk.cdist([a], [b], "bmed", None, either_direction=True)[0, 0]
        assert tk.Index([b], step=None).find(a, gap, either_direction=True).distances.tolist() == [gap]
