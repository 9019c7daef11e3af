import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.cluster import DBSCAN

import brute_force
import reference
import route_sets
import trajkit as tk
from brute_force import as_lists, graph_rows
from shapes import laps, streets, winding

MEASURES = [
    ("pbmed", {}),
    ("bmed", {}),
    ("cbmed", {}),
    ("pbmed", {"either_direction": True}),
    ("cbmed", {"either_direction": True}),
    ("pbmed", {"alignment_weight": 0.0, "length_exponent": 0.2}),
    ("pbmed", {"alignment_weight": 0.2, "length_exponent": 0.0}),
    ("pbmed", {"alignment_weight": 30.0, "length_exponent": 3.0}),
]
each_measure = pytest.mark.parametrize(("metric", "options"), MEASURES, ids=str)


def check(index, queries, metric, options, k=5):
    """A large batch may be answered from the matrix, but one of under 16 always takes the bounds."""
    for batch in (queries, *(queries[start : start + 15] for start in range(0, len(queries), 15))):
        check_batch(index, batch, metric, options, k)


def check_batch(index, queries, metric, options, k):
    """Distances must be equal to the bit. Each radius is one that some trajectory lies at exactly."""
    distances = brute_force.candidates(queries, index.take(slice(None)), metric, **options)
    assert as_lists(index.query(queries, k, metric=metric, **options)) == brute_force.nearest(distances, k)
    for rank in (0, len(queries), 5 * len(queries)):
        radius = np.sort(distances, axis=None)[rank]
        found = index.within(queries, radius, metric=metric, **options)
        assert as_lists(found) == brute_force.nearest(distances, None, radius)


SCENES = {
    "streets": lambda rng: (streets(rng, 900), 1.0),
    "coarse steps": lambda rng: (streets(rng, 900), 7.0),
    "winding in 3-D": lambda rng: ([winding(rng, rng.integers(1, 60), 3, spread=3) for _ in range(400)], 1.0),
    "not resampled": lambda rng: ([winding(rng, rng.integers(1, 40), uneven=True) for _ in range(300)], None),
    "noise": lambda rng: ([rng.random((rng.integers(1, 30), 2)) for _ in range(200)], None),
    "long laps": lambda rng: ([laps(rng, rng.integers(5, 700)) for _ in range(70)], 0.5),
    "far from the origin": lambda rng: ([route + 4e9 for route in streets(rng, 300)], 1.0),
    "two towns far apart": lambda rng: ([route + 1e9 * (i % 2) for i, route in enumerate(streets(rng, 300))], 1.0),
    "strays at the limit": lambda rng: ([*streets(rng, 200), [(1e50, -1e50)] * 2, [(-1e50, 0), (1e50, 0)]], None),
    "tiny": lambda rng: ([route * 1e-45 for route in streets(rng, 200)], 1e-45),
    "huge": lambda rng: ([route * 1e45 for route in streets(rng, 200)], 1e45),
    "queries from afar": lambda rng: ([route + 900 * (i < 20) for i, route in enumerate(streets(rng, 400))], 1.0),
    "many copies": lambda rng: (streets(rng, 12) * 30, 1.0),
    "ties": lambda rng: (streets(rng, 500, jitter=0, blocks=3), 1.0),
}


@each_measure
@pytest.mark.parametrize("scene", SCENES)
def test_results_are_those_of_brute_force(rng, scene, metric, options):
    routes, step = SCENES[scene](rng)
    trips = tk.Trajectories(routes)
    check(tk.Index(trips[20:], step=step), trips[[*range(30), -1]], metric, options)


@pytest.mark.parametrize("metric", ["pbmed", "bmed"])
def test_a_batch_that_takes_several_blocks_of_the_matrix(rng, metric):
    """No bound rules noise out. Its few values give many ties."""
    trips = tk.Trajectories([rng.integers(5, size=(size, 2)) for size in rng.integers(1, 7, 5500)])
    index, queries = tk.Index(trips[1100:], metric, step=None), trips[:1100]
    found = index.query(queries, 400)
    for start in (0, 1020, 1085):
        some = slice(start, start + 15)
        np.testing.assert_array_equal([part[some] for part in found], index.query(queries[some], 400))


