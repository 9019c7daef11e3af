"""Columns whose names or neighbours mislead."""

import json

import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from files import assert_same, drive, joined, quietly, sizes

TWO = joined(drive(name="a", interval=600), drive(name="b", interval=600, lon=-73.9))
TWO["time"] += pd.Timedelta(hours=10)
CLEAN = tk.read(TWO)
ROAD = "LINESTRING (10 50, 10.1 50.1)"


@pytest.fixture(params=["frame", "csv"])
def read(request, tmp_path):
    def read_table(table, **options):
        table.to_csv(tmp_path / "a.csv", index=False)
        return tk.read(table if request.param == "frame" else tmp_path / "a.csv", **options)

    return read_table


@pytest.mark.parametrize(
    "extra",
    [
        {"road": ROAD},
        {"bbox": "[[1, 2], [300, 400]]"},
        {"geometry": ""},
        {"origin": "POINT (1 2)", "goal": "POINT (3 4)"},
        {"path": [["home", "work"]] * 120},
        {"trip_id": ""},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_another_column_does_not_displace_the_fixes(read, extra):
    assert_same(read(TWO.assign(**extra)), CLEAN)


def test_a_line_beside_its_starting_point_is_the_trip(read):
    lines = [f"LINESTRING (10 50, 10.1 50.{i})" for i in range(4)]
    trips = pd.DataFrame({"trip": list("abcd"), "lon": 10.0, "lat": 50.0, "route": lines})
    assert sizes(read(trips)) == dict.fromkeys("abcd", 2)
    with pytest.raises(ValueError, match="a row may be a fix, or a trip"):
        read(trips.drop(columns="trip").assign(taxi="t"))


@pytest.mark.parametrize("name", ["elephant", "sat_id", "candidate", "source_id", "hex"])
def test_two_objects_are_never_taken_for_one_log(read, name):
    with pytest.warns(UserWarning, match=f'took "{name}" for an id'):
        assert_same(read(TWO.rename(columns={"vehicle": name})), CLEAN)


@pytest.mark.parametrize("place", [1, 4])
def test_source_id_beside_row_numbers_is_the_id(read, place):
    table = TWO.drop(columns="vehicle")
    table.insert(0, "id", range(120))
    table.insert(place, "source_id", TWO.vehicle)
    assert_same(read(table), CLEAN)


@pytest.mark.parametrize("name", ["id", "voyage", "mmsi"])
def test_merged_cells_are_filled_down(tmp_path, name):
    TWO.rename(columns={"vehicle": name}).set_index([name, "time"]).to_excel(tmp_path / "a.xlsx")
    pd.read_excel(tmp_path / "a.xlsx", engine="openpyxl").to_csv(tmp_path / "a.csv", index=False)
    for path in tmp_path.iterdir():
        assert_same(tk.read(path), CLEAN, atol=1e-12)


def test_two_levels_of_merged_cells(tmp_path):
    TWO.assign(trip=np.repeat([1, 1, 2], [60, 30, 30])).set_index(["vehicle", "trip", "time"]).to_excel(
        tmp_path / "a.xlsx"
    )
    assert sizes(tk.read(tmp_path / "a.xlsx")) == {"a/1": 60, "b/1": 30, "b/2": 30}


def test_an_id_that_counts_rows_or_points_and_an_odometer_name_no_trajectory(read):
    log = drive().drop(columns="vehicle")
    assert (
        len(read(log.assign(id=[*range(30), *range(29, 59)])))
        == len(read(log.assign(**{"Trip (km)": log.index // 2})))
        == 1
    )
    with pytest.raises(ValueError, match='"stork" may be one'):
        read(joined(log, log.assign(lon=-73)).assign(stork=np.repeat(["a", "b"], 60), id=[*range(60)] * 2))
    with pytest.raises(ValueError, match='"track" may be one'):
        read(TWO.drop(columns="vehicle").assign(track=np.repeat([1.1, 1.2], 60)))


def test_a_track_that_points_along_the_way_is_a_heading(read):
    east = drive(speed=0).drop(columns="vehicle").assign(lon=-74 + np.arange(60) / 500)
    assert read(east.assign(track=np.tile([88, 89, 90, 91], 15))).counts.tolist() == [60]
    assert read(east.assign(track=np.repeat([88, 89, 90, 91], 15))).counts.tolist() == [15] * 4
    interleaved = TWO.rename(columns={"vehicle": "track"}).replace({"a": "1", "b": "90"}).sort_values("time")
    assert sizes(read(interleaved)) == {"1": 60, "90": 60}


def test_headings_do_not_pass_for_ids_beside_an_unknown_one(read, rng):
    with pytest.raises(ValueError, match='"hex" may be one'):
        read(
            joined(drive(), drive(name="b", lon=-73))
            .rename(columns={"vehicle": "hex"})
            .assign(track=rng.integers(50, 60, 120))
        )


TIMES = {
    "any name": lambda times: {"Zeit": times},
    "day and hour": lambda times: {"Date": times.dt.date, "Hour": times.dt.time},
    "other names": lambda times: {"Tag": times.dt.strftime("%d.%m.%Y"), "Uhrzeit": times.dt.strftime("%H:%M")},
    "beside a day": lambda times: {"date": times.dt.date, "seen": times},
    "beside measures": lambda times: {"seen": times, "T (°C)": times.dt.minute, "wait_time": times.dt.minute},
    "beside a pace": lambda times: {"date": times, "pace": times.dt.strftime("5:%M")},
    "weekday first": lambda times: {"time": times.dt.strftime("%a %m/%d/%Y %H:%M")},
    "hour first": lambda times: {"time": times.dt.strftime("%H:%M:%S %m/%d/%Y")},
    "dashes": lambda times: {"time": times.dt.strftime("%Y-%m-%d %H-%M-%S")},
    "camera": lambda times: {"time": times.dt.strftime("%Y:%m:%d %H:%M:%S")},
    "file name": lambda times: {"time": times.dt.strftime("%Y%m%d_%H%M%S")},
    "digits to the minute": lambda times: {"time": times.dt.strftime("%Y%m%d%H%M").astype(int)},
    "digits": lambda times: {"time": times.dt.strftime("%Y%m%d%H%M%S").astype(int)},
    "spreadsheet days": lambda times: {"time": ((times - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)).round(8)},
}


@pytest.mark.parametrize("name", TIMES)
def test_times_are_known_by_what_they_hold(read, name):
    table = TWO.drop(columns="time").assign(**TIMES[name](TWO.time))
    assert_same(read(table.iloc[[*range(59, -1, -1), *range(119, 59, -1)]]), CLEAN)


def test_a_date_is_not_ignored_beside_a_duration_or_a_count():
    table = TWO.assign(date=TWO.time.dt.normalize(), time=TWO.time - TWO.time.dt.normalize())
    assert_same(tk.read(table), CLEAN)
    local = TWO.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    assert_same(tk.read(TWO.assign(date=local.dt.normalize(), time=local.dt.time)), CLEAN)
    with pytest.raises(ValueError, match="not a time of day and a whole date"):
        tk.read(table.assign(time=10_000_000 + table.time.dt.seconds * 800))


def test_two_columns_can_be_named_for_the_time(read):
    table = TWO.drop(columns="time").assign(d=TWO.time.dt.date, due=TWO.time.dt.date, h=TWO.time.dt.time)
    assert_same(read(table, time="d,h"), CLEAN)


def test_seconds_that_are_as_large_as_spreadsheet_days_stay_numbers(read, rng):
    for seconds in (44_000 + np.arange(120) / 30, 44_000 + np.arange(120) / 100, 44_000 + rng.random(120).cumsum()):
        assert read(TWO.assign(time=seconds)).times.dtype == float


def test_heights_and_another_datum_change_no_row(read):
    table = TWO.rename(columns={"lon": "x", "lat": "y"}).assign(z=[5, np.nan] * 60)
    assert_same(read(table, crs="lonlat"), CLEAN)
    nowhere = joined(TWO, drive(1, lon=181, lat=91))
    assert np.array_equal(quietly(nowhere, crs="EPSG:4269").points, CLEAN.points)


@pytest.mark.parametrize("rows", [[70], [3, 5], list(range(60, 120)), [118]])
def test_a_quote_that_is_never_closed_swallows_no_row(tmp_path, rows):
    lines = TWO.assign(name="JOE").to_csv(index=False).splitlines()
    for row in rows:
        lines[row + 1] = lines[row + 1].replace("JOE", '"BIG JOE')
    (tmp_path / "a.csv").write_text("\n".join(lines))
    assert_same(tk.read(tmp_path / "a.csv"), CLEAN)
    lines[2] = lines[2].replace("JOE", '"JOE, JR"')
    (tmp_path / "a.csv").write_text("\n".join(lines))
    with pytest.raises(ValueError, match=f"line {rows[0] + 2} opens a quote"):
        tk.read(tmp_path / "a.csv")


def test_a_cell_may_have_several_lines_or_inches(read):
    assert_same(read(TWO.assign(note=["first line\nsecond, line, of, an, address", '5" of rain'] * 60)), CLEAN)


def test_a_long_list_of_times_goes_with_its_line(read):
    log = drive(8000, speed=1)
    cells = {"times": log.time.astype(str).tolist(), "polyline": log[["lon", "lat"]].to_numpy().tolist()}
    assert_same(
        read(pd.DataFrame([{name: json.dumps(cell) for name, cell in cells.items()} | {"id": "a"}])), tk.read(log)
    )
    with pytest.warns(UserWarning, match="1 list of times of the wrong length"):
        assert read(pd.DataFrame([{"times": "[1, 2, 3]", "wkt": ROAD}])).times is None


def test_a_weekday_does_not_put_the_day_first(read):
    table = drive(2).assign(time=["Fri 03/12/2021 23:50", "Sat 03/13/2021 00:10"])
    assert read(table).times.astype("M8[m]").astype(str).tolist() == ["2021-03-12T23:50", "2021-03-13T00:10"]


def test_frames_and_seconds_stay_numbers_beside_the_day_of_each_track(read):
    table = pd.DataFrame({"track": [1, 1, 2, 2], "date": np.repeat(["2021-03-13", "2021-03-14"], 2), "x": 500, "y": 0})
    assert read(table.assign(frame=[1, 0, 0, 1])).times.tolist() == [0, 1, 0, 1]
    assert read(table.assign(time=[0, 1800, 0, 300])).times.tolist() == [0, 1800, 0, 300]


@pytest.mark.parametrize("last", ["14/01/2021 00:00:05", "14/1/2021 0:00:05", "14/01/2021 00:00:05.0"])
def test_dates_of_one_width_or_several_read_alike(tmp_path, last):
    (tmp_path / "a.csv").write_text(f"time,lon,lat\n13/01/2021 23:59:55,5W,50S\n{last},5.001W,50.001S\n")
    trips = tk.read(tmp_path / "a.csv")
    assert trips.times.astype("M8[s]").astype(str).tolist() == ["2021-01-13T23:59:55", "2021-01-14T00:00:05"]
    assert trips.points.tolist() == [[-5, -50], [-5.001, -50.001]]
