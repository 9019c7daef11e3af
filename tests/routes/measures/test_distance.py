import functools

import numpy as np
import pytest
from scipy.spatial.distance import squareform

import reference
import trajkit as tk
from shapes import laps, winding

METRICS = ["bmed", "pbmed", "cbmed"]
# Runs of one size go through the screen, single sizes through bisection, and from 96 points on
# through coarse copies as well. Small sizes straddle the vector widths.
SIZES = [1, 1, 2, 3, *[4] * 3, 5, 7, 8, *[9] * 5, *[22] * 9, 33, *[97] * 3, 112, 113, 170, 260]


def near_identical(rng, dimensions):
    route = winding(rng, 300, dimensions)
    return [
        route[start : start + size] + rng.normal(0, 1e-6, (size, dimensions))
        for start, size in zip(rng.integers(40, size=len(SIZES)), SIZES, strict=True)
    ]


FAMILIES = {
    "winding": lambda rng, d: [winding(rng, size, d) for size in SIZES],
    "far from the origin": lambda rng, d: [5e6 + winding(rng, size, d) for size in SIZES],
    "far from each other": lambda rng, d: [winding(rng, size, d, spread=5e6) for size in SIZES],
    "near-identical": lambda rng, d: [5e6 + route for route in near_identical(rng, d)],
    "laps": lambda rng, d: [laps(rng, size, d) for size in SIZES],
    "uneven": lambda rng, d: [winding(rng, size, d, turn=2, spread=3, uneven=True) for size in SIZES],
    "noise": lambda rng, d: [rng.normal(size=(size, d)) for size in SIZES],
    "noise of every scale": lambda rng, d: [
        10.0 ** rng.integers(-45, 46) * rng.normal(size=(size, d)) for size in SIZES
    ],
    "noise that repeats": lambda rng, d: [
        5e6 + rng.normal(np.resize([[0] * d, [1] * d, [-3] * d], (size, d)), 1e-4) for size in SIZES
    ],
    "ties": lambda rng, d: [rng.integers(2, size=(size, d)).astype(float) for size in SIZES],
    "tiny": lambda rng, d: [1e-30 * winding(rng, size, d) for size in SIZES],
    "huge": lambda rng, d: [1e30 * winding(rng, size, d) for size in SIZES],
}


@functools.cache
def case(family, dimensions, metric, **options):
    rng = np.random.default_rng(3)
    routes = FAMILIES[family](rng, dimensions)
    routes = [routes[index] for index in rng.permutation(len(routes))]
    return routes, reference.pdist(routes, metric, **options)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("family", FAMILIES)
def test_pruning_changes_no_value(instruction_set, family, dimensions, metric):
    routes, expected = case(family, dimensions, metric)
    np.testing.assert_allclose(tk.pdist(routes, metric, None), expected, rtol=1e-9)


@pytest.mark.parametrize("family", ["winding", "laps", "near-identical"])
@pytest.mark.parametrize(
    ("metric", "options"),
    [
        *[(metric, {"either_direction": True}) for metric in METRICS],
        ("pbmed", {"alignment_weight": 0, "length_exponent": 0}),
        ("pbmed", {"alignment_weight": 0.3, "length_exponent": 0.5}),
        ("pbmed", {"alignment_weight": 40, "length_exponent": 2}),
    ],
)
def test_options_follow_the_definition(instruction_set, family, metric, options):
    routes, expected = case(family, 2, metric, **options)
    np.testing.assert_allclose(tk.pdist(routes, metric, None, **options), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("metric", "options"), [*[(metric, {}) for metric in METRICS], ("pbmed", {"alignment_weight": 0.01})]
)
@pytest.mark.parametrize("turn", [0.1, 1, 3])
def test_no_block_of_offsets_is_ruled_out_wrongly(rng, instruction_set, metric, options, turn):
    routes = [winding(rng, 200, turn=turn, spread=1) for _ in range(20)] + [laps(rng, 200) for _ in range(10)]
    # A block stays open if any lane needs it, so all lanes hold one part.
    parts = [winding(rng, size, turn=turn, spread=spread) for size in (4, 12, 40) for spread in (1, 30)]
    routes += [5 * laps(rng, 400)[:, ::-1] + winding(rng, 400) / 10 for _ in range(10)]
    for part in [*parts, 5 * laps(rng, 250)]:
        one_by_one = [tk.distance(route, part, metric, None, **options) for route in routes]
        assert tk.cdist(routes, [part] * 8, metric, None, **options)[:, 0].tolist() == one_by_one


