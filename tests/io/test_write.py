import csv
import gzip
import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from files import START, assert_same, drive, joined, quietly

IDS = ["007", "=1+1", '</script><b>,"x"', "2021-01-01"]
ENDINGS = ["csv", "csv.gz", "parquet", "geojson", "gpkg"]


def make(crs, times, size=2):
    rng, counts = np.random.default_rng(0), (5, 1, 2, 7)
    corner, scale = {"lonlat": ((-74, 40.7), 1e-4), "planar": ((10, 50), 0.1)}.get(crs, ((5e5, 4e6), 10))
    arrays = [rng.normal(0, scale, (count, size)) + [*corner, 0][:size] for count in counts]
    seconds = [np.arange(count) * 10.25 for count in counts]
    if times == "partly known":
        seconds[0][2] = seconds[2][:] = np.nan
    clocks = seconds if times == "numbers" else [START + (1e6 * part).astype("m8[us]") for part in seconds]
    return tk.Trajectories(arrays, IDS, None if times == "none" else clocks, crs=crs)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("times", ["datetimes", "numbers", "partly known", "none"])
def test_what_is_written_reads_back_whole(tmp_path, ending, times):
    trips, path = make("lonlat", times), tmp_path / f"a.{ending}"
    for per in ("fix",) if "csv" in ending else ("fix", "trip"):
        tk.write(trips, path, {"cluster": [0, -1, 1, 0]}, per)
        found = tk.read(path)
        assert_same(found, trips, atol=1e-13 if ending == "geojson" else 0)
        assert found.source_ids is None


@pytest.mark.parametrize(
    ("ending", "per"), [("parquet", "fix"), ("parquet", "trip"), ("gpkg", "trip"), ("gpkg", "fix")]
)
@pytest.mark.parametrize(("crs", "size"), [("EPSG:3857", 2), ("planar", 2), ("planar", 3)])
def test_the_original_coordinates_are_written(tmp_path, ending, per, crs, size):
    trips = make(crs, "datetimes", size)
    tk.write(trips, tmp_path / f"a.{ending}", per=per)
    assert_same(tk.read(tmp_path / f"a.{ending}"), trips)


def test_a_projected_csv_also_has_degrees_so_that_it_is_never_read_as_metres(tmp_path):
    trips = make("EPSG:3857", "none")
    tk.write(trips, tmp_path / "a.csv")
    assert np.array_equal(pd.read_csv(tmp_path / "a.csv", dtype=str)[["x", "y"]].map(float), trips.points)
    np.testing.assert_allclose(tk.pdist(tk.read(tmp_path / "a.csv"), step=5), tk.pdist(trips, step=5))
    assert_same(tk.read(tmp_path / "a.csv", x="x", y="y", crs=3857), trips)
    with pytest.raises(ValueError, match="are degrees, but crs is EPSG:3857"):
        tk.read(tmp_path / "a.csv", crs=3857)


@pytest.mark.parametrize("ending", ["gpkg", "parquet"])
def test_a_gis_opens_the_clusters(tmp_path, ending):
    trips, path = make("EPSG:3857", "datetimes"), tmp_path / f"a.{ending}"
    found = tk.cluster(trips)
    tk.write(trips, path, found, "trip")
    for frame in (gpd.read_parquet(path) if ending == "parquet" else gpd.read_file(path), trips.to_geopandas(found)):
        assert (frame.id.tolist(), frame.cluster.tolist(), frame.crs) == (IDS, found.labels.tolist(), "EPSG:3857")
        np.testing.assert_allclose(frame.get_coordinates(), trips.points, rtol=1e-15)


def test_geojson_is_plain_json_in_degrees_where_the_system_has_no_code(tmp_path):
    trips = tk.Trajectories([[(0, 0), (0, 1)], [(0, 0)]], crs="+proj=laea +lat_0=40 +lon_0=-74 +units=km")
    tk.write(trips, tmp_path / "a.geojson", {"score": np.array([1.5, np.inf])})
    first, second = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert first["geometry"]["coordinates"][0] == pytest.approx([-74, 40])
    assert (first["properties"]["score"], second["properties"]["score"]) == (1.5, None)


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    tk.write(make("lonlat", "none"), tmp_path / "a.csv", {"@note": ["+1", "-x", "-5", "ok"]}, "trip")
    with (tmp_path / "a.csv").open() as file:
        rows = [row[:2] for row in csv.reader(file)]
    assert rows == [["id", "'@note"], ["007", "'+1"], ["'=1+1", "'-x"], [IDS[2], "-5"], [IDS[3], "ok"]]


def test_a_trip_with_a_gap_is_not_split_when_it_is_read_back(tmp_path):
    table = joined(drive(), drive(start=9000, lat=41))
    for name, trips in (("trip", tk.read(table, split_gaps=False)), ("log", quietly(table))):
        tk.write(trips, tmp_path / f"{name}.csv")
        assert_same(found := tk.read(tmp_path / f"{name}.csv"), trips)
    assert found.source_ids.tolist() == ["a", "a"]


def test_frames():
    trips = tk.Trajectories([[(0, 0), (3, 4)], [(1, 1)]], times=[[5, 6], [7]])
    labels = tk.KNeighborsClassifier(step=1).fit(trips[:1], ["x"]).classify(trips)
    assert trips.to_pandas(labels)[["id", "time", "x", "label"]].to_numpy().tolist() == [
        [0, 5, 0, "x"],
        [0, 6, 3, "x"],
        [1, 7, 1, "x"],
    ]
    expected = {"id": [0, 1], "fixes": [2, 1], "length": [5, 0], "start_time": [5, 7], "end_time": [6, 7]}
    assert trips.to_pandas(per="trip").to_dict("list") == expected
    assert trips.to_geopandas().geom_type.tolist() == ["LineString", "Point"]
    assert trips[:0].to_pandas(per="trip").empty


