import numpy as np
import pytest

import reference
import trajkit as tk
from shapes import winding

START = np.datetime64("2021-01-01T00:00:00")
# 1,000 m at 10 m a second.
ROAD = tk.Trajectories([[(0, 0), (1000, 0)]], times=[[START, START + np.timedelta64(100, "s")]])[0]


def seconds(moment):
    return (moment - START) / np.timedelta64(1, "s")


def test_it_says_where_and_when():
    found = tk.match([(200, 3), (300, 3)], ROAD, step=10)
    assert (found.longer, found.reversed, found.offset, found.step) == ("b", False, 20, 10)
    assert (found.distance, found.start, found.end) == pytest.approx((3, 200, 300))
    assert (seconds(found.start_time), seconds(found.end_time)) == (20, 30)
    np.testing.assert_allclose(found.deviations, [3] * 11)


def test_the_longer_route_may_come_first():
    found = tk.match(ROAD, [(200, 3), (300, 3)], step=10)
    assert (found.longer, found.offset, seconds(found.start_time)) == ("a", 20, 20)
    assert tk.match([(0, 0), (5000, 0)], ROAD, step=10).start_time is None


def test_cbmed_finds_a_place_between_steps():
    found = tk.match([(204, 3), (304, 3)], ROAD, "cbmed", step=10)
    assert (found.distance, found.offset, found.start, found.end) == pytest.approx((3, 20.4, 204, 304))
    assert (seconds(found.start_time), seconds(found.end_time)) == pytest.approx((20.4, 30.4))
    assert found.costs.min() == pytest.approx(5)


def test_deviations_of_a_reversed_part_stay_in_its_own_order():
    part, road = [(5, 1), (4, 2), (3, 3)], [(x, 0) for x in range(9)]
    assert not tk.match(part, road, step=None).reversed
    found = tk.match(part, road, step=None, either_direction=True)
    assert (found.reversed, found.start, found.end, found.deviations.tolist()) == (True, 3, 5, [1, 2, 3])


@pytest.mark.parametrize("metric", ["bmed", "pbmed", "cbmed"])
@pytest.mark.parametrize("sizes", [(1, 1), (1, 30), (17, 18), (40, 300)])
def test_it_agrees_with_distance_and_the_reference(rng, instruction_set, metric, sizes):
    for _ in range(5):
        part, route = (5e6 + winding(rng, size, 3, spread=2, uneven=True) for size in sizes)
        found = tk.match(part, route, metric, None, either_direction=True)
        assert found.distance == tk.distance(part, route, metric, None, either_direction=True)
        expected = reference.costs(part[::-1] if found.reversed else part, route, metric)
        np.testing.assert_allclose(found.costs, expected, rtol=1e-9)
        if metric == "pbmed":
            assert found.costs[found.offset] == found.distance
        else:
            assert np.sqrt(np.mean(found.deviations**2)) == pytest.approx(found.distance, rel=1e-9)
        along = np.concatenate([[0], np.linalg.norm(np.diff(route, axis=0), axis=1).cumsum()])
        ends = np.interp([found.offset, found.offset + len(part) - 1], np.arange(len(route)), along)
        assert (found.start, found.end) == pytest.approx(ends)