@pytest.mark.parametrize("metric", METRICS)
def test_resampled_routes_agree_with_the_reference(rng, instruction_set, metric):
    arrays = [5e6 + winding(rng, count, uneven=True) for count in rng.integers(5, 30, 30)]
    expected = reference.pdist(tk.resample(arrays, 2.5), metric)
    np.testing.assert_allclose(tk.pdist(arrays, metric, 2.5), expected, rtol=1e-9)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("size", [4096, 4097])
def test_long_routes_on_either_side_of_the_screen_limit(rng, instruction_set, metric, size):
    route = 5e6 + winding(rng, size, 3)
    parts = [route[start : start + 20] + rng.normal(0, 0.01, (20, 3)) for start in range(0, size - 20, 450)]
    expected = [reference.distance(part, route, metric) for part in parts]
    np.testing.assert_allclose(tk.cdist([route], parts, metric, None)[0], expected, rtol=1e-9)


def test_values_worked_out_by_hand():
    part, route = [(1.5, 1), (2.5, 1)], [(0, 0), (1, 0), (2, 0), (3, 0)]
    assert tk.distance(part, route, "bmed", None) == pytest.approx(np.sqrt(1.25))
    assert tk.distance(part, route, "cbmed", None) == pytest.approx(1)
    # At offset 1, E = 2.5 and AP = 3.25 + 1.25.
    assert tk.distance(part, route, "pbmed", None) == pytest.approx(np.sqrt(7 / 4) * 2)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("step", ["auto", 0.7, None])
def test_a_route_against_itself_is_exactly_zero(rng, instruction_set, metric, step):
    routes = [5e6 + winding(rng, size, uneven=True) for size in (1, 2, 30, 200)]
    assert np.diag(tk.cdist(routes, routes, metric, step)).tolist() == [0] * 4
    assert [tk.distance(route, route, metric, step) for route in routes] == [0] * 4


@pytest.mark.parametrize("metric", METRICS)
def test_every_way_to_ask_gives_the_same_bits(rng, instruction_set, metric):
    routes = tk.Trajectories([winding(rng, size, 3) for size in rng.choice([*SIZES, 900], 300)])
    options = {"metric": metric, "step": None, "either_direction": True}
    square = squareform(tk.pdist(routes, threads=1, **options))
    for threads in (2, 7):
        assert np.array_equal(squareform(tk.pdist(routes, threads=threads, **options)), square)
        assert np.array_equal(tk.cdist(routes[:170], routes, threads=threads, **options), square[:170])
    assert np.array_equal(tk.cdist(routes, routes[5], **options), square[:, 5:6])
    for i, j in rng.integers(300, size=(200, 2)):
        assert tk.distance(routes[i], routes[j], **options) == square[i, j]


@pytest.mark.parametrize("metric", METRICS)
def test_a_harbour_pair_equals_its_matrix_entry(harbour, rng, metric):
    harbour = harbour[::3]
    square = squareform(tk.pdist(harbour, metric, step=100))
    routes = tk.resample(harbour, 100)
    for count, (i, j) in enumerate(rng.integers(len(harbour), size=(200, 2))):
        assert tk.distance(harbour[i], harbour[j], metric, step=100) == square[i, j]
        assert tk.distance(routes[i], harbour[j], metric) == square[i, j]
        if count < 15:
            expected = reference.distance(*map(reference.earth_centred, (routes[i], routes[j])), metric)
            assert square[i, j] == pytest.approx(expected, rel=1e-9)


def test_auto_takes_the_step_of_an_argument_or_of_the_references(rng):
    queries = [winding(rng, 900) for _ in range(3)]
    references = [winding(rng, 40) for _ in range(5)]
    step = tk.suggest_step(references)
    assert step != tk.suggest_step(queries)
    assert np.array_equal(tk.cdist(queries, references), tk.cdist(queries, references, step=step))
    assert np.array_equal(tk.cdist(tk.resample(queries, 3), references), tk.cdist(queries, references, step=3))
    assert np.array_equal(tk.pdist(references), tk.pdist(references, step=step))
    pair = queries[0], references[0]
    assert tk.distance(*pair) == tk.distance(*pair[::-1]) == tk.distance(*pair, step=tk.suggest_step(pair))


def test_sets_of_none_and_of_one():
    line = [(0, 0, 0), (9, 0, 0)]
    assert tk.pdist([]).shape == tk.pdist([line]).shape == (0,)
    assert tk.cdist([], [line]).shape == (0, 1)
    assert tk.cdist([line], []).shape == (1, 0)