def test_an_input_is_never_replaced(tmp_path):
    drive().to_csv(tmp_path / "a.csv")
    (tmp_path / "link.csv").symlink_to("a.csv")
    before, trips = (tmp_path / "a.csv").read_bytes(), tk.read(tmp_path / "a.csv")
    for part in (trips, trips[0], [trips[0]], tk.resample(trips[:1], 50)):
        with pytest.raises(ValueError, match="is an input"):
            tk.write(part, tmp_path / "link.csv")
    assert (tmp_path / "a.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "results", "message"),
    [
        ("a.shp", None, "must end in"),
        ("a.gpkg.gz", None, "must end in"),
        ("a.csv", {"label": pd.Series(0, IDS * 2)}, "several values for one id"),
        ("a.csv", {"label": {"007": 1}}, "no value for the id"),
        ("a.geojson", None, "these coordinates are planar"),
        ("a.csv", {"label": [1]}, "one value for each of the 4"),
        ("a.csv", {"x": range(4)}, 'a column "x" of its own'),
        ("a.gpkg", {"fid": range(4)}, 'a column "fid" of its own'),
    ],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, name, results, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        tk.write(make("planar", "none"), tmp_path / name, results)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_result_that_is_indexed_by_id_goes_by_id():
    trips, numbers = tk.Trajectories([[(0, 0)]] * 3, ["2", "0", "1"]), pd.Series([0, 10, 20])
    results = {
        "named": numbers.rename_axis("trip"),
        "text": numbers.rename(str),
        "dict": dict(numbers),
        "array": numbers.to_numpy(),
    }
    table = trips.to_pandas(results, "trip")
    assert [table[name].tolist() for name in results] == [[20, 0, 10]] * 3 + [[0, 10, 20]]


@pytest.mark.parametrize(("ids", "index"), [([2, 0, 1], [0, 1, 2]), ([7, 9, 8], [7, 8, 9]), ("abc", [2, 0, 1])])
def test_a_series_that_may_go_by_id_or_by_position_is_refused(ids, index):
    trips, labels = tk.Trajectories([[(0, 0)]] * 3, list(ids)), pd.Series([0, 10, 20], index)
    with pytest.raises(ValueError, match=r"rename_axis.*to_numpy"):
        trips.to_pandas({"label": labels})
    with pytest.raises(ValueError, match=r"rename_axis.*to_numpy"):
        tk.plot.trajectories(trips, labels)


@pytest.mark.parametrize(("ids", "index"), [([9, 7, 8], [9, 7, 8]), ("abc", [0, 4, 5]), ([1, 2, 3], [0, 1, 2])])
def test_a_series_with_one_reading_goes_by_position(ids, index):
    trips = tk.Trajectories([[(0, 0)]] * 3, list(ids))
    assert trips.to_pandas({"label": pd.Series([0, 10, 20], index)}).label.tolist() == [0, 10, 20]


@pytest.mark.parametrize("name", ["a.geojson", "a.geojson.gz"])
@pytest.mark.parametrize("per", ["fix", "trip"])
@pytest.mark.parametrize(
    ("crs", "points", "degrees"),
    [
        ("EPSG:3857", [(0, 0), (6378137 * np.pi / 2, 0)], [(0, 0), (90, 0)]),
        ("lonlat", [(179, 1), (180, 1), (181, 1), (359, 2)], [(179, 1), (180, 1), (-179, 1), (-1, 2)]),
        # Grads from the meridian of Paris.
        ("EPSG:4807", [(0, 54), (1, 54)], [(2.3365, 48.6), (3.2365, 48.6)]),
    ],
)
def test_geojson_is_in_wgs84_and_names_no_system(tmp_path, name, per, crs, points, degrees):
    tk.write(tk.Trajectories([points], crs=crs), tmp_path / name, per=per)
    data = (tmp_path / name).read_bytes()
    written = json.loads(gzip.decompress(data) if name.endswith(".gz") else data)
    found = np.vstack([feature["geometry"]["coordinates"] for feature in written["features"]])
    np.testing.assert_allclose(found, degrees, atol=1e-3)
    assert "crs" not in written


def test_a_result_may_not_take_the_name_of_the_degrees_in_a_projected_csv(tmp_path):
    with pytest.raises(ValueError, match='a column "lon" of its own'):
        tk.write(make("EPSG:3857", "none"), tmp_path / "a.csv", {"lon": range(4)})


@pytest.mark.parametrize("ending", ENDINGS)
def test_odd_sets_and_results_read_back_as_they_were(tmp_path, ending):
    path, dots = (
        tmp_path / f"a.{ending}",
        tk.Trajectories([[(5, 5)], [(6, 6)], [(7, 7)]], ["a", "b", "total"], lonlat=True),
    )
    tk.write(dots, path)
    assert_same(tk.read(path), dots)
    trips = make("lonlat", "datetimes")
    tk.write(trips, path, {"vehicle": ["car", "car", "bus", "bus"], "timestamp": range(4)}, "fix")
    assert_same(tk.read(path), trips, atol=1e-13)
    with pytest.raises(ValueError, match="some ids occur twice"):
        tk.write(trips[[0, 0]], path, per="fix")
