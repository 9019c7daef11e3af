import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely
from shapely.ops import substring

import brute_force
import trajkit as tk
from shapes import laps, streets, winding

CORNER = [(0, 0), (10_200, 0), (10_200, 10_000)]
VERSION_1 = Path(__file__).parents[2] / "fixtures/index-1.tki"


@pytest.mark.parametrize("step", ["auto", None, 7, 3000, 50_000])
@pytest.mark.parametrize("metric", ["bmed", "cbmed"])
def test_a_corner_and_an_end_that_resampling_cuts_off_are_found(tmp_path, step, metric):
    built = tk.Index([CORNER] * 3, step=step)
    built.save(tmp_path / "a.tki")
    opened, resampled = tk.Index.open(tmp_path / "a.tki"), tk.Index(tk.resample([CORNER] * 4, step)[1:])
    for index in (built, opened, resampled, pickle.loads(pickle.dumps(opened))):
        for segment, start in (
            ([CORNER[1]], 10_200),
            ([CORNER[2]], 20_200),
            ([(10_150, 0), (10_200, 0), (10_200, 40)], 10_150),
        ):
            found = index.find(segment, 30, metric=metric)
            assert found.indices.tolist() == [0, 1, 2]
            np.testing.assert_allclose([found.distances, found.start], [[0] * 3, [start] * 3], atol=1e-6)
        assert len(index.find([(10_100, 100)], 30)) == 0


@pytest.mark.parametrize("step", [None, 0.5, 9])
def test_a_point_is_passed_once_for_each_visit_of_its_disc(rng, step):
    routes = [winding(rng, 60, spread=3, uneven=True) for _ in range(60)]
    points = rng.normal(0, 8, (30, 2))
    found = tk.Index(routes, step=step).find(points[:, None], 2)
    gaps = shapely.distance(shapely.points(points)[:, None], shapely.linestrings(routes))
    least, visits = np.full(gaps.shape, np.inf), np.zeros(gaps.shape)
    np.minimum.at(least, (found.segments, found.indices), found.distances)
    np.add.at(visits, (found.segments, found.indices), 1)
    np.testing.assert_allclose(least, np.where(gaps <= 2, gaps, np.inf), atol=1e-9)
    for i, j in zip(*np.nonzero(visits), strict=True):
        edges = shapely.linestrings(np.stack([routes[j][:-1], routes[j][1:]], axis=1))
        outside = np.linalg.norm(routes[j][:-1] - points[i], axis=1) > 2
        assert visits[i, j] == len(set(outside.cumsum()[shapely.distance(edges, shapely.Point(points[i])) <= 2]))
    assert visits.max() > 1


@pytest.mark.parametrize("either_direction", [False, True])
@pytest.mark.parametrize("tolerance", [0.5, 2.0])
def test_passes_are_those_of_a_fine_scan_of_every_route(rng, either_direction, tolerance):
    routes = streets(rng, 120)
    long = tk.resample([route for route in routes if len(route) > 7], 1.0)
    segments = [long[i].points[3 : 3 + size] + rng.normal(0, 0.1, 2) for i, size in enumerate([2, 4, 8, 11, 20, 40])]
    found = tk.Index(routes, step=6).find(segments, tolerance, either_direction=either_direction)
    sure = 0
    for s, segment in enumerate(segments):
        for i, route in enumerate(routes):
            own = (found.segments == s) & (found.indices == i)
            for backwards in range(1 + either_direction):
                starts, gaps = brute_force.gaps_along(segment[::-1] if backwards else segment, route, 0.05)
                for start in starts[gaps < 0.8 * tolerance][::10]:
                    assert np.abs(found.start[own] - start).min() <= len(segment) + 2 * tolerance
                    sure += 1
                if own.any() and len(gaps):
                    assert found.distances[own].min() <= gaps.min() + 0.2 * tolerance
    assert sure > 30
    for k, (s, i) in enumerate(zip(found.segments, found.indices, strict=True)):
        # No matching is nearer than that of each place to its nearest.
        part = substring(shapely.LineString(routes[i]), found.start[k], found.end[k])
        places = shapely.LineString(segments[s]).interpolate(np.linspace(0.01, 0.99, 50), normalized=True)
        assert np.sqrt(np.mean(shapely.distance(places, part) ** 2)) <= found.distances[k] + 0.2 * tolerance


