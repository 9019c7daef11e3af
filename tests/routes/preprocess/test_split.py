"""`split`, against plain loops, planted faults and `read`."""

import gc
import weakref
from datetime import timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import trajkit as tk

START = np.datetime64("2024-05-01T06:00:00.000000123")


def ranges_of(found):
    return list(zip(found.sources.tolist(), found.first.tolist(), found.last.tolist(), strict=True))


def ranges_by_loop(logs, max_gap, values):
    """A trip is a run of fixes with one value that is not masked, and no longer pause."""
    ranges = []
    for source, log in enumerate(logs):
        own = values[logs.offsets[source] :].tolist()
        for k in range(len(log)):
            if own[k] is None:
                continue
            if k and own[k] == own[k - 1] and log.times[k] - log.times[k - 1] <= max_gap:
                ranges[-1] = (source, ranges[-1][1], k)
            else:
                ranges.append((source, k, k))
    return ranges


def bus(unit="M8[ns]"):
    """A fix every 10 s. It has a jump at 20, waits from 50 to 110, and is off for a day before 150."""
    moves = np.where((np.arange(200) > 50) & (np.arange(200) <= 110), 0, 0.001)
    moves[150] = 0.05
    points = np.column_stack([moves.cumsum(), np.full(200, 50.0)])
    points[20, 1] = 51
    seconds = 10 * np.arange(200) + 86_400 * (np.arange(200) >= 150)
    times = START + seconds.astype("m8[s]") if unit == "M8[ns]" else (unit * (1_700_000_000 + seconds))
    return tk.Trajectories([points], ids=["bus"], times=[times], lonlat=True)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("masked", [0, 0.2])
def test_pauses_and_changes_of_a_value_cut_as_a_loop_does(rng, dimensions, masked):
    counts = rng.integers(1, 30, 200)
    times = [rng.integers(0, 12, count).cumsum() for count in counts]
    logs = tk.Trajectories([rng.normal(size=(count, dimensions)) for count in counts], times=times)
    values = np.ma.array(rng.choice(["free", "hired"], counts.sum(), p=[0.9, 0.1]))
    values[rng.random(len(values)) < masked] = np.ma.masked
    found = tk.split(logs, drop_jumps=False, split_gaps=10, split_on=values)
    assert ranges_of(found) == ranges_by_loop(logs, 10, values)
    assert found.dropped["excluded"] == np.ma.count_masked(values)
    for trip, (source, first, last) in zip(found.trips, ranges_of(found), strict=True):
        assert_array_equal(trip.points, logs[source].points[first : last + 1])
        assert_array_equal(trip.times, times[source][first : last + 1])


@pytest.mark.parametrize("unit", ["M8[ns]", 1, 1.0, 1e3, 10**9])
def test_a_jump_is_dropped_and_a_gap_cuts_by_default(unit):
    log = bus(unit)
    found = tk.split(log)
    assert ranges_of(found) == [(0, 0, 149), (0, 150, 199)]
    assert found.dropped == {"jumps": 1, "at_stops": 0, "mixed": 0, "excluded": 0}
    assert np.flatnonzero(~found.kept).tolist() == [20]
    assert_array_equal(found.trips.points, np.delete(log.points, 20, axis=0))
    assert_array_equal(found.trips.times, np.delete(log.times, 20), strict=True)


@pytest.mark.parametrize("duration", ["5min", 300, timedelta(minutes=5), np.timedelta64(5, "m")])
@pytest.mark.parametrize("radius", [None, 30, "0.03km"])
def test_a_stop_ends_one_trip_and_begins_the_next(duration, radius):
    found = tk.split(bus(), split_stops=duration, stop_radius=radius)
    assert ranges_of(found) == [(0, 0, 50), (0, 110, 149), (0, 150, 199)]
    assert found.dropped["at_stops"] == 59


@pytest.mark.parametrize("options", [{}, {"split_gaps": "1h"}, {"split_stops": "5min"}, {"drop_jumps": False}])
def test_it_gives_the_trips_that_read_gives(options):
    log = bus()
    logs = tk.Trajectories([log.points, log.points[:10]], ["bus", "van"], [log.times, log.times[:10]], lonlat=True)
    table = logs.to_pandas().rename(columns={"id": "vehicle_id"})
    found, read = tk.split(logs, **options).trips, tk.info(table, **options).trajectories
    for name in ("points", "offsets", "ids", "source_ids"):
        assert_array_equal(getattr(found, name), getattr(read, name))
    assert len(found) > 2


