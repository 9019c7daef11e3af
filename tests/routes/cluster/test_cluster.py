import itertools
import pickle
import time

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import HDBSCAN

import trajkit as tk
from shapes import ROADS, traffic, trip
from trajkit.datasets import make_highway

LINKAGES = ["single", "complete", "average", "weighted", "ward"]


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
    assert tk.cluster(trips).n_too_short == 2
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


def test_the_two_directions_round_a_loop_stay_apart_whatever_their_laps(rng):
    loop = [(0, 0), (600, 0), (600, 500), (0, 500)]
    trips = [
        trip(rng, (corners * 9)[start : start + 4 * laps + 1], 3)
        for corners in (loop, loop[::-1])
        for start in range(4)
        for laps in range(2, 7)
    ]
    assert tk.cluster(trips).labels.tolist() == [0] * 20 + [1] * 20
    assert tk.cluster(trips, either_direction=True).labels.tolist() == [0] * 40


def test_ferries_on_lines_that_cross_in_their_middles_stay_apart(rng):
    lines = [[(0, 0), (600, 600)], [(0, 600), (600, 0)]]
    trips = [trip(rng, (line * 9)[:stops], 3) for line in lines for stops in range(3, 13)]
    found = tk.cluster(trips)
    assert found.labels.tolist() == [0] * 10 + [1] * 10
    assert found.assign([(lines[1] * 20)[1:]]).tolist() == [1]


@pytest.mark.parametrize("options", [{}, {"n_clusters": 3}, {"method": "average"}, {"method": "hdbscan"}])
def test_every_method_labels_a_set_that_is_too_large_for_its_matrix(rng, options):
    kinds = np.repeat(np.arange(3), [1500, 1000, 700])
    found = tk.cluster(np.array(ROADS[:3])[kinds] + rng.normal(0, 3, (3200, 3, 2)), **options)
    assert found.labels.tolist() == kinds.tolist()
    assert kinds[found.medoids].tolist() == [0, 1, 2]


def test_a_large_set_of_only_rare_routes_is_not_left_unlabelled(rng):
    kinds = np.repeat(np.arange(1000), 4)
    roads = rng.uniform(0, 2e5, (1000, 1, 2)) + rng.normal(0, 400, (1000, 3, 2)).cumsum(axis=1)
    labels = tk.cluster(roads[kinds] + rng.normal(0, 3, (4000, 3, 2))).labels
    assert tk.best_match_accuracy(kinds, labels) > 0.99


def test_a_rare_route_among_thousands_is_found(rng):
    kinds = np.repeat(np.arange(4), [2000, 1500, 1000, 3])
    trips = np.array(ROADS)[kinds] + rng.normal(0, 3, (len(kinds), 3, 2))
    assert tk.cluster(trips).labels.tolist() == kinds.tolist()


def test_a_few_tracks_that_were_lost_early_join_their_lane_but_many_are_a_route(rng):
    def lane(y, end, count):
        return [trip(rng, [(0, y + dy), (end + rng.normal(0, 5), y + dy)]) for dy in rng.normal(0, 1, count)]

    whole = lane(0, 1000, 50) + lane(12, 1000, 40)
    assert tk.cluster(whole + lane(12, 650, 5)).labels.tolist() == [0] * 50 + [1] * 45
    assert tk.cluster(whole + lane(12, 650, 35)).labels.tolist() == [0] * 50 + [1] * 40 + [2] * 35


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_lanes_come_apart_in_space_whichever_way_they_are_stacked(rng, axis):
    lanes, ahead, aside = np.repeat([0, 1], 30), np.eye(3)[axis], np.eye(3)[axis - 1]
    trips = [np.outer([rng.uniform(0, 50), 1000], ahead) + 6 * lane * aside + rng.normal(0, 0.5, 3) for lane in lanes]
    assert tk.cluster(trips).labels.tolist() == lanes.tolist()


@pytest.mark.parametrize("count", [None, 4])
@pytest.mark.parametrize("rate", [12, 60])
def test_lanes_come_apart_though_their_ends_differ_by_far_more(rate, count):
    trips, lanes = make_highway(rate, 1, per_lane=40)
    found = tk.cluster(trips, count)
    assert found.labels.tolist() == lanes.tolist()
    new, new_lanes = make_highway(rate, 1, per_lane=10, seed=1)
    assert found.assign(new).tolist() == new_lanes.tolist()


def test_lanes_come_apart_in_lonlat_across_the_date_line():
    trips, lanes = make_highway(10, 0.5, per_lane=30)
    degrees = tk.Trajectories([(179.99, 10) + trip.points / 111_000 for trip in trips], lonlat=True)
    assert tk.cluster(degrees).labels.tolist() == lanes.tolist()


def test_lanes_that_touch_are_parted_at_the_valley(rng):
    offsets = np.concatenate([rng.normal(0, 1, 300), rng.normal(4.5, 1, 120)])
    labels = tk.cluster([trip(rng, [(0, y), (300, y)], 0.3) for y in offsets]).labels
    assert labels.max() == 1
    assert tk.accuracy(np.arange(420) >= 300, labels) > 0.97


