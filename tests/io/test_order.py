"""Clocks that wrap, repeat or hold a placeholder, and rows that come newest first."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from files import METRES_A_DEGREE, assert_same, drive, joined, quietly


def trip(start, count=120, interval=60, closed=False):
    """An arc, or a whole circle, of 3 km radius."""
    angles = np.linspace(0, (2 if closed else 1) * np.pi, count)
    lon, lat = np.array([np.cos(angles), np.sin(angles)]) * 3000 / METRES_A_DEGREE + [[10], [50]]
    times = pd.Timestamp(start) + pd.to_timedelta(interval * np.arange(count), "s")
    return pd.DataFrame({"trip": "a", "time": times, "lon": lon, "lat": lat})


def assert_in_order(table, expected):
    trips = quietly(table)
    assert np.array_equal(trips.points, expected[["lon", "lat"]])
    assert not (trips.times[1:] < trips.times[:-1]).any()
    return trips


def since_midnight(times):
    return (times - times.dt.normalize()).dt.total_seconds()


WRAPS = {
    "hhmmss": ("2021-03-13 23:10", lambda times: times.dt.strftime("%H%M%S")),
    "seconds of the day": ("2021-03-13 23:10", since_midnight),
    "hours": ("2021-03-13 23:10", lambda times: since_midnight(times) / 3600),
    "a date that stays": ("2021-03-13 23:10", lambda times: times.dt.strftime("2021-03-13 %H:%M:%S")),
    "twelve hours": ("2021-03-13 12:10", lambda times: times.dt.strftime("%Y-%m-%d %I:%M:%S")),
    "weeks of GPS": (
        "2019-04-06 23:10",
        lambda times: times.where(times.dt.day == 6, times - pd.Timedelta(weeks=1024)),
    ),
}


@pytest.mark.parametrize("name", WRAPS)
@pytest.mark.parametrize("closed", [False, True], ids=["one way", "round trip"])
@pytest.mark.parametrize("way", [1, -1], ids=["oldest first", "newest first"])
def test_a_clock_that_wraps_reorders_nothing(name, closed, way):
    start, spell = WRAPS[name]
    true = trip(start, closed=closed)
    trips = assert_in_order(true.assign(time=spell(true.time))[::way], true)
    assert trips.times.dtype.kind == "f" or np.array_equal(trips.times, true.time)


@pytest.mark.parametrize(("start", "count", "interval"), [("00:50", 20, 60), ("00:00", 200, 60), ("00:00", 8, 1800)])
def test_the_hour_that_comes_twice_reorders_nothing(start, count, interval):
    true = trip(f"2021-10-31 {start}", count, interval)
    local = true.time.dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin").dt.tz_localize(None)
    trips = assert_in_order(true.assign(time=local), true)
    assert (np.diff(trips.times) == np.timedelta64(interval, "s")).all()


def test_the_next_day_keeps_its_stated_times():
    night, day = trip("2021-10-31 02:30"), trip("2021-11-01 09:00")
    night.loc[30:, "time"] -= pd.Timedelta(hours=1)
    assert np.array_equal(quietly(joined(night, day)).times[120:], day.time)


def test_am_and_pm_may_have_a_column():
    true = trip("2021-03-13 11:00", 30, 3600)
    table = true.assign(time=true.time.dt.strftime("%Y-%m-%d %I:%M"))
    table.insert(2, "half", true.time.dt.strftime("%p"))
    assert_same(tk.read(table), tk.read(true))


@pytest.mark.parametrize("rows", [[0], [0, 1, 2], [50], [50, 51, 90], [119]])
@pytest.mark.parametrize(
    "blank", ["1970-01-01", "1980-01-06 00:00:13", "2000-01-01", "1899-12-30", "2106-02-07", 0, -1]
)
def test_an_epoch_is_no_time(rows, blank):
    table = trip("2021-03-13 10:00")
    if isinstance(blank, int):
        table["time"] = table.time.astype("M8[s]").astype("int64")
    table.loc[rows, "time"] = blank if isinstance(blank, int) else pd.Timestamp(blank)
    assert np.flatnonzero(np.isnan(assert_in_order(table, table).times)).tolist() == rows


@pytest.mark.parametrize("rows", [[50], [50, 51, 52], [119]])
def test_midnight_among_later_times_is_no_time(rows):
    table = trip("2021-03-13 14:00")
    table.loc[rows, "time"] = pd.Timestamp("2021-03-13")
    assert np.flatnonzero(np.isnat(assert_in_order(table, table).times)).tolist() == rows


@pytest.mark.parametrize("start", ["1970-01-01", "1999-12-20"])
def test_true_times_at_an_epoch_stay(start):
    table = trip(start, interval=86_400)
    assert np.array_equal(tk.read(table).times, table.time)


COARSE = {
    "reversed": lambda table: table[::-1],
    "sorted newest first": lambda table: table.sort_values("time", ascending=False, kind="stable"),
    "reversed and sorted again": lambda table: table[::-1].sort_values("time", kind="stable"),
}


@pytest.mark.parametrize("name", COARSE)
def test_equal_times_run_the_way_of_the_trip(name):
    true = joined(trip("2021-03-13 10:00", interval=10), trip("2021-03-13 12:00", 4, 10).assign(trip="b"))
    true["time"] = true.time.dt.floor("min")
    found = tk.read(COARSE[name](true))
    assert_same(found[np.argsort(found.ids)], tk.read(true))


def test_gotrack_reads_the_same_backwards(public_data):
    table = pd.read_csv(public_data / "routes/gotrack/go_track_trackspoints.csv")
    assert_same(quietly(table[::-1])[::-1], quietly(table))


@pytest.mark.parametrize("speed", [0, 1, 15])
def test_rows_that_are_merely_late_keep_their_times(rng, speed):
    logs = [drive(200, name=name, interval=rng.choice([5, 60, 600]), speed=speed) for name in range(150)]
    for log in logs:
        log[["lon", "lat"]] += rng.standard_t(3, (200, 2)) * 3 / METRES_A_DEGREE
    delays = [rng.exponential(8, 200) * (rng.random(200) < rng.choice([0.005, 0.05])) for _ in logs]
    late = [log.iloc[np.argsort(np.arange(200) + delay)] for log, delay in zip(logs, delays, strict=True)]
    assert_same(quietly(joined(*late)), quietly(joined(*logs)))


def test_days_in_the_wrong_order_and_exports_that_overlap_are_sorted():
    log = drive(3000, interval=60, speed=1)
    assert_same(tk.read(joined(log[1440:2880], log[:1440], log[2880:])), tk.read(log))
    assert np.array_equal(tk.read(joined(log[:1000], log[941:])).times, np.sort([*log.time, *log.time[941:1000]]))


@pytest.mark.parametrize("rearranged", ["twice", "days newest first", "by latitude"])
def test_real_rows_in_another_order_change_no_time(rearranged):
    table = pd.read_csv(Path(__file__).parents[2] / "examples/harbour/voyages.csv.gz", nrows=30_000)
    rows = {
        "twice": joined(table, table),
        "days newest first": table.sort_values(
            "time", key=lambda times: times.str[:10], ascending=False, kind="stable"
        ),
        "by latitude": table.sort_values("lat"),
    }[rearranged]
    found, expected = tk.read(rows), tk.read(table)
    found, copies = found[[list(found.ids).index(name) for name in expected.ids]], len(rows) // len(table)
    assert np.array_equal(found.points, np.repeat(expected.points, copies, axis=0))
    assert np.array_equal(found.times, np.repeat(expected.times, copies))


def test_a_clock_that_starts_again_for_no_known_reason_is_refused():
    table = trip("2021-03-13 10:00").assign(time=np.tile(np.arange(60) * 7, 2))
    with pytest.raises(ValueError, match=r"'a' leap back and forth.*clock may start again.*option time"):
        tk.read(table)
    assert np.array_equal(tk.read(table, time="").points, table[["lon", "lat"]])
    assert tk.read(table, drop_jumps=False).times[:4].tolist() == [0, 0, 7, 7]


@pytest.mark.parametrize(("zones", "hour"), [(("EDT", "EST"), 5), (("CEST", "CET"), -1), (("PDT", "PST"), 8)])
def test_named_zones_become_utc(zones, hour):
    table = drive(2).assign(time=[f"2024-11-03 01:40:00 {zones[0]}", f"2024-11-03 01:10:00 {zones[1]}"])
    assert np.array_equal(tk.read(table).times, np.datetime64("2024-11-03") + np.array([40, 70], "m8[m]") + 60 * hour)


@pytest.mark.parametrize(("endings", "message"), [((" IST", " IST"), "zone IST"), (("+02:00", ""), "spelled unlike")])
def test_a_zone_in_doubt_is_refused(endings, message):
    with pytest.raises(ValueError, match=message):
        tk.read(drive(2).assign(time=[f"2024-11-03 01:4{i}:00{ending}" for i, ending in enumerate(endings)]))
