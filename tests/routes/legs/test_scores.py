"""`find_routes` with no argument scores what docs/reference/benchmarks/logs.md says."""

import pytest

import ferry
import log_scores
import made_logs
import route_model
import route_sets
import trajkit as tk
from log_scores import Cutting


def cutting_of(logs):
    found = tk.find_routes(logs)
    return Cutting.of(found.legs, found.labels)


@pytest.mark.usefixtures("public_data")
@pytest.mark.parametrize(
    ("name", "least"), [("washington", 0.92), ("austin", 0.93), ("buffalo", 0.82), ("flights", 0.75)]
)
def test_on_the_real_logs(name, least):
    log = log_scores.load(name)
    assert log_scores.score(log, cutting_of(log_scores.unlabelled(log))).route >= least


@pytest.mark.usefixtures("public_data")
def test_each_way_of_the_staten_island_ferry_is_one_route():
    counts = ferry.count(cutting_of(tk.info(route_sets.harbour_file()).trajectories))
    assert len(counts) == 2
    assert all(113 <= found <= legs <= 125 for _, found, legs in counts.values())


@pytest.mark.parametrize("scene", made_logs.SCENES)
@pytest.mark.parametrize("options", [{}, {"space": 100}, {"time": 100}, {"thinning": 10}], ids=str)
def test_on_made_logs_at_any_scale(scene, options):
    log = made_logs.make(scene, lonlat=True, **options)
    min_move = made_logs.MIN_MOVE * options.get("space", 1)
    assert log_scores.score(log, cutting_of(log_scores.unlabelled(log)), min_move).route >= 0.95


@pytest.mark.usefixtures("public_data")
@pytest.mark.parametrize("name", route_model.BUS_LOGS)
def test_a_model_of_the_earlier_logs_serves_the_later(name):
    figures = route_model.measure(name, rounds=1)
    assert figures.assigned >= figures.fitted_on_all - 0.05
    assert figures.among_three >= 0.95
    assert figures.right_when_sure >= 0.9
    assert figures.sure >= 0.5