@pytest.mark.parametrize("metric", ["pbmed", "bmed", "cbmed"])
def test_every_instruction_set_agrees_with_the_definition(rng, instruction_set, metric):
    trips = tk.resample(streets(rng, 160), 2.0)
    queries, known = trips[:6], trips[6:][trips.counts[6:] > 1]
    expected = np.array([[reference.distance(query, route, metric) for route in known] for query in queries])
    distances, indices = tk.Index(known, metric).query(queries, 4)
    np.testing.assert_allclose(distances, np.sort(expected)[:, :4], rtol=1e-10)
    np.testing.assert_allclose(distances, np.take_along_axis(expected, indices, 1), rtol=1e-10)


@pytest.mark.parametrize("metric", ["pbmed", "bmed", "cbmed"])
@pytest.mark.parametrize("elevation", [False, True])
def test_all_over_the_globe(rng, metric, elevation):
    towns = [(179.99, 10, 0), (0, 89.9, 0), (-0.01, -10, 0), (90, 0, 0)]
    routes = [
        np.c_[route / 2000, rng.uniform(0, 99, len(route))] + towns[i % 4] for i, route in enumerate(streets(rng, 400))
    ]
    trips = tk.Trajectories(routes, lonlat=True, elevation=elevation)
    check(tk.Index(trips[20:], step=40), trips[:30], metric, {})


@each_measure
def test_real_taxi_trips(public_data, metric, options):
    taxi = route_sets.taxi()
    check(tk.Index(taxi[60:], step=100), taxi[:80], metric, options, 10)


@pytest.mark.parametrize("metric", ["pbmed", "bmed", "cbmed"])
def test_real_voyages(harbour, metric):
    check(tk.Index(harbour[30:], step=100), harbour[:40], metric, {}, 10)


@pytest.mark.parametrize("metric", ["pbmed", "bmed"])
@pytest.mark.parametrize(("k", "radius"), [(3, None), (None, 2.0), (3, 1.0), (None, 0)])
def test_the_graph_has_each_ones_neighbours_but_not_itself(rng, metric, k, radius):
    made = streets(rng, 300)
    routes = tk.resample([*made, *made[:5], [(3, 3)]], 1.0)
    distances = brute_force.candidates(routes, routes, metric)
    np.fill_diagonal(distances, np.inf)
    distances[(routes.counts == 1) & (metric == "bmed")] = np.inf
    graph = tk.Index(routes, metric).graph(k, radius)
    assert graph.shape == distances.shape
    assert graph_rows(graph) == brute_force.nearest(distances, k, np.inf if radius is None else radius)


def test_scikit_learn_takes_the_graph(rng):
    routes = tk.resample(streets(rng, 400, blocks=3), 1.0)
    dbscan = DBSCAN(2.0, min_samples=3, metric="precomputed")
    expected = dbscan.fit_predict(tk.cdist(routes, routes))
    assert expected.max() >= 3
    assert dbscan.fit_predict(tk.Index(routes).graph(radius=2.0)).tolist() == expected.tolist()


def test_threads_callers_and_pickling_change_nothing(rng):
    routes = streets(rng, 1500)
    index = tk.Index(routes[100:], "cbmed", 1.0, either_direction=True)
    expected = as_lists(index.query(routes[:100], threads=1))
    copies = [index, index, tk.Index(routes[100:], "cbmed", 1.0, threads=1, either_direction=True)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda own: own.query(routes[:100], threads=3), [*copies, pickle.loads(pickle.dumps(index))])
    assert [as_lists(each) for each in found] == [expected] * 4


