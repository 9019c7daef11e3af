import pickle

import geopandas as gpd
import numpy as np
import pyproj
import pytest

import trajkit as tk
from files import drive, joined

TABLE = joined(*(drive(name=i, lon=-74 + 0.001 * i, speed=10 + i) for i in range(3)))
FEET = "EPSG:2263"
SYSTEMS = ["EPSG:3857", FEET, "EPSG:32618", "+proj=laea +lat_0=40 +lon_0=-74 +datum=WGS84 +units=km"]


def projected(crs):
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(TABLE.lon, TABLE.lat)
    return TABLE.drop(columns=["lon", "lat"]).assign(x=x, y=y)


@pytest.mark.parametrize("crs", SYSTEMS)
def test_a_projected_route_gives_the_metres_of_lon_lat(crs, tmp_path):
    table, degrees = projected(crs), tk.read(TABLE)
    frame = gpd.GeoDataFrame(table[["vehicle", "time"]], geometry=gpd.points_from_xy(table.x, table.y), crs=crs)
    frame.to_file(tmp_path / "a.gpkg")
    frame.to_parquet(tmp_path / "a.parquet")
    for trips in (tk.read(table, crs=crs), tk.read(frame), *map(tk.read, tmp_path.iterdir())):
        assert np.array_equal(trips.points, table[["x", "y"]])
        assert pyproj.CRS(trips.crs) == pyproj.CRS(crs)
        np.testing.assert_allclose(tk.pdist(trips, step=50), tk.pdist(degrees, step=50), rtol=1e-6)
        assert tk.distance(trips[0], degrees[0], step=50) < 1e-3
    apart = pyproj.Geod(ellps="WGS84").inv(-74, 40.7, -73.999, 40.7)[2]
    assert tk.distance(trips[0], trips[1], "bmed", step=50) == pytest.approx(apart, rel=1e-3)


def test_results_come_back_in_the_inputs_coordinates():
    trips = tk.read(projected(FEET), crs=FEET)
    even = pickle.loads(pickle.dumps(tk.resample(trips[1:], 100)))
    assert (even.crs, even.lonlat, even[0].crs, even.step) == (FEET, False, FEET, 100)
    np.testing.assert_allclose(even[0][0], trips[1][0], atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(np.diff(even[0].points, axis=0), axis=1), 100 / 0.3048, rtol=1e-4)
    assert tk.Trajectories(list(trips)).crs == tk.datasets.make_variants(trips, 1)[0].crs == FEET


def test_bare_arrays_take_the_system_of_the_set_beside_them():
    trips = tk.read(projected(FEET), crs=FEET)
    assert tk.cdist([trips[0].points], trips, step=50)[0, 0] == tk.distance(trips[0].points, trips[0], step=50) == 0
    assert tk.KNeighborsClassifier().fit(trips, list("abc")).predict([trips[2].points]).tolist() == ["c"]


def test_proj_is_kept_off_the_network_and_left_as_it_was(monkeypatch):
    seen, make = [], pyproj.Transformer.from_crs

    def spy(*systems, **options):
        seen.append(pyproj.network.is_network_enabled())
        return make(*systems, **options)

    monkeypatch.setattr(pyproj.Transformer, "from_crs", spy)
    pyproj.network.set_network_enabled(True)
    try:
        tk.Trajectories([[(500_000, 0)]], crs="EPSG:32601")
        assert (seen, pyproj.network.is_network_enabled()) == ([False], True)
    finally:
        pyproj.network.set_network_enabled(False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crs": "EPSG:0"}, "a system that pyproj knows"),
        ({"crs": 4978}, "neither geographic nor projected"),
        ({"crs": 3857, "lonlat": True}, "give one of the two"),
        ({"crs": 32618}, "once it is converted from EPSG:32618"),
    ],
)
def test_a_bad_system_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        tk.Trajectories([[(1e12, 1e12)]], **options)