@pytest.mark.parametrize("blank", [None, np.nan])
def test_blanks_in_a_column_are_one_value(blank):
    log = [[(k, 0) for k in range(5)]]
    for values in ([1, blank, blank, 1, 2], np.array(["a", blank, blank, "a", "b"], dtype=object)):
        assert tk.split(log, split_on=values).first.tolist() == [0, 1, 3, 4]


def test_ids_are_text_and_all_different():
    line, cut, whole = [(0, 0), (1, 0)], [0, 99], [0, 1]
    logs = tk.Trajectories([line] * 3, ids=[7, "7#1", 8], times=[cut, whole, whole])
    trips = tk.split(logs, split_gaps=10).trips
    assert trips.ids.tolist() == ["7#1", "7#2", "7#1#2", "8"]
    assert trips.source_ids.tolist() == ["7", "7", "7#1", "8"]
    assert tk.split(trips, split_gaps=0.5).trips.source_ids.tolist() == ["7", "7", "7#1", "7#1", "8", "8"]
    assert tk.split(logs, split_gaps=False).trips.source_ids is None


def test_projected_points_come_back_as_they_were_given():
    points = np.column_stack([100.1 * np.arange(30), np.where(np.arange(30) == 9, 1e5, 0)])
    trips = tk.split(tk.Trajectories([points], crs="EPSG:3857")).trips
    assert trips.crs == "EPSG:3857"
    assert_array_equal(trips.points, np.delete(points, 9, axis=0))


def test_no_trip_may_be_left():
    assert len(tk.split([], split_stops="5min").trips) == 0
    found = tk.split(bus(), split_stops="5min", stop_radius="500km")
    assert (len(found.trips), found.kept.any(), sum(found.dropped.values())) == (0, False, 200)


@pytest.mark.parametrize("drop_jumps", [False, True])
def test_the_input_is_kept_only_while_its_points_are_shared(drop_jumps):
    log = bus()
    native, trips = weakref.ref(log._native), tk.split(log, drop_jumps=drop_jumps).trips
    del log
    gc.collect()
    assert (native() is None) == drop_jumps
    assert_array_equal(trips.points[-1], bus().points[-1])


def test_two_objects_under_one_id_are_refused():
    points = np.column_stack([0.001 * np.arange(100), np.arange(100) % 2])
    log = tk.Trajectories([points], ids=["twins"], times=[1.7e9 + 10 * np.arange(100)], lonlat=True)
    with pytest.raises(ValueError, match=r"twins.*leap back and forth"):
        tk.split(log)
    assert tk.split(log, drop_jumps=False).kept.all()


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ([0, np.nan, -1], {}, 'trajectory "a": its time goes back at point 2'),
        (None, {"split_gaps": 5}, "split_gaps needs times"),
        ([0, 1, 2], {"split_gaps": "5min"}, "unit is unknown"),
        ([0, 1, 2], {"split_gaps": 0}, "split_gaps is"),
        ([0, 1, 2], {"split_stops": 5}, "needs a stop_radius"),
        ([0, 1, 2], {"split_stops": 5, "stop_radius": "5m"}, "coordinates are planar"),
        ([0, 1, 2], {"split_stops": 5, "stop_radius": 0}, "stop_radius is 0"),
        ([0, 1, 2], {"stop_radius": 5}, "needs split_stops"),
        (None, {"split_on": [0, 1]}, "one value for each row"),
        (None, {"split_on": "occupied"}, "one value for each row"),
    ],
)
def test_bad_input_is_refused(times, options, message):
    with pytest.raises(ValueError, match=message):
        tk.split(tk.Trajectories([[(0, 0), (1, 0), (2, 0)]], ids=["a"], times=times and [times]), **options)


def test_a_resampled_set_is_refused():
    with pytest.raises(ValueError, match="resampled"):
        tk.split(tk.resample(bus(), 100))
