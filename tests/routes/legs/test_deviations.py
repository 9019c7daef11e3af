"""`Routes.deviations` on made logs with a known oddity, and against Shapely's distances."""

import numpy as np
import pandas as pd
import pytest
import shapely

import made_logs
import trajkit as tk
from made_drives import RING, ROAD, START, Log, drive, fleet, shuttle
from trajkit.report.oddest import oddest_line
from trajkit.routes.legs.routes import found_of
from trajkit.routes.legs.select import select_legs

TRUE_LINE = shapely.LineString(ROAD)


def by_way_of(*points):
    """It leaves ROAD at x = 2000, and is back at x = 4000."""
    return [*ROAD[:2], *points, *ROAD[2:]]


def usual_logs(**options):
    return [drive(*shuttle(4), seed=seed, **options) for seed in range(3)]


def with_one(log, timed=True, **options):
    """The deviations of the usual logs, and of one more."""
    table = tk.find_routes(fleet(*usual_logs(**options), log, timed=timed)).deviations
    return table[table["vehicle"] != 3], table[table["vehicle"] == 3]


@pytest.mark.parametrize("height", [200, 600, 2500])
def test_a_detour_is_measured_and_placed(height):
    way = by_way_of((2500, height), (3500, height))
    log = drive(300, way, 300, seed=9, interval=4, noise=1)
    usual, odd = with_one(log)
    (leg,) = odd.itertuples()
    assert usual["score"].max() < 1 <= leg.score
    assert (set(usual["reason"]), leg.reason, leg.route) == ({"none"}, "detour", usual["route"].iloc[0])
    assert leg.offset == pytest.approx(shapely.distance(shapely.points(log.points), TRUE_LINE).max(), abs=15)
    assert leg.offset == pytest.approx(TRUE_LINE.distance(shapely.Point(leg.x, leg.y)), abs=10)
    assert 3 < leg.offset / leg.spreads < 20
    assert leg.extra_length == pytest.approx(shapely.LineString(way).length - TRUE_LINE.length, rel=0.05, abs=30)
    assert 1900 < leg.left_x < 2700
    assert 3900 < leg.back_x < 4150
    for x, y, time in ((leg.left_x, leg.left_y, leg.left_time), (leg.back_x, leg.back_y, leg.back_time)):
        assert log.points[log.times == time].tolist() == [[x, y]]


def test_the_halves_of_a_detour_that_is_cut_at_its_tip_are_judged_together():
    spur = [*ROAD[:2], (3000, 50), (3000, 4000), (3010, 50), *ROAD[2:]]
    usual, odd = with_one(drive(300, spur, 300, seed=9))
    assert odd["reason"].tolist() == ["detour"] * 2
    assert set(odd["route"]) == {usual["route"].iloc[0]}
    np.testing.assert_allclose(odd["extra_length"], 2 * 3950, rtol=0.03)


def test_two_like_detours_do_not_excuse_each_other():
    way = by_way_of((2500, 1500), (3500, 1500))
    _, odd = with_one(drive(300, way, 300, ROAD[::-1], 300, way, 300, seed=9))
    assert odd["reason"].tolist() == ["detour", "none", "detour"]


def test_a_detour_by_a_busy_road_is_odd_but_less_so():
    way = by_way_of((2500, 700), (3500, 700))
    other_line = [(2000, -4000), *way[1:5], (4000, -4000)]
    log = drive(300, way, 300, seed=9)
    logs = [*usual_logs(), log, *(drive(*shuttle(4, road=other_line), seed=seed) for seed in (4, 5))]
    (leg,) = tk.find_routes(fleet(*logs)).deviations.query("vehicle == 3").itertuples()
    assert leg.reason == "detour"
    assert 1 <= leg.score < with_one(log)[1]["score"].item() / 2


def test_a_leg_that_crosses_the_tip_of_a_sparse_detour_does_not_excuse_it():
    log = drive(300, ROAD, 300, seed=9, interval=60)
    tip = np.abs(log.points[:, 0] - 3000).argmin()
    log.points[tip, 1] += 600
    x, y = log.points[tip]
    crossing = drive(300, [(x - 2500, y), (x + 2500, y)], 300, seed=8)
    scores = [
        tk.find_routes(fleet(*usual_logs(interval=60), log, *more)).deviations.query("vehicle == 3")["score"].item()
        for more in ([], [crossing])
    ]
    assert scores[1] > max(2, scores[0] / 2)


def test_a_wide_detour_outranks_a_vehicle_that_roams():
    roaming = [*ROAD[:2], (2000, 9000), (-5000, 9000), (-5000, -7000), (1000, -7000), (1000, 0), (1900, 0)]
    logs = [drive(300, way, 300, seed=9) for way in (by_way_of((2500, 600), (3500, 600)), roaming)]
    scores = tk.find_routes(fleet(*usual_logs(), *logs)).deviations.groupby("vehicle")["score"].max()
    assert scores[3] > scores[4] >= 1


