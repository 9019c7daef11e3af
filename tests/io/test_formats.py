"""One set of trips, in every format and frame."""

import datetime
import gzip
import json
import os
import struct
import warnings
import zipfile

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

import trajkit as tk
from files import assert_same, drive, joined, quietly, sizes

TABLE = joined(drive(3, name="007", column="trip"), drive(4, name="b", lon=-73.9, column="trip")).round({"lat": 6})
GROUPS = dict(list(TABLE.groupby("trip")))
LINES = {name: rows[["lon", "lat"]].to_numpy().tolist() for name, rows in GROUPS.items()}
TIMED = tk.Trajectories(LINES.values(), list(LINES), [rows.time for rows in GROUPS.values()], lonlat=True)
UNTIMED = tk.Trajectories(LINES.values(), list(LINES), lonlat=True)
SHAPES = [shapely.LineString(line) for line in LINES.values()]


def points_frame():
    return gpd.GeoDataFrame(TABLE[["trip", "time"]], geometry=gpd.points_from_xy(TABLE.lon, TABLE.lat), crs=4326)


def lines_frame():
    return gpd.GeoDataFrame({"trip": list(LINES)}, geometry=SHAPES, crs=4326)


def each(track, point):
    return "".join(
        track.format(name, "".join(point.format(row, row.time.isoformat() + "Z") for row in rows.itertuples()))
        for name, rows in GROUPS.items()
    )


GPX = '<gpx version="1.1">{}</gpx>'.format(
    each("<trk><name>{}</name><trkseg>{}</trkseg></trk>", '<trkpt lon="{0.lon}" lat="{0.lat}"><time>{1}</time></trkpt>')
)
KML = '<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>{}</Document></kml>'.format(
    each(
        "<Folder><name>day</name><Placemark><name>{}</name><gx:Track>{}</gx:Track></Placemark></Folder>",
        "<when>{1}</when><gx:coord>{0.lon} {0.lat} 5</gx:coord>",
    )
)
TCX = "<TrainingCenterDatabase><Activities>{}</Activities></TrainingCenterDatabase>".format(
    each(
        "<Activity><Id>{}</Id>{}</Activity>",
        "<Lap><Track><Trackpoint><Time>{1}</Time><Position><LatitudeDegrees>{0.lat}</LatitudeDegrees>"
        "<LongitudeDegrees>{0.lon}</LongitudeDegrees></Position></Trackpoint></Track></Lap>",
    )
)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    book.save(path)


