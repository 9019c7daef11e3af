"""What a file says about its own rows, times and coordinates."""

import json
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
from files import assert_same, drive, quietly, sizes

LOG = drive(6)
WEB_MAP = gpd.GeoDataFrame(geometry=[shapely.LineString([(1e6, 8e6), (1.001e6, 8e6)])], crs=3857)


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ({"visible": ["TRUE", "FALSE"]}, [0]),
        ({"visible": [True, True], "algorithm-marked-outlier": [None, True]}, [0, 1]),
        ({"manually_marked_outlier": ["true", ""]}, [1]),
    ],
)
def test_movebank_marks_outliers(flags, kept):
    table = LOG.rename(columns={"lon": "location-long", "lat": "location-lat"})
    found = quietly(table.assign(**{name: values * 3 for name, values in flags.items()}))
    assert_same(found, tk.read(LOG[np.isin(np.arange(6) % 2, kept)]))


def test_a_flag_counts_in_any_table_unless_it_is_on_every_row():
    assert tk.info(LOG.assign(valid=[1, 0, 1, 1, 0, 1])).left_out == {"rows that the file marks as not to be used": 2}
    assert_same(tk.read(LOG.assign(valid=0)), tk.read(LOG))


def test_a_column_called_visible_is_no_flag_in_any_table():
    assert_same(tk.read(LOG.assign(visible=[1, 0] * 3)), tk.read(LOG))


@pytest.mark.parametrize("mark", [0, -1, -9999])
def test_a_tracker_marks_an_unseen_point_by_its_position(mark):
    table = pd.DataFrame({"track": 1, "frame": range(20), "x": 500 + np.arange(20), "y": 400})
    dirty = table.copy()
    dirty.loc[8:14, ["x", "y"]] = mark
    assert_same(quietly(dirty), tk.read(table.drop(range(8, 15))))
    assert quietly(dirty).pixels


def test_a_track_may_lead_through_the_corner():
    table = pd.DataFrame({"track": 1, "frame": range(20), "x": np.arange(-5, 15), "y": np.arange(-5, 15)})
    assert tk.read(table).counts.tolist() == [20]


def test_stanford_drone_marks_boxes_that_are_out_of_view(tmp_path):
    rows = (f'7 {100 + i} 200 {120 + i} 230 {i} {int(i > 3)} 1 1 "Biker"\n' for i in range(6))
    trips = quietly(written(tmp_path, "annotations.txt", "".join(rows)))
    assert (sizes(trips), trips.points[-1].tolist(), trips.times[-1]) == ({"7": 4}, [113, 230], 3)


BOXES = {
    "mot": lambda frame, id, x, y: (frame, id, x, y, 200, 300),
    "mot-corners": lambda frame, id, x, y: (frame, id, x, y, x + 200, y + 300),
    "mot-id-first": lambda frame, id, x, y: (id, frame, x, y, 200, 300),
}


@pytest.mark.parametrize("layout", BOXES)
def test_one_layout_of_boxes_is_not_taken_for_another(tmp_path, layout):
    rows = [BOXES[layout](frame, id, 50 * id + 4 * frame, 70 * id) for frame in range(1, 9) for id in (1, 2)]
    path = written(tmp_path, "a.txt", "".join(",".join(map(str, row)) + ",1,-1,-1,-1\n" for row in rows))
    if layout != "mot":
        with pytest.raises(ValueError, match=f"{layout} .*option layout"):
            tk.read(path)
    trips = tk.read(path, layout=None if layout == "mot" else layout)
    assert (sizes(trips), trips[1].points[0].tolist()) == ({"1": 8, "2": 8}, [204, 440])


def test_a_header_tells_the_id_of_a_box_from_its_frame(tmp_path):
    text = "id,frame,bb_left,bb_top,bb_width,bb_height\n7,1,500,50,20,40\n7,2,504,50,20,40\n"
    assert sizes(tk.read(written(tmp_path, "a.csv", text))) == {"7": 2}


def test_tracks_by_frame_are_pixels_unless_they_lie_about_the_origin():
    table = pd.DataFrame({"track": 1, "frame": range(4), "x": [500, 510, 520, 530], "y": 400})
    others = (table.assign(y=-400), table.rename(columns={"frame": "t"}))
    assert [tk.read(rows).pixels for rows in (table, *others)] == [True, False, False]


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
def test_the_system_in_arrow_metadata(tmp_path, encoding):
    table = pa.table(WEB_MAP.to_arrow(geometry_encoding=encoding))
    pq.write_table(table.replace_schema_metadata(None), tmp_path / "field.parquet")
    WEB_MAP.to_parquet(tmp_path / "geo.parquet", geometry_encoding=encoding)
    for source in (table, pl.from_arrow(table), tmp_path / "field.parquet", pq.read_table(tmp_path / "geo.parquet")):
        assert tk.read(source).crs == "EPSG:3857"


def test_a_second_column_of_geometry_has_its_own_system(tmp_path):
    frame = WEB_MAP.to_crs(4326).assign(projected=WEB_MAP.geometry)
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (frame, tmp_path / "a.parquet"):
        assert [tk.read(source, geometry=name).crs for name in (None, "projected")] == ["EPSG:4326", "EPSG:3857"]


