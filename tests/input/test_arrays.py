"""Any layout of an array gives the same result, and what is no valid array gets an error that says why."""

from math import inf, nan

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import trajkit as tk
from awkward import (
    CALLS_ON_A_ROUTE,
    CALLS_ON_A_SET,
    CALLS_ON_TRACKS,
    CLASSES,
    LINE,
    LINES,
    TRACKS,
    TRIPS,
    cases,
    features,
    knn,
    refused,
    vast,
)
from trajkit.motion import complete, embed, error_rate, estimate_bases

LAYOUTS = {
    "big-endian": lambda array: array.astype(">f8"),
    "float32": lambda array: array.astype("f4"),
    "lists": np.ndarray.tolist,
    "column-major": np.asfortranarray,
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "masked": np.ma.masked_invalid,
}
BAD_SETS = {
    "None": (None, "expected a list"),
    "beyond floats": ([LINE, [(0, 10**400)]], "trajectory 1: .*too large"),
    "nan": ([LINE, [(0, nan)]], "trajectory 1: point 0 is not finite"),
    "masked": ([LINE, np.ma.masked_equal(LINE, 30)], "trajectory 1: .*masked"),
    "masked rows": ([LINE, list(np.ma.masked_equal(LINE, 30))], "trajectory 1: .*masked"),
}
BAD_TRACKS = {
    "an iterator": (iter(TRACKS), "tracks has shape"),
    "complex": (TRACKS + 0j, "real numbers"),
    "no track": (TRACKS[:0], "track"),
    "no frame": (TRACKS[:, :0], "frame"),
    "one frame": (TRACKS[:, :1], "frame"),
    "infinite": (TRACKS + inf, "finite|infinit"),
    "huge": (TRACKS * 1e300, r"1e\+?12"),
}
BAD_TIMES = {
    "years beyond any date": [np.full(3, 10**15, "M8[Y]")],
    "durations in months": [np.ones(3, "m8[M]")],
    "no unit holds both": [np.ones(3, "M8[ns]"), np.full(3, "3000", "M8[D]")],
}


@cases("layout", LAYOUTS)
@cases("call", CALLS_ON_A_SET)
def test_a_set_may_have_any_layout(call, layout):
    assert_array_equal(call(layout(LINES)), call(LINES))


@cases("layout", LAYOUTS)
@cases("call", CALLS_ON_A_ROUTE)
def test_a_route_may_have_any_layout(call, layout):
    assert_array_equal(call(layout(LINE)), call(LINE))


@cases("layout", LAYOUTS)
@cases("call", CALLS_ON_TRACKS)
def test_tracks_may_have_any_layout(call, layout):
    assert_array_equal(call(layout(TRACKS)), call(TRACKS))


def test_arrow_arrays_serve_as_positions_and_results():
    assert TRIPS[pa.array([4, 1])].ids.tolist() == [4, 1]
    assert_array_equal(TRIPS.to_pandas({"a": pa.chunked_array([CLASSES])}, per="trip").a, CLASSES)


@cases(("given", "cause"), BAD_SETS)
@cases("call", CALLS_ON_A_SET)
def test_a_bad_set_is_refused(call, given, cause):
    with refused(cause):
        call(given)


@cases("call", CALLS_ON_A_ROUTE)
def test_an_iterator_is_no_route(call):
    with refused(r"not an \(n, 2\)"):
        call(iter(LINE))


@cases(("given", "cause"), BAD_TRACKS)
@cases("call", CALLS_ON_TRACKS)
def test_bad_tracks_are_refused(call, given, cause):
    with refused(cause):
        call(given)


@cases("times", BAD_TIMES)
def test_times_that_cannot_be_held_are_refused(times):
    with refused(f"trajectory {len(times) - 1}: its times"):
        tk.Trajectories([LINE] * len(times), times=times)


@pytest.mark.parametrize(("factor", "cause"), [(1e38, "features has an entry beyond"), (1j, "real numbers")])
def test_bad_features_are_refused(factor, cause):
    with refused(cause):
        estimate_bases(features() * factor, 8)


def test_a_masked_class_is_refused():
    with refused("position 3 is missing"):
        knn().fit(TRIPS, np.ma.masked_equal(CLASSES, 1))


def test_a_masked_time_is_unknown():
    assert_array_equal(tk.Trajectories([LINE], times=[np.ma.masked_equal([0, 1, 2], 1)]).times, [0, nan, 2])


def test_a_masked_point_of_a_track_is_unseen():
    assert_array_equal(embed(list(np.ma.masked_equal(np.nan_to_num(TRACKS, nan=-999), -999))), embed(TRACKS))
    visible = np.ma.array(vast(40, 8), mask=np.eye(40, 8))
    assert_array_equal(complete(TRACKS, visible=visible), complete(TRACKS, visible=1 - np.eye(40, 8)))


def test_a_masked_true_label_does_not_count():
    assert error_rate([0, 1, 1], np.ma.array([0, 1, 0], mask=[0, 0, 1])) == 0
