import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from files import METRES_A_DEGREE, assert_same, drive, joined, quietly, sizes

FAR = 300_000 / METRES_A_DEGREE


def jumps(table, **options):
    return tk.info(table, **options).left_out.get("impossible jumps", 0)


@pytest.mark.parametrize("rows", [[0], [1], [30], [58], [59], [30, 31], [30, 31, 32], [10, 12, 14], [0, 1], [1, 58]])
@pytest.mark.parametrize("interval", [0.1, 10, 600])
def test_a_fix_300_km_off_is_dropped_and_no_other(rows, interval):
    log = drive(interval=interval)
    dirty = log.copy()
    dirty.loc[rows, "lat"] += FAR
    with pytest.warns(UserWarning, match=f"left out {len(rows)} impossible jump"):
        assert_same(tk.read(dirty), tk.read(log.drop(rows)))
    assert tk.read(dirty, drop_jumps=False).counts.tolist() == [60]


@pytest.mark.parametrize("rows", [range(20), range(20, 40), range(45, 60)])
def test_a_receiver_with_no_signal_may_repeat_zero(rows):
    log = drive()
    log.loc[rows, ["lon", "lat"]] = 0
    assert_same(quietly(log), tk.read(log.drop(rows)))


def test_a_jump_is_found_in_three_fixes_in_a_trip_without_times_and_on_a_plane():
    short, log = drive(3), drive(column="trip")
    short.loc[1, "lat"] += FAR
    log.loc[30, "lat"] += FAR
    planar = log.assign(x=1e5 * log.lon, y=1e5 * log.lat, time=range(60)).drop(columns=["lon", "lat"])
    assert [jumps(short), jumps(log), jumps(log, time=""), jumps(planar), jumps(planar, time="")] == [1] * 5


