import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import neighbors
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline

import trajkit as tk
from shapes import ROADS, traffic, trip, winding
from trajkit.datasets import make_highway

TURNS, NAMES = [ROADS[0], ROADS[2], ROADS[3]], ["straight", "left", "right"]


def lines(*places):
    return [[(0, y), (100, y)] for y in places]


@pytest.mark.parametrize(("count", "weights"), [(1, "uniform"), (5, "uniform"), (4, "distance")])
@pytest.mark.parametrize(("metric", "options"), [("pbmed", {}), ("dtw", {"window": 0.2})])
def test_it_agrees_with_scikit_learn_on_the_same_distances(rng, monkeypatch, count, weights, metric, options):
    monkeypatch.setattr("trajkit.routes.classify.nearest._BLOCK_CELLS", 500)
    known, new = ([winding(rng, size, spread=5) for size in rng.integers(9, 30, many)] for many in (60, 25))
    classes = rng.integers(0, 2, 60)
    ours = tk.KNeighborsClassifier(count, metric, weights=weights, metric_params=options).fit(known, classes)
    distances = tk.cdist(new, known, metric, **options)
    theirs = neighbors.KNeighborsClassifier(count, weights=weights, metric="precomputed").fit(
        np.ones((60, 60)), classes
    )
    np.testing.assert_array_equal(ours.predict(new), theirs.predict(distances))
    np.testing.assert_allclose(ours.predict_proba(new), theirs.predict_proba(distances))
    np.testing.assert_array_equal(ours.kneighbors(new, 7), theirs.kneighbors(distances, 7))


def test_it_gives_the_distance_and_the_margin():
    found = tk.KNeighborsClassifier().fit(lines(0, 2, 10, 50), [*"aabc"]).classify(lines(3, 45))
    assert found.labels.tolist() == ["a", "c"]
    np.testing.assert_allclose([found.distances, found.margins], [[1, 5], [6, 30]])
    assert (found.neighbours.tolist(), found.rivals.tolist()) == ([1, 3], [2, 2])


def test_an_outvoted_nearest_gives_a_negative_margin_and_a_tie_goes_to_the_nearest():
    found = tk.KNeighborsClassifier(3).fit(lines(0, 4, 5), [*"baa"]).classify(lines(1))
    assert (found.labels[0], found.distances[0], found.margins[0]) == ("a", pytest.approx(3), pytest.approx(-2))
    assert tk.KNeighborsClassifier(2).fit(lines(0, 4), [*"ba"]).predict(lines(1, 3)).tolist() == ["b", "a"]


def test_a_fragment_on_a_shared_approach_has_no_margin():
    classifier = tk.KNeighborsClassifier(metric="bmed", step=10, min_margin=5).fit(TURNS, NAMES)
    found = classifier.classify([[(100, 1), (400, 1)], [(400, 1), (499, 1), (499, 200)]])
    assert found.labels.tolist() == ["unknown", "left"]
    assert found.margins[0] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("classes", "unknown", "expected"),
    [
        (["a", "b"], None, ["a", "unknown"]),
        (np.array([3, 4], dtype=np.uint8), None, [3, -1]),
        (pd.Series(["a", "b"], dtype="category"), "?", ["a", "?"]),
        ([3, 4], "unknown", [3, "unknown"]),
        (["a", "b"], -1, ["a", -1]),
    ],
)
def test_it_answers_unknown_beyond_a_distance(classes, unknown, expected):
    classifier = tk.KNeighborsClassifier(max_distance=5, unknown_label=unknown).fit(lines(0, 20), classes)
    assert classifier.predict(lines(4, 6)).tolist() == expected
    assert classifier.score(lines(4, 6), [expected[0]] * 2) == 0.5


def test_it_leaves_pbmed_for_lanes_with_ragged_ends():
    known, new = make_highway(4, per_lane=10), make_highway(4, per_lane=50, seed=1)
    automatic = tk.KNeighborsClassifier().fit(*known)
    assert automatic.metric_ != "pbmed"
    assert automatic.score(*new) > 0.97
    assert tk.KNeighborsClassifier(metric="pbmed").fit(*known).score(*new) < 0.3
    oversampled = tk.KNeighborsClassifier().fit(list(known[0]) * 2, np.tile(known[1], 2))
    assert oversampled.score(*new) > 0.97
    assert tk.KNeighborsClassifier(step=6).fit(*known).step_ == 6


@pytest.mark.parametrize("sizes", [[1, 1, 1], [6], [5, 5, 5]])
def test_it_keeps_pbmed_where_leave_one_out_cannot_tell(rng, sizes):
    trips, kinds = traffic(rng, sizes)
    classifier = tk.KNeighborsClassifier().fit(trips, kinds)
    assert (classifier.metric_, classifier.step_) == ("pbmed", tk.suggest_step(trips))