def test_a_call_keeps_the_direction_of_the_index_but_not_another_metrics_penalties():
    index = tk.Index([[(0, 0), (10, 0)]], step=1, either_direction=True, length_exponent=2)
    assert index.query([[(10, 1), (0, 1)]], 1, metric="bmed")[0].tolist() == [[1.0]]
    assert index.query([[(10, 1), (0, 1)]], 1, either_direction=False)[0][0, 0] > 6


def test_the_step_comes_from_the_indexed_set_alone(rng):
    routes = streets(rng, 100)
    assert tk.Index(routes).step == tk.suggest_step(routes)
    assert tk.Index(tk.resample(routes, 3.0)).step == 3.0


def test_bare_queries_take_the_frame_of_the_index():
    index = tk.Index(tk.Trajectories([[(0, 0), (0.01, 0)]], lonlat=True), step=100)
    assert index.query([[(0, 0.001), (0.01, 0.001)]], 1)[0][0, 0] == pytest.approx(110.57, abs=0.01)
    with pytest.raises(ValueError, match="planar 2-D, but the index is lon/lat"):
        index.query(tk.Trajectories([[(0, 0), (1, 0)]]), 1)


def test_one_route_or_one_point_needs_no_list_around_it():
    index = tk.Index([[(0, 0), (10, 0)], [(0, 9), (10, 9)]], step=1)
    assert index.query([(0, 7), (10, 7)], 1)[1].tolist() == [[1]]
    assert index.find((4.5, 8), 1).start.tolist() == [4.5]


def test_files_without_a_client_are_named_as_such(example):
    for files in (example, [str(example)], tk.Partitions(example)):
        with pytest.raises(TypeError, match="client= is missing"):
            tk.Index(files)


def test_empty_sets():
    index = tk.Index([[(0, 0), (5, 0)]], step=1)
    assert [part.shape for part in index.query([], 1)] == [(0, 1), (0, 1)]
    assert index.within([], 1) == ([], [])
    assert len(index.take([])) == len(index.find([], 1)) == 0
    assert as_lists(tk.Index([]).within([[(0, 0, 1), (1, 1, 1)]], 5)) == ([[]], [[]])
    assert tk.Index([]).graph(radius=1).shape == (0, 0)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda index, line: index.query([line], 4), "only 3 trajectories"),
        (lambda index, line: index.query([line], 3, metric="bmed"), r"only 2 .* \(1 more are shorter than the step"),
        (lambda index, line: index.graph(3), "only 2 trajectories"),
        (lambda index, line: index.graph(), "needs k or a radius"),
        (lambda index, line: index.query([line], 0), "k is 0"),
        (lambda index, line: index.query([line], 1.5), "k is 1.5"),
        (lambda index, line: index.within([line], -1), "radius is -1"),
        (lambda index, line: index.within([line], np.nan), "radius is nan"),
        (lambda index, line: index.query([line], 1, metric="dtw"), "an index is for pbmed"),
        (lambda index, line: tk.Index([line], "frechet"), "an index is for pbmed"),
        (lambda index, line: index.query(tk.resample([line], 2), 1), "have the step 2, but the index has 1"),
        (lambda index, line: index.query([[(0, 0, 0), (5, 0, 0)]], 1), "planar 3-D and the index is planar 2-D"),
        (lambda index, line: index.find(line, 1, metric="pbmed"), "cbmed or bmed"),
        (lambda index, line: index.save("trips.parquet"), "name it like trips.tki"),
    ],
)
def test_bad_requests_are_named(call, words):
    line = [(0, 0), (5, 0)]
    with pytest.raises(ValueError, match=words):
        call(tk.Index([line, line, [(1, 1)]], step=1), line)


def test_a_result_that_cannot_fit_is_refused_at_once():
    index = tk.Index(np.zeros((300_000, 1, 2)), step=1)
    with pytest.raises(tk.TooLargeError, match="299999 neighbours for each of 300000"):
        index.graph(299_999)
