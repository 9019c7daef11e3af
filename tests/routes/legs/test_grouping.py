"""Which legs are one route."""

import numpy as np
import pytest

import trajkit as tk
from made_drives import ROAD, Log, drive, fleet, shuttle, sizes
from manual import ROOT

OTHER_ROAD = [(0, 0), (1000, 800), (5000, 800), (6000, 0)]
DETOUR = [(0, 0), (2000, 300), (3000, 900), (4000, -200), (6000, 0)]
NORTH, SOUTH = [*ROAD, (8000, 2500)], [*ROAD, (8000, -2500)]


def commute(roads):
    return fleet(drive(900, *(step for road in roads for step in (road, 900, ROAD[::-1], 900))))


def test_another_road_between_the_same_places_is_another_route():
    found = tk.find_routes(commute([ROAD, ROAD, OTHER_ROAD] * 5))
    assert found.labels.tolist() == [1, 0, 1, 0, 2, 0] * 5
    home, work = found.summary.loc[1, ["from", "to"]]
    table = found.origin_destination.set_index(["from", "to", "route"])
    assert table["legs"].to_dict() == {(home, work, 1): 10, (home, work, 2): 5, (work, home, 0): 15}
    assert table.loc[(home, work), "share"].tolist() == pytest.approx([2 / 3, 1 / 3])
    assert found.lines[2].points[:, 1].max() > 750 > found.lines[1].points[:, 1].max()


def test_a_rare_detour_stays_in_its_route():
    assert sizes(tk.find_routes(commute([ROAD] * 9 + [DETOUR]))) == [10, 10]


@pytest.mark.parametrize("second", [SOUTH, [*ROAD[:2], (3000, 50)], [*ROAD, (6800, 1000)]])
def test_lines_that_share_a_trunk_stay_apart(second):
    found = tk.find_routes(fleet(drive(*shuttle(6, road=NORTH)), drive(*shuttle(5, road=second), seed=1)))
    assert sizes(found) == [6, 6, 5, 5]
    assert len(found.places) == 3


def test_legs_that_the_export_cut_short_join_their_route_and_leave_its_figures_alone():
    logs = [drive(*shuttle(3), seed=k).part(0.08 + 0.015 * k, 0.92 - 0.012 * k) for k in range(5)]
    found = tk.find_routes(fleet(*logs))
    legs = found.to_pandas()
    assert sizes(found) == [15, 15]
    assert legs["cut_short"].tolist() == [True, False, False, False, False, True] * 5
    assert (legs["from"][::6] == -1).all()
    np.testing.assert_allclose(found.summary["median_duration"], 610, atol=20)


def test_a_piece_on_a_shared_trunk_joins_the_line_of_its_vehicle_or_none():
    trunk = [(500, 75), *ROAD[1:3]]
    own = drive(*shuttle(5, road=NORTH), ROAD[:3])
    found = tk.find_routes(fleet(own, drive(*shuttle(5, road=SOUTH), seed=1), drive(trunk, seed=2)))
    assert found.labels[10] == found.labels[0]
    assert found.labels[-1] == -1


def test_an_export_shorter_than_a_leg_gives_one_route_each_way():
    logs = [
        drive(road, seed=k).part(first, first + 0.5)
        for road in (ROAD, ROAD[::-1])
        for k, first in enumerate([0, 0.26, 0.5])
    ]
    found = tk.find_routes(fleet(*(Log(log.points, log.times - log.times[0] + 1.7e9) for log in logs)))
    assert len(set(found.labels[:3])) == len(set(found.labels[3:])) == 1
    assert sizes(found) == [3, 3]
    assert found.summary["median_duration"].isna().all()


def test_tracks_broken_by_occlusion_are_one_route():
    found = tk.find_routes(tk.read(ROOT / "tests/cases/routes/occlusion.csv"))
    assert found.labels.tolist() == [0] * 18
    assert found.summary["length"].tolist() == [1000]
    assert found.places["x"].sort_values().tolist() == [0, 1000]


def test_a_single_leg_is_a_route_only_in_a_network_of_many_such():
    def spokes(once):
        angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        tips = 8000 * np.column_stack([np.cos(angles), np.sin(angles)])
        counts = [8] * 6 + [1] * once
        return fleet(
            *(drive(300, [(0, 0), tip], 300, seed=k) for tip, n in zip(tips, counts, strict=False) for k in range(n))
        )

    assert sizes(tk.find_routes(spokes(3))) == [8] * 6
    assert sizes(tk.find_routes(spokes(26))) == [8] * 6 + [1] * 26


@pytest.mark.parametrize(
    ("logs", "why"),
    [
        ([], "no log has more than one fix"),
        ([[(0, 0)], [(5, 5)]], "no log has more than one fix"),
        ([[(3, 3)] * 50], "nothing moves"),
        (np.random.default_rng(0).normal(0, 5, (10, 200, 2)), "nothing moves"),
        ([ROAD], "a single leg"),
        (np.random.default_rng(0).uniform(0, 1e4, (40, 2, 2)), "no two of the 40 legs"),
    ],
)
def test_with_no_recurring_route_the_tables_are_empty_and_a_sentence_says_why(logs, why):
    found = tk.find_routes(list(logs))
    assert why in found.why_empty
    assert found.summary.empty
    assert list(found.summary) == ["route", "from", "to", "legs", "vehicles", "length"]
    assert len(found.lines) == found.n_routes == 0
    assert len(found.to_pandas()) == len(found.legs)
