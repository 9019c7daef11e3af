import itertools
import subprocess
import sys

import numpy as np
import pytest
import shapely
from pyproj import Geod
from scipy.spatial.distance import squareform

import classical_reference as reference
import trajkit as tk
from reference import earth_centred
from shapes import winding

MEASURES = [
    ("dtw", {}),
    ("dtw", {"normalize": True}),
    ("dtw", {"window": 0}),
    ("dtw", {"window": 3, "normalize": True}),
    ("dtw", {"window": 0.3, "either_direction": True}),
    ("frechet", {}),
    ("frechet", {"either_direction": True}),
    ("continuous_frechet", {}),
    ("continuous_frechet", {"either_direction": True}),
    ("lcss", {"epsilon": 2}),
    ("lcss", {"epsilon": 2, "window": 0}),
    ("lcss", {"epsilon": 2, "window": 2, "per_axis": True}),
    ("lcss", {"epsilon": 3, "window": 0.3, "either_direction": True}),
    ("edr", {"epsilon": 2}),
    ("edr", {"epsilon": 1, "per_axis": True, "normalize": True}),
    ("erp", {}),
    ("erp", {"either_direction": True}),
    ("hausdorff", {}),
    ("sspd", {}),
]
measures = pytest.mark.parametrize(("metric", "options"), MEASURES, ids=[f"{name} {more}" for name, more in MEASURES])
NEEDS = {"lcss": {"epsilon": 40}, "edr": {"epsilon": 40}}
NAMES = ["dtw", "frechet", "continuous_frechet", "lcss", "edr", "erp", "hausdorff", "sspd"]
LINE = [(0, 0), (5, 0)]


def walks(rng, dimensions):
    """Around the heights of strips and the counts of lanes. Those on a grid are full of ties."""
    sizes = [1, 1, 2, 3, 4, 5, 7, 8, 8, 9, 13, 26]
    return [winding(rng, size, dimensions, spread=1, uneven=True) for size in sizes] + [
        rng.integers(-1, 2, (size, dimensions)).cumsum(axis=0) for size in (2, 6, 6, 11, 17, 20, 21)
    ]


@measures
@pytest.mark.parametrize("dimensions", [2, 3])
def test_values_follow_the_definitions_with_the_same_bits_everywhere(rng, monkeypatch, metric, options, dimensions):
    routes = walks(rng, dimensions)
    expected = [reference.distance(a, b, metric, **options) for a, b in itertools.combinations(routes, 2)]
    found = tk.pdist(routes, metric, **options)
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)
    square = squareform(found)
    for name in tk.instruction_sets():
        monkeypatch.setenv("TRAJKIT_ISA", name)
        np.testing.assert_array_equal(tk.pdist(routes, metric, **options), found)
        np.testing.assert_array_equal(tk.cdist(routes, routes, metric, **options), square)
        np.testing.assert_array_equal(tk.cdist(routes[5:8], routes, metric, **options), square[5:8])
        np.testing.assert_array_equal(tk.cdist(routes, routes[-1:], metric, **options), square[:, -1:])
        assert tk.distance(routes[11], routes[3], metric, **options) == square[3, 11]


@pytest.mark.parametrize("metric", NAMES)
def test_threads_change_nothing(rng, metric):
    routes = [winding(rng, size) for size in rng.integers(100, 300, 41)]
    alone = tk.pdist(routes, metric, threads=1, **NEEDS.get(metric, {}))
    np.testing.assert_array_equal(tk.pdist(routes, metric, threads=3, **NEEDS.get(metric, {})), alone)
    np.testing.assert_array_equal(
        tk.cdist(routes, routes, metric, threads=3, **NEEDS.get(metric, {})), squareform(alone)
    )


def test_euclidean_is_the_root_of_the_summed_squares(rng, instruction_set):
    routes = rng.normal(size=(11, 6, 3))
    expected = [reference.euclidean(a, b) for a, b in itertools.combinations(routes, 2)]
    np.testing.assert_allclose(tk.pdist(routes, "euclidean"), expected, rtol=1e-12)


