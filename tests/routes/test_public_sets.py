"""The defaults keep their scores on the labelled sets."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import route_sets
import trajkit as tk

pytestmark = pytest.mark.usefixtures("public_data")


@pytest.mark.parametrize(("name", "least"), [("CROSS", 0.95), ("VMT", 0.8), ("i5", 0.85), ("labomni", 0.85)])
def test_clusters_with_no_argument(name, least):
    trips, classes = route_sets.labelled(name)
    assert adjusted_rand_score(classes, tk.cluster(trips).labels) >= least


@pytest.mark.parametrize(("name", "metric", "least"), [("CROSS", "auto", 0.99), ("VMT", "bmed", 0.94)])
def test_clusters_with_the_count_given(name, metric, least):
    trips, classes = route_sets.labelled(name)
    assert tk.best_match_accuracy(classes, tk.cluster(trips, len(set(classes)), metric=metric).labels) >= least


@pytest.mark.parametrize(("metric", "least"), [("bmed", 0.99), ("pbmed", 0.993)])
def test_nearest_neighbours_on_cross(metric, least):
    trips, classes = route_sets.labelled("CROSS")
    nearest = tk.KNeighborsClassifier(metric=metric).fit(trips, classes).kneighbors(return_distance=False)
    assert np.mean(classes[nearest[:, 0]] == classes) >= least
