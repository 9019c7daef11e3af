"""All that measures on the Earth agrees with pyproj's geodesics. A sphere would be up to 0.6% off."""

import numpy as np
import pytest
from pyproj import Geod

import trajkit as tk
from trajkit import _core
from trajkit.datasets import make_variants

GEOD = Geod(ellps="WGS84")
everywhere = pytest.mark.parametrize("start", [(0, 0.1), (179.999, -41), (10, 70), (-60, 89.999)])
every_way = pytest.mark.parametrize("azimuth", [0, 45, 90])


def along(start, azimuth, metres):
    return np.array([GEOD.fwd(*start, azimuth, way)[:2] for way in metres])


@everywhere
@every_way
def test_lengths_in_tables_and_in_info(start, azimuth):
    trips = tk.Trajectories([along(start, azimuth, ways) for ways in ([0, 100, 5000], [7], [0, 300])], lonlat=True)
    np.testing.assert_allclose(trips.to_pandas(per="trip").length, [5000, 0, 300], rtol=1e-7)
    facts = tk.info(trips.to_pandas()).to_dict()
    assert facts["spacing"] == pytest.approx({"min": 100, "median": 300, "max": 4900}, rel=1e-7)


@pytest.mark.parametrize(("elevation", "length"), [(False, 40), (True, 50)])
def test_a_height_counts_only_if_asked_for(elevation, length):
    points = np.column_stack([along((10, 50), 30, [0, 40]), [0, 30]])
    trips = tk.Trajectories([points], lonlat=True, elevation=elevation)
    assert trips.to_pandas(per="trip").length[0] == pytest.approx(length, rel=1e-5)


@everywhere
@every_way
@pytest.mark.parametrize(("radius", "n_trips"), [(999.99, 1), (1000.01, 2)])
def test_the_radius_of_a_stop_holds_to_a_centimetre(start, azimuth, radius, n_trips):
    points = along(start, azimuth, [-5000, 0, 1000, 6000])
    log = tk.Trajectories([points], times=[[0, 1, 100, 101]], lonlat=True)
    assert len(tk.split(log, drop_jumps=False, split_stops=50, stop_radius=radius).trips) == n_trips


@everywhere
def test_variants_stay_on_the_surface_with_jitter_in_metres(start):
    trips = tk.Trajectories([[start] * 20_000], lonlat=True)

    def offsets(jitter):
        lon, lat = make_variants(trips, 1, jitter, dropped=0)[0].points.T
        return GEOD.inv(*trips.points.T, lon, lat)[2]

    assert offsets(0).max() < 1e-6
    assert np.sqrt(np.mean(offsets(20) ** 2) / 2) == pytest.approx(20, rel=0.02)


@pytest.mark.parametrize("latitude", [-89, -30, 0, 45, 80])
def test_the_lengths_of_degrees(latitude):
    north = GEOD.inv(0, latitude - 0.001, 0, latitude + 0.001)[2] / 0.002
    east = GEOD.inv(0, latitude, 0.002, latitude)[2] / 0.002
    assert _core.degree_of_latitude(latitude) == pytest.approx(north, rel=1e-8)
    assert _core.longitude_scale(latitude) == pytest.approx(east / north, rel=1e-8)