@pytest.mark.parametrize("tolerance", [0, 0.01, 1])
def test_a_piece_of_a_route_fits_it_exactly_however_it_winds(rng, instruction_set, tolerance):
    routes = [laps(rng, 90, 3) for _ in range(5)] + [winding(rng, 90, 3, turn=1, uneven=True) for _ in range(15)]
    pieces = [route[start : start + 25] for route, start in zip(routes, rng.choice([0, 20, 65], 20), strict=True)]
    found = tk.Index(routes, step=4).find(pieces, tolerance + 1e-6)
    least = np.full(20, np.inf)
    own = found.segments == found.indices
    np.minimum.at(least, found.indices[own], found.distances[own])
    assert least.max() <= 0.05 * tolerance + 1e-6


def test_a_wait_with_jitter_does_not_break_a_pass(rng):
    waiting = np.vstack([[(0, 0)], rng.normal((500, 0), 2, (300, 2)), [(1000, 0)]])
    found = tk.Index([waiting]).find([(100, 0), (900, 0)], 30)
    assert len(found) == 1
    assert found.distances[0] < 2


@pytest.mark.parametrize(("spacing", "noise"), [(1.4, 5), (5, 5), (10, 8)])
def test_jitter_that_lengthens_a_route_loses_no_pass(rng, spacing, noise):
    x = np.arange(-300, 1300, spacing)
    routes = [np.column_stack([x, 0 * x]) + rng.normal(0, noise, (len(x), 2)) for _ in range(20)]
    assert tk.Index(routes).find([(0, 0), (1000, 0)], 30).indices.tolist() == list(range(20))


def test_the_times_of_a_pass_leave_out_waits_at_its_ends(rng):
    x = np.concatenate([np.zeros(1000), np.linspace(0, 1000, 100), np.full(1000, 1000)])
    routes = [np.column_stack([x, 0 * x]) + rng.normal(0, 2, (len(x), 2)) for _ in range(8)]
    found = tk.Index(tk.Trajectories(routes, times=[np.arange(len(x))] * 8)).find([(0, 0), (1000, 0)], 30)
    np.testing.assert_allclose(found.end_time - found.start_time, [125] * 8, atol=30)


def test_each_leg_of_a_shuttle_is_a_pass():
    found = tk.Index([[(0, 0), (100, 0)] * 3]).find([(0, 0), (100, 0)], 30, either_direction=True)
    assert found.reversed.tolist() == [False, True, False, True, False]
    np.testing.assert_allclose(found.start, 100 * np.arange(5), atol=1e-6)


def test_a_route_that_stops_just_short_has_a_pass():
    found = tk.Index([[(0, 0), (999, 0)], [(1, 0), (1000, 0)]]).find([(0, 0), (1000, 0)], 30)
    assert found.indices.tolist() == [0, 1]


def test_a_tiny_segment_may_have_any_tolerance():
    found = tk.Index([[(-1e7, 5), (1e7, 5)], [(0, 1e6), (1, 1e6)]]).find([(0, 0), (1e-3, 0)], np.inf)
    np.testing.assert_allclose(found.distances, [5, 1e6], rtol=1e-3)


def test_a_whole_voyage_is_a_pass_along_itself(harbour):
    voyages = harbour[:120]
    found = tk.Index(voyages).find(voyages, 5)
    assert set(found.segments[found.segments == found.indices]) == set(range(120))


def test_a_long_edge_follows_the_earth():
    flight = tk.Trajectories([[(-30, 0), (30, 0)]], lonlat=True)
    found = tk.Index(flight).find([[(3, 0)], [(3, 0), (4, 0)], [(3, 0.01)]], 100)
    assert found.segments.tolist() == [0, 1]
    np.testing.assert_allclose(found.start, np.radians(33) * 6_378_137, rtol=1e-5)


def test_the_automatic_step_loses_no_pass_in_the_harbour(harbour):
    voyages = harbour[harbour.counts > 200][:40]
    segments = tk.Trajectories(
        [voyage[100:106] for voyage in voyages] + [voyage[50:51] for voyage in voyages], lonlat=True
    )
    automatic, fine = (tk.Index(harbour, step=step).find(segments, 50).to_pandas() for step in ("auto", 20))
    assert automatic.equals(fine)
    assert automatic[automatic["id"] == np.tile(voyages.ids, 2)[automatic["segment"]]]["segment"].nunique() == 80


def test_a_file_of_version_1_refuses_a_tolerance_under_its_step(tmp_path):
    old = tk.Index.open(VERSION_1)
    old.save(tmp_path / "again.tki")
    segment = old.take([3])[0].points[1:5]
    for index in (old, tk.Index.open(tmp_path / "again.tki"), pickle.loads(pickle.dumps(old))):
        assert 3 in index.find(segment, 100).indices
        with pytest.raises(ValueError, match=r"version 1 .* its step, 100; .* build the index again"):
            index.find(segment, 99)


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
    assert [len(index.find([(10, 2), (90, 2)], gap)) for gap in (2, 2 - 1e-9)] == [1, 0]