@pytest.mark.parametrize("spread", ["normal", "uniform", "exponential"])
@pytest.mark.parametrize("size", [30, 400])
def test_one_wide_lane_stays_whole(rng, spread, size):
    counts = [
        tk.cluster([trip(rng, [(0, y), (300, y)], 0.3, 10) for y in 4 * getattr(rng, spread)(size=size)]).n_clusters
        for _ in range(5)
    ]
    assert counts.count(1) >= 4


@pytest.mark.parametrize("method", LINKAGES)
def test_a_linkage_cuts_where_scipy_does(rng, method):
    """Close enough to be alike, and with too few for a stray to be set aside."""
    trips = [trip(rng, [(0, y), (900, y)]) for y in rng.uniform(0, 90, 18)]
    expected = fcluster(linkage(tk.pdist(trips), method), 4, "maxclust")
    assert tk.best_match_accuracy(expected, tk.cluster(trips, 4, method=method).labels) == 1


def test_hdbscan_is_that_of_scikit_learn(rng):
    trips = [trip(rng, [(0, y), (900, y)]) for y in (*rng.normal(0, 3, 30), *rng.normal(40, 3, 20), -80, 120)]
    expected = HDBSCAN(7, metric="precomputed", copy=True).fit_predict(squareform(tk.pdist(trips)))
    assert -1 in expected
    assert tk.cluster(trips, method="hdbscan", min_cluster_size=7).labels.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("method", "count"), [*itertools.product(["spectral", *LINKAGES], [None, 3]), ("hdbscan", None)]
)
def test_odd_tracks_do_not_take_over_the_clusters(rng, method, count):
    trips, kinds = traffic(rng, [40, 30, 20])
    odd = [rng.uniform(-3000, 3000, (3, 2)) for _ in range(6)]
    found = tk.cluster(trips + odd, count, method=method)
    assert found.n_clusters == 3
    assert tk.best_match_accuracy(kinds, found.labels[:90]) == 1
    assert set(np.argsort(found.outlier_scores)[-6:]) == set(range(90, 96))


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("count", [None, 3])
def test_a_linkage_keeps_a_rare_and_distant_route(rng, method, count):
    kinds = np.repeat(np.arange(3), [110, 100, 5])
    lines = [[(0, y), (1000, y)] for y in rng.normal(5000 * kinds, 2)]
    assert tk.cluster(lines, count, method=method).labels.tolist() == kinds.tolist()


@pytest.mark.parametrize("metric", ["pbmed", "bmed", "dtw"])
def test_chance_gaps_within_a_clean_bundle_part_nothing(rng, metric):
    kinds = np.repeat(np.arange(2), 100)
    lines = [[(0, y), (1000, y)] for y in rng.normal(5000 * kinds, 2)]
    assert tk.cluster(lines, metric=metric).labels.tolist() == kinds.tolist()


@pytest.mark.parametrize(("roads", "each"), [(2, 2), (3, 3), (10, 3)])
@pytest.mark.parametrize("method", ["spectral", "average"])
def test_obvious_groups_of_two_or_three_are_found(roads, each, method):
    lines = [[(0, y), (500, y)] for road in range(roads) for y in range(80 * road, 80 * road + each)]
    assert tk.cluster(lines, method=method).labels.tolist() == np.repeat(np.arange(roads), each).tolist()


@pytest.mark.parametrize("times", [2, 3, 5])
def test_a_set_that_was_exported_twice_gives_the_same_clusters(times):
    trips, lanes = make_highway(per_lane=25)
    once, repeated = tk.cluster(trips, step=10), tk.cluster(list(trips) * times, step=10)
    assert repeated.labels.tolist() == lanes.tolist() * times
    assert repeated.outlier_scores.tolist() == once.outlier_scores.tolist() * times
    assert repeated.medoids.tolist() == once.medoids.tolist()


@pytest.mark.parametrize(("apart", "copies"), [(900, 3), (40, 10)])
def test_exact_repeats_are_clusters_if_far_apart_or_many(apart, copies):
    lines = [[(0, apart * road), (500, apart * road)] for road in range(12)]
    assert tk.cluster(lines * copies).labels.tolist() == [*range(12)] * copies


@pytest.mark.parametrize("count", [None, 2])
def test_single_linkage_does_not_spend_the_count_on_strays(count):
    places = [*np.linspace(0, 10, 30), *np.linspace(16, 26, 30), -20, 50]
    labels = tk.cluster([[(0, y), (900, y)] for y in places], count, method="single").labels
    assert labels.tolist() == [0] * 30 + [1] * 30 + [0, 1]


@pytest.mark.parametrize(
    ("metric", "options"),
    [(name, {}) for name in ("dtw", "frechet", "erp", "euclidean")]
    + [("dtw", {"normalize": True}), ("lcss", {"epsilon": 60}), ("edr", {"epsilon": 60})],
)
@pytest.mark.parametrize("count", [None, 3])
def test_classical_measures_cluster_too(rng, metric, options, count):
    trips, kinds = traffic(rng, [15, 12, 10])
    found = tk.cluster(trips, count, metric=metric, **options)
    assert found.labels.tolist() == kinds.tolist()
    assert found.step is None
    assert found.assign(trips[::5]).tolist() == kinds[::5].tolist()