LINE = [(0, 0), (9, 0)]


@pytest.mark.parametrize(
    ("a", "b", "options", "message"),
    [
        (
            tk.resample([LINE], 2),
            tk.resample([LINE], 3),
            {},
            "trajectory 0 and trajectory 0 have two different steps, 2 and 3",
        ),
        (tk.resample([LINE], 2), tk.resample([LINE], 3), {"step": None}, "two different steps"),
        (tk.resample([LINE], 2), LINE, {"step": 3}, "two different steps"),
        (LINE, [(0, 0, 0)], {}, "planar 2-D and the second is planar 3-D"),
        (LINE, [], {}, 'trajectory "b": it is empty'),
        ([(0, np.nan)], LINE, {}, 'trajectory "a": point 0 is not finite'),
        (LINE, tk.Trajectories([LINE, LINE]), {}, "cdist compares sets"),
        (LINE, LINE, {"step": -1}, "step is -1"),
        (LINE, LINE, {"metric": "bmd"}, "one of pbmed, bmed, cbmed"),
        (LINE, LINE, {"alignment_weight": -1}, "alignment_weight is -1"),
        (LINE, LINE, {"length_exponent": np.nan}, "length_exponent is nan"),
        (LINE, LINE, {"metric": "bmed", "alignment_weight": 2}, "only pbmed"),
    ],
)
@pytest.mark.parametrize("function", [tk.distance, tk.match])
def test_bad_arguments_are_refused(function, a, b, options, message):
    with pytest.raises(ValueError, match=message):
        function(a, b, **options)


def test_a_matrix_too_large_for_memory_is_refused_with_its_size():
    points = tk.Trajectories([[(0, 0)]])[np.zeros(2_000_000, dtype=int)]
    with pytest.raises(MemoryError, match=r"2000000 trajectories needs 16 TB.*to a file in blocks"):
        tk.pdist(points)
    with pytest.raises(MemoryError, match=r"2000000 by 2000000 needs 32 TB.*to a file in blocks"):
        tk.cdist(points, points)


@pytest.mark.parametrize(("metric", "step"), [("pbmed", "auto"), ("cbmed", 0.7), ("bmed", None), ("erp", None)])
@pytest.mark.parametrize("either_direction", [False, True])
def test_a_small_pair_has_one_value_in_whatever_form_it_comes(rng, metric, step, either_direction):
    a, b = (np.rint(3 * winding(rng, size)) for size in (9, 30))
    measure = functools.partial(tk.distance, metric=metric, step=step, either_direction=either_direction)
    forms = [
        np.array,
        np.asfortranarray,
        np.float32,
        np.int16,
        lambda x: x.astype(">f8"),
        lambda x: x[::-1].copy()[::-1],
    ]
    found = {measure(form(a), form(b)) for form in forms} | {measure(*tk.Trajectories([a, b]))}
    assert found == {measure(a.tolist(), b.tolist())}


def test_small_pairs_never_take_the_measure_of_an_earlier_call(rng):
    a, b = winding(rng, 9, spread=1), winding(rng, 12, spread=1)
    gap = [0.0, 0.0]
    calls = [("erp", {"gap": gap}), ("dtw", {"window": 1}), ("dtw", {"normalize": 1}), ("dtw", {}), ("frechet", {})]
    calls += [("edr", {"epsilon": epsilon}) for epsilon in np.linspace(0.5, 5, 20)]
    for metric, options in [*calls, *calls[::-1], *calls]:
        gap[0] += 1
        assert tk.distance(a, b, metric, **options) == tk.distance(a.tolist(), b.tolist(), metric, **options)


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        (np.array([[0, 0], [np.nan, 1]]), {}, 'trajectory "a": point 1 is not finite'),
        (np.zeros((0, 2)), {}, "it is empty"),
        (np.zeros((2, 5)), {}, "transpose it"),
        (np.zeros((2, 3)), {}, "planar 3-D"),
        (np.ones((2, 2), bool), {}, "of type bool"),
        (np.ones((2, 2)), {"step": True}, "step is True"),
    ],
)
def test_a_small_pair_of_arrays_is_refused_like_any_other(a, options, message):
    tk.distance(np.eye(2), np.eye(2), step=1)
    with pytest.raises(ValueError, match=message):
        tk.distance(a, np.eye(2), **options)
