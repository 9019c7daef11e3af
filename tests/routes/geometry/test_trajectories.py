import copy
import gc
import pickle
from datetime import datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

import trajkit as tk

LINE = [[0, 1], [3, 1], [7, 2], [9, 5]]
TIMES = np.datetime64("2021-03-04T05:06:07") + np.array([0, 10, 20, 60]).astype("timedelta64[s]")


@pytest.fixture
def trips():
    arrays = [np.add(LINE, shift) / 100 for shift in range(4)]
    return tk.resample(tk.Trajectories(arrays, ids=list("abcd"), times=[TIMES] * 4, lonlat=True), 900)


@pytest.mark.parametrize(
    "array",
    [
        LINE,
        [tuple(point) for point in LINE],
        np.array(LINE, dtype=np.uint8),
        np.array(LINE, dtype=np.float32),
        np.array(LINE, dtype=">f8"),
        np.array(LINE, dtype=object),
        np.asfortranarray(LINE, dtype=float),
        np.repeat(np.repeat(np.array(LINE, dtype=float), 2, axis=0), 3, axis=1)[::2, ::3],
        np.array(LINE[::-1], dtype=float)[::-1],
    ],
)
def test_every_kind_of_array_gives_the_same_points(array):
    found = np.asarray(tk.Trajectories([array, array])[1])
    assert found.dtype == np.float64
    assert found.tolist() == LINE


def test_one_array_can_hold_a_set():
    assert tk.Trajectories(np.zeros((5, 4, 3))).counts.tolist() == [4] * 5


def test_a_set_cannot_be_changed(trips):
    source = np.array(LINE, dtype=float)
    held = tk.Trajectories([source])
    source[:] = 0
    assert held.points.tolist() == LINE
    for array in (held.points, held.offsets, held.ids, np.asarray(trips[0]), trips.times, trips[1].times):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = array[-1]


def test_points_outlive_their_set():
    points = [tk.Trajectories([LINE]).points, tk.resample([[(0, 0), (50_000, 0)]], 1).points]
    gc.collect()
    assert points[0].tolist() == LINE
    assert np.allclose(points[1][:, 0], np.arange(50_001))


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        (lambda trips: trips[1:3], [1, 2]),
        (lambda trips: trips[::-2], [3, 1]),
        (lambda trips: trips[np.array([True, False, False, True])], [0, 3]),
        (lambda trips: trips[trips.ids == "c"], [2]),
        (lambda trips: trips[[2, -4, 2]], [2, 0, 2]),
        (lambda trips: trips[[]], []),
        (lambda trips: tk.Trajectories([trips[3], trips[0]]), [3, 0]),
        (lambda trips: pickle.loads(pickle.dumps(trips)), [0, 1, 2, 3]),
        (lambda trips: pickle.loads(pickle.dumps(trips, protocol=5)), [0, 1, 2, 3]),
        (lambda trips: tk.Trajectories([pickle.loads(pickle.dumps(trips[-1]))]), [3]),
        (copy.deepcopy, [0, 1, 2, 3]),
    ],
)
def test_selections_and_copies_keep_everything(trips, select, expected):
    chosen = select(trips)
    assert (len(chosen), chosen.step, chosen.lonlat) == (len(expected), 900, True)
    for found, index in zip(chosen, expected, strict=True):
        assert found.id == "abcd"[index]
        assert np.array_equal(found, trips[index])
        assert np.array_equal(found.times, trips[index].times)


def test_selecting_what_is_not_there_is_an_error(trips):
    with pytest.raises(IndexError, match="no trajectory 4 in a set of 4"):
        trips[4]
    with pytest.raises(IndexError):
        trips[np.array([True, False])]
    with pytest.raises(TypeError, match="by id"):
        trips["a"]


def test_ids_are_kept_as_given():
    ids = ["007", 7, 2**70, ("bus", 1)]
    assert tk.Trajectories([LINE] * 4, ids).ids.tolist() == ids
    assert tk.Trajectories([LINE] * 2).ids.tolist() == [0, 1]


