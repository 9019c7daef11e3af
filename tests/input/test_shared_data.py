"""No result depends on what the caller, or another thread, does with the input later or meanwhile."""

import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import trajkit as tk
from awkward import (
    CALLS_ON_A_SET,
    CALLS_ON_TRACKS,
    CLASSES,
    LINE,
    LINES,
    TRACKS,
    TRIPS,
    cases,
    classifier,
    clustering,
    index,
    knn,
)
from trajkit import _core
from trajkit.motion import Model, complete, embed, segment, synthetic_scene


def made_before_a_change(make, array):
    given = np.array(array)
    made = make(given)
    given.fill(7)
    return made


def unpickled(value):
    return pickle.loads(pickle.dumps(value))


def assert_threads_agree(call, given):
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(call, [given] * 8):
            assert_array_equal(found, call(given))


@cases("call", CALLS_ON_A_SET)
def test_threads_may_share_a_set(call):
    assert_threads_agree(call, LINES)


@cases("call", CALLS_ON_TRACKS)
def test_threads_may_share_tracks(call):
    assert_threads_agree(call, TRACKS)


def test_an_index_copies_its_points():
    assert_array_equal(made_before_a_change(tk.Index, LINES).graph(1).data, tk.Index(LINES).graph(1).data)


def test_a_set_copies_its_ids_and_times():
    assert_array_equal(made_before_a_change(lambda ids: tk.Trajectories(LINES, ids), CLASSES).ids, CLASSES)
    timed = made_before_a_change(lambda times: tk.Trajectories([LINE], times=times), np.ones((1, 3)))
    assert_array_equal(timed.times, [1, 1, 1])


def test_a_classifier_copies_its_classes_and_options():
    assert_array_equal(made_before_a_change(lambda y: knn().fit(TRIPS, y), CLASSES).predict(TRIPS), CLASSES)
    fitted = made_before_a_change(
        lambda gap: knn(metric="erp", step=None, metric_params={"gap": gap}).fit([[(0, 1), (3, 4)]], [0]), np.zeros(2)
    )
    assert_array_equal(fitted.kneighbors([[(0, 1)]])[0], [[5]])


def test_a_clustering_copies_its_options():
    gap = [0, 0]
    found = tk.cluster(TRIPS, 2, metric="erp", gap=gap)
    gap.clear()
    assert_array_equal(found.assign(TRIPS), CLASSES)


@cases("call", {"segment": lambda tracks: segment(tracks).residuals, "complete": complete})
def test_tracks_may_change_during_a_call(call, monkeypatch):
    given, in_core = np.tile(TRACKS, (10, 1, 1)), _core.segment
    expected = call(given)

    def change_and_segment(*arguments):
        given[:] = np.nan
        return in_core(*arguments)

    monkeypatch.setattr(_core, "segment", change_and_segment)
    assert_array_equal(call(given), expected)
    assert np.isnan(given).all()


def test_a_set_copies_buffers_that_were_pickled_out_of_band():
    buffers = []
    pickled = pickle.dumps(TRIPS, 5, buffer_callback=buffers.append)
    buffers = [bytearray(buffer) for buffer in buffers]
    loaded = pickle.loads(pickled, buffers=buffers)
    for buffer in buffers:
        buffer[:] = b"\x7f" * len(buffer)
    assert_array_equal(tk.pdist(loaded), tk.pdist(TRIPS))


def test_what_is_fitted_survives_pickling():
    assert_array_equal(unpickled(index()).query(LINES, 2)[0], index().query(LINES, 2)[0])
    assert_array_equal(unpickled(clustering()).assign(LINES), CLASSES)
    assert_array_equal(unpickled(classifier()).predict(LINES), CLASSES)
    assert_array_equal(embed(TRACKS, model=unpickled(Model())), embed(TRACKS))


def test_what_is_empty_survives_pickling():
    for empty in (TRIPS[:0], tk.Index([]), index().find(LINE + 500, 1)):
        assert len(unpickled(empty)) == 0


def test_ctrl_c_stops_the_making_of_a_large_scene():
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            synthetic_scene(0, n_motions=10**4, n_frames=5)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
