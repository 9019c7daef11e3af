"""A route and its reverse are the same route, through every function."""

import pickle

import numpy as np
import pytest

import brute_force
import trajkit as tk
from shapes import streets, traffic

EITHER = {"either_direction": True}
METRICS = ["pbmed", "bmed", "cbmed"]


def reverse(trips):
    return tk.Trajectories([trip.points[::-1] for trip in trips], crs=trips.crs)


@pytest.fixture(scope="module")
def voyages(example):
    return tk.read(example)


@pytest.fixture
def routes(rng):
    """With some that are a step long from only one of their ends."""
    hooks = [[(x, 0), (x + 4, 0), (x + 2, 0.1)][::way] for x in (0, 10, 20) for way in (1, -1)]
    return tk.Trajectories([*streets(rng, 60, jitter=1), *hooks])


@pytest.mark.parametrize("metric", METRICS)
def test_each_voyage_is_its_reverse(voyages, metric):
    assert not tk.cdist(reverse(voyages), voyages, metric, **EITHER).diagonal().any()


@pytest.mark.parametrize("metric", [*METRICS, "dtw", "frechet", "hausdorff", "sspd"])
def test_a_pair_is_0_apart_in_either_order(voyages, metric):
    for a, b in zip(voyages[:6], reverse(voyages[:6]), strict=True):
        assert tk.distance(a, b, metric, 300, **EITHER) == tk.distance(b, a, metric, 300, **EITHER) == 0


def test_the_original_is_the_nearest_in_an_index_and_in_its_file(voyages, tmp_path):
    built = tk.Index(voyages, **EITHER)
    built.save(tmp_path / "a.tki")
    for index in (built, tk.Index.open(tmp_path / "a.tki")):
        distances, nearest = index.query(reverse(voyages), 1)
        assert not distances.any()
        assert nearest[:, 0].tolist() == list(range(len(voyages)))


@pytest.mark.parametrize("metric", METRICS)
def test_it_is_the_least_of_all_four_ways(rng, metric):
    trips = tk.Trajectories(streets(rng, 300, jitter=1))
    one_way = [tk.cdist(a, b, metric, 3) for a in (trips, reverse(trips)) for b in (trips, reverse(trips))]
    usable = np.minimum(tk.resample(trips, 3).counts, tk.resample(reverse(trips), 3).counts) > 1
    found = tk.cdist(trips, trips[::1], metric, 3, **EITHER)
    assert np.array_equal(found[usable][:, usable], np.min(one_way, axis=0)[usable][:, usable])
    assert np.array_equal(tk.pdist(trips, metric, 3, **EITHER), found[np.triu_indices(len(trips), 1)])


@pytest.mark.parametrize("metric", METRICS)
def test_an_index_gives_the_bits_of_cdist(routes, metric):
    index, resampled = tk.Index(routes, metric, 3, **EITHER), tk.resample(routes, 3)
    expected = brute_force.candidates(reverse(routes), resampled, metric, **EITHER)
    assert brute_force.as_lists(index.query(reverse(routes), 5)) == brute_force.nearest(expected, 5)
    among = brute_force.candidates(routes, resampled, metric, **EITHER)
    np.fill_diagonal(among, np.inf)
    among[(resampled.counts == 1) & (metric != "pbmed")] = np.inf
    assert brute_force.graph_rows(index.graph(4)) == brute_force.nearest(among, 4)


def test_resampling_first_changes_nothing(routes, tmp_path):
    both = tk.Trajectories([*routes, *reverse(routes)])
    expected, resampled = tk.pdist(both, step=3, **EITHER), tk.resample(both, 3)
    for same in (
        resampled,
        resampled[::-1][::-1],
        tk.Trajectories(list(resampled)),
        pickle.loads(pickle.dumps(resampled)),
    ):
        assert np.array_equal(tk.pdist(same, **EITHER), expected)
    assert np.array_equal(tk.pdist(both, step=3, out=tmp_path / "d.npy", **EITHER), expected)
    assert tk.distance(resampled[0], resampled[len(routes)], **EITHER) == 0


def test_a_classifier_knows_each_reverse(voyages):
    classifier = tk.KNeighborsClassifier(metric_params=EITHER).fit(voyages, np.arange(len(voyages)))
    assert not classifier.classify(reverse(voyages)).distances.any()


def test_lanes_closer_than_a_step_are_still_parted(rng):
    roads = [[(0, y), (1000, y)][::way] for y in (0, 30) for way in (1, -1)]
    trips, kinds = traffic(rng, [15] * 4, np.array(roads))
    assert tk.best_match_accuracy(kinds // 2, tk.cluster(trips, step=60, **EITHER).labels) == 1


def test_match_tells_where_a_reversed_part_lies(routes):
    for a, b in zip(routes[:40], reverse(routes[20:60]), strict=True):
        found = tk.match(a, b, "cbmed", 3, **EITHER)
        assert found.distance == pytest.approx(tk.distance(a, b, "cbmed", 3, **EITHER))
        places = found.offset + np.arange(len(found.shorter_points))[:: -1 if found.reversed else 1]
        partners = [np.interp(places, np.arange(len(found.longer_points)), axis) for axis in found.longer_points.T]
        np.testing.assert_allclose(np.hypot(*(found.shorter_points.T - partners)), found.deviations, atol=1e-9)
    road = tk.Trajectories([[(0, 0), (1005, 0)]], times=[[0, 1005]])
    found = tk.match([(305, 0), (105, 0)], road, step=10, **EITHER)
    assert (found.distance, found.reversed) == (pytest.approx(0), True)
    assert [found.start, found.end, found.start_time, found.end_time] == pytest.approx([105, 305, 105, 305])