def test_an_outlier_score_is_the_gap_to_neighbours_over_the_usual_one():
    found = tk.cluster([*([(0, y), (500, y)] for y in (*range(9), 2000)), [(0, 0)]], step=10)
    # Three neighbours are 1, 1 and 2 away within the bundle, and 1, 2 and 3 at its edge.
    np.testing.assert_allclose(found.outlier_scores, [1.5, *[1] * 7, 1.5, 1993 * 0.75, np.inf])


def test_new_trajectories_are_assigned_at_the_fitted_step(rng):
    trips, kinds = traffic(rng, [12, 9, 6])
    found = pickle.loads(pickle.dumps(tk.cluster(trips)))
    new = [trip(rng, ROADS[2], fixes=3), trip(rng, ROADS[0], fixes=90), ROADS[3], [(0, 0)]]
    assert found.assign(new).tolist() == [2, 0, -1, -1]
    assert found.assign(trips).tolist() == kinds.tolist()
    assert found.assign([]).tolist() == []
    with pytest.raises(ValueError, match="two different steps"):
        found.assign(tk.resample(trips, 2 * found.step))
    with pytest.raises(ValueError, match="lon/lat"):
        found.assign(tk.Trajectories([[(0, 0), (1, 1)]], lonlat=True))


@pytest.mark.parametrize("metric", ["auto", "dtw"])
def test_with_no_step_a_resampled_query_is_taken_as_it_is(metric):
    lanes = [np.linspace((0, y), (500, y), 11) for y in (0, 0.1, 0.2, 0.3, 0.4, 8, 8.1, 8.2, 8.3)]
    found = tk.cluster(lanes, metric=metric, step=None)
    assert found.assign(tk.resample([[(0, 7), (501, 7)], [(0, 1), (501, 1)]], 50)).tolist() == [1, 0]


def test_with_no_cluster_nothing_is_assigned_whatever_the_unit():
    roads = 1e12 * np.array(ROADS[:2])
    assert tk.cluster(roads, metric="dtw").assign(roads).tolist() == [-1, -1]


def cpu_seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def test_a_large_count_among_routes_in_one_lane_takes_no_quadratic_time(rng):
    trips = tk.Trajectories([[(x, 0), (x + 500, 0)] for x in rng.uniform(0, 5, 6000)])
    usual = cpu_seconds(lambda: tk.cluster(trips, threads=1))
    assert cpu_seconds(lambda: tk.cluster(trips, 3000, threads=1)) < 8 * usual


def test_copies_are_parted_only_as_far_as_the_count_needs():
    assert np.bincount(tk.cluster([ROADS[0]] * 20_000, 3).labels).tolist() == [19_998, 1, 1]


def test_distinct_routes_at_no_distance_cost_little_more_than_their_neighbours():
    trips = tk.Trajectories([[(0, 0, height), (0.01, 0, height)] for height in range(3000)], lonlat=True)
    search = cpu_seconds(lambda: tk.Index(trips, threads=1).graph(k=12))
    assert cpu_seconds(lambda: tk.cluster(trips, threads=1)) < 6 * search
    assert tk.cluster(trips).labels.tolist() == [0] * 3000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "kmeans"}, "one of spectral, hdbscan, single"),
        ({"method": "hdbscan", "n_clusters": 2}, "finds its own count"),
        ({"n_clusters": "ward"}, "must be a whole number"),
        ({"min_cluster_size": 3}, "only hdbscan"),
        ({"metric": "lcss"}, "need epsilon"),
        ({"metric": "euclidean"}, "equally many points"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        tk.cluster([*ROADS, ROADS[0][:2]], **options)


@pytest.mark.parametrize("method", ["spectral", "hdbscan", *LINKAGES])
@pytest.mark.parametrize("step", ["auto", None])
@pytest.mark.parametrize("count", [0, 2, 30])
def test_copies_of_one_route_are_one_cluster(count, step, method):
    found = tk.cluster([ROADS[2]] * count, step=step, method=method)
    assert found.outlier_scores.tolist() == [0] * count
    assert found.labels.tolist() == [0] * count
    assert found.n_clusters == min(count, 1)


def test_nothing_alike_gives_no_cluster():
    assert tk.cluster(ROADS[:1]).labels.tolist() == [-1]
    assert tk.cluster(ROADS[:2]).labels.tolist() == [-1, -1]
    assert tk.cluster([[(0, 0)]] * 3).labels.tolist() == [-1] * 3


@pytest.mark.parametrize("count", [1, 2, 3, 4])
@pytest.mark.parametrize("trips", [ROADS, [ROADS[0]] * 4])
@pytest.mark.parametrize("method", ["spectral", *LINKAGES])
def test_a_given_count_is_met(trips, count, method):
    found = tk.cluster(trips, count, method=method)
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
