"""A bad option gets an error that names it, and a huge one that means "no limit" works."""

from decimal import Decimal
from functools import partial
from math import inf, nan

import pytest
from numpy.testing import assert_array_equal

import trajkit as tk
from awkward import CLASSES, LINE, LINES, TRACKS, TRIPS, cases, classifier, features, index, knn, refused, vast
from trajkit.datasets import make_highway, make_variants
from trajkit.motion import embed, estimate_bases, segment, synthetic_scene

pytestmark = pytest.mark.usefixtures("capped_memory")

CALLS = {
    "Trajectories": partial(tk.Trajectories, LINES),
    "resample": partial(tk.resample, TRIPS),
    "distance": partial(tk.distance, LINE, LINE),
    "dtw": partial(tk.distance, LINE, LINE, "dtw"),
    "edr": partial(tk.distance, LINE, LINE, "edr"),
    "erp": partial(tk.distance, LINE, LINE, "erp"),
    "pdist": partial(tk.pdist, TRIPS),
    "cluster": partial(tk.cluster, TRIPS),
    "hdbscan": partial(tk.cluster, TRIPS, method="hdbscan"),
    "Index": partial(tk.Index, TRIPS),
    "query": lambda k=1, **options: index().query(LINE, k=k, **options),
    "within": lambda **options: index().within(LINE, **options),
    "graph": lambda **options: index().graph(**options),
    "find": lambda **options: index().find(LINE, **options),
    "classifier": lambda **options: knn(**options).fit(TRIPS, CLASSES),
    "kneighbors": lambda **options: classifier().kneighbors(**options),
    "Resampler": lambda **options: tk.Resampler(**options).fit_transform(TRIPS),
    "make_highway": make_highway,
    "make_variants": partial(make_variants, TRIPS),
    "segment": partial(segment, TRACKS),
    "embed": partial(embed, TRACKS),
    "estimate_bases": lambda **options: estimate_bases(features(), **options),
    "synthetic_scene": partial(synthetic_scene, seed=0),
}
COUNTS = {
    "pdist": ["threads"],
    "cluster": ["n_clusters"],
    "hdbscan": ["min_cluster_size"],
    "query": ["k"],
    "graph": ["k"],
    "classifier": ["n_neighbors"],
    "kneighbors": ["n_neighbors"],
    "make_highway": ["rate", "per_lane"],
    "make_variants": ["variants"],
    "segment": ["n_motions", "seed"],
    "estimate_bases": ["n_frames"],
    "synthetic_scene": ["n_motions", "n_tracks", "n_frames"],
}
BOUNDED_NUMBERS = {
    "distance": ["step", "alignment_weight", "length_exponent"],
    **{call: ["step"] for call in ("resample", "Index", "cluster", "classifier", "Resampler")},
    "dtw": ["window"],
    "edr": ["epsilon"],
    "make_highway": ["noise"],
    "make_variants": ["jitter", "dropped"],
    "synthetic_scene": ["noise", "gaps", "outliers"],
}
LIMITS = {
    "within": ["radius"],
    "graph": ["radius"],
    "find": ["tolerance"],
    "classifier": ["max_distance", "min_margin"],
}
WORDS_AND_POINTS = {
    "distance": ["metric"],
    "pdist": ["dtype"],
    "Trajectories": ["crs"],
    "cluster": ["metric", "method"],
    "query": ["metric"],
    "classifier": ["metric", "weights"],
    "segment": ["method"],
    "embed": ["backend"],
    "synthetic_scene": ["camera"],
    "erp": ["gap"],
}
SEEDS = {call: ["seed"] for call in ("make_highway", "make_variants", "synthetic_scene")}
NONSENSE = {
    "text": "x",
    "object": object(),
    "complex": 1j,
    "vast array": vast(10**12),
    "vast range": range(10**12),
    "vast list": [[0] * 10**6] * 10**6,
}


def each(options, values):
    return [
        pytest.param(CALLS[call], option, value, id=f"{call}-{option}-{name}")
        for call, names in options.items()
        for option in names
        for name, value in (NONSENSE | values).items()
    ]


@pytest.mark.parametrize(
    ("call", "option", "value"),
    [
        *each(COUNTS, {"negative": -1, "fraction": 2.5, "nan": nan, "bool": True}),
        *each(BOUNDED_NUMBERS, {"negative": -1, "nan": nan, "inf": inf, "beyond floats": 10**400}),
        *each(LIMITS, {"negative": -1, "nan": nan, "below floats": -(10**400)}),
        *each(WORDS_AND_POINTS, {}),
        *each(SEEDS, {"negative": -1, "fraction": 2.5}),
    ],
)
def test_the_error_names_the_option(call, option, value):
    with refused(f"{option} is"):
        call(**{option: value})


@pytest.mark.parametrize(
    ("call", "options", "cause"),
    [
        ("query", {"k": 10**30}, "only 6 trajectories"),
        ("segment", {"n_motions": 10**6}, "n_motions is"),
        ("synthetic_scene", {"noise": 1e308}, "noise is"),
        ("estimate_bases", {"n_frames": 8, "times": [nan]}, "time"),
        ("estimate_bases", {"n_frames": 8, "times": [10**400]}, "times"),
        ("classifier", {"metric_params": [(0, 0)]}, "metric_params is"),
    ],
)
def test_an_option_out_of_range_is_refused(call, options, cause):
    with refused(cause):
        CALLS[call](**options)


@pytest.mark.parametrize(("positions", "cause"), [([0.5], "position"), ([6], "out of bounds")])
def test_an_index_takes_only_its_positions(positions, cause):
    with refused(cause):
        index().take(positions)


@cases("weights", {"zero": [0, 0], "nan": [1, nan], "negative": [2, -1]})
def test_bad_weights_are_refused(weights):
    with refused("weights"):
        tk.accuracy([1, 2], [1, 0], weights)


def test_huge_weights_do_not_overflow():
    assert tk.accuracy([1, 2], [1, 0], [1e308, 1e308]) == 0.5


def test_a_decimal_is_a_number():
    assert tk.distance(LINE, LINE + 1, "edr", epsilon=Decimal(2)) == 0


def test_a_huge_count_of_threads_changes_nothing():
    assert_array_equal(tk.pdist(TRIPS, threads=10**30), tk.pdist(TRIPS))
    assert_array_equal(segment(TRACKS, threads=10**6).labels, segment(TRACKS).labels)


def test_a_huge_limit_lets_all_through():
    assert len(index().within(LINE, 10**400, k=10**30)[1][0]) == 6
    assert index().graph(radius=inf).nnz == 30
    assert len(index().find(LINE, inf)) == 6
    assert_array_equal(knn(max_distance=10**400).fit(TRIPS, CLASSES).predict(TRIPS), CLASSES)
    assert tk.distance(LINES[0], LINES[1], "dtw", window=10**30) == 3


def test_no_cluster_is_as_large_as_a_huge_minimum():
    assert tk.cluster(TRIPS, method="hdbscan", min_cluster_size=10**30).n_clusters == 0


def test_a_huge_step_leaves_the_first_points():
    assert tk.distance(LINES[0], LINES[1], step=1e300) == 1


def test_a_huge_stride_takes_one_trajectory():
    assert len(TRIPS[:: 10**30]) == len(index().take(slice(None, None, -(10**30)))) == 1
