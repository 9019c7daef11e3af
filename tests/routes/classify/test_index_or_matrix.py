"""The classifier gets the same from the index as from the matrix."""

import pickle

import numpy as np
import pytest

import trajkit as tk
from shapes import streets


@pytest.fixture
def both_ways(monkeypatch):
    def run(call):
        results = []
        for least in (np.inf, 0):
            monkeypatch.setattr("trajkit.routes.classify.nearest._MIN_INDEXED", least)
            results.append([np.asarray(part).tolist() for part in call()])
        assert results[0] == results[1]
        return results[0]

    return run


@pytest.mark.parametrize("metric", ["pbmed", "cbmed"])
@pytest.mark.parametrize("count", [1, 4])
def test_the_classifier(rng, both_ways, metric, count):
    made = streets(rng, 400, blocks=3)
    known, classes = [*made[50:], *made[50:60], [(0, 0)]], rng.integers(3, size=361)
    classifier = tk.KNeighborsClassifier(count, metric, 1.0, weights="distance", min_margin=0.1).fit(known, classes)

    def answers():
        found = classifier.classify(made[:60])
        return *vars(found).values(), classifier.predict_proba(made[:60]), *classifier.kneighbors()

    assert len(set(both_ways(answers)[0])) == 4


def test_a_large_training_set_is_searched_without_a_matrix(rng, monkeypatch):
    made = streets(rng, 3000)
    classifier = tk.KNeighborsClassifier(metric="pbmed", step=1.0).fit(made, np.arange(3000) % 7)
    monkeypatch.delattr("trajkit.routes.classify.nearest.matrix")
    assert classifier.predict(made[:20]).tolist() == [i % 7 for i in range(20)]
    assert pickle.loads(pickle.dumps(classifier)).predict(made[:20]).tolist() == [i % 7 for i in range(20)]


def test_many_queries_are_answered_whichever_way_is_taken(rng):
    made = streets(rng, 700)
    classifier = tk.KNeighborsClassifier(metric="pbmed", step=1.0).fit(made, np.arange(700) % 7)
    assert classifier.classify(made).neighbours.tolist() == list(range(700))