def test_planted_jumps_in_noisy_logs_are_the_fixes_that_go(rng):
    logs, planted = [], []
    for name in range(200):
        count, interval, speed = rng.integers(30, 200), rng.choice([1, 5, 30, 120]), rng.choice([0, 1.4, 8, 30, 220])
        log = drive(count, name=name, interval=interval, speed=0, lat=rng.uniform(-60, 60))
        heading, moving = rng.normal(0, 0.3, count).cumsum(), np.repeat(rng.random(count) < 0.7, 10)[:count]
        moves = speed * interval * moving[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
        log[["lon", "lat"]] += (moves.cumsum(axis=0) + rng.normal(0, 8, (count, 2))) / METRES_A_DEGREE / 2
        wild = np.isin(np.arange(count), rng.choice(np.arange(5, count - 5, 5), name % 3, replace=False))
        log.loc[wild, "lat"] += FAR
        logs.append(log)
        planted.append(wild)
    table = joined(*logs)
    assert np.array_equal(quietly(table).points, table.loc[~np.concatenate(planted), ["lon", "lat"]])


def test_what_could_have_happened_stays():
    errand = drive(21, interval=1800, speed=0)
    errand.loc[10, "lat"] += 0.2
    turn = drive(21, interval=60, speed=230)
    turn["lat"] = np.minimum(turn.lat, turn.lat[::-1].to_numpy())
    take_off = joined(drive(20, interval=60, speed=0), drive(8, start=1200, interval=60, speed=200))
    drawn = pd.DataFrame({"x": [0, 1, 2, 3, 4, 5, 900], "y": 0})
    assert [jumps(errand), jumps(turn), jumps(take_off), jumps(drawn)] == [0] * 4


@pytest.mark.parametrize("unit", ["min", "h", "D"])
def test_equal_times_are_no_infinite_speed(unit):
    log = drive(2000, interval=5, speed=30)
    log["time"] = log.time.dt.floor(unit)
    assert tk.read(log).counts.tolist() == [2000]


def test_a_run_of_repeated_fixes_stays_and_changes_no_distance():
    log = drive()
    waiting = log.loc[[*range(30), *[30] * 200, *range(31, 60)]].assign(time=drive(259).time.to_numpy())
    trips = tk.read(waiting)
    assert trips.counts.tolist() == [259]
    assert tk.distance(trips[0], tk.read(log)[0], step=50) < 1e-6


def test_shuffled_rows_are_put_in_order(rng):
    table = joined(*(drive(name=name, lon=-74 + name) for name in range(5)))
    found = tk.read(table.sample(frac=1, random_state=rng))
    assert_same(found[np.argsort(found.ids)], tk.read(table))


def test_a_track_of_one_point_among_good_ones_is_kept_and_is_in_no_cluster():
    trips = tk.read(joined(*(drive(name=i, lon=-74 + i * 1e-4) for i in range(4)), drive(1, name="lone")))
    assert sizes(trips)["lone"] == 1
    assert tk.cluster(trips).labels.tolist() == [0, 0, 0, 0, -1]


@pytest.mark.parametrize("west", [-180, 0])
def test_a_track_across_the_date_line_is_whole_and_of_its_true_length(west):
    log = drive(speed=0, lat=0.0).assign(lon=(np.linspace(179.97, 180.03, 60) - west) % 360 + west)
    found = tk.info(log)
    assert (found.notes, found.trajectories.counts.tolist()) == ([], [60])
    assert found.to_dict()["lengths"]["max"] == pytest.approx(np.radians(0.06) * 6_378_137, rel=1e-6)
    assert len(tk.resample(found.trajectories, 1000).points) == 7


def two_drives(column="vehicle", pause=7200, moved=0.2):
    first = drive(column=column)
    return joined(first, drive(40, start=590 + pause, lat=first.lat.iloc[-1] + moved, column=column))


@pytest.mark.parametrize("clock", ["datetimes", "unix seconds", "unix milliseconds", "frames"])
def test_a_log_is_split_where_a_gap_is_long_in_time_and_distance(clock):
    table = joined(two_drives(), drive(name="b"))
    seconds = table.time.astype("M8[s]").astype("int64")
    times = {"unix seconds": seconds, "unix milliseconds": 1000 * seconds, "frames": seconds - seconds.min()}
    with pytest.warns(UserWarning, match="split 1 of 2 into 2 trips"):
        trips = tk.read(table.assign(time=times.get(clock, table.time)))
    assert sizes(trips) == {"a#1": 60, "a#2": 40, "b": 60}
    assert trips.source_ids.tolist() == ["a", "a", "b"]
    assert (trips[1].source_id, tk.resample(trips[1:], 50).source_ids.tolist()) == ("a", ["a", "b"])


def test_a_log_stays_whole_over_an_errand_or_a_tunnel():
    assert len(tk.read(two_drives(moved=0))) == len(tk.read(two_drives(pause=200, moved=0.02))) == 1


@pytest.mark.parametrize("interval", [None, 10, 3600], ids=["silent", "reporting", "hourly"])
@pytest.mark.parametrize("planar", [False, True])
def test_a_car_that_is_parked_overnight_makes_two_trips_and_keeps_every_fix(rng, interval, planar):
    there, back = drive(), drive(start=45_000, lat=drive().lat.iloc[-1], speed=-10)
    night = drive(43_200 // interval if interval else 0, start=1200, interval=interval or 1, speed=0, lat=back.lat[0])
    night["lon"] += rng.normal(0, 5, len(night)) / METRES_A_DEGREE
    table = joined(there, night, back)
    if planar:
        table = table.assign(x=table.lon * METRES_A_DEGREE, y=table.lat * METRES_A_DEGREE).drop(columns=["lon", "lat"])
    trips = quietly(table)
    assert (len(trips), len(trips.points)) == (2, len(table))
    assert 58 <= trips.counts[1] <= 60
    assert len(tk.read(table, split_gaps=False)) == len(tk.read(table.rename(columns={"vehicle": "trip"}))) == 1


def test_parking_is_found_where_the_unit_of_time_is_unknown():
    table = two_drives(pause=50_000, moved=0)
    assert quietly(table.assign(time=(table.time - table.time[0]).dt.total_seconds())).counts.tolist() == [60, 40]


def test_a_log_that_only_begins_or_ends_parked_stays_whole():
    before, after = drive(50, start=-30_000, interval=600, speed=0), drive(50, start=600, interval=600, speed=0)
    assert len(tk.read(joined(before, drive(), after.assign(lat=drive().lat.iloc[-1])))) == 1


@pytest.mark.parametrize("row", [0, 30, 59])
@pytest.mark.parametrize("options", [{}, {"time": ""}])
def test_a_lone_zero_is_no_position_even_beside_a_ship_off_africa(row, options):
    log, ship = drive(interval=86_400, speed=0.01), drive(name="b", lon=1, lat=1)
    log.loc[row, ["lon", "lat"]] = 0
    assert_same(quietly(joined(log, ship), **options), tk.read(joined(log.drop(row), ship), **options))


@pytest.mark.parametrize("rows", [[20], [20, 21], [20, 21, 22]])
@pytest.mark.parametrize("metres", [2000, 8600])
def test_a_spike_in_a_recording_without_times_is_dropped(rows, metres):
    log = drive(interval=15, column="trip").drop(columns="time")
    dirty = log.copy()
    dirty.loc[rows, "lon"] += metres / METRES_A_DEGREE / np.cos(np.radians(40.7))
    assert_same(quietly(dirty), tk.read(log.drop(rows)))


@pytest.mark.parametrize("place", [(0, 40.7), (-1, -1), (1e-6, 1e-6)])
@pytest.mark.parametrize("row", [0, 59])
def test_a_recording_without_times_may_begin_or_end_with_a_false_place(row, place):
    log = drive().drop(columns="time")
    dirty = log.copy()
    dirty.loc[row, ["lon", "lat"]] = place
    assert_same(quietly(dirty), tk.read(log.drop(row)))


def test_a_drawn_line_keeps_a_spur_like_its_other_legs():
    bends = [(x + i / 1e4, 50 + i**2 / 1e5) for x in (10, 10.03, 10.06) for i in range(8)]
    line = [*bends[:12], (10.03, 50.03), *bends[12:]]
    assert jumps(pd.DataFrame(line, columns=["lon", "lat"])) == 0


@pytest.mark.parametrize("time", [None, ""])
def test_porto_has_no_spike_left(public_data, time):
    trips = tk.info(public_data / "routes/porto/train.1k.csv", time=time).trajectories
    for trip in trips:
        metres = trip.points * METRES_A_DEGREE * [np.cos(np.radians(41.15)), 1]
        long = np.flatnonzero(np.linalg.norm(np.diff(metres, axis=0), axis=1) > 1200)
        assert not (np.diff(long) <= 3).any(), trip.id


def test_a_trip_is_split_only_on_request():
    assert len(tk.read(two_drives("trip_id"))) == len(tk.read(two_drives(), split_gaps=False)) == 1
    assert len(tk.read(two_drives(), id="")) == 1
    for gap in ("1h", "60 min", 3600, pd.Timedelta(hours=1)):
        assert sizes(quietly(two_drives("trip_id", moved=0), split_gaps=gap)) == {"a#1": 60, "a#2": 40}
    assert len(tk.read(two_drives(), split_gaps="3h")) == 1


def test_split_trips_take_no_id_that_is_in_use():
    trips = quietly(joined(two_drives(), drive(name="a#2")))
    assert len(set(trips.ids)) == 3


def test_splitting_at_stops(rng):
    first, stop = drive(30), drive(60, start=300, speed=0, lat=40.7 + 3000 / METRES_A_DEGREE)
    stop["lon"] += rng.normal(0, 5e-5, 60)
    table = joined(drive(50, start=-500, speed=0), first, stop, drive(21, start=900, lat=stop.lat[0] + 0.001))
    found = tk.info(table, split_stops="5min")
    assert sizes(found.trajectories) == {"a#1": 31, "a#2": 22}
    assert found.left_out == {"fixes at stops": len(table) - 53}
    assert len(tk.read(table, split_stops="11min")) == 1
    with pytest.raises(ValueError, match="every fix is at a stop"):
        tk.read(table, split_stops="5min", stop_radius="20km")


def test_splitting_on_a_column():
    table = drive().assign(occupied=np.repeat([0, 1, 0, 1], [5, 20, 10, 25]))
    assert quietly(table, split_on="occupied").counts.tolist() == [5, 20, 10, 25]
    for flags in (table.occupied, table.occupied == 1):
        assert sizes(quietly(table.assign(occupied=flags)[::-1], split_on="Occupied=1")) == {"a#1": 20, "a#2": 25}
    with pytest.raises(ValueError, match='no fix has the value "7"'):
        tk.read(table, split_on="occupied=7")


def test_a_fix_with_no_time_keeps_its_place_only_among_ordered_rows():
    log = drive()
    log.loc[20, "time"] = pd.NaT
    trips = tk.read(log)
    assert np.array_equal(trips.points, log[["lon", "lat"]])
    assert np.flatnonzero(np.isnat(trips.times)).tolist() == [20]
    # Its neighbours are 1,900 and 2,100 m along.
    assert np.flatnonzero(np.isnat(tk.resample(trips, 75).times)).tolist() == [26, 27]
    assert_same(tk.read(log[::-1]), trips)
    with pytest.warns(UserWarning, match="left out 1 fix with no time"):
        assert_same(tk.read(joined(log[30:], log[:30])), tk.read(log.drop(20)))


def test_all_that_is_left_out_is_counted_in_one_message():
    table = joined(drive(), drive(2, name="empty", lat=np.nan))
    table.loc[30, "lat"] += FAR
    table.loc[40, ["lon", "lat"]] = 181, 91
    table.loc[45, "lon"] = 181
    with pytest.warns(UserWarning, match="left out") as caught:
        assert sizes(tk.read(table)) == {"a": 57}
    assert [str(warning.message) for warning in caught] == [
        "left out 4 rows with no position, 1 empty trip and 1 impossible jump"
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split_gaps": "30m"}, "a duration such as"),
        ({"split_stops": "5min", "time": ""}, "split_stops needs times"),
        ({"stop_radius": 5}, "stop_radius needs split_stops"),
        ({"split_stops": 0}, "must be positive"),
        ({"split_stops": "5min", "crs": "planar"}, "needs a stop_radius"),
        ({"split_stops": "5min", "stop_radius": "5m", "crs": "planar"}, "their unit is unknown"),
        ({"split_on": "busy"}, 'no column "busy"'),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        tk.read(drive(), **options)


def test_an_errand_stays_whatever_the_clock_of_the_rest():
    errand = drive(300, interval=60, speed=0).assign(time=60 * np.arange(300))
    errand.loc[100:102, "lat"] += [0.005, 0.01, 0.005]
    errand["lon"] += 1e-6 * (np.arange(300) % 2)
    dated = joined(errand.assign(time=errand.time + 1_600_000_000), drive(1, name="b").assign(time=0))
    assert jumps(errand) == jumps(dated) == 0
    assert len(tk.read(dated, split_gaps="30min")) == 2


def test_a_stop_that_ends_in_a_gap_splits_a_trip_among_logs(tmp_path):
    moving = drive(30, column="trip")
    parked = drive(50, column="trip", start=300, speed=0, lat=moving.lat[29])
    joined(moving, parked, drive(20, column="trip", start=9000, lat=41)).to_csv(tmp_path / "trip.csv")
    drive(name="log").to_csv(tmp_path / "log.csv")
    assert sizes(quietly(tmp_path, split_stops="5min")) == {"log": 60, "a#1": 30, "a#2": 20}


def test_more_zeros_than_fixes_are_still_no_position_but_a_place_among_neighbours():
    log = drive()
    log.loc[:44, ["lon", "lat"]] = 0
    assert tk.info(log).left_out == {"rows with no position": 45}
    assert len(tk.read(joined(drive(5, lon=0, lat=0, speed=0), drive(start=50, lon=0, lat=0))).points) == 65
