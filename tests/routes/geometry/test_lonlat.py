import numpy as np
import pytest
from pyproj import Geod

import reference
import trajkit as tk

WGS84 = Geod(ellps="WGS84")

SEGMENTS = {
    "harbour": ((-74.04, 40.60), (-74.01, 40.71)),
    "across 180": ((179.2, -17), (-179.1, -16)),
    "across 180, from 0 to 360": ((179.2, -17), (181.9, -16)),
    "across 0, from 0 to 360": ((359.5, 51), (0.5, 51)),
    "over the north pole": ((10, 89), (-170, 88.5)),
    "from the south pole": ((0, -90), (100, -88)),
    "along the equator": ((-9, 0), (9, 0)),
    "2,000 km east": ((-10, 45), (15.5, 45)),
    "2,000 km slanting": ((100, 20), (115, 32)),
    "10,000 km": ((-118, 34), (2, 49)),
    "17,000 km": ((0, 51), (151, -34)),
}


def geodesic_gaps(points):
    return np.array(WGS84.line_lengths(*points[:, :2].T))


@pytest.mark.parametrize("steps", [7.3, 400.5])
@pytest.mark.parametrize("name", SEGMENTS)
def test_steps_and_points_follow_the_geodesic(name, steps):
    start, end = SEGMENTS[name]
    azimuth, _, length = WGS84.inv(*start, *end)
    step = min(length / steps, 500e3)
    points = tk.resample(tk.Trajectories([[start, end]], lonlat=True), step).points
    assert len(points) == int(length / step) + 1
    np.testing.assert_allclose(geodesic_gaps(points), step, rtol=1e-3 if step > 1e5 else 2e-5)

    count = len(points)
    along = WGS84.inv(*np.tile(start, (count, 1)).T, *points.T)[2]
    on_geodesic = WGS84.fwd(*np.tile(start, (count, 1)).T, np.full(count, azimuth), along)[:2]
    assert WGS84.inv(*on_geodesic, *points.T)[2].max() < 1e-3 * length


@pytest.mark.parametrize(
    "ends", [((0, 0), (180, 0)), ((20, 35), (-160, -35)), ((0, 90), (0, -90)), ((0, 0), (179.7, 0))]
)
def test_opposite_points_are_joined_by_a_shortest_way(ends):
    points = tk.resample(tk.Trajectories([ends], lonlat=True), 10_000).points
    np.testing.assert_allclose(geodesic_gaps(points), 10_000, rtol=1e-5)
    assert (len(points) - 1) * 10_000 == pytest.approx(WGS84.inv(*ends[0], *ends[1])[2], rel=1e-3)


def test_longitudes_keep_the_range_of_the_input():
    signed, positive = tk.resample(tk.Trajectories([[(179, 0), (-179, 0)], [(179, 0), (181, 0)]], lonlat=True), 1e4)
    assert (np.abs(signed[:, 0]) <= 180).all()
    assert (np.diff(positive[:, 0]) > 0).all()
    np.testing.assert_allclose(signed[:, 0] % 360, positive[:, 0])


def test_times_follow_the_distance_on_a_long_segment():
    ends = SEGMENTS["2,000 km east"]
    trips = tk.Trajectories([ends], times=[[0, WGS84.inv(*ends[0], *ends[1])[2]]], lonlat=True)
    times = tk.resample(trips, 50_000).times
    np.testing.assert_allclose(times, 50_000 * np.arange(len(times)), rtol=1e-4)


@pytest.mark.parametrize("metric", ["bmed", "pbmed", "cbmed"])
def test_distances_are_between_earth_centred_points(rng, metric):
    arrays = [
        np.array([179.99, 60]) + rng.normal(0, 0.002, (count, 2)).cumsum(axis=0) for count in rng.integers(1, 40, 12)
    ]
    trips = tk.Trajectories(arrays, lonlat=True)
    expected = reference.pdist([reference.earth_centred(route) for route in tk.resample(trips, 90)], metric)
    np.testing.assert_allclose(tk.pdist(trips, metric, 90), expected, rtol=1e-9)


def test_elevation_counts_only_if_asked_for():
    arrays = [[(8, 47, 500), (8.01, 47, 500)], [(8, 47, 530), (8.01, 47, 530)]]
    assert tk.pdist(tk.Trajectories(arrays, lonlat=True), step=50)[0] == 0
    assert tk.pdist(tk.Trajectories(arrays, lonlat=True, elevation=True), step=50)[0] == pytest.approx(30, rel=1e-4)


def test_a_third_column_is_carried_along():
    climb = [[(8, 47, 0), (8.05, 47, 3000)]]
    flat = tk.resample(tk.Trajectories(climb, lonlat=True), 100).points
    np.testing.assert_allclose(flat[:, 2], (flat[:, 0] - 8) / 0.05 * 3000, atol=0.01)
    steep = tk.resample(tk.Trajectories(climb, lonlat=True, elevation=True), 100).points
    gaps = np.linalg.norm(np.diff(reference.earth_centred(steep, elevation=True), axis=0), axis=1)
    np.testing.assert_allclose(gaps, 100, rtol=1e-4)


def test_bare_arrays_are_lonlat_beside_a_lonlat_set():
    trips = tk.Trajectories([[(8, 47), (8.01, 47)]], lonlat=True)
    beside = [(8, 47.001), (8.01, 47.001)]
    gap = pytest.approx(WGS84.inv(8, 47, 8, 47.001)[2], rel=1e-4)
    assert tk.distance(trips[0], beside, step=50) == gap
    assert tk.distance(beside, trips[0], step=50) == gap
    assert tk.cdist([beside], trips, step=50)[0, 0] == gap
    assert tk.cdist(iter(trips), [beside], step=50)[0, 0] == gap


def test_a_planar_set_beside_a_lonlat_one_is_an_error():
    arrays = [[(8, 47), (8.01, 47)]]
    with pytest.raises(ValueError, match="planar 2-D and the second is lon/lat"):
        tk.cdist(tk.Trajectories(arrays), tk.Trajectories(arrays, lonlat=True))