@pytest.mark.parametrize("ids", [[True, False], np.array(["2020", "2021"], dtype="datetime64[ns]")])
def test_ids_that_resemble_integers_stay_what_they_are(ids):
    assert list(map(repr, tk.Trajectories([LINE] * 2, ids).ids)) == list(map(repr, ids))


def test_pandas_objects():
    table = pd.DataFrame(LINE, columns=["x", "y"])
    times = pd.Series(TIMES).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    trips = tk.Trajectories([table], times=[times], lonlat=True)
    assert np.array_equal(trips.times, TIMES)
    assert tk.cdist(pd.Series(np.fromiter(trips, dtype=object)), [table]).tolist() == [[0]]
    assert np.isnat(tk.Trajectories([table], times=[times.shift(-1)]).times).tolist() == [False, False, False, True]
    with pytest.raises(TypeError, match="splits a table"):
        tk.pdist(table)


def test_times_with_a_zone_become_utc():
    moment = datetime(2021, 3, 4, 12, tzinfo=timezone(timedelta(hours=2)))
    assert tk.Trajectories([[(0, 0)]], times=[[moment]]).times[0] == np.datetime64("2021-03-04T10:00")


@pytest.mark.parametrize(
    ("bad", "options", "cause"),
    [
        ([], {}, "empty"),
        (np.empty((0, 2)), {}, "empty"),
        ([(0, 0), (np.nan, 53.4)], {}, r"point 1 is not finite \(nan, 53.4\)"),
        ([(0, -np.inf)], {}, "point 0 is not finite"),
        ([(0, 0), (None, 1)], {}, "point 1 is not finite"),
        ([(0, 1e200)], {}, "larger than the limit"),
        (np.zeros((2, 9)), {}, r"shape is \(2, 9\).*transpose"),
        (np.zeros((9, 3)), {}, "3-D, but those before it are 2-D"),
        ([1, 2], {}, "a set is a list of trajectories"),
        ([(0, 0), (1,)], {}, "not an"),
        ([("a", "b")], {}, "real numbers"),
        (np.zeros((4, 2), complex), {}, "real numbers"),
        (np.ma.masked_equal(LINE, 7), {}, "masked"),
        ([(31, 121)], {"lonlat": True}, "latitude 121.*longitude comes first"),
        ([(500, 0)], {"lonlat": True}, "longitude 500"),
        (LINE, {"times": [range(4), range(3)]}, "4 points, but its times"),
        (LINE, {"times": [range(4), [0, 1, np.inf, 3]]}, "point 2 has a time that is not finite"),
        (LINE, {"times": [range(4), TIMES]}, "datetimes, but those before it are numbers"),
    ],
)
def test_an_error_names_the_trajectory_and_the_cause(bad, options, cause):
    with pytest.raises(ValueError, match=f'trajectory "bus 14": .*{cause}'):
        tk.Trajectories([LINE, bad], ids=["bus 13", "bus 14"], **options)


def test_members_of_unlike_sets_cannot_be_mixed(trips):
    with pytest.raises(ValueError, match="trajectory 1: its step is None, but another's is 900"):
        tk.Trajectories([trips[0], LINE])
    with pytest.raises(ValueError, match=r"trajectory 0: it is planar 2-D.*lon/lat"):
        tk.Trajectories([trips[0], tk.resample([LINE], 900)[0]])


def test_other_arguments_are_checked():
    with pytest.raises(ValueError, match="1 ids for 2 trajectories"):
        tk.Trajectories([LINE, LINE], ids=["a"])
    with pytest.raises(TypeError, match=r"trajkit\.read opens files"):
        tk.Trajectories("trips.csv")
    with pytest.raises(ValueError, match="no third column"):
        tk.Trajectories([LINE], lonlat=True, elevation=True)