def kmz(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("doc.kml", KML)


ROWS = [TABLE.columns, *TABLE.itertuples(index=False)]
WITH_TIMES = {
    "a.tsv.gz": lambda path: TABLE.to_csv(path, sep="\t"),
    "a.xlsx": lambda path: workbook(path, fixes=[["Ferries"], [], *ROWS[:3], [], *ROWS[3:]]),
    "apart.xlsx": lambda path: workbook(
        path,
        fixes=[["trip", "Date", "Time", "lon", "lat"], *([n, t.date(), t.time(), x, y] for n, t, x, y in ROWS[1:])],
    ),
    "a.parquet": TABLE.to_parquet,
    "geo.parquet": lambda path: points_frame().to_parquet(path),
    "geoarrow.parquet": lambda path: points_frame().to_parquet(path, geometry_encoding="geoarrow"),
    "points.gpkg": lambda path: points_frame().to_file(path),
    "points.geojson": lambda path: points_frame().to_file(path),
    "points.csv": lambda path: points_frame().to_csv(path),
    "a.gpx": lambda path: path.write_text(GPX),
    "A.GPX.GZ": lambda path: path.write_bytes(gzip.compress(GPX.encode())),
    "zone.gpx": lambda path: path.write_text(GPX.replace("T10", "T12").replace("Z<", "+02:00<")),
    "a.kml": lambda path: path.write_text(KML),
    "a.kmz": kmz,
    "a.tcx": lambda path: path.write_text(f'   <?xml version="1.0"?>{TCX}'),
}
WITHOUT_TIMES = {
    "wkt.csv": lambda path: lines_frame().to_csv(path),
    "semicolons.csv": lambda path: lines_frame()[["geometry", "trip"]].to_csv(path, sep=";", index=False),
    "json.csv": lambda path: pd.DataFrame({"trip": list(LINES), "path": LINES.values()}).to_csv(path),
    "postgis.csv": lambda path: pd.DataFrame(
        {"trip": list(LINES), "geom": shapely.to_wkb(shapely.set_srid(SHAPES, 4326), hex=True, include_srid=True)}
    ).to_csv(path),
    "cells.csv": lambda path: pd.DataFrame({"trip": list(LINES), "shape": shapely.to_geojson(SHAPES)}).to_csv(path),
    "wkt.xlsx": lambda path: workbook(path, trips=[["Trip", "WKT"], *zip(LINES, map(str, SHAPES), strict=True)]),
    "geo.parquet": lambda path: lines_frame().to_parquet(path),
    "geoarrow.parquet": lambda path: lines_frame().to_parquet(path, geometry_encoding="geoarrow"),
    "lists.parquet": lambda path: pq.write_table(pa.table({"trip": list(LINES), "polyline": LINES.values()}), path),
    "a.gpkg": lambda path: lines_frame().to_file(path),
    "a.geojson": lambda path: lines_frame().to_file(path),
    "a.geojson.gz": lambda path: path.write_bytes(gzip.compress(lines_frame().to_json().encode())),
    "own ids.json": lambda path: path.write_text(lines_frame().set_index("trip").to_json()),
    "a.shp": lambda path: lines_frame().to_file(path),
    "routes.gpx": lambda path: path.write_text(
        GPX.replace("<trkseg>", "").replace("</trkseg>", "").replace("trk", "rte")
    ),
}


@pytest.mark.parametrize("name", WITH_TIMES)
def test_a_file_with_times(tmp_path, name):
    WITH_TIMES[name](tmp_path / name)
    assert_same(tk.read(tmp_path / name), TIMED)


@pytest.mark.parametrize("name", WITHOUT_TIMES)
def test_a_file_of_lines(tmp_path, name):
    WITHOUT_TIMES[name](tmp_path / name)
    assert_same(tk.read(tmp_path / name), UNTIMED)


@pytest.mark.parametrize("name", ["wkt.csv", "geo.parquet", "a.gpkg", "a.geojson", "a.shp", "routes.gpx", "wkt.xlsx"])
def test_any_name_is_only_a_name(tmp_path, name):
    WITHOUT_TIMES[name](tmp_path / name)
    odd = 'it\'s "a"; drop table--!*?#%20'
    for path in list(tmp_path.iterdir()):
        path.rename(tmp_path / f"{odd}{path.name}")
    assert_same(tk.read(tmp_path / f"{odd}{name}"), UNTIMED)


def test_a_quote_in_a_column_or_layer_reaches_no_query(tmp_path):
    column, layer = 'it\'s "id"); --', 'x"; DROP TABLE y; --'
    frame = lines_frame().rename(columns={"trip": column})
    frame.to_file(tmp_path / "a.gpkg", layer=layer)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv")
    for path in tmp_path.iterdir():
        assert_same(tk.read(path, id=column, layer=layer), UNTIMED)


def moving():
    with warnings.catch_warnings(action="ignore"):
        import movingpandas

        return movingpandas.TrajectoryCollection(points_frame(), "trip", t="time")


FRAMES = {
    "pandas": lambda: TABLE,
    "index": lambda: TABLE.set_index(["trip", "time"]),
    "unnamed index": lambda: TABLE.set_index("time").rename_axis(None),
    "categories": lambda: TABLE.astype({"trip": pd.CategoricalDtype(["unused", "b", "007"])}),
    "text": lambda: TABLE.astype(str).astype(object),
    "zone": lambda: TABLE.assign(time=TABLE.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "polars": lambda: pl.from_pandas(TABLE),
    "polars, lazy": lambda: pl.from_pandas(TABLE).lazy().cast({"trip": pl.Categorical}),
    "arrow": lambda: pa.table(TABLE),
    "geopandas": points_frame,
    "movingpandas": moving,
}


@pytest.mark.parametrize("name", FRAMES)
def test_a_frame_of_fixes(name):
    assert_same(tk.read(FRAMES[name]()), TIMED)


def test_a_frame_of_lines():
    lists = pd.DataFrame({"trip": list(LINES), "coordinates": [np.array(line) for line in LINES.values()]})
    for frame in (lines_frame(), lines_frame().set_index("trip").geometry, pd.DataFrame(lines_frame()), lists):
        assert_same(tk.read(frame), UNTIMED)


def test_a_frame_is_neither_changed_nor_shared():
    frame = TABLE.copy()
    trips = tk.read(frame)
    frame.loc[0, ["lon", "time"]] = 5.0, datetime.datetime(2000, 1, 1)
    assert_same(trips, TIMED)


def test_ids_keep_their_digits_or_are_refused(tmp_path):
    long_ids = TABLE.assign(trip=np.where(TABLE.trip == "b", 1372636858620000589, 1372636858620000590))
    assert tk.read(long_ids).ids.tolist() == ["1372636858620000590", "1372636858620000589"]
    assert tk.read(TABLE.assign(trip=np.where(TABLE.trip == "b", 7.0, 3e12))).ids.tolist() == ["3000000000000", "7"]
    workbook(tmp_path / "a.xlsx", fixes=[ROWS[0], *long_ids.itertuples(index=False)])
    for source in (long_ids.astype({"trip": float}), TABLE.assign(trip="1.37264E+18"), tmp_path / "a.xlsx"):
        with pytest.raises(ValueError, match="have lost digits"):
            tk.read(source)


def test_lines_of_one_point_or_none_do_not_stop_the_rest(tmp_path):
    one = struct.pack("<BIIdd", 1, 2, 1, -74.01, 40.71)
    multi = struct.pack("<BII", 1, 5, 2) + one + SHAPES[0].wkb
    columns = {
        "wkt": [SHAPES[0].wkt, "LINESTRING (-74.01 40.71)", "LINESTRING EMPTY", None],
        "polyline": [str(LINES["007"]), "[[-74.01, 40.71]]", "[]", ""],
        "wkb": [SHAPES[0].wkb, one, shapely.LineString().wkb, None],
    }
    for name, cells in columns.items():
        with pytest.warns(UserWarning, match="left out 2 empty trips"):
            assert sizes(tk.read(pd.DataFrame({"id": list("abcd"), name: cells}))) == {"a": 3, "b": 1}
    assert tk.read(pd.DataFrame({"wkb": [multi]})).points.tolist() == [[-74.01, 40.71], *LINES["007"]]


def nested(depth):
    """A line within so many collections, in each spelling."""
    line = SHAPES[0]
    wkb = struct.pack("<BII", 1, 7, 1) * depth + line.wkb
    collection = '{"type":"GeometryCollection","note":"}","geometries":['
    return {
        "wkt": "GEOMETRYCOLLECTION (" * depth + line.wkt + ")" * depth,
        "geojson": collection * depth + shapely.to_geojson(line) + "]}" * depth,
        "wkb": wkb,
        "hex": wkb.hex(),
    }


@pytest.mark.parametrize("spelling", nested(0))
def test_collections_that_would_overflow_the_stack_are_refused(spelling):
    def read(depth):
        return tk.read(pd.DataFrame({"geometry": [nested(0)[spelling], nested(depth)[spelling]]}))

    assert read(2).counts.tolist() == [3, 3]
    with pytest.raises(ValueError, match="nested over 1,000 deep"):
        read(100_000)


@pytest.mark.parametrize("spell", [shapely.to_wkt, shapely.to_geojson, shapely.to_wkb])
def test_a_collection_of_many_parts_is_not_deep(spell):
    many = shapely.GeometryCollection([SHAPES[0], shapely.Point(-74, 40), shapely.box(-74, 40, -73, 41)] * 1001)
    trips = tk.read(pd.DataFrame({"geometry": spell([SHAPES[0], many])}), crs="lonlat", drop_jumps=False)
    assert trips.counts.tolist() == [3, 3003]


def test_waypoints_and_areas_among_lines_are_counted():
    frame = gpd.GeoDataFrame(
        {"name": ["ride", "ride", "cafe", "park"]},
        geometry=[*SHAPES, shapely.Point(-74, 40), shapely.box(-74, 40, -73, 41)],
        crs=4326,
    )
    with pytest.warns(UserWarning, match="left out 2 features with no line"):
        assert sizes(tk.read(frame)) == {"ride": 3, "ride#2": 4}


def test_a_line_of_many_points_fits_in_a_cell(tmp_path):
    line = "[" + "[-74.000000001, 40.700000001], " * 299_999 + "[-74, 40.7]]"
    (tmp_path / "a.csv").write_text(f'polyline,trip\n"{line}",a\n"{line}",b\n')
    assert sizes(tk.read(tmp_path / "a.csv")) == {"a": 300_000, "b": 300_000}


def test_several_layers_or_sheets_need_a_choice(tmp_path):
    lines_frame().to_file(tmp_path / "a.gpkg", layer="May")
    lines_frame()[:1].to_file(tmp_path / "a.gpkg", layer="June")
    workbook(tmp_path / "a.xlsx", May=ROWS, June=ROWS[:4])
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match="May, June; choose one with the option layer"):
            tk.read(path)
        assert sizes(tk.read(path, layer="june")) == {"007": 3}


def test_geolife(tmp_path):
    header = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,My Track,0,0,2,8421376\n0\n"
    for name, rows in GROUPS.items():
        path = tmp_path / "Data" / f"user {name}" / "Trajectory" / "20210313.plt"
        path.parent.mkdir(parents=True)
        lines = (f"{row.lat},{row.lon},0,-777,44268.4,{row.time:%Y-%m-%d,%H:%M:%S}\n" for row in rows.itertuples())
        path.write_text(header + "".join(lines), newline="\r\n")
        (path.parents[1] / "labels.txt").write_text("Start Time\tEnd Time\tTransportation Mode\n")
    with pytest.warns(UserWarning, match="no trajectories in 2 of 4 files"):
        trips = tk.read(tmp_path)
    assert trips.source_ids.tolist() == ["user 007", "user b"]
    assert np.array_equal(trips.points, TIMED.points)
    assert np.array_equal(trips.times, TIMED.times)


def test_motchallenge_gives_the_foot_of_each_box(tmp_path):
    path = tmp_path / "gt.txt"
    path.write_text("2,7,104,51,20,40,1,-1,-1,-1\n1,7,100,50,20,40,1,-1,-1,-1\n1,3,-5.5,0,11,30,0.9,-1,-1,-1\n")
    trips = tk.read(path)
    assert (sizes(trips), trips.crs, trips.times.tolist()) == ({"7": 2, "3": 1}, None, [1, 2, 1])
    assert trips.points.tolist() == [[110, 90], [114, 91], [0, 30]]
    path.write_text("1,-1,100,50,20,40,1,-1,-1,-1\n")
    with pytest.raises(ValueError, match="no tracker has joined"):
        tk.read(path)


@pytest.mark.parametrize(("name", "text"), [("a.gpx", GPX), ("a.kml", KML), ("a.tcx", TCX)], ids=lambda text: text[:5])
@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_xml_entities_are_not_expanded(tmp_path, name, text, external, encoding):
    (tmp_path / "other.txt").write_text("expanded")
    value = f'SYSTEM "{(tmp_path / "other.txt").as_uri()}"' if external else '"expanded"'
    (tmp_path / name).write_text(f"<!DOCTYPE a [<!ENTITY e {value}>]>" + text.replace("007", "&e;"), encoding)
    with pytest.raises(ValueError, match='declares the XML entity "e"'):
        tk.read(tmp_path / name)


def test_an_entity_in_a_workbook_is_not_expanded(tmp_path):
    workbook(tmp_path / "plain.xlsx", fixes=ROWS)
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as old, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            declared = '<!DOCTYPE a [<!ENTITY e "expanded">]>' + text.replace(">007<", ">&e;<")
            new.writestr(name, declared if ">007<" in text else text)
    with pytest.raises(ValueError, match="no workbook that can be read"):
        tk.read(tmp_path / "a.xlsx")


def test_a_file_cannot_send_the_reader_elsewhere(tmp_path):
    lines_frame().to_file(tmp_path / "other.gpkg")
    pointer = (
        f"<OGRVRTDataSource><OGRVRTLayer name='other'><SrcDataSource>{tmp_path / 'other.gpkg'}</SrcDataSource>"
        '</OGRVRTLayer></OGRVRTDataSource><!-- "features" -->'
    )
    for name in ("a.gpx", "a.kml", "a.geojson", "a.gpkg", "a.shp"):
        (tmp_path / name).write_text(pointer)
        with pytest.raises(ValueError, match=r"root element|damaged|no GeoPackage"):
            tk.read(tmp_path / name)
    link = {"crs": {"type": "link", "properties": {"href": (tmp_path / "other.prj").as_uri()}}}
    (tmp_path / "a.geojson").write_text(json.dumps(link | json.loads(lines_frame().to_json())))
    with pytest.raises(ValueError, match="nothing is downloaded"):
        tk.read(tmp_path / "a.geojson")


@pytest.mark.parametrize(
    "name", ["a.gpx", "a.kml", "a.kmz", "a.tcx", "a.xlsx", "a.parquet", "points.gpkg", "points.geojson"]
)
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    WITH_TIMES[name](path)
    path.write_bytes(path.read_bytes()[: 2 * path.stat().st_size // 3])
    with pytest.raises((ValueError, OSError), match=name):
        quietly(path)


def test_a_prefix_that_is_not_declared_does_no_harm(tmp_path):
    (tmp_path / "a.tcx").write_text(TCX.replace("<Lap>", "<Lap><ns3:Speed/>"))
    assert_same(tk.read(tmp_path / "a.tcx"), TIMED)


def test_the_other_files_of_a_shapefile_are_checked(tmp_path):
    lines_frame().to_file(tmp_path / "a.shp")
    (tmp_path / "a.prj").write_text('LOCAL_CS["Süd",UNIT["m",1]]', "cp1252")
    with pytest.raises(ValueError, match=r"a\.shp: .*not UTF-8"):
        tk.read(tmp_path / "a.shp")
    (tmp_path / "a.dbf").unlink()
    os.mkfifo(tmp_path / "a.dbf")
    with pytest.raises(ValueError, match=r"a\.dbf is a folder or a stream"):
        tk.read(tmp_path / "a.shp")


def test_a_kml_track_keeps_its_own_times_and_a_blank_is_no_place(tmp_path):
    folder = KML[KML.index("<Folder>") : KML.index("</Folder>") + 9]
    later = folder.replace("day", "later").replace("2021", "2022")
    (tmp_path / "a.kml").write_text(KML.replace(folder, folder + later))
    assert str(tk.read(tmp_path / "a.kml", layer="later").times[0]).startswith("2022")
    (tmp_path / "a.kml").write_text(KML.replace("-74.0 40.7 5", ""))
    with pytest.warns(UserWarning, match="left out 1 row with no position"):
        assert_same(tk.read(tmp_path / "a.kml"), tk.read(TABLE[1:]))


@pytest.mark.parametrize("header", ["", "My run\n", "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n"])
@pytest.mark.parametrize("separator", ",;\t ")
def test_motchallenge_as_people_save_it(tmp_path, header, separator):
    text = header + "1,7,100.5,50,20,40,1,-1,-1,-1\n\n2,7,304,91,20,40,1,-1,-1,-1\n"
    (tmp_path / "a.txt").write_text(text.replace(",", separator))
    assert tk.read(tmp_path / "a.txt").points.tolist() == [[110.5, 90], [314, 131]]


def test_a_table_with_its_own_header_is_not_taken_for_boxes(tmp_path):
    (tmp_path / "a.csv").write_text("frame,id,x1,y1,x2,y2\n1,1,100,200,140,300\n2,1,105,200,145,300\n")
    with pytest.raises(ValueError, match="options x and y"):
        tk.read(tmp_path / "a.csv")


@pytest.mark.parametrize("start", [0, 1_600_000_000])
def test_a_gps_log_with_no_header_is_not_taken_for_boxes(tmp_path, start):
    (tmp_path / "a.csv").write_text("".join(f"1,{start + i},10.0,50.0{i},12.5,90\n" for i in range(9)))
    with pytest.raises(ValueError, match="number them from 1"):
        tk.read(tmp_path / "a.csv")
