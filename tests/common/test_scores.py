import itertools

import numpy as np
import pytest

import trajkit as tk


@pytest.mark.parametrize(("classes", "clusters"), [(3, 3), (2, 5), (5, 2)])
def test_best_match_accuracy_is_the_best_of_all_matchings(rng, classes, clusters):
    for _ in range(10):
        truth, labels = rng.integers(0, classes, 30), rng.integers(-1, clusters, 30)
        best = max(np.mean(np.array([*names, -9])[labels] == truth) for names in itertools.permutations(range(5)))
        assert tk.best_match_accuracy(truth.astype(str), labels) == pytest.approx(best)


def test_no_cluster_is_never_right():
    assert tk.best_match_accuracy([0, 0], [-1, -1]) == 0


def test_accuracy_takes_unknown_among_numbers():
    assert tk.accuracy([1, 2, 3, 4], [1, 2, "unknown", 1]) == 0.5
    assert tk.accuracy([1, 2], [1, "unknown"], weights=[3, 1]) == 0.75


@pytest.mark.parametrize("score", [tk.accuracy, tk.best_match_accuracy])
@pytest.mark.parametrize("pair", [([], []), ([1, 2], [1]), ([[1], [2]], [1, 2])])
def test_lists_that_do_not_pair_up_are_refused(score, pair):
    with pytest.raises(ValueError, match="equally long"):
        score(*pair)
