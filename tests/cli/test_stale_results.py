"""A second run into a folder leaves no result of the first, and all that is the user's."""

import shutil

import geopandas as gpd
import pandas as pd
import pyogrio
import pytest

from clips import render
from commands import call, rows_of
from files import drive, joined

ALWAYS = {"labels.csv", "outliers.csv", "clusters.png", "report.html"}
FORMATS = [f"--format={name}" for name in ("csv", "parquet", "geojson", "gpkg")]


def names_after(*arguments, folder):
    result = call(*arguments, "-o", folder)
    assert result.returncode == 0, result.stderr
    return {path.name for path in (folder if folder.is_dir() else folder.parent).iterdir()}


@pytest.fixture
def cars(tmp_path):
    joined(*(drive(9, name=f"car {i}", lon=-74 + i * 1e-4) for i in range(3))).to_csv(tmp_path / "cars.csv")
    return tmp_path / "cars.csv"


def test_cluster_removes_the_formats_that_it_no_longer_writes(cars, tmp_path):
    names_after("cluster", cars, *FORMATS, folder=tmp_path / "out")
    assert names_after("cluster", cars, FORMATS[1], folder=tmp_path / "out") == {*ALWAYS, "clusters.parquet"}


def test_cluster_spares_a_users_files_layers_and_columns(cars, tmp_path):
    out = tmp_path / "out"
    names_after("cluster", cars, *FORMATS, folder=out)
    mine = gpd.read_file(out / "clusters.gpkg")[["id", "cluster", "geometry"]]
    mine.to_file(out / "clusters.gpkg", layer="mine")
    mine.to_file(out / "clusters.geojson")
    pd.read_parquet(out / "clusters.parquet").assign(note="mine").to_parquet(out / "clusters.parquet")
    shutil.copy(cars, out / "clusters.csv")
    before = names_after("cluster", cars, FORMATS[3], folder=out)
    assert sorted(pyogrio.list_layers(out / "clusters.gpkg")[:, 0]) == ["mine", "trajectories"]
    assert call("classify", cars, cars, "--labels", out / "clusters.gpkg").returncode == 0
    assert names_after("cluster", cars, folder=out) == before >= {f"clusters.{flag[9:]}" for flag in FORMATS}
    assert pyogrio.list_layers(out / "clusters.gpkg")[:, 0].tolist() == ["mine"]


def test_a_failed_run_removes_nothing(cars, tmp_path):
    before = names_after("cluster", cars, FORMATS[3], folder=tmp_path)
    assert call("cluster", cars, "-k", 9, "-o", tmp_path).returncode == 1
    assert "is an input" in call("cluster", tmp_path / "clusters.gpkg", "-o", tmp_path).stderr
    assert {path.name for path in tmp_path.iterdir()} == before


def test_search_removes_its_own_picture_and_no_other(cars, tmp_path):
    out = tmp_path / "out"
    names_after("search", cars, folder=out)
    assert names_after("search", cars, "-k", 1, folder=out / "matches.csv") == {"matches.csv"}
    (out / "matches.png").write_text("mine")
    assert names_after("search", cars, folder=out / "matches.csv") == {"matches.csv", "matches.png"}


def test_segment_removes_the_results_for_the_other_kind_of_input(tmp_path):
    out, clip = tmp_path / "out", render(tmp_path / "clip.avi", 12)
    of_video = names_after("motion", "segment", clip, folder=out)
    tracks = shutil.copy(out / "tracks.csv", tmp_path)
    assert names_after("motion", "segment", tracks, folder=out) == {"labels.csv", "motions.png"}
    assert names_after("motion", "segment", clip, folder=out) == of_video
    (out / "overlay.mp4").chmod(0o600)
    names_after("motion", "segment", clip, folder=out)
    assert (out / "overlay.mp4").stat().st_mode & 0o777 == 0o600
    shutil.copy(clip, out / "overlay.mp4")
    assert names_after("motion", "segment", out / "tracks.csv", folder=out) == {*of_video, "motions.png"}


def test_a_table_of_results_keeps_every_digit(tmp_path):
    (tmp_path / "a.csv").write_text("trip,x,y\na,0,0\na,0,8\nb,1234567.125,0\nb,1234567.125,8\n")
    assert rows_of(call("search", tmp_path / "a.csv", "--step", 8).stdout)[1] == ["a", "1", "b", "1234567.125"]
