"""Reading a folder that holds our outputs too."""

import shutil

import geopandas as gpd
import numpy as np
import pytest

import trajkit as tk
from commands import call
from files import assert_same, drive, quietly

ENDINGS = ["csv", "csv.gz", "parquet", "geojson", "geojson.gz", "gpkg"]


def add_ride(path, lon):
    points = "".join(f'<trkpt lon="{lon}" lat="{40 + i / 100}"/>' for i in range(5))
    path.write_text(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")


def succeed(*arguments):
    result = call(*arguments)
    assert result.returncode == 0, result.stderr


@pytest.fixture
def rides(tmp_path):
    (tmp_path / "rides").mkdir()
    for name, lon in zip("abc", (-74, -74.001, -73), strict=True):
        add_ride(tmp_path / f"rides/{name}.gpx", lon)
    return tmp_path / "rides"


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_output_adds_trips_to_its_folder(rides, tmp_path, ending):
    trips, link = tk.read(rides), tmp_path / "link"
    link.symlink_to(rides)
    succeed("convert", rides, "-o", rides / f"all.{ending}")
    succeed("convert", *rides.glob("*.gpx"), "-o", link / f"sub/named.{ending}")
    succeed("resample", rides / f"all.{ending}", "--step", 100, "-o", rides / f"even.{ending}")
    tk.write(trips[1:], rides / f"some.{ending}", per="fix")
    assert_same(tk.read(rides), trips)
    assert len(tk.Partitions(link).files) == 3
    assert_same(tk.read(rides / f"all.{ending}"), trips, atol=1e-13)

    (rides / f"all.{ending}").unlink()
    (rides / f"some.{ending}").rename(rides / f"renamed.{ending}")
    (rides / "a.gpx").rename(rides / "0.gpx")
    assert tk.read(shutil.copytree(rides, tmp_path / "copy", copy_function=shutil.copyfile)).ids.tolist() == [*"0bc"]


def test_no_result_adds_trips_to_its_folder(rides, tmp_path):
    (tmp_path / "labels.csv").write_text("id,label\na,west\nc,east\n")
    for ending in ("csv", "parquet", "geojson", "gpkg"):
        succeed("classify", rides, rides, "--labels", tmp_path / "labels.csv", "-o", rides / f"answers.{ending}")
        succeed("cluster", rides, "-o", rides / ending, "--format", ending)
    (rides / "gpkg/report.html").unlink()
    succeed("search", rides, "-o", rides)
    succeed("search", rides, rides / "a.gpx", "--tolerance", 200, "-o", rides / "passes.csv")
    succeed("distances", rides, "-o", rides / "distances.csv")
    assert tk.read(rides).ids.tolist() == [*"abc"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_converting_again_takes_in_new_files_and_logs_that_have_grown(rides, ending):
    drive(10).drop(columns="time").to_csv(rides / "log.csv")
    succeed("convert", rides, "-o", rides / f"all.{ending}")
    add_ride(rides / "d.gpx", -72)
    drive(20).drop(columns="time").to_csv(rides / "log.csv")
    succeed("convert", rides, "-o", rides / f"all.{ending}")
    assert sorted(tk.read(rides / f"all.{ending}").counts) == [5, 5, 5, 5, 20]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_folder_of_outputs_alone_gives_each_trip_once(rides, tmp_path, ending):
    trips = tk.read(rides)
    tk.write(trips[:1], tmp_path / f"out/first.{ending}")
    tk.write(trips[1:], tmp_path / f"out/rest.{ending}")
    tk.write(tk.resample(trips[1:], 100), tmp_path / "out/even.gpkg")
    assert_same(tk.read(tmp_path / "out"), trips, atol=1e-13)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("change", [lambda path: path.unlink(), lambda path: add_ride(path, -70)])
def test_an_output_that_may_hold_the_only_copy_of_a_trip_is_neither_hidden_nor_replaced(rides, ending, change):
    succeed("convert", rides, "-o", output := rides / f"all.{ending}")
    change(rides / "a.gpx")
    assert "may repeat their trajectories" in call("convert", rides, "-o", output).stderr
    with pytest.raises(ValueError, match="name the files to read"):
        tk.read(rides)


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_output_with_no_record_of_its_inputs_repeats_none_of_them(rides, ending):
    trips = tk.read(rides)
    elsewhere = [(-70, 40), (-70, 40.1)]
    rebuilt = tk.Trajectories([*(trip.points for trip in trips), elsewhere], [*"abcz"], lonlat=True)
    tk.write(rebuilt, rides / f"old.{ending}")
    with pytest.warns(UserWarning, match="3 trips that trajkit wrote from the other files"):
        assert sorted(tk.read(rides).counts) == [2, 5, 5, 5]
    assert "read 4 trajectories" in (said := call("info", rides)).stdout + said.stderr


def test_trips_that_a_user_has_added_to_our_package_are_not_hidden(rides):
    succeed("convert", rides, "-o", rides / "all.gpkg")
    shutil.copy(rides / "all.gpkg", copy := rides.with_name("copy.gpkg"))
    gpd.read_file(copy).to_file(rides / "all.gpkg", layer="trajectories", mode="a")
    with pytest.raises(ValueError, match="it has been edited"):
        tk.read(rides)
    gpd.read_file(copy).to_file(copy, layer="mine")
    copy.replace(rides / "all.gpkg")
    with pytest.raises(ValueError, match="choose one with the option layer"):
        tk.read(rides)


def test_a_small_part_of_many_files_has_a_small_record(tmp_path):
    for number in range(400):
        add_ride(tmp_path / f"{number}.gpx", number / 100)
    tk.write(tk.read(tmp_path)[:1], tmp_path / "one.geojson")
    assert (tmp_path / "one.geojson").stat().st_size < 8000
    with pytest.raises(ValueError, match="may repeat their trajectories"):
        tk.read(tmp_path)


def test_a_users_files_with_the_names_of_results_are_read(rides):
    add_ride(rides / "clusters.gpx", -72)
    add_ride(rides / "matches.gpx", -71)
    for name in ("labels", "outliers", "clusters", "matches"):
        drive(name=f"my {name}").to_csv(rides / f"{name}.csv")
    for name in ("report.html", "matches.png"):
        (rides / name).touch()
    assert len(tk.read(rides)) == 9


def test_a_users_file_in_the_place_of_an_output_is_read(rides):
    succeed("convert", rides, "-o", rides / "all.csv")
    drive(name="mine").to_csv(rides / "all.csv")
    assert "mine" in quietly(rides).ids


def test_a_matrix_is_not_taken_for_fixes(tmp_path):
    (tmp_path / "a.csv").write_text("trip,x,y\nx,0,0\nx,900,0\ny,0,500\ny,900,500\n")
    succeed("distances", tmp_path / "a.csv", "-o", tmp_path / "d.csv")
    assert np.array_equal(tk.read(tmp_path).points, tk.read(tmp_path / "a.csv").points)
