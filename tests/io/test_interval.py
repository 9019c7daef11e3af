from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import trajkit as tk

LINES = ['"LINESTRING (0 500, 10 500, 20 500)"', '"LINESTRING (0 900, 10 900)"']
TIMES = np.array([0, 15, 30, 3600, 3615], "m8[s]") + np.datetime64("2024-05-13T08:00")
FIXES = "id,x,y,start_time,end_time\n" + "".join(
    f"{name},{x},500,2024-05-13 0{hour}:00:00,2024-05-13 23:00:00\n"
    for name, x, hour in [("a", 0, 8), ("b", 0, 9), ("a", 10, 8), ("b", 10, 9), ("a", 20, 8)]
)


def trip_rows(header, *cells):
    return "\n".join([f"{header},wkt", *map(",".join, zip(cells, LINES, strict=True))])


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="a.csv", **options):
        (tmp_path / name).write_text(text)
        return tk.info(tmp_path / name, **options).trajectories

    return read_text


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (trip_rows("timestamp", "2024-05-13T10:00:00+02:00", "2024-05-13T09:00:00Z"), {}),
        (trip_rows("end_time,Start Time", "2025-01-01 00:00,13.05.2024 08:00", ",13.05.2024 09:00"), {}),
        (trip_rows("date,time", "2024-05-13,08:00", "2024-05-13,09:00"), {}),
        (trip_rows("d,h", "2024-05-13,08:00", "2024-05-13,09:00"), {"time": "d,h"}),
        (FIXES, {}),
        (FIXES, {"interval": 15}),
        (FIXES, {"interval": timedelta(seconds=15)}),
        (FIXES.replace("b,", "a,"), {"id": "id,start_time", "split_gaps": False}),
        ("id,x,y,time\na,0,500,2024-05-13 08:00\na,10,500,\na,20,500,\nb,0,900,2024-05-13 09:00\nb,10,900,\n", {}),
    ],
)
def test_fixes_follow_their_start_at_the_interval(read, text, options):
    assert np.array_equal(read(text, **{"interval": "15s"} | options).times, TIMES)


def test_numbers_keep_their_unit(read):
    in_ms = read(trip_rows("when", "1715587200000", "1715590800000"), time="when", interval="15s")
    assert np.array_equal(in_ms.times, TIMES.astype("M8[ms]").astype(float))
    assert read(trip_rows("frame", "3", "100"), interval=2).times.tolist() == [3, 5, 7, 100, 102]


def test_with_no_start_times_count_from_0_and_a_lost_fix_takes_its_turn(read):
    points = "".join(f'<trkpt lon="{lon}" lat="50"/>' for lon in (8, 8.001, "", 8.003))
    for trips in (
        read("id,x,y\na,0,500\n,,\na,10,500\na,,\na,30,500\n", interval="0.5min"),
        read(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>", "a.gpx", interval="30s"),
    ):
        assert (trips.times / np.timedelta64(1, "s")).tolist() == [0, 30, 90]
    ends = read(trip_rows("end_time", "2024-05-13 08:00", "2024-05-13 09:00"), interval="1s")
    assert np.array_equal(ends.times, np.array([0, 1, 2, 0, 1], "m8[s]"))


def test_porto_has_an_interval_unless_another_is_given(read):
    text = trip_rows("CALL_TYPE,TIMESTAMP,MISSING_DATA", "A,1372636858,False", "B,1372637303,True")
    for options, seconds in (({}, 15), ({"interval": "1min"}, 60)):
        expected = [1372636858 + i * seconds for i in range(3)] + [np.nan] * 2
        np.testing.assert_array_equal(read(text, **options).times, expected)
    assert read(text, time="").times is None
    assert read(text.replace("13726", "")).times is None
    assert read(text).attributes["CALL_TYPE"].tolist() == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,x,y,time\na,0,500,2024-05-13 08:00\na,9,500,2024-05-13 08:01\n", {}, 'fixes of "a" differ in "time"'),
        (trip_rows("times", '"[1,2,3]"', '"[1,2]"'), {}, 'times of their own in "times"'),
        (trip_rows("frame", "3", "100"), {}, 'start times in "frame" are numbers whose unit is unknown'),
        (trip_rows("at", "3", "100"), {"time": "at", "interval": None}, "give the option interval too"),
        (FIXES, {"interval": "soon"}, "it must be a duration"),
        (FIXES, {"interval": 0}, "must be positive"),
        (FIXES, {"interval": "1e30d"}, "too short or too long"),
        (FIXES, {"join_files": True}, "cannot be given with join_files"),
    ],
)
def test_an_interval_that_cannot_apply_is_refused(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **{"interval": "15s"} | options)


def test_info_tells_where_the_times_are_from():
    table = pd.DataFrame({"x": [0, 10], "y": 500, "started_at": pd.Timestamp("2024-05-13 08:00")})
    assert tk.info(table, interval="15s").columns["time"] == "every 15s from started_at"
