"""The defaults keep their scores on the labelled sets."""

import numpy as np
import pytest

import route_sets
import trajkit as tk

pytestmark = pytest.mark.usefixtures("public_data")


@pytest.mark.parametrize(("metric", "least"), [("bmed", 0.99), ("pbmed", 0.993)])
def test_nearest_neighbours_on_cross(metric, least):
    trips, classes = route_sets.labelled("CROSS")
    nearest = tk.KNeighborsClassifier(metric=metric).fit(trips, classes).kneighbors(return_distance=False)
    assert np.mean(classes[nearest[:, 0]] == classes) >= least