def test_bmed_leaves_out_and_counts_what_is_shorter_than_the_step():
    classifier = tk.KNeighborsClassifier(metric="bmed", step=10).fit([[(50, 3), (51, 3)], *lines(0, 20)], [*"sab"])
    assert classifier.n_too_short_ == 1
    assert classifier.predict(lines(3)).tolist() == ["a"]
    assert classifier.kneighbors(lines(3), 2)[1].tolist() == [[1, 2]]
    assert classifier.kneighbors(return_distance=False).tolist() == [[1], [2], [1]]


def test_a_prediction_does_not_depend_on_the_other_queries(rng):
    classifier = tk.KNeighborsClassifier().fit(*traffic(rng, [4, 4]))
    queries = [trip(rng, ROADS[0]), [(0, 0), (9e4, 9e4)]]
    assert classifier.classify(queries).distances[0] == classifier.classify(queries[:1]).distances[0]


@pytest.mark.parametrize("wrap", [list, tk.Trajectories])
def test_it_works_in_a_pipeline_and_a_grid_search(rng, wrap):
    trips, kinds = traffic(rng, [6, 6, 6])
    pipeline = make_pipeline(tk.Resampler(), tk.KNeighborsClassifier())
    grid = {"resampler__step": ["auto", 5000], "kneighborsclassifier__n_neighbors": [1, 3]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(wrap(trips), kinds)
    assert (search.best_params_["resampler__step"], search.best_score_) == ("auto", 1)
    assert search.best_estimator_[1].step_ == search.best_estimator_[0].step_ == tk.suggest_step(trips)
    assert pickle.loads(pickle.dumps(search)).predict(wrap(trips)).tolist() == kinds.tolist()


def test_lonlat_survives_splitting_and_reaches_bare_queries(rng):
    routes, kinds = traffic(rng, [6, 6])
    trips = tk.Trajectories([(11, 48) + route / 1e5 for route in routes], lonlat=True)
    known, _, classes, _ = train_test_split(trips, kinds, random_state=0)
    for model in (tk.KNeighborsClassifier(step=50), make_pipeline(tk.Resampler(50), tk.KNeighborsClassifier())):
        assert cross_val_score(model, trips, kinds, cv=2).tolist() == [1, 1]
        assert model.fit(known, classes).predict([trip.points for trip in trips]).tolist() == kinds.tolist()
        with pytest.raises(ValueError, match="fitted ones are lon/lat"):
            model.predict(tk.Trajectories(routes))


def test_a_clone_has_the_settings_and_no_fit():
    classifier = tk.KNeighborsClassifier(2, "edr", 5, metric_params={"epsilon": 3}).fit(TURNS, NAMES)
    assert clone(classifier).get_params() == classifier.get_params()
    for call in (clone(classifier).predict, tk.Resampler().transform):
        with pytest.raises(NotFittedError):
            call(TURNS)


def test_one_trajectory_identical_ones_and_no_query():
    found = tk.KNeighborsClassifier().fit(lines(0), ["a"]).classify(lines(2))
    assert (found.labels[0], found.margins[0], found.rivals[0]) == ("a", np.inf, -1)
    same = tk.KNeighborsClassifier(3, weights="distance").fit(lines(0, 0, 0, 0), [*"bbaa"])
    assert (same.predict(lines(0))[0], same.classify(lines(0)).margins[0]) == ("b", 0)
    assert same.predict([]).shape == (0,)
    flights = tk.Trajectories([[(0, 0, 0), (1, 1, 900)]], lonlat=True, elevation=True)
    assert tk.KNeighborsClassifier().fit(flights, ["a"]).predict([]).shape == (0,)


@pytest.mark.parametrize(
    ("settings", "classes", "words"),
    [
        ({"n_neighbors": 4}, NAMES, "n_neighbors is 4"),
        ({"metric": "bmed", "step": 1e6}, NAMES, "3 more are shorter"),
        ({"metric": "knn"}, NAMES, "one of pbmed"),
        ({"metric": "lcss"}, NAMES, "need epsilon"),
        ({"metric": "erp", "metric_params": {"gap": (0, 0, 0)}}, NAMES, "gap has 3"),
        ({"metric_params": {"epsilon": 3}}, NAMES, "name the metric"),
        ({"weights": "near"}, NAMES, "weights is 'near'"),
        ({"max_distance": np.nan}, NAMES, "max_distance is nan"),
        ({"max_distance": 5}, [-1, 0, 1], "set unknown_label"),
        ({"metric": "euclidean", "step": 330}, NAMES, "equally many"),
        ({}, [1, 2, "a"], "all text or all numbers"),
        ({}, NAMES[:2], "each of the 3 trajectories"),
        ({}, ["a", np.nan, "b"], "position 1 is missing"),
    ],
)
def test_bad_settings_are_refused_by_fit(settings, classes, words):
    with pytest.raises(ValueError, match=words):
        tk.KNeighborsClassifier(**settings).fit(TURNS, classes)
