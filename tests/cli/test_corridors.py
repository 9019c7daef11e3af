"""`trajkit corridors`, on rides that share one road."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import trajkit as tk
from commands import call

TABLES = ["corridors", "passes", "speeds"]
GIS = ["gpkg", "geojson", "parquet"]


def corridors(*arguments):
    done = call("corridors", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def names_in(folder):
    return {path.name for path in folder.iterdir()}


@pytest.fixture
def rides(tmp_path):
    """Six go 2.2 km along the equator in 200 s, and each has a side street of its own before and after."""
    rows = [
        (f"=ride {k}", pd.Timestamp("2024-05-01") + pd.Timedelta(hours=k, seconds=10 * i), lon, lat)
        for k, side in enumerate([-3, -2, -1, 1, 2, 3])
        for i, (lon, lat) in enumerate(
            [((2 - abs(side)) / 2000 - 0.0005, side / 2000), *((x / 1000, 0) for x in range(21)), (0.02, side / 2000)]
        )
    ]
    pd.DataFrame(rows, columns=["id", "time", "lon", "lat"]).to_csv(tmp_path / "rides.csv", index=False)
    return tmp_path / "rides.csv"


def test_it_prints_the_corridors_and_writes_nothing(rides):
    lines = corridors(rides).splitlines()
    assert "chosen from the data" in lines[1]
    assert lines[2].startswith("1 corridor covers")
    assert lines[4].split() == ["corridor", "passes", "trips", "length", "median", "90%", "share"]
    assert lines[5].split()[:3] == ["0", "6", "6"]
    assert names_in(rides.parent) == {"rides.csv"}


def test_the_files_hold_the_result_and_are_not_read_as_trips(rides):
    folder = rides.parent
    facts = json.loads(
        corridors(folder, "--tolerance", "20m", *(f"--format={name}" for name in GIS), "-o", folder, "--json")
    )
    written = {f"{name}.{ending}" for name in TABLES for ending in ["csv", *GIS]} | {
        "corridors.png",
        "speeds.png",
        "report.html",
    }
    assert names_in(folder) == written | {"rides.csv"}
    (row,) = facts["corridors"]
    assert (facts["tolerance"], row["passes"], row["median_duration"]) == (20, 6, pytest.approx(200, abs=4))
    assert pd.read_csv(folder / "corridors.csv").iloc[0].to_dict() == pytest.approx(row)
    assert pd.read_csv(folder / "passes.csv")["id"].tolist() == [f"'=ride {k}" for k in range(6)]
    assert pd.read_csv(folder / "speeds.csv")["median_speed"].median() == pytest.approx(11.13, abs=0.01)
    for name, count in zip(TABLES, (1, 6, 1), strict=True):
        for ending in GIS:
            layer = (gpd.read_parquet if ending == "parquet" else gpd.read_file)(folder / f"{name}.{ending}")
            assert layer.to_crs(3857).length.sum() == pytest.approx(count * 2226, rel=0.02)
            assert set(layer) >= set(pd.read_csv(folder / f"{name}.csv"))
    # The first corridor is blue.
    assert (np.asarray(Image.open(folder / "corridors.png").convert("RGB")) == (31, 119, 180)).all(axis=2).sum() > 5000

    again = json.loads(corridors(folder, "--time", "", "-o", folder, "--json"))
    assert again["corridors"][0]["passes"] == 6
    assert names_in(folder) == {"rides.csv", "corridors.png", "report.html", *(f"{name}.csv" for name in TABLES)}


def test_no_corridor_gives_a_reason_and_empty_tables(rides):
    assert "There is no corridor" in corridors(rides, "--tolerance", "5km", "--format=gpkg", "-o", rides.parent / "out")
    assert [len(pd.read_csv(rides.parent / f"out/{name}.csv")) for name in TABLES] == [0, 0, 0]


def test_a_file_of_the_user_is_not_replaced(rides):
    (own := rides.parent / "speeds.csv").write_text("road,limit\nA1,120\n")
    done = call("corridors", rides, "-o", rides.parent)
    assert (done.returncode, "would be overwritten" in done.stderr) == (1, True)
    assert own.read_text() == "road,limit\nA1,120\n"


@pytest.mark.parametrize(
    ("options", "words"), [(["--tolerance", "wide"], "--tolerance is"), (["--format", "gpkg"], "name a folder")]
)
def test_bad_options_are_refused_before_reading(options, words):
    done = call("corridors", "missing.csv", *options)
    assert (done.returncode, words in done.stderr) == (1, True)


def test_a_picture_of_speeds_needs_times():
    with pytest.raises(ValueError, match="no times"):
        tk.plot.corridors(tk.find_corridors([[(0, 0), (100, 0)]] * 3), speeds=True)
