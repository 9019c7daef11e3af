import numpy as np
import pytest
from scipy.spatial.distance import squareform

import trajkit as tk
from shapes import trip, winding
from trajkit.datasets import make_highway


def lane_accuracy(tracks, lanes, step):
    known = np.arange(len(tracks)) % 8 == 0
    distances = squareform(tk.pdist(tracks, "bmed", step))[~known][:, known]
    return np.mean(lanes[known][distances.argmin(axis=1)] == lanes[~known])


@pytest.mark.parametrize("fixes", [8, 40, 240])
def test_close_lanes_get_a_step_that_tells_them_apart(rng, fixes):
    tracks, lanes = make_highway(fixes // 2, seed=rng)
    assert lane_accuracy(tracks, lanes, "auto") >= 0.96
    assert lane_accuracy(tracks, lanes, 2400 / 32) < 0.9


def test_jitter_gets_a_step_well_above_it(rng):
    assert tk.suggest_step(make_highway(120, 3, per_lane=40, seed=rng)[0]) >= 12


@pytest.mark.parametrize("fixes", [4, 30])
def test_short_movers_keep_four_points(rng, fixes):
    tracks = [100 * winding(rng, 30) for _ in range(80)] + [
        100 / fixes * winding(rng, fixes, turn=0.05) for _ in range(20)
    ]
    assert np.mean(tk.resample(tracks).counts >= 4) >= 0.95


@pytest.mark.parametrize(("fixes", "far", "count"), [(50, 2.5e5, 10), (50, 1e7, 2), (2, 5e4, 1)])
def test_a_few_long_journeys_do_not_swallow_a_town(fixes, far, count):
    town = [np.linspace((0, y), (2000, y), fixes) for y in range(100)]
    assert (tk.resample(town + [np.linspace((0, 0), (far, 0), 50)] * count).counts >= 4).all()


@pytest.mark.parametrize("kind", ["fixed", "jitter", "drift"])
def test_a_crowd_that_stands_still_changes_little(rng, kind):
    movers = [100 * winding(rng, 50) for _ in range(20)]
    noise = rng.normal(0, 2 * (kind != "fixed"), (2000, 40, 2))
    still = rng.uniform(0, 5000, (2000, 1, 2)) + (noise.cumsum(axis=1) / 3 if kind == "drift" else noise)
    assert tk.suggest_step([*still, *movers]) == pytest.approx(tk.suggest_step(movers), rel=0.5)


def test_one_wild_fix_changes_little(rng):
    tracks = [100 * winding(rng, 50) for _ in range(200)]
    before = tk.suggest_step(tracks)
    tracks[0][20] = 3e6
    assert tk.suggest_step(tracks) == pytest.approx(before, rel=0.5)


def test_the_cost_is_bounded(rng):
    shuttles = [trip(rng, [(0, 0), (100, 0)] * 2000, fixes=8000) for _ in range(4)]
    assert tk.resample(shuttles).counts.mean() <= 2000


def test_it_follows_the_unit_and_ignores_order_and_place(rng):
    tracks = [winding(rng, count) for count in rng.integers(20, 90, 60)]
    step = tk.suggest_step(tracks)
    assert step == float(f"{step:.2g}")
    assert tk.suggest_step(tracks[::-1]) == tk.suggest_step([5e6 + track for track in tracks]) == step
    assert tk.suggest_step([track * 1000 for track in tracks]) == pytest.approx(step * 1000)


@pytest.mark.parametrize("tracks", [[], [[(1, 2)]], [[(1, 2)] * 9] * 3])
def test_it_is_one_if_nothing_moves(tracks):
    assert tk.suggest_step(tracks) == 1


def test_moored_ships_do_not_set_the_step(public_data):
    ships = tk.read(public_data / "routes/ais/NYHarbor_2020_06_30_first_hour.csv")
    under_way = np.array([np.ptp(ship, axis=0).max() > 0.005 for ship in ships])
    assert under_way.mean() < 0.3
    assert 20 <= tk.suggest_step(ships) <= 200
    assert np.mean(tk.resample(ships).counts[under_way] >= 4) >= 0.95
