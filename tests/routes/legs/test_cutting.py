"""Where legs end, and what counts as a stay."""

import numpy as np
import pytest

import trajkit as tk
from made_drives import RING, ROAD, START, Log, drive, fleet, shuttle, sizes

WITH_A_WAIT = [ROAD[:2], 100, ROAD[1:], 300, ROAD[::-1], 300]


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("wait", [0, 300, 30_000])
def test_a_shuttle_is_cut_at_its_termini(wait, timed):
    found = tk.find_routes(fleet(drive(*shuttle(5, wait)), timed=timed))
    assert found.labels.tolist() in ([0, 1] * 5, [1, 0] * 5)
    ends = np.array([leg.points[[0, -1], 0] for leg in found.legs])
    np.testing.assert_allclose(ends, [[0, 6000], [6000, 0]] * 5, atol=110)


def test_durations_and_stays_are_those_of_the_plan():
    found = tk.find_routes(fleet(drive(*shuttle(4, 600), interval=5), ids=["bus"]))
    length = np.hypot(*np.diff(ROAD, axis=0).T).sum()
    np.testing.assert_allclose(found.to_pandas()["duration"], length / 10, atol=15)
    stays = found.stays
    np.testing.assert_allclose(stays["start_time"] - START, (600 + length / 10) * np.arange(9), atol=15)
    np.testing.assert_allclose(stays["duration"], 600, atol=20)
    np.testing.assert_allclose(found.places["x"][stays["place"]], [0, 6000] * 4 + [0], atol=20)
    assert set(stays["vehicle"]) == {"bus"}


def test_a_lone_short_wait_ends_no_leg():
    found = tk.find_routes(fleet(drive(*shuttle(4), *WITH_A_WAIT)))
    assert sizes(found) == [5, 5]
    assert len(found.stays) == 11


def test_a_vehicle_that_hardly_waits_is_cut_where_the_others_do():
    def waiting(seconds):
        return [300, *[ROAD[:2], seconds, ROAD[1:], 300, ROAD[::-1], 300] * 3]

    hasty = drive(*waiting(60), seed=9)
    assert len(tk.find_routes(fleet(hasty)).legs) == 6
    found = tk.find_routes(fleet(hasty, *(drive(*waiting(400), seed=seed) for seed in range(6))))
    assert sizes(found) == [21, 21, 21]


@pytest.mark.parametrize("wait", [0, 30, 300])
def test_a_loop_is_cut_once_a_lap_at_one_spot(wait):
    rings = [RING, RING, RING[::-1], RING[::-1]]
    found = tk.find_routes(fleet(*(drive(*[ring, wait] * 8, seed=k).part(0.03 * k, 1) for k, ring in enumerate(rings))))
    assert found.n_routes == 2
    assert (found.summary["from"] == found.summary["to"]).all()
    np.testing.assert_allclose(found.summary["length"], 4000 * np.pi, rtol=0.02)


def test_the_time_of_a_gap_at_a_terminus_is_in_no_leg():
    log = drive(*shuttle(6, 900))
    seen = (log.points[:, 0] > 400) & (log.points[:, 0] < 5600)
    found = tk.find_routes(fleet(Log(log.points[seen], log.times[seen])))
    assert sizes(found) == [6, 6]
    assert found.to_pandas()["duration"].max() < 560


def test_a_gap_on_the_way_ends_no_leg():
    log = drive(*shuttle(4))
    seen = np.abs(log.points[:, 0] - 3000) > 800
    assert sizes(tk.find_routes(fleet(Log(log.points[seen], log.times[seen])))) == [4, 4]


@pytest.mark.parametrize("is_off_when_parked", [False, True])
def test_one_long_journey_does_not_hide_a_commute(is_off_when_parked):
    far = [(0, 0), (-3e5, 2e5), (-8e5, 0)]
    log = drive(*shuttle(10, 30_000), far, 1e6, far[::-1], *shuttle(8, 30_000), interval=30)
    seen = np.hypot(*np.gradient(log.points, axis=0).T) > (50 if is_off_when_parked else 0)
    found = tk.find_routes(fleet(Log(log.points[seen], log.times[seen])))
    assert sizes(found) == [18, 18]
    assert (found.labels < 0).sum() == 2


@pytest.mark.parametrize(("interval", "noise"), [(1, 20), (150, 5)])
def test_noise_above_the_step_and_four_fixes_a_leg(interval, noise):
    assert sizes(tk.find_routes(fleet(drive(*shuttle(8), interval=interval, noise=noise)))) == [8, 8]


def test_coarse_and_missing_times():
    log = drive(*shuttle(5))
    times = log.times // 60 * 60
    times[5::7] = np.nan
    assert sizes(tk.find_routes(fleet(Log(log.points, times)))) == [5, 5]


def test_still_logs_single_fixes_and_wild_positions_are_counted():
    rng = np.random.default_rng(0)
    moving, times = drive(*shuttle(5)), START + 10.0 * np.arange(300)
    wild = [50, 200, 333]
    moving.points[wild] = 1e6
    parked = [Log(rng.normal(1000 * k, 5, (300, 2)), times) for k in range(20)]
    drifting = [Log(rng.normal(0, 1, (300, 2)).cumsum(axis=0) - 1000 * k, times) for k in range(100)]
    found = tk.find_routes(fleet(moving, *parked, *drifting, Log(np.zeros((1, 2)), times[:1])))
    assert sizes(found) == [5, 5]
    assert found.left_out == {"still": 120, "one_fix": 1, "wild": 3}
    assert len(found.stays) == 11 + 120
    for leg, first, last, fixes in zip(found.legs, found.first, found.last, found.to_pandas()["fixes"], strict=True):
        rows = np.setdiff1d(np.arange(first, last + 1), wild)
        assert len(rows) == fixes
        np.testing.assert_array_equal(leg.points, moving.points[rows])
        np.testing.assert_array_equal(leg.times, moving.times[rows])


