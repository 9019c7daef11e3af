import numpy as np
import pytest
from scipy.spatial.distance import squareform

import trajkit as tk
from shapes import trip

ROADS = [
    [(0, 0), (500, 0), (1000, 0)],
    [(1000, 0), (500, 0), (0, 0)],
    [(0, 0), (500, 0), (500, 500)],
    [(0, 0), (500, 0), (500, -500)],
]


def traffic(rng, sizes, roads=ROADS):
    kinds = np.repeat(np.arange(len(sizes)), sizes)
    return [trip(rng, roads[kind] + rng.normal(0, 3, 2)) for kind in kinds], kinds


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("sizes", [[25], [3, 3], [5, 5, 5], [90, 40, 12, 4]])
def test_it_finds_the_routes_and_numbers_them_by_size(rng, sizes, given):
    trips, kinds = traffic(rng, sizes)
    found = tk.cluster(trips, len(sizes) if given else None)
    assert found.labels.tolist() == kinds.tolist()
    assert found.step == tk.suggest_step(trips)


def test_a_medoid_is_the_member_nearest_to_the_others(rng):
    trips, kinds = traffic(rng, [12, 9])
    distances = squareform(tk.pdist(trips))
    sums = (distances * (kinds[:, None] == kinds)).sum(axis=1)
    assert tk.cluster(trips).medoids.tolist() == [sums[:12].argmin(), 12 + sums[12:].argmin()]


def test_odd_and_short_trajectories_are_in_no_cluster(rng):
    trips, kinds = traffic(rng, [20, 15])
    trips += [trip(rng, [(0, 900), (900, 2000)]), [(0, 0)], [(5, 5), (5, 5.01)]]
    assert tk.cluster(trips).labels.tolist() == [*kinds, -1, -1, -1]
    with_count = tk.cluster(trips, 2).labels
    assert with_count[:-3].tolist() == kinds.tolist()
    assert with_count[-3] >= 0
    assert with_count[-2:].tolist() == [-1, -1]


def test_a_small_count_joins_the_closest_groups(rng):
    trips, _ = traffic(rng, [10] * 4, [[(0, y), (500, y)] for y in (0, 5000, 300, 5300)])
    assert tk.cluster(trips, 2).labels.tolist() == ([0] * 10 + [1] * 10) * 2


@pytest.mark.parametrize(("near", "far"), [(4, 1), (20, 2)])
def test_a_spare_cluster_goes_to_what_is_far_from_all_else(near, far):
    lines = [[(0, y), (500, y)] for y in (*range(near), *range(5000, 5000 + far))]
    assert tk.cluster(lines, 2).labels.tolist() == [0] * near + [1] * far


def test_a_far_route_does_not_take_a_cluster_that_is_needed(rng):
    trips, kinds = traffic(rng, [20, 15])
    assert tk.cluster([*trips, [(0, 9e4), (900, 9e4)]], 2).labels[:-1].tolist() == kinds.tolist()


def test_an_even_bundle_stays_whole_and_close_lanes_come_apart(rng):
    assert tk.cluster([[(0, y), (500, y)] for y in range(10)]).n_clusters == 1
    lanes = np.repeat(np.arange(4), 20)
    tracks = [np.column_stack([np.linspace(0, 2400, 30), rng.normal(3 * lane, 0.3, 30)]) for lane in lanes]
    assert tk.cluster(tracks).labels.tolist() == lanes.tolist()


def test_routes_that_shade_into_each_other_are_cut_into_clusters_that_are_alike():
    places = np.arange(0, 3000, 10)
    labels = tk.cluster([[(0, y), (500, y)] for y in places]).labels
    assert labels.min() == 0
    assert max(np.ptp(places[labels == label]) for label in set(labels)) < 500


def test_either_direction_joins_exact_reverses():
    assert tk.cluster([ROADS[0]] * 10 + [ROADS[1]] * 10, either_direction=True).labels.tolist() == [0] * 20


def test_either_direction_joins_a_route_and_its_reverse(rng):
    trips, kinds = traffic(rng, [10, 10, 10])
    assert tk.cluster(trips, step=5, either_direction=True).labels.tolist() == (kinds == 2).astype(int).tolist()


def test_ferries_on_one_line_are_alike_whatever_their_laps(rng):
    lines = [[(0, 0), (600, 0)], [(0, 0), (0, 600)]]
    trips = [
        trip(rng, (line * 9)[start : start + stops], 3) for line in lines for start in (0, 1) for stops in range(3, 13)
    ]
    assert tk.cluster(trips).labels.tolist() == [0] * 20 + [1] * 20


def test_a_large_set_is_fitted_on_a_sample(rng, monkeypatch):
    monkeypatch.setattr("trajkit._clustering._cluster._MAX_FITTED", 60)
    monkeypatch.setattr("trajkit._clustering._cluster._BLOCK", 70)
    trips, kinds = traffic(rng, [120, 90, 60])
    found = tk.cluster(trips)
    assert found.labels.tolist() == kinds.tolist()
    assert kinds[found.medoids].tolist() == [0, 1, 2]


@pytest.mark.parametrize("step", ["auto", None])
@pytest.mark.parametrize("count", [0, 1, 2, 30])
def test_copies_of_one_route_are_one_cluster(count, step):
    found = tk.cluster([ROADS[2]] * count, step=step)
    assert found.labels.tolist() == [0] * count
    assert found.n_clusters == min(count, 1)


def test_nothing_alike_gives_no_cluster():
    assert tk.cluster(ROADS[:2]).labels.tolist() == [-1, -1]
    assert tk.cluster([[(0, 0)]] * 3).labels.tolist() == [-1] * 3


@pytest.mark.parametrize("count", [1, 2, 3, 4])
@pytest.mark.parametrize("trips", [ROADS, [ROADS[0]] * 4])
def test_a_given_count_is_met(trips, count):
    found = tk.cluster(trips, count)
    assert found.labels[found.medoids].tolist() == sorted(set(found.labels)) == list(range(count))


@pytest.mark.parametrize("count", [0, 5])
def test_an_impossible_count_is_refused(count):
    with pytest.raises(ValueError, match=f"n_clusters is {count}"):
        tk.cluster(ROADS, count)


def test_harbour_clusters_hold_the_voyages_of_the_same_ships(harbour, public_data):
    """A ship tends to keep to its line, and the clustering does not see which ship it is."""
    voyage, mmsi = np.loadtxt(
        public_data / "routes/ais/harbor_week.csv.gz", str, delimiter=",", skiprows=1, usecols=(0, 1)
    ).T
    ship_of = dict(zip(voyage, mmsi, strict=True))
    ships = np.array([ship_of[name] for name in harbour.ids])
    labels = tk.cluster(harbour).labels
    assert np.mean(labels >= 0) > 0.6
    pairs = np.triu(np.outer(labels >= 0, labels >= 0), 1)
    together = labels[:, None] == labels
    assert together[pairs & (ships[:, None] == ships)].mean() > 8 * together[pairs].mean()
