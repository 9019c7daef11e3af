"""Writing a layer into a GeoPackage that holds others."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import geopandas as gpd
import pandas as pd
import pyogrio
import pytest
import shapely

import trajkit as tk
from commands import call
from files import assert_same, drive
from trajkit.io import geopackage

TILES = """
CREATE TABLE photo (id INTEGER PRIMARY KEY, zoom_level, tile_column, tile_row, tile_data BLOB);
INSERT INTO photo VALUES (1, 0, 0, 0, x'89504e47');
INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES ('photo', 'tiles', 'photo', 4326);
INSERT INTO gpkg_tile_matrix_set VALUES ('photo', 4326, 0, 0, 1, 1);
"""


def routes(count=2, crs="lonlat"):
    return tk.Trajectories([[(5, y), (6, y)] for y in range(count)], [f"trip{i}" for i in range(count)], crs=crs)


def add_roads(path, layer="roads", crs=4326, **options):
    roads = gpd.GeoDataFrame({"id": ["road"]}, geometry=[shapely.LineString([(1, 1), (2, 2)])], crs=crs)
    roads.to_file(path, layer=layer, **options)
    return path


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return set(db.iterdump())


def layers(path):
    return sorted(pyogrio.list_layers(path)[:, 0])


@pytest.fixture
def project(tmp_path):
    path = add_roads(tmp_path / "project?#.gpkg", layer_metadata={"owner": "me"})
    pyogrio.write_dataframe(pd.DataFrame({"f_table_name": ["trajectories"]}), path, layer="layer_styles")
    with closing(sqlite3.connect(path)) as db:
        db.executescript(TILES)
    return path


@pytest.mark.parametrize("command", ["convert", "resample", "classify"])
def test_all_else_in_the_package_stays(project, command):
    before, source = dump(project), project.with_name("a.csv")
    drive().assign(label="north").to_csv(source)
    for _ in range(2):
        assert call(command, *[source] * (1 + (command == "classify")), "-o", project).returncode == 0
    assert before <= dump(project)
    assert layers(project) == ["layer_styles", "roads", "trajectories"]
    assert tk.read(project, layer="trajectories").ids.tolist() == ["a"]
    assert query(project, "PRAGMA integrity_check") + query(project, "PRAGMA foreign_key_check") == [("ok",)]


def test_our_layer_is_replaced_and_a_gis_can_search_and_edit_it(project):
    tk.write(routes(90), project, per="fix")
    tk.write(routes(9), project)
    assert_same(tk.read(project, layer="trajectories"), routes(9))
    assert b"trip89" not in project.read_bytes()
    add_roads(project, "trajectories", mode="a")
    assert set(gpd.read_file(project, layer="trajectories", bbox=(0, 1.5, 9, 2.5)).id) == {"trip2", "road"}
    assert pyogrio.read_info(project, "trajectories")["features"] == 10


@pytest.mark.parametrize("name", ["trajectories", "Trajectories"])
def test_a_users_layer_of_our_name_stays(tmp_path, name):
    path = add_roads(tmp_path / "a.gpkg", name)
    for count in (3, 2):
        tk.write(routes(count), path)
    assert layers(path) == [name, "trajectories_2"]
    assert tk.read(path, layer=name).ids.tolist() == ["road"]
    assert_same(tk.read(path, layer="trajectories_2"), routes(2))


@pytest.mark.parametrize("per", ["trip", "fix"])
def test_a_file_from_the_first_release_is_replaced(tmp_path, per):
    frame = routes(3).to_geopandas(per=per)
    (frame.assign(source_id=frame.id) if per == "fix" else frame).to_file(tmp_path / "a.gpkg", layer="trajectories")
    tk.write(routes(), tmp_path / "a.gpkg")
    assert_same(tk.read(tmp_path / "a.gpkg"), routes())


@pytest.mark.parametrize("crs", ["planar", "EPSG:3857", "+proj=laea +lat_0=40 +lon_0=-74", "EPSG:8857"])
@pytest.mark.parametrize("options", [{"VERSION": "1.2"}, {"CRS_WKT_EXTENSION": "YES"}])
def test_each_layer_keeps_its_coordinate_system(tmp_path, crs, options):
    path = add_roads(tmp_path / "a.gpkg", crs="+proj=laea +lat_0=10 +lon_0=10", dataset_options=options)
    before = pyogrio.read_info(path, "roads")["crs"]
    for target in (path, path, tmp_path / "alone.gpkg"):
        tk.write(routes(crs=crs), target)
    assert_same(tk.read(path, layer="trajectories"), tk.read(tmp_path / "alone.gpkg"))
    assert pyogrio.read_info(path, "roads")["crs"] == before
    [(number,)] = query(path, "SELECT srs_id FROM gpkg_contents WHERE table_name = 'trajectories'")
    assert query(path, "SELECT DISTINCT substr(geom, 5, 4) FROM trajectories") == [(number.to_bytes(4, "little"),)]


def test_a_gis_that_has_it_open_loses_nothing_and_sees_the_layer(project):
    with closing(sqlite3.connect(project, isolation_level=None)) as gis:
        gis.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES ('before')")
        tk.write(routes(), project)
        gis.execute("INSERT INTO notes VALUES ('after')")
        assert gis.execute("SELECT count(*) FROM trajectories").fetchall() == [(2,)]
    assert query(project, "SELECT text FROM notes") == [("before",), ("after",)]


def test_a_package_that_is_locked_or_fails_midway_stays_as_it_was(project, monkeypatch):
    tk.write(routes(3), project)
    monkeypatch.setattr(geopackage, "_SECONDS_TO_WAIT", 0)
    with closing(sqlite3.connect(project, isolation_level=None)) as gis:
        gis.execute("CREATE TRIGGER no BEFORE INSERT ON gpkg_contents BEGIN SELECT RAISE(ABORT, 'not now'); END")
        before = dump(project)
        gis.execute("BEGIN IMMEDIATE")
        with pytest.raises(OSError, match="locked"):
            tk.write(routes(), project)
    with pytest.raises(OSError, match="not now"):
        tk.write(routes(), project)
    assert (dump(project), list(project.parent.iterdir())) == (before, [project])


def test_several_writers_take_turns(project):
    before = dump(project)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda count: tk.write(routes(count), project), range(1, 13)))
    found = tk.read(project, layer="trajectories")
    assert_same(found, routes(len(found)))
    assert before <= dump(project)


def test_a_file_that_is_no_geopackage_is_refused_unless_it_is_empty(tmp_path):
    text, database, empty = (tmp_path / f"{name}.gpkg" for name in "abc")
    text.write_text("My notes")
    query(database, "CREATE TABLE notes (text)")
    for path in (text, database):
        before = path.read_bytes()
        with pytest.raises(ValueError, match="is no GeoPackage"):
            tk.write(routes(), path)
        assert path.read_bytes() == before
    empty.touch()
    tk.write(routes(), empty)
    assert_same(tk.read(empty), routes())