def test_polygons_in_an_arrow_table_are_no_routes():
    areas = gpd.GeoDataFrame(geometry=[shapely.box(10, 50, 10.1, 50.1)], crs=4326)
    with pytest.raises(ValueError, match="holds polygons"):
        tk.read(pa.table(areas.to_arrow(geometry_encoding="geoarrow")))


def test_the_times_of_mf_json_may_count_milliseconds(tmp_path):
    line = {"type": "LineString", "coordinates": [[5.1, 50.2], [5.101, 50.2]]}
    feature = {"type": "Feature", "geometry": line, "properties": {"datetimes": [1649840400000, 1649840410000]}}
    assert tk.read(written(tmp_path, "a.json", json.dumps(feature))).times.tolist() == [1649840400000, 1649840410000]


@pytest.mark.parametrize("odd", [None, [5.1], ["5.1", "50.2"], [5.1, None]])
def test_a_bad_position_drops_no_line_of_geojson(tmp_path, odd):
    lines = {"type": "MultiLineString", "coordinates": [[[5.1, 50.2], [5.2, 50.2]], [[5.3, 50.2], odd]]}
    with pytest.raises(ValueError, match="feature 1 has a position"):
        tk.read(written(tmp_path, "a.geojson", json.dumps({"type": "Feature", "geometry": lines, "properties": {}})))


def kml(name, *links):
    line = (
        f"<Placemark><name>{name}</name><LineString><coordinates>12, 55 12.1,55</coordinates></LineString></Placemark>"
    )
    return (
        f"<kml>{line}{''.join(f'<NetworkLink><Link><href>{link}</href></Link></NetworkLink>' for link in links)}</kml>"
    )


def test_links_are_followed_within_a_kmz_and_no_further(tmp_path):
    outside = written(tmp_path, "outside.kml", kml("outside"))
    with zipfile.ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr("files/day one.kml", kml("one", "two.kml", "../doc.kml"))
        archive.writestr("files/two.kml", kml("two"))
        archive.writestr("doc.kml", kml("main", "files/day%20one.kml", "outside.kml", "../outside.kml", outside))
    found = tk.info(tmp_path / "a.kmz")
    assert (found.trajectories.ids.tolist(), found.left_out) == (["main", "one", "two"], {"links to other files": 3})


def test_a_transition_is_part_of_no_activity(tmp_path):
    def lap(lon):
        place = f"<LatitudeDegrees>50</LatitudeDegrees><LongitudeDegrees>{lon}</LongitudeDegrees>"
        return f"<Track>{f'<Trackpoint><Position>{place}</Position></Trackpoint>' * 2}</Track>"

    sports = (
        f"<FirstSport><Activity><Id>swim</Id><Lap>{lap(1)}</Lap></Activity></FirstSport>"
        f"<NextSport><Transition>{lap(2)}</Transition><Activity><Id>ride</Id><Lap>{lap(3)}</Lap></Activity></NextSport>"
    )
    found = tk.info(written(tmp_path, "a.tcx", f"<TrainingCenterDatabase>{sports}</TrainingCenterDatabase>"))
    assert (found.trajectories.points[:, 0].tolist(), found.left_out) == ([1, 1, 3, 3], {"fixes between two sports": 2})


def test_a_gpx_point_with_no_fix_is_no_place(tmp_path):
    points = (f'<trkpt lon="1{i}" lat="50"><fix>{fix}</fix></trkpt>' for i, fix in enumerate(["none", "3d", "2d"]))
    path = written(tmp_path, "a.gpx", f"<gpx><trk><trkseg>{''.join(points)}</trkseg></trk></gpx>")
    assert quietly(path).points[:, 0].tolist() == [11, 12]


def moving(table, zone):
    with warnings.catch_warnings(action="ignore"):
        import movingpandas

        local = table.assign(time=table.time.dt.tz_localize("UTC").dt.tz_convert(zone))
        return movingpandas.Trajectory(local, "a", t="time", x="lon", y="lat", crs=4326)


def test_movingpandas_keeps_local_times_and_their_zone():
    assert_same(tk.read(moving(LOG, "Asia/Tokyo")), tk.read(LOG))
    autumn = LOG.assign(time=pd.date_range("2021-10-31 00:20", periods=6, freq="17min"))
    with pytest.raises(ValueError, match="an hour comes twice"):
        tk.read(moving(autumn, "Europe/Berlin"))


@pytest.mark.parametrize("as_dates", [False, True])
def test_a_workbook_may_count_its_days_from_1904(tmp_path, as_dates):
    book = openpyxl.Workbook()
    book.epoch = pd.Timestamp("1904-01-01").to_pydatetime()
    table = LOG if as_dates else LOG.assign(time=(LOG.time - book.epoch) / pd.Timedelta(days=1))
    for row in (table.columns, *table.itertuples(index=False)):
        book.active.append(list(row))
    book.save(tmp_path / "a.xlsx")
    assert_same(tk.read(tmp_path / "a.xlsx"), tk.read(LOG), atol=1e-12)
