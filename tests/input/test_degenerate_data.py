"""Data that is empty, stands still, or lies at the ends of the range of floats."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import trajkit as tk
from awkward import CLASSES, LINE, LINES, TRACKS, classifier, clustering, index
from trajkit.motion import complete, segment


def test_trajectories_that_stand_at_one_point():
    still = np.ones((9, 5, 2))
    assert not tk.pdist(still).any()
    assert tk.cluster(still).n_too_short == 9
    assert not tk.cluster(still, step=None).labels.any()


def test_copies_of_one_route_are_one_cluster():
    assert not tk.cluster([LINE] * 300).labels.any()


def test_an_empty_set_gives_empty_results():
    assert tk.cluster([]).n_clusters == len(clustering().assign([])) == len(classifier().predict([])) == 0
    assert index().query(np.empty((0, 5, 2)), 2)[0].shape == (0, 2)


@pytest.mark.parametrize("scale", [1e48, 1e-48])
def test_clusters_do_not_depend_on_the_scale(scale):
    assert_array_equal(tk.cluster(LINES * scale).labels, CLASSES)


@pytest.mark.parametrize("metric", ["auto", "dtw"])
def test_distances_that_underflow_still_give_a_cluster(metric):
    assert tk.cluster(LINES * 1e-200, metric=metric, step=None).n_clusters > 0


def test_tracks_that_stand_at_one_point():
    still = np.ones((30, 8, 2))
    assert segment(still).n_motions <= 1
    assert_array_equal(complete(still), still)


def test_tracks_whose_squares_underflow_get_labels():
    assert segment(TRACKS * 1e-300, 2).labels.shape == (40,)
