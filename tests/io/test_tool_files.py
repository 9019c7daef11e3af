"""Files as trackers, feeds and devices write them."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pynmea2
import pytest

import trajkit as tk

FOLDER = Path(__file__).parents[1] / "cases/tools"
CASES = list(csv.DictReader((FOLDER / "expected.tsv").read_text().splitlines(), delimiter="\t"))
OPTIONS = {"padded_spaces.txt": {"time": 1, "id": 2, "x": 3, "y": 4}, "ngsim.csv": {"x": "Local_X"}}
WAY = [[5.1, 50.2], [5.101, 50.2005], [5.102, 50.201]]
TIMES = [f"2022-04-13T09:00:{second}0Z" for second in range(3)]


def info(tmp_path, name, text, **options):
    (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text))
    return tk.info(tmp_path / name, **options)


def table(header, extra=""):
    return "\n".join([header, *(f"{time},{x},{y}{extra}" for time, (x, y) in zip(TIMES, WAY, strict=True))])


def assert_is_the_way(trips, copies=1):
    np.testing.assert_allclose(trips.points, WAY * copies, atol=1e-6, rtol=0)
    assert trips.times.tolist() == [np.datetime64(time[:-1], "us").item() for time in TIMES] * copies


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_file_gives_what_it_holds(case):
    trips = tk.read(FOLDER / case["file"], **OPTIONS.get(case["file"], {}))
    assert (len(trips), len(trips.points)) == (int(case["trips"]), int(case["fixes"]))
    first = [float(case["first_x"] or 110), float(case["first_y"] or 240)]
    assert trips.points[0].tolist() == pytest.approx(first, abs=1e-6)
    assert not case["first_time"] or trips.times[0] == np.datetime64(case["first_time"])
    if case["first_x"] == "5.1":
        np.testing.assert_allclose(trips.points[:3], WAY, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    "names",
    ["gnssLon,gnssLat", "GPS_Longitude_DD,GPS_Latitude_DD", "decimalLongitude,decimalLatitude", "poslon,poslat"],
)
def test_longitude_and_latitude_are_known_by_their_words(tmp_path, names):
    assert_is_the_way(info(tmp_path, "a.csv", table(f"time,{names},home_lon,home_lat", ",1,2")).trajectories)


@pytest.mark.parametrize("names", ["posX,posY", "xCenter,yCenter", "x_px,y_px", "odom.pose.x,odom.pose.y", "cx,cy"])
def test_x_and_y_are_known_by_their_words(tmp_path, names):
    text = table(f"time,{names},xVelocity,yVelocity,lonVelocity,latVelocity,name_x,name_y", ",1,2,3,4,5,6")
    assert_is_the_way(info(tmp_path, "a.csv", text, crs="planar").trajectories)


@pytest.mark.parametrize("header", ["time,pickup_lon,pickup_lat", "time,vx,vy", "time,gps_lon,home_lat"])
def test_other_things_are_not_taken_for_the_position(tmp_path, header):
    with pytest.raises(ValueError, match="name yours with the options x and y"):
        info(tmp_path, "a.csv", table(header))


def test_places_beside_a_log_are_not_a_trajectory(tmp_path):
    (tmp_path / "depots.csv").write_text("depot,depot_lon,depot_lat\na,5,50\nb,6,51\n")
    (tmp_path / "log.csv").write_text(table("time,lon,lat,sourcemmsi", ",2270"))
    assert tk.info(tmp_path).trajectories.ids.tolist() == ["2270"]


def test_where_several_could_be_meant_it_asks_briefly(tmp_path):
    with pytest.raises(ValueError, match='"Local_X" and "Global_X" could each be the x'):
        tk.read(FOLDER / "ngsim.csv")
    with pytest.raises(ValueError, match=r'"x" \(number 11\) and 19 more could each be the x'):
        info(tmp_path, "a.csv", "x,y," * 25 + "\n" + "1,2," * 25)


@pytest.mark.parametrize(("name", "order"), [("LatLng", -1), ("lon_lat", 1)])
def test_the_name_of_a_pair_gives_its_order(tmp_path, name, order):
    rows = [f'{time},"({place[::order][0]}, {place[::order][1]})"' for time, place in zip(TIMES, WAY, strict=True)]
    assert_is_the_way(info(tmp_path, "a.csv", "\n".join([f"time,{name}", *rows, f"{TIMES[2]},"])).trajectories)


@pytest.mark.parametrize("name", ["trackmate_four_headers", "units_row", "deeplabcut"])
def test_deep_headers_read_the_same_in_a_workbook(tmp_path, name):
    pd.read_csv(FOLDER / f"{name}.csv", header=None).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    np.testing.assert_array_equal(tk.read(tmp_path / "a.xlsx").points, tk.read(FOLDER / f"{name}.csv").points)


@pytest.mark.parametrize(("name", "ending"), [("padded_spaces.txt", "  \n"), ("comment_header_commas.csv", ",\n")])
def test_rows_may_end_in_their_separator(tmp_path, name, ending):
    found = info(tmp_path, name, (FOLDER / name).read_text().replace("\n", ending), **OPTIONS.get(name, {}))
    np.testing.assert_array_equal(found.trajectories.points, tk.read(FOLDER / name, **OPTIONS.get(name, {})).points)


def test_each_body_part_of_each_animal_is_a_trajectory(tmp_path):
    head = "scorer,n,n,n,n,n,n\nindividuals,a,a,a,a,b,b\nbodyparts,nose,nose,tail,tail,nose,nose\ncoords,x,y,x,y,x,y\n"
    trips = info(tmp_path, "a.csv", head + "0,100,200,300,400,,\n1,101,201,301,401,500,600\n").trajectories
    assert (trips.ids.tolist(), trips.counts.tolist(), trips.pixels) == (
        ["a/nose", "a/tail", "b/nose"],
        [2, 2, 1],
        True,
    )
    assert trips[1].points.tolist() == [[300, 400], [301, 401]]


FIXES = [{"time": time, "gps": {"lat": y, "lng": x}} for time, (x, y) in zip(TIMES, WAY, strict=True)]


@pytest.mark.parametrize(
    ("name", "held", "copies"),
    [
        ("a.json", {"data": {"updated": TIMES[0], "points": FIXES, "tags": ["a"]}}, 1),
        ("a.jsonl", "\n".join(map(json.dumps, FIXES)), 1),
        ("a.json", [{"trip_id": 7, "points": FIXES}, {"trip_id": 8, "points": FIXES}], 2),
        ("a.json", [{"points": FIXES}, {"points": FIXES}], 2),
        ("a.json", [FIXES, FIXES], 2),
        ("a.json", [{"id": n, "timestamp": 0, "fixes": [{"id": i} | FIXES[i] for i in range(3)]} for n in "ab"], 2),
        ("a.json", [{"time": fix["time"], "buses": [{"bus_id": n} | fix["gps"] for n in "ab"]} for fix in FIXES], 2),
        ("a.json", [{"time": TIMES[i], "at": {"type": "Point", "coordinates": WAY[i]}} for i in range(3)], 1),
    ],
)
def test_records_are_found_at_any_depth(tmp_path, name, held, copies):
    trips = info(tmp_path, name, held).trajectories
    assert len(trips) == copies
    assert_is_the_way(trips, copies)


def test_two_lists_of_positions_are_not_mixed(tmp_path):
    held = {"waypoints": [{"lat": 1, "lon": 2}], "track": FIXES}
    with pytest.raises(ValueError, match="each of waypoints, track; choose one with the option layer"):
        info(tmp_path, "a.json", held)
    assert_is_the_way(info(tmp_path, "a.json", held, layer="track").trajectories)


def test_the_timeline_of_an_iphone_counts_minutes_from_its_start(tmp_path):
    path = [{"point": f"geo:{y},{x}", "durationMinutesOffsetFromStartTime": str(2 * i)} for i, (x, y) in enumerate(WAY)]
    held = [{"visit": {}}, {"startTime": "2022-04-13T11:00:00.000+02:00", "timelinePath": path}]
    trips = info(tmp_path, "location-history.json", held).trajectories
    assert (trips.points.tolist(), trips.times[2]) == (WAY, np.datetime64("2022-04-13T09:04"))


@pytest.mark.parametrize("opening", ["[", '{"a":', '{"type":"Feature","coordinates":'])
def test_json_that_is_nested_without_end_is_refused(tmp_path, opening):
    with pytest.raises(ValueError, match=r"nested too deep|recursion"):
        info(tmp_path, "a.json", opening * 100_000)


def sentence(body):
    return f"${body}*{pynmea2.NMEASentence.checksum(body):02X}"


def test_nmea_leaves_out_what_has_no_fix_or_is_damaged(tmp_path):
    good = [sentence(f"GNRMC,23595{i}.5,A,3330.0{i}0,S,07030.000,W,1,2,311221,,,A,V") for i in range(3)]
    lines = [sentence("GNRMC,235940,V,,,,,,,311221,,,N"), *good, good[0].replace("33", "34"), good[0][:30]]
    found = info(tmp_path, "gps.log", "\n".join(f"12:00 {line}" for line in lines))
    np.testing.assert_allclose(found.trajectories.points[:, ::-1], [(-33.5 - i / 6000, -70.5) for i in range(3)])
    assert found.trajectories.times[0] == np.datetime64("2021-12-31T23:59:50.5")
    assert found.left_out == {"rows with no position": 1, "damaged lines": 2}


def test_logs_with_no_date_on_each_line_pass_midnight(tmp_path):
    clock = ["235950", "000000", "000010"]
    gga = [sentence(f"GPGGA,{time},5012.0{i}0,N,00506.000,E,1,8,1,9,M,4,M,,") for i, time in enumerate(clock)]
    igc = ["HFDTEDATE:311221,01", *(f"B{time}50120{i}0N00506000EA0050000510" for i, time in enumerate(clock))]
    for name, lines in (("a.nmea", gga), ("a.IGC", [*igc, "B0000200000000N00000000EV0000000000"])):
        trips = info(tmp_path, name, "\r\n".join(lines)).trajectories
        assert np.diff(trips.times).astype("m8[s]").astype(int).tolist() == [10, 10]
        assert (np.diff(trips.points[:, 1]) > 0).all()
    assert trips.times[2] == np.datetime64("2022-01-01T00:00:10")


def test_gga_takes_its_date_from_a_rare_rmc(tmp_path):
    lines = [f"GPGGA,{time},5012.000,N,00506.000,E,1,8,1,9,M,4,M,," for time in ("235950", "000000", "000010")]
    lines.append("GPRMC,000010,A,5012.000,N,00506.000,E,1,2,010122,,")
    times = info(tmp_path, "a.nmea", "\n".join(map(sentence, lines))).trajectories.times
    assert (len(times), times[0]) == (3, np.datetime64("2021-12-31T23:59:50"))


@pytest.mark.parametrize(
    ("header", "extra"), [("time,lon,lat,lon_dir,lat_dir", ",W,S"), ("time,Longitude (W),Latitude (°S)", "")]
)
def test_hemispheres_in_columns_or_names_are_heeded(tmp_path, header, extra):
    assert (-info(tmp_path, "a.csv", table(header, extra)).trajectories.points).tolist() == WAY


def test_the_start_of_a_trip_is_not_the_time_of_its_fixes(tmp_path):
    text = table("vehicle.timestamp,lon,lat,vehicle.trip.start_time", ",08:00:00")
    assert_is_the_way(info(tmp_path, "a.csv", text).trajectories)


def test_timed_points_beat_the_lines_that_join_them(tmp_path):
    marks = [
        f"<Placemark><TimeStamp><when>{time}</when></TimeStamp><Point><coordinates>{x},{y}</coordinates></Point>"
        for time, (x, y) in zip(TIMES, WAY, strict=True)
    ]
    marks.append("<Placemark><LineString><coordinates>5.1,50.2 5.102,50.201</coordinates></LineString>")
    text = f"<kml><Folder>{'</Placemark>'.join(marks)}</Placemark></Folder></kml>"
    assert_is_the_way(info(tmp_path, "a.kml", text).trajectories)


def test_a_damaged_fit_file_is_refused(tmp_path):
    whole = (FOLDER / "ride.fit").read_bytes()
    for data in (whole[:-9], whole[:60] + b"x" + whole[61:], b"time,lon,lat\n" * 9):
        (tmp_path / "a.fit").write_bytes(data)
        with pytest.raises(ValueError, match="cut short or damaged"):
            tk.read(tmp_path / "a.fit")


def test_timed_placemarks_go_by_their_names_if_those_repeat(tmp_path):
    marks = (
        f"<Placemark><name>{name}</name><TimeStamp><when>{time}</when></TimeStamp>"
        f"<Point><coordinates>{x},{y},0</coordinates></Point></Placemark>"
        for time, (x, y) in zip(TIMES, WAY, strict=True)
        for name in "ab"
    )
    trips = info(tmp_path, "a.kml", f"<kml><Folder>{''.join(marks)}</Folder></kml>").trajectories
    assert trips.ids.tolist() == ["a", "b"]
    assert_is_the_way(trips, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<?xml version="1.0"?>\n<fcd-export>\n<vehicle x="1" y="2"/>', "SUMO"),
        ('<?xml version="1.0"?>\n<gpx version="1.1">', "end its name in .gpx"),
        ("<!DOCTYPE html>\n<html>", "a web page"),
        (json.dumps([{"a": 1}]), "end its name in .json"),
        ("!AIVDM,1,1,,A,13u?etPv2;0n,0*23", "AIS that is not decoded"),
    ],
)
def test_the_error_says_what_a_file_seems_to_be(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"seems to be .*{message}"):
        info(tmp_path, "export.txt", text)
