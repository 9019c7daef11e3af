"""`cluster` with no argument scores what docs/reference/benchmarks/clustering.md says."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import made_routes
import route_sets
import trajkit as tk


@pytest.mark.usefixtures("public_data")
@pytest.mark.parametrize(("name", "least"), [("CROSS", 0.98), ("VMT", 0.85), ("i5", 0.95), ("labomni", 0.90)])
def test_on_the_labelled_sets(name, least):
    trips, classes = route_sets.labelled(name)
    assert adjusted_rand_score(classes, tk.cluster(trips).labels) >= least


@pytest.mark.parametrize(
    ("make", "count", "least"), [(made_routes.junction, 140, 0.92), (made_routes.handwriting, 40, 0.865)]
)
def test_on_made_scenes(make, count, least):
    scenes = map(make, range(count))
    scores = [
        adjusted_rand_score(classes[classes >= 0], tk.cluster(trips).labels[classes >= 0]) for trips, classes in scenes
    ]
    assert np.mean(scores) >= least


@pytest.mark.usefixtures("public_data")
@pytest.mark.parametrize(
    ("name", "metric", "least"),
    [("CROSS", "auto", 0.99), ("i5", "auto", 0.97), ("VMT", "auto", 0.92), ("VMT", "bmed", 0.88)],
)
def test_with_the_count_given(name, metric, least):
    trips, classes = route_sets.labelled(name)
    assert tk.best_match_accuracy(classes, tk.cluster(trips, len(set(classes)), metric=metric).labels) >= least