@pytest.mark.parametrize(("metric", "raw"), [("euclidean", 11**0.5), ("dtw", 4), ("frechet", 1)])
def test_only_a_numeric_step_resamples(metric, raw):
    a, b = ([(x, 1) for x in xs] for xs in ((0, 3, 7, 9, 10), (0, 2, 4, 8, 10)))
    assert tk.distance(a, b, metric) == tk.distance(a, b, metric, None) == pytest.approx(raw)
    assert tk.distance(a, b, metric, step=2) == pytest.approx(0, abs=1e-12)
    assert tk.distance(tk.resample([a], 2), b, "frechet") == pytest.approx(2)


def test_cases_that_are_easy_to_get_wrong():
    assert tk.distance([[10, 0], [1, 0]], [[1, 0]], "erp") == 10
    assert tk.distance([[4, 4], [8, 0], [7, 7], [8, 2]], [[7, 8], [5, 4], [2, 2], [3, 6], [5, 3]], "frechet") == 5
    assert tk.distance([[9, 9], [8, 8], [0, 0]], [[0, 0]], "edr", epsilon=1) == 2
    assert tk.distance([[10, 0], [1, 0]], [[1, 0]], "erp", gap=(7, 4)) == 5


@pytest.mark.parametrize("point", [(3, 4), (0.3, 0.4), (0.1, 0.7), (1e-170, 0)])
def test_points_exactly_epsilon_apart_match_for_edr_and_not_for_lcss(point):
    epsilon = max(float(np.sqrt(point[0] ** 2 + point[1] ** 2)), point[0])
    assert tk.distance([(0, 0)], [point], "edr", epsilon=epsilon) == 0
    if epsilon > 1e-100:
        assert tk.distance([(0, 0)], [point], "edr", epsilon=np.nextafter(epsilon, 0)) == 1
        assert tk.distance([(0, 0)], [point], "lcss", epsilon=epsilon) == 1
        assert tk.distance([(0, 0)], [point], "lcss", epsilon=np.nextafter(epsilon, 9)) == 0


def test_a_window_that_is_a_share_is_not_cut_short_by_rounding():
    line = np.column_stack([np.arange(129), np.zeros(129)])
    assert tk.distance(line[:100], line[29:], "lcss", epsilon=0.1, window=0.29) == pytest.approx(0.29)


@pytest.mark.parametrize("metric", NAMES)
@pytest.mark.parametrize("elevation", [False, True])
def test_lonlat_is_measured_in_metres_across_the_date_line(rng, metric, elevation):
    routes = [(179.9995, 64, 0) + winding(rng, size, 3, spread=1) * (4e-4, 2e-4, 9) for size in (1, 9, 14, 20)]
    options = NEEDS.get(metric, {})
    gap = {"gap": (180, 64, 5)[: 2 + elevation]} if metric == "erp" else {}
    centred = {name: earth_centred([point], elevation)[0] for name, point in gap.items()}
    pairs = itertools.combinations([earth_centred(route, elevation) for route in routes], 2)
    expected = [reference.distance(a, b, metric, **options, **centred) for a, b in pairs]
    found = tk.pdist(tk.Trajectories(routes, lonlat=True, elevation=elevation), metric, **options, **gap)
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("end", [(1, 50.5), (60, 10)])
def test_segments_follow_the_surface_between_far_fixes(end):
    earth = Geod(ellps="WGS84")
    dense = [(0, 50), *earth.npts(0, 50, *end, 20), end]
    trips = tk.Trajectories([[(0, 50), end], dense], lonlat=True)
    for metric in ("sspd", "continuous_frechet"):
        assert tk.pdist(trips, metric)[0] < 2.5e-5 * earth.inv(0, 50, *end)[2]
    # Only the fixes count towards the mean, and not the places between them.
    assert tk.distance(trips[0], [end], "sspd") == pytest.approx(
        np.linalg.norm(np.diff(earth_centred(trips[0]), axis=0)) / 4
    )


def zigzags(rng, count):
    """They share their ends and often step back, so that no vertex and segment alone set the distance."""
    inner = [np.linspace((0, 0), (5, 0), size) for size in rng.integers(1, 12, count)]
    return [np.vstack([(0, 0), rng.normal(line, (1, 0.2)), (5, 0)]) for line in inner]


def test_continuous_frechet_of_routes_that_step_back(rng, instruction_set):
    routes = zigzags(rng, 11)
    expected = [reference.continuous_frechet(a, b) for a, b in itertools.combinations(routes, 2)]
    found = squareform(tk.pdist(routes, "continuous_frechet"))
    np.testing.assert_allclose(found, squareform(expected), rtol=1e-9)
    np.testing.assert_array_equal([[tk.distance(a, b, "continuous_frechet") for b in routes] for a in routes], found)


