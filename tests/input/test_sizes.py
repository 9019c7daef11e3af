"""What would not fit in memory is refused before it is allocated."""

import numpy as np
import pytest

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
    classifier,
    features,
    index,
    knn,
    refused,
    vast,
)
from trajkit.datasets import make_highway, make_variants
from trajkit.motion import complete, error_rate, estimate_bases, segment, synthetic_scene

pytestmark = pytest.mark.usefixtures("capped_memory")

TOO_LARGE = "needs .* of memory is free"


def too_large():
    return pytest.raises(tk.TooLargeError, match=TOO_LARGE)


SETS = {
    "many trajectories": vast(10**9, 50, 2),
    "a long trajectory": [vast(10**12, 2)],
    "a long one of objects": [LINE, vast(10**12, 2, fill=None)],
    "one array many times": [vast(10**6, 2)] * 10**5,
    "one list many times": [[(0, 0)] * 10**6] * 10**5,
    "a range": range(10**30),
    "a range for a point": [[range(10**30)]],
}
SCENES = {
    "many tracks": vast(10**9, 50, 2),
    "many frames": vast(50, 10**9, 2, fill=1),
    "one list many times": [[(0, 0)] * 10**6] * 10**6,
    "a long track": [vast(10**12, 2)],
}
CALLS_ON_AN_ARRAY = {
    "accuracy": lambda given: tk.accuracy(given, given),
    "best_match_accuracy": lambda given: tk.best_match_accuracy(given, given),
    "weights": lambda given: tk.accuracy(CLASSES, CLASSES, given),
    "fit": lambda given: knn().fit(TRIPS, given),
    "score": lambda given: classifier().score(TRIPS, given),
    "error_rate": lambda given: error_rate(given, given),
    "labels of complete": lambda given: complete(TRACKS, given),
    "positions in a set": lambda given: TRIPS[given],
    "positions in a trajectory": lambda given: TRIPS[0][given],
    "positions in an index": lambda given: index().take(given),
    "times": lambda given: tk.Trajectories([LINE], times=[[given]]),
    "visible": lambda given: segment(TRACKS, visible=given),
    "features": lambda given: estimate_bases(given, 8),
    "times of a basis": lambda given: estimate_bases(features(), 8, given),
}
CALLS_WITH_A_SIZE = {
    "rate": lambda size: make_highway(rate=size),
    "per_lane": lambda size: make_highway(per_lane=size),
    "variants": lambda size: make_variants(TRIPS, variants=size),
    "frames of a basis": lambda size: estimate_bases(features(), n_frames=size),
    "n_motions": lambda size: synthetic_scene(0, n_motions=size),
    "n_tracks": lambda size: synthetic_scene(0, n_tracks=size),
    "n_frames": lambda size: synthetic_scene(0, n_frames=size),
}
CALLS_WITH_A_STEP = {
    "distance": lambda step: tk.distance(LINE, LINE, step=step),
    "resample": lambda step: tk.resample(TRIPS, step=step),
    "Index": lambda step: tk.Index(TRIPS, step=step),
    "cluster": lambda step: tk.cluster(TRIPS, step=step),
    "fit": lambda step: knn(step=step).fit(TRIPS, CLASSES),
    "Resampler": lambda step: tk.Resampler(step=step).fit_transform(TRIPS),
}
COPIES = [0] * 10**5
JOBS = {
    "many tiny trajectories": lambda: tk.Trajectories([[(0, 0)]] * 6_000_000),
    "arrays for ids": lambda: tk.Trajectories(LINES, ids=vast(6, 10**12)),
    "copies from a set": lambda: tk.Trajectories([vast(10**6, 2)])[[0] * 10**6],
    "copies from an index": lambda: tk.Index([[(0, 0), (10**6, 0)]], step=1).take([0] * 10**6),
    "converting a crs": lambda: tk.Trajectories([vast(25 * 10**6, 2)], crs="EPSG:3857"),
    "clustering a long trajectory": lambda: tk.cluster([vast(12 * 10**6, 2)], step=None),
    "nearly all outliers": lambda: synthetic_scene(0, outliers=1 - 1e-15),
    "bases": lambda: estimate_bases(vast(10**5, 64), 10**5),
    "probabilities": lambda: knn().fit(TRIPS[COPIES], range(10**5)).predict_proba(TRIPS[COPIES]),
    "all neighbours": lambda: knn().fit(TRIPS[COPIES], COPIES).kneighbors(n_neighbors=10**5 - 1),
    "all neighbours by dtw": lambda: knn(metric="dtw").fit(TRIPS[COPIES], COPIES).kneighbors(n_neighbors=10**5 - 1),
}


@cases("given", SETS)
@cases("call", CALLS_ON_A_SET)
def test_a_vast_set_is_refused(call, given):
    with too_large():
        call(given)


@cases("given", {"many points": vast(10**12, 2), "many coordinates": [vast(10**12)]})
@cases("call", CALLS_ON_A_ROUTE)
def test_a_vast_route_is_refused(call, given):
    with too_large():
        call(given)


@cases("call", CALLS_ON_A_ROUTE)
def test_a_vast_route_of_empty_points_is_refused(call):
    with refused(TOO_LARGE + "|empty"):
        call(np.empty((10**12, 0)))


@cases("given", SCENES)
@cases("call", CALLS_ON_TRACKS)
def test_vast_tracks_are_refused(call, given):
    with too_large():
        call(given)


@pytest.mark.parametrize(("shape", "cause"), [((10**12, 0, 2), "frame"), ((0, 10**12, 2), "track")])
@cases("call", CALLS_ON_TRACKS)
def test_vast_tracks_with_no_points_are_refused(call, shape, cause):
    with refused(f"{TOO_LARGE}|{cause}"):
        call(np.empty(shape))


@cases("given", {"array": vast(10**12, fill=0), "range": range(10**12)})
@cases("call", CALLS_ON_AN_ARRAY)
def test_any_other_vast_array_is_refused(call, given):
    with too_large():
        call(given)


@cases("given", {"range": range(10**30), "array": vast(10**12), "number": 5})
@pytest.mark.parametrize("option", ["ids", "times"])
def test_ids_and_times_are_counted_before_they_are_copied(option, given):
    with refused("6 trajectories"):
        tk.Trajectories(LINES, **{option: given})


def test_an_error_does_not_spell_out_a_vast_id():
    with refused("empty"):
        tk.Trajectories([[]], ids=[[[0] * 10**6] * 10**6])


@cases("call", CALLS_WITH_A_SIZE)
def test_a_vast_result_is_refused(call):
    with too_large():
        call(10**12)
    with refused("whole number from"):
        call(10**30)


@cases("call", CALLS_WITH_A_STEP)
def test_a_tiny_step_is_refused(call):
    with too_large():
        call(1e-50)
    with refused("step is"):
        call(1e-300)


@cases("job", JOBS)
def test_a_job_that_outgrows_its_input_is_refused(job):
    with too_large():
        job()


def test_many_classes_need_no_dense_table():
    assert tk.best_match_accuracy(range(30_000), np.arange(30_000)[::-1] // 2) == 0.5
