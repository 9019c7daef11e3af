"""Objects that share an id, or have none that is known."""

import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from files import METRES_A_DEGREE, assert_same, drive, joined, quietly, sizes

# They overlap for ten minutes of a long day, and never report at the same moment.
PEOPLE = joined(drive(2000, name="ann"), drive(60, name="bo", start=5003, lon=-73.99, lat=41.15))


def cases(name, count=3, frames=lambda case: np.arange(20)):
    """Two tracks in each, which are numbered 1 and 2."""
    rows = [
        {name: case, "track_id": track, "frame": frame, "x": 100.0 * case + 7 * i, "y": 300.0 * track + 90 * case}
        for case in range(1, count + 1)
        for track in (1, 2)
        for i, frame in enumerate(frames(case))
    ]
    return pd.DataFrame(rows)


@pytest.mark.parametrize("name", ["uid", "individual", "Fahrzeug", "serial", "collar"])
@pytest.mark.parametrize("order", ["vehicle", "time"])
def test_a_column_that_parts_interleaved_objects_is_the_id(name, order):
    found = tk.info(
        PEOPLE.sort_values(order, kind="stable")
        .rename(columns={"vehicle": name})
        .assign(speed=3, hour=PEOPLE.time.dt.hour)
    )
    assert found.columns["id"] == name
    assert_same(found.trajectories, tk.read(PEOPLE))


def test_columns_that_part_them_differently_are_named():
    table = PEOPLE.rename(columns={"vehicle": "who"}).assign(outing=np.repeat(["x", "y", "z"], [1500, 500, 60]))
    with pytest.raises(ValueError, match='"who" or "outing" may be one'):
        tk.read(table)


def test_what_changes_along_one_log_parts_nothing(rng):
    for speed in (0, 1, 20):
        log = drive(500, speed=speed).drop(columns="vehicle")
        log[["lon", "lat"]] += rng.normal(0, 10, (500, 2)) / METRES_A_DEGREE
        extras = {"signal": rng.integers(3, size=500), "state": np.arange(500) // 40 % 2, "minute": log.time.dt.minute}
        assert tk.read(log.assign(**extras)).counts.tolist() == [500]


@pytest.mark.parametrize("name", ["case_id", "recordingId", "scene", "Aufnahme"])
@pytest.mark.parametrize("frames", [lambda case: np.arange(20), lambda case: 1000 * case + np.arange(20)])
@pytest.mark.parametrize("count", [2, 40])
def test_ids_that_start_again_are_not_merged(name, frames, count):
    expected = {f"{case}/{track}": 20 for case in range(1, count + 1) for track in (1, 2)}
    table = cases(name, count, frames)
    assert sizes(quietly(table)) == sizes(quietly(table, id="track_id")) == expected


def test_a_trip_that_runs_on_into_the_next_recording_stays_one():
    table = drive(column="trip_id")
    assert_same(tk.read(table.assign(recording=np.arange(60) // 20)), tk.read(table))


def test_a_herd_that_reports_in_turn_is_not_one_animal():
    herd = [drive(50, name=i, start=900 * i, interval=3600, speed=0.05, lon=-74 + 0.002 * i) for i in range(4)]
    with pytest.raises(ValueError, match='"Tier" may be one'):
        tk.read(joined(*herd).sort_values("time").rename(columns={"vehicle": "Tier"}))


def test_ids_that_start_again_with_no_column_to_show_it_are_refused():
    table = cases("case").drop(columns="case")
    for rows in (table, table.sort_values("frame", kind="stable")):
        with pytest.raises(ValueError, match="'1' leap back and forth"):
            tk.read(rows)
        assert tk.read(rows, drop_jumps=False).counts.tolist() == [60, 60]


@pytest.mark.parametrize("loop", [False, True])
def test_a_trip_of_a_timetable_is_one_for_each_day(loop):
    one = drive(column="trip_id", name="7a")
    one["lat"] = np.minimum(one.lat, one.lat[::-1].to_numpy()) if loop else one.lat
    table = joined(*(one.assign(time=one.time + pd.Timedelta(days=day), day=20210313 + day) for day in range(3)))
    assert sizes(quietly(table.drop(columns="day"))) == {"7a#1": 60, "7a#2": 60, "7a#3": 60}
    assert list(sizes(tk.read(table.rename(columns={"day": "service_date"})))) == [f"2021031{d}/7a" for d in "345"]


def test_a_trip_number_that_comes_again_elsewhere_is_another_trip():
    table = joined(drive(column="trip_id"), drive(column="trip_id", start=100_000, lon=-73.8))
    assert sizes(quietly(table)) == {"a#1": 60, "a#2": 60}


def test_a_trip_that_goes_on_after_a_night_stays_one():
    first = drive(column="trip_id")
    assert len(tk.read(joined(first, drive(column="trip_id", start=40_000, lat=first.lat.iloc[-1])))) == 1


def test_ids_are_not_filled_down_across_objects_that_take_turns():
    table = joined(drive(name="a"), drive(name="b", start=45, lon=-73.9)).sort_values("time")
    table.loc[table.vehicle.duplicated(), "vehicle"] = None
    with pytest.raises(ValueError, match=r'"vehicle" is blank .* fill in the id on every row'):
        tk.read(table)


def test_two_objects_under_one_id_are_refused_unless_they_are_a_trifle():
    two = joined(drive(), drive(start=5, lon=-73))
    with pytest.raises(ValueError, match="'a' leap back and forth"):
        tk.read(two)
    assert tk.read(two, drop_jumps=False).counts.tolist() == [120]
    found = tk.info(joined(two, drive(20_000, name="b")))
    assert set(found.trajectories[0].points[1:-1, 0]) < {-74, -73}
    assert found.left_out["fixes that leap back and forth"] > 55