def test_continuous_frechet_is_the_limit_of_the_discrete_one(rng):
    """On points that are `spacing` apart at most, the discrete distance is larger by no more than that."""
    routes, spacing = zigzags(rng, 14), 0.02
    dense = [shapely.get_coordinates(shapely.LineString(route).segmentize(spacing)) for route in routes]
    found = tk.pdist(routes, "continuous_frechet")
    excess = tk.pdist(dense, "frechet") - found
    assert -1e-12 < excess.min() < excess.max() < spacing
    assert (tk.pdist(routes, "frechet") > found + 5 * spacing).sum() > 10


def test_continuous_frechet_ignores_sampling_but_not_a_step_back():
    assert tk.distance([(0, 0), (10, 0)], [(0, 1), (3, 1), (10, 1)], "continuous_frechet") == pytest.approx(1)
    assert tk.distance([(0, 0), (10, 0)], [(0, 4), (8, 4), (2, 4), (10, 4)], "continuous_frechet") == pytest.approx(5)


def test_long_trajectories_take_no_table():
    code = """
import resource, numpy as np, trajkit as tk
a = np.column_stack([np.arange(12_000.), np.zeros(12_000)])
tk.distance(a[:2], a[:2], 'dtw')
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(tk.distance(a, a + (0, 2), 'frechet'), tk.distance(a, a + (0, 2), 'dtw'))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 1.5 * before)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["2.0", "24000.0", "True"]


@pytest.mark.parametrize("metric", ["euclidean", *NAMES])
def test_no_and_one_trajectory_give_empty_matrices(metric):
    options = NEEDS.get(metric, {})
    assert tk.pdist([], metric, **options).shape == tk.pdist([LINE], metric, **options).shape == (0,)
    assert tk.cdist([], [LINE], metric, **options).shape == (0, 1)
    assert tk.cdist([LINE], [], metric, **options).shape == (1, 0)


@pytest.mark.parametrize(
    ("metric", "options", "words"),
    [
        ("euclidean", {}, "one has 2 and another 3"),
        ("lcss", {}, "need epsilon"),
        ("edr", {}, "need epsilon"),
        ("lcss", {"epsilon": 0}, "above 0"),
        ("edr", {"epsilon": np.nan}, "epsilon is nan"),
        ("edr", {"epsilon": "wide"}, "must be a number"),
        ("dtw", {"epsilon": 1}, "only lcss and edr"),
        ("dtw", {"window": -1}, "window is -1"),
        ("dtw", {"window": 2.5}, "window is 2.5"),
        ("frechet", {"window": 2}, "only dtw and lcss"),
        ("pbmed", {"normalize": True}, "only dtw and edr"),
        ("dtw", {"per_axis": True}, "only lcss and edr"),
        ("dtw", {"gap": (0, 0)}, "only erp"),
        ("erp", {"gap": 0}, "must be a point"),
        ("erp", {"gap": (0, 0, 0)}, "gap has 3 coordinates"),
        ("erp", {"gap": (0, np.nan)}, "finite"),
        ("dtw", {"length_exponent": 2}, "only pbmed"),
    ],
)
def test_bad_options_are_refused(metric, options, words):
    with pytest.raises(ValueError, match=words):
        tk.distance(LINE, [*LINE, (9, 0)], metric, **options)


@pytest.mark.parametrize(
    ("metric", "options", "words"),
    [
        ("erp", {}, "needs gap"),
        ("erp", {"gap": (37, -122)}, "latitude"),
        ("edr", {"epsilon": 1, "per_axis": True}, "planar"),
    ],
)
def test_options_must_suit_lonlat(metric, options, words):
    with pytest.raises(ValueError, match=words):
        tk.pdist(tk.Trajectories([LINE] * 2, lonlat=True), metric, **options)


def test_an_unknown_option_and_a_classical_match_are_refused():
    with pytest.raises(TypeError, match='no option "eps"'):
        tk.distance(LINE, LINE, "lcss", eps=1)
    with pytest.raises(ValueError, match="must be pbmed, bmed or cbmed"):
        tk.match(LINE, LINE, "dtw")
