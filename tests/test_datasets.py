import numpy as np
import pytest
from pyproj import Geod
from scipy.stats import kstest

import trajkit as tk
from trajkit.datasets import make_highway, make_variants


def test_the_highway_has_uniform_places_and_gaussian_lanes():
    trips, lanes = make_highway(6, 3)
    along, across = trips.points.reshape(400, 12, 2).T
    assert np.bincount(lanes).tolist() == [100] * 4
    assert (np.diff(along, axis=0) > 0).all()
    assert kstest(along.ravel(), "uniform", (0, 2400)).pvalue > 0.01
    assert kstest((across - 3 * lanes).ravel() / 3, "norm").pvalue > 0.01


def test_variants_lie_in_order_on_their_originals_with_up_to_half_dropped():
    originals = [[(x, 0) for x in range(10)], [(0, 5), (0, 6), (0, 100)], [(7, 7)]]
    trips, owners = make_variants(originals, 2000, jitter=0)
    assert [set(trips.counts[owners == i]) for i in range(3)] == [set(range(5, 11)), {2, 3}, {1}]
    assert all((np.diff(trip.points, axis=0) >= 0).all() for trip in trips)
    x, y = trips[owners == 0].points.T
    assert kstest(x, "uniform", (0, 9)).pvalue > 0.01
    assert not y.any()
    assert np.mean(trips[owners == 1].points[:, 1] < 6) == pytest.approx(0.5, abs=0.03)
    assert (trips[owners == 2].points == 7).all()


def test_lonlat_jitter_is_in_metres_across_the_date_line():
    trips, _ = make_variants(tk.Trajectories([[(180, 70), (-180, 70)] * 10], lonlat=True), 200)
    gaps = Geod(ellps="WGS84").inv(*trips.points.T, *np.broadcast_to([180, 70], trips.points.shape).T)[2]
    assert trips.lonlat
    assert np.sqrt(np.mean(gaps**2) / 2) == pytest.approx(20, rel=0.03)


def test_a_seed_settles_the_set():
    for make in (make_highway, lambda seed: make_variants([[(0, 0), (9, 9)]], seed=seed)):
        assert np.array_equal(make(seed=1)[0].points, make(seed=1)[0].points)
        assert not np.array_equal(make(seed=1)[0].points, make(seed=2)[0].points)


@pytest.mark.parametrize("options", [{"variants": 0}, {"jitter": -1}, {"dropped": 1}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} is"):
        make_variants([[(0, 0), (9, 9)]], **options)
