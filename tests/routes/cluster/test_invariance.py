"""What must not change a clustering: the order of the rows, threads, the unit, and trips that are far away."""

import numpy as np
import pytest

import trajkit as tk
from made_routes import handwriting, junction
from shapes import streets


def partition(labels):
    """Numbered by first occurrence, and with -1 kept."""
    _, firsts, kinds = np.unique(labels, return_index=True, return_inverse=True)
    return np.where(labels < 0, -1, firsts[kinds]).tolist()


def scene(name, size=400):
    rng = np.random.default_rng(5)
    if name in ("streets", "grid"):
        # Each way is driven three times on average. The grid is full of copies and of ties.
        ways = streets(rng, 1 + size // 3, jitter=0, blocks=2)
        return [ways[i] + (name == "streets") * rng.normal(0, 0.3, ways[i].shape) for i in rng.choice(len(ways), size)]
    return [trip.points for trip in {"junction": junction, "handwriting": handwriting}[name](3)[0]]


def assert_order_plays_no_part(trips, **options):
    order = np.random.default_rng(0).permutation(len(trips))
    found, shuffled = tk.cluster(trips, **options), tk.cluster([trips[i] for i in order], **options)
    assert shuffled.step == found.step
    assert partition(shuffled.labels) == partition(found.labels[order])
    assert shuffled.outlier_scores.tolist() == found.outlier_scores[order].tolist()
    return found


@pytest.mark.parametrize("size", [19, 60, 700, 6000])
@pytest.mark.parametrize("name", ["streets", "grid"])
def test_the_order_of_the_rows_plays_no_part_at_any_size(name, size):
    assert assert_order_plays_no_part(scene(name, size)).n_clusters > size // 100


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_clusters": 2},
        {"n_clusters": 90},
        {"method": "ward"},
        {"method": "hdbscan"},
        {"metric": "bmed", "either_direction": True},
        {"metric": "dtw"},
        {"metric": "lcss", "epsilon": 3},
    ],
)
@pytest.mark.parametrize("name", ["grid", "junction"])
def test_the_order_of_the_rows_plays_no_part_with_any_option(name, options):
    assert assert_order_plays_no_part(scene(name), **options).n_clusters > 1


@pytest.mark.parametrize("size", [1, 2, 7, 19, 400, 3000])
@pytest.mark.parametrize("name", ["streets", "grid"])
def test_a_far_away_trip_changes_no_other_label(name, size):
    trips, far = scene(name, size), [(5000, 5000), (5040, 5000), (5040, 5070)]
    with_it = tk.cluster([far, *trips], step=1.0).labels
    assert with_it.tolist() == [-1, *tk.cluster(trips, step=1.0).labels]


@pytest.mark.parametrize("options", [{"metric": "erp"}, {"metric": "lcss", "epsilon": 1}, {"metric": "dtw"}])
@pytest.mark.parametrize("name", ["streets", "grid"])
def test_a_far_away_trip_joins_nothing_under_a_classical_measure(name, options):
    for size in (1, 2, 3, 4, 5, 6, 9, 14):
        trips, far = scene(name, size), [(-9000, -5000), (-7000, -5000)]
        with_it = tk.cluster([far, *trips], step=1.0, **options).labels
        assert with_it.tolist() == [-1, *tk.cluster(trips, step=1.0, **options).labels]


@pytest.mark.parametrize("name", ["streets", "junction", "handwriting"])
def test_threads_and_the_unit_play_no_part(name):
    trips = scene(name)
    found = tk.cluster(trips, threads=1)
    for other in (tk.cluster(trips, threads=3), tk.cluster([1024 * trip for trip in trips], step=1024 * found.step)):
        assert other.labels.tolist() == found.labels.tolist()
        assert other.medoids.tolist() == found.medoids.tolist()


@pytest.mark.parametrize("name", ["streets", "junction", "handwriting"])
def test_members_are_assigned_to_their_own_clusters(name):
    trips = scene(name)
    found = tk.cluster(trips)
    members = found.labels >= 0
    assert found.assign(trips)[members].tolist() == found.labels[members].tolist()