def test_no_leg_leaps_to_another_town():
    here, there = drive(*shuttle(3, 0)), drive(*shuttle(3, 0), seed=1)
    found = tk.find_routes([np.vstack([here.points, there.points + 1e5])])
    assert sizes(found) == [3, 3, 3, 3]


def test_trips_that_are_already_cut_stay_whole():
    rng = np.random.default_rng(0)
    roads = rng.uniform(0, 1e4, (60, 1, 2)) + rng.uniform(1000, 2000, (60, 3, 2)).cumsum(axis=1)
    # One in six waits in a jam.
    trips = [drive(road[:2], 200 * (k % 6 == 0), road[1:], seed=k) for k, road in enumerate(roads)]
    found = tk.find_routes(fleet(*(Log(trip.points, trip.times + 600 * k) for k, trip in enumerate(trips))))
    np.testing.assert_array_equal(found.legs.counts, [len(trip.times) for trip in trips])


def test_a_log_that_reading_has_split_is_taken_whole_unless_the_user_asked():
    # A hundred times as slow, a wait at the lights is long enough to be taken for parking.
    log = drive(*shuttle(4), ROAD[:2], 120, ROAD[1:], 300, ROAD[::-1], 300)
    logs = fleet(Log(log.points, START + 100 * (log.times - START)))
    pieces = tk.split(logs).trips
    assert len(pieces) > 10
    assert sizes(tk.find_routes(pieces)) == [5, 5]
    halves = tk.split(logs, split_on=log.points[:, 0] > 3000).trips
    assert all(np.ptp(leg.points[:, 0]) < 3100 for leg in tk.find_routes(halves).legs)


def test_a_stay_goes_on_from_one_trip_of_a_vehicle_to_its_next():
    log = drive(ROAD, 9000, ROAD[::-1])
    moving = (log.points[:, 0] < 5950).astype(int)
    trips = tk.split(fleet(log), split_on=np.ma.masked_equal(moving, 0)).trips
    assert len(trips) == 2
    np.testing.assert_allclose(tk.find_routes(trips).stays["duration"], [9000], atol=30)


def test_min_stay_decides_which_waits_end_a_leg():
    logs = fleet(drive(300, *WITH_A_WAIT * 4, interval=5))
    assert sizes(tk.find_routes(logs, min_stay="80s")) == [4, 4, 4]
    longer = tk.find_routes(logs, min_stay="3min")
    assert sizes(longer) == [4, 4]
    assert longer.stays["duration"].min() >= 180
    assert tk.find_routes(logs, min_stay="1h").stays.empty


def test_without_grouping_the_legs_and_stays_are_the_same():
    logs = fleet(drive(*shuttle(4)))
    whole, cut = tk.find_routes(logs), tk.find_routes(logs, group=False)
    assert (cut.first.tolist(), cut.last.tolist()) == (whole.first.tolist(), whole.last.tolist())
    assert cut.stays.equals(whole.stays)
    assert set(cut.labels) == {-1}
    assert "group" in cut.why_empty


def test_a_thinly_sampled_loop_with_no_halt_is_cut_at_every_lap():
    found = tk.find_routes(fleet(*(drive(*[RING] * 10, seed=k, interval=110 + k) for k in range(3))))
    assert found.n_routes == len(found.places) == 1
    assert found.to_pandas()["length"].max() < 1.2 * 4000 * np.pi
    assert (found.labels == 0).mean() > 0.9


def test_a_small_radius_finds_small_routes_beside_large_ones():
    ships = [drive(*shuttle(10, 3000, [(0, 9000), (6e4, 9000)]), seed=k, interval=60) for k in range(3)]
    ferry = drive(*shuttle(12, 200, [(0, 0), (1500, 0)]))
    assert sizes(tk.find_routes(fleet(*ships, ferry), place_radius=100)) == [30, 30, 12, 12]


def test_min_stay_parts_two_stops_that_are_close():
    plan = [[(0, 0), (5500, 0)], 600, [(5500, 0), (6000, 0)], 600, [(6000, 0), (0, 0)], 600]
    found = tk.find_routes(fleet(drive(600, *plan * 4)), min_stay="5min")
    assert sizes(found) == [4, 4, 4]
    assert found.stays["duration"].max() < 650


def test_ships_that_swing_at_anchor_take_no_route():
    rng, times = np.random.default_rng(0), START + 60.0 * np.arange(3000)
    bearings = [
        np.pi * np.sin(times / 7100) + np.convolve(rng.normal(size=3049), np.hanning(50), "valid") / 8 for _ in range(8)
    ]
    ships = [
        Log(120 * np.column_stack([np.cos(angle), np.sin(angle)]) + 2000 * k, times) for k, angle in enumerate(bearings)
    ]
    assert sizes(tk.find_routes(fleet(drive(*shuttle(3), interval=60), *ships))) == [3, 3]


def test_the_order_of_the_pieces_of_a_log_plays_no_part():
    log = drive(*shuttle(4), ROAD[:2], 120, ROAD[1:], 300, ROAD[::-1], 300)
    pieces = tk.split(fleet(Log(log.points, START + 100 * (log.times - START)))).trips
    assert tk.find_routes(pieces[::-1]).to_pandas().equals(tk.find_routes(pieces).to_pandas())