def test_where_most_ways_are_taken_once_only_the_remote_ones_are_odd():
    rng = np.random.default_rng(0)
    starts, angles = rng.uniform(0, 30_000, (300, 2)), rng.uniform(0, 2 * np.pi, 300)
    ways = [*np.stack([starts, starts + 5000 * np.column_stack([np.cos(angles), np.sin(angles)])], axis=1)]
    ways = [[(0, 60_000), (5000, 60_000)], *ways, *ways[:30]]
    scores = tk.find_routes(fleet(*(drive(300, way, 300, seed=k) for k, way in enumerate(ways)))).deviations["score"]
    assert scores[0] == scores.max() >= 1
    assert (scores >= 1).mean() < 0.1


def test_a_leg_that_is_cut_short_is_not_odd():
    _, odd = with_one(drive(300, ROAD, seed=9).part(0, 0.7))
    assert odd["reason"].tolist() == ["cut short"]
    assert odd["score"].max() < 1


def test_a_slow_leg_has_its_delay():
    points, times = drive(ROAD, seed=9)
    _, odd = with_one(Log(points, START + 2.5 * (times - START)))
    assert odd["reason"].tolist() == ["slow"]
    assert odd["delay"].item() == pytest.approx(1.5 * TRUE_LINE.length / 10, rel=0.1)


def test_a_one_way_ring_that_is_driven_backwards_is_the_wrong_way():
    logs = [drive(300, *[RING, 300] * 3, seed=seed) for seed in range(3)]
    table = tk.find_routes(fleet(*logs, drive(300, RING[::-1], 300, seed=9))).deviations
    assert table["reason"].tolist() == ["none"] * 9 + ["wrong way"]


def test_a_leg_with_no_route_is_judged_by_how_much_of_it_others_have_driven():
    half, none = [*ROAD[:2], (2000, 2322)], [(0, 9000), (5000, 9000)]
    logs = [drive(300, way, 300, seed=9) for way in (half, none)]
    table = tk.find_routes(fleet(*usual_logs(), *logs)).deviations.tail(2)
    assert table["reason"].tolist() == ["no route"] * 2
    np.testing.assert_allclose(table["driven"], [0.5, 0], atol=0.06)
    assert table["score"].is_monotonic_increasing


def test_a_leg_alone_has_no_score():
    table = tk.find_routes(fleet(drive(300, ROAD, 300))).deviations
    assert (table["reason"].tolist(), table["score"].isna().all()) == (["no route"], True)


def test_without_legs_it_is_empty():
    assert tk.find_routes([[(0, 0)]]).deviations.shape == (0, 15)


def test_one_stray_fix_is_no_detour():
    log = drive(300, ROAD, 300, seed=9)
    log.points[60, 1] += 120
    assert with_one(log)[1]["reason"].tolist() == ["none"]


def test_sparse_fixes_that_cut_corners_are_not_odd():
    stairs = [(1000 * (k // 2 + k % 2), 1000 * (k // 2)) for k in range(9)]
    logs = [drive(*shuttle(6, road=stairs), seed=seed, interval=37) for seed in range(4)]
    table = tk.find_routes(fleet(*logs, drive(300, stairs, 300, interval=2))).deviations
    assert len(table) == 49
    assert table["score"].max() < 1


def test_order_units_and_times_change_no_score():
    logs = [*usual_logs(), drive(300, by_way_of((3000, 700)), 300, seed=9)]
    table = tk.find_routes(fleet(*logs)).deviations
    other = [Log(1024 * log.points, START + 64 * (log.times - START)) for log in logs[::-1]]
    scaled = tk.find_routes(fleet(*other, ids=[3, 2, 1, 0])).deviations.set_index("id").loc[table["id"]]
    np.testing.assert_allclose(scaled["score"], table["score"], rtol=1e-6)
    np.testing.assert_allclose(scaled["offset"], 1024 * table["offset"], rtol=1e-6)
    _, untimed = with_one(logs[-1], timed=False)
    assert (untimed["reason"].tolist(), "left_time" in untimed) == (["detour"], False)


@pytest.fixture(scope="module")
def on_earth():
    logs = [*usual_logs(), drive(300, by_way_of((2500, 700), (3500, 700)), 300, seed=9)]
    points = [np.column_stack(list(made_logs.as_lonlat(log.points).values())) for log in logs]
    times = [(log.times * 1e6).astype("M8[us]") for log in logs]
    return tk.find_routes(tk.Trajectories(points, times=times, lonlat=True))


def test_on_the_earth_it_has_metres_degrees_and_dates(on_earth):
    leg = on_earth.deviations.iloc[-1]
    assert leg["offset"] == pytest.approx(TRUE_LINE.distance(shapely.Point(3500, 700)), abs=60)
    np.testing.assert_allclose(made_logs.MAP(leg["lon"], leg["lat"]), (3500, 700), atol=100)
    assert (leg["back_time"] - leg["left_time"]).total_seconds() == pytest.approx(275, abs=25)
    assert on_earth.deviations["left_time"][:-1].isna().all()
    assert oddest_line(on_earth) == f"1 leg is odd, above all 3#1: {leg['offset']:.0f} m from route 0"


def test_chosen_legs_are_still_compared_with_all(on_earth):
    chosen = tk.Routes(select_legs(found_of(on_earth), on_earth.legs.source_ids == 3))
    pd.testing.assert_frame_equal(chosen.deviations, on_earth.deviations.tail(1).reset_index(drop=True))
