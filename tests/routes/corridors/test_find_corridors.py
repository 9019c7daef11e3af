"""`find_corridors`, on made streets and against plain references."""

import numpy as np
import pandas as pd
import pyproj
import pytest

import corridor_checks as checks
import trajkit as tk

ROAD = np.array([(0.0, 0), (1000, 0), (1000, 600)])
START = np.datetime64("2024-05-01T08:00:00")


def driven(corners, rng, spacing=20, noise=3):
    points = checks.places(corners, np.arange(rng.uniform(0, 1), checks.along(corners)[-1], spacing))
    return points + rng.normal(0, noise, points.shape)


def on_streets(rng, count=60, noise=4):
    """Parts of six routes on a grid of streets, in either direction."""
    routes = [np.cumsum(300 * np.eye(2)[rng.integers(0, 2, 6)], axis=0)[:: (-1) ** k] for k in range(6)]
    parts = [checks.cut(routes[i % 6], *rng.uniform((0, 1200), (300, 1500))) for i in range(count)]
    return [driven(part, rng, rng.uniform(10, 60), noise) for part in parts]


def seconds(trips, speed=10):
    return [START + (1e6 * checks.along(trip) / speed).astype("m8[us]") for trip in trips]


def arrays(trips):
    return [trip.points for trip in trips]


@pytest.mark.parametrize("seed", range(3))
def test_passes_are_true_and_complete_and_counted_once(seed):
    trips = on_streets(np.random.default_rng(seed), noise=7)
    found = tk.find_corridors(trips, 25)
    lines, passes = arrays(found.lines), found.passes
    assert checks.false_passes(trips, lines, passes, 25) == 0
    assert found.coverage == pytest.approx(checks.coverage(trips, passes)) == found.summary["share"].sum()
    assert found.coverage > 0.7
    listed = set(zip(passes["corridor"], passes["index"], strict=True))
    others = [(k, i) for k in range(len(lines)) for i in range(len(trips)) if (k, i) not in listed]
    assert [(k, i) for k, i in others if checks.holds_pass(trips[i], lines[k], 24.5)] == []


def test_the_reference_heeds_distance_direction_and_order():
    back_and_forth = np.array([(0.0, 0), (600, 0), (500, 0), (1000, 0), (1000, 600)])
    assert checks.within_frechet(ROAD, ROAD + np.array([0, 24]), 25)
    assert checks.within_frechet(ROAD, back_and_forth, 51)
    assert not any(checks.within_frechet(ROAD, b, 45) for b in (ROAD + np.array([0, 47]), ROAD[::-1], back_and_forth))


def test_a_pass_may_go_back_by_twice_the_tolerance_and_no_more():
    hesitant = [np.array([(0.0, 0), (600, 0), (600 - back, 0), (1000, 0), (1000, 600)]) for back in (38, 42)]
    found = tk.find_corridors([ROAD] * 20 + hesitant, 20, 1)
    assert found.passes["index"].tolist() == list(range(21))


def test_the_tables_agree_with_the_passes(rng):
    points = on_streets(rng)
    times = [seconds([trip], rng.uniform(5, 15))[0] for trip in points]
    found = tk.find_corridors(tk.Trajectories(points, [f"t{i}" for i in range(60)], times), 25)
    passes, summary = found.passes, found.summary
    assert list(passes) == ["corridor", "index", "id", "start", "end", "start_time", "end_time"]
    groups = passes.assign(
        length=passes["end"] - passes["start"], time=(passes["end_time"] - passes["start_time"]).dt.total_seconds()
    ).groupby("corridor")
    expected = {
        "length": [checks.along(line)[-1] for line in arrays(found.lines)],
        "passes": groups.size(),
        "trips": groups["index"].nunique(),
        "travelled": groups["length"].sum(),
        "median_duration": groups["time"].median(),
        "p90_duration": groups["time"].quantile(0.9),
    }
    np.testing.assert_allclose(summary[list(expected)], pd.DataFrame(expected), rtol=1e-6)
    assert summary["travelled"].is_monotonic_decreasing
    for piece, (_, i, name, start, end, first, last) in zip(found.pieces, passes.to_numpy(), strict=True):
        np.testing.assert_allclose(piece.points, checks.cut(points[i], start, end), atol=1e-6)
        assert (piece.id, piece.times[0], piece.times[-1]) == (name, first, last) == (f"t{i}", first, last)


def test_speeds_show_where_traffic_is_slow(rng):
    trips = [driven(ROAD, rng, noise=1) for _ in range(20)]
    # All crawl from 400 m to 600 m, and a quarter from 1,200 m to 1,400 m too.
    late = [np.clip(checks.along(trip) - 400, 0, 200) * 0.4 for trip in trips]
    late[:5] = [wait + np.clip(checks.along(trips[i]) - 1200, 0, 200) * 0.4 for i, wait in enumerate(late[:5])]
    times = [time + (1e6 * wait).astype("m8[us]") for time, wait in zip(seconds(trips), late, strict=True)]
    found = tk.find_corridors(tk.Trajectories(trips, times=times), 20)
    speeds = found.speeds.set_index(pd.IntervalIndex.from_arrays(found.speeds["start"], found.speeds["end"]))
    np.testing.assert_allclose(speeds.loc[[200, 500, 1300], "median_speed"], [10, 2, 10], rtol=0.05)
    np.testing.assert_allclose(speeds.loc[[200, 500, 1300], "slow_speed"], [10, 2, 2], rtol=0.05)
    assert speeds["end"].iloc[-1] == pytest.approx(found.summary["length"].item())
    for section, (start, end) in zip(found.sections, speeds[["start", "end"]].to_numpy(), strict=True):
        np.testing.assert_allclose(section.points[[0, -1]], checks.places(found.lines.points, [start, end]), atol=1e-6)


def test_a_raw_log_gives_a_corridor_each_way_without_its_stays_gaps_and_wild_positions(rng):
    legs = [driven(ROAD[:: (-1) ** k], rng) for k in range(12)]
    log = np.concatenate([part for leg in legs for part in (leg, leg[-1] + rng.normal(0, 1, (300, 2)))])
    times = START + 2 * np.arange(len(log))
    # It is taken to the depot overnight, unseen.
    log, times = np.vstack([log, log[:80] + 50_000]), np.append(times, times[:80] + 86_400)
    log[30] += 1e6
    found = tk.find_corridors(tk.Trajectories([log], times=[times]))
    assert found.summary[["passes", "trips"]].to_numpy().tolist() == [[6, 1], [6, 1]]
    np.testing.assert_allclose(found.summary[["length", "p90_duration"]], [[1580, 158]] * 2, rtol=0.05)
    assert found.travelled < 30_000
    assert found.pieces.points.max() < 1100


def test_each_lap_of_a_loop_is_a_pass(rng):
    laps = np.array([(0.0, 0), (500, 0), (500, 400), (0, 400)] * 10 + [(0, 0)])
    found = tk.find_corridors([driven(laps, rng)], 20)
    assert found.summary["passes"][0] >= 9
    assert found.summary["length"][0] == pytest.approx(1800, rel=0.04)
    first = found.passes.query("corridor == 0")
    assert (first["start"].to_numpy()[1:] >= first["end"].to_numpy()[:-1]).all()


@pytest.mark.parametrize("centre", [(-87.6, 41.9), (179.995, -17), (30, 89.995)])
@pytest.mark.parametrize("projected", [False, True])
def test_on_the_earth_lengths_are_metres(rng, centre, projected):
    trips, crs = on_streets(rng, 30), "+proj=aeqd +lon_0={} +lat_0={} +datum=WGS84".format(*centre)
    flat = pyproj.Proj(crs)
    given = tk.Trajectories(
        *([trips] if projected else [[np.column_stack(flat(*trip.T, inverse=True)) for trip in trips]]),
        crs=crs if projected else "lonlat",
    )
    found = tk.find_corridors(given, "0.025km")

    def in_metres(lines):
        return [line if projected else np.column_stack(flat(*line.T)) for line in arrays(lines)]

    assert (found.tolerance, found.lines.crs, found.pieces.crs) == (25, given.crs, given.crs)
    assert found.coverage == pytest.approx(tk.find_corridors(trips, 25).coverage, abs=0.03)
    assert checks.false_passes(trips, in_metres(found.lines), found.passes, 25) == 0
    first = found.passes.iloc[0]
    expected = checks.cut(trips[int(first["index"])], first["start"], first["end"])
    np.testing.assert_allclose(in_metres(found.pieces)[0], expected, atol=0.01)


def test_a_long_edge_follows_the_great_circle():
    geod = pyproj.Geod(ellps="WGS84")
    way = np.array([(-74, 41), *geod.npts(-74, 41, 0, 51, 200), (0, 51)])
    found = tk.find_corridors(tk.Trajectories([way, way[::3], way[[0, -1]]], lonlat=True), "10km")
    assert found.passes["index"].tolist() == [0, 1, 2]
    assert found.summary["length"].item() == pytest.approx(geod.line_length(*way.T), rel=0.002)
    assert found.pieces.counts[2] == 2


def test_height_counts_in_a_plane_of_three_columns(rng):
    levels = [np.column_stack([driven(ROAD, rng), np.full(80, 100 * (i % 2))]) for i in range(8)]
    found = tk.find_corridors(levels, 20)
    assert sorted(round(line.points[:, 2].mean()) for line in found.lines) == [0, 100]


@pytest.mark.parametrize(("unit", "noise"), [(1, 2), (1e-4, 8), (1e3, 20)])
def test_the_chosen_tolerance_spans_the_noise_and_keeps_roads_apart(rng, unit, noise):
    roads = [ROAD, ROAD + (60 + 8 * noise) * np.array([-1, 1])]
    found = tk.find_corridors([unit * driven(roads[i % 2], rng, 50, noise) for i in range(40)])
    assert found.summary["share"][:2].sum() > 0.8
    assert (found.passes.assign(road=found.passes["index"] % 2).groupby("corridor")["road"].nunique() == 1).all()


def test_what_is_slight_is_left_out_unless_it_is_asked_for(rng):
    busy = [driven(ROAD, rng) for _ in range(900)]
    quiet = [driven(np.array([(0.0, y), (400, y)]), rng) for y in (-500, -500, -500, -900, -900)]
    assert tk.find_corridors(busy + quiet, 20).summary["passes"].tolist() == [900]
    assert tk.find_corridors(busy + quiet, 20, 5).summary["passes"].tolist() == [900, 3]


def test_trips_beyond_the_sample_are_passes_too():
    found = tk.find_corridors([ROAD + np.array([0, k % 7 / 10]) for k in range(1500)], 5, threads=2)
    assert found.summary["passes"].tolist() == [1500]


def test_neither_order_nor_threads_matter(rng):
    trips, order = on_streets(rng, 300), rng.permutation(300)
    one, other = tk.find_corridors(trips, threads=1), tk.find_corridors([trips[i] for i in order], threads=3)
    np.testing.assert_array_equal(one.lines.points, other.lines.points)
    pd.testing.assert_frame_equal(one.summary, other.summary, check_exact=True)
    assert sorted(one.passes["index"]) == sorted(order[other.passes["index"]])


@pytest.mark.parametrize(
    ("trips", "cause"),
    [
        ([], "nothing moves"),
        ([[(1, 1)], [(2, 2)] * 5], "nothing moves"),
        (np.random.default_rng(0).normal(0, 5, (4, 2000, 2)), "nothing moves"),
        ([ROAD, ROAD, ROAD[::-1]], "three times"),
        (
            [[(-900 * np.cos(a), -900 * np.sin(a)), (900 * np.cos(a), 900 * np.sin(a))] for a in range(6)],
            "three times",
        ),
    ],
)
def test_no_corridor_gives_empty_tables_and_a_reason(trips, cause):
    found = tk.find_corridors(trips)
    assert cause in found.why_empty
    sizes = map(len, (found.lines, found.summary, found.passes, found.pieces, found.speeds))
    assert (found.coverage, *sizes) == (0,) * 6


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"tolerance": 0}, "tolerance is 0"),
        ({"tolerance": "wide"}, "a length such as"),
        ({"tolerance": "50m"}, "unit is unknown"),
        ({"tolerance": 1e-12}, "too small"),
        ({"n_corridors": 0}, "n_corridors is 0"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        tk.find_corridors([ROAD] * 3, **options)


def test_times_that_go_back_name_the_trip():
    with pytest.raises(ValueError, match='"late"'):
        tk.find_corridors(tk.Trajectories([ROAD, ROAD], ["a", "late"], [[0, 1, 2], [0, 2, 1]]))


def test_fifty_corridors_cover_chicago(public_data):
    trips = tk.read(public_data / "corridors/chicago.csv.gz")
    found = tk.find_corridors(trips, 50, 50)
    assert len(found.lines) == 50
    assert checks.coverage(arrays(trips), found.passes) >= 0.92
    assert checks.false_passes(arrays(trips), arrays(found.lines), found.passes[::40], 50) == 0


def test_a_ship_that_hardly_moves_makes_no_pass_of_a_winding_line(harbour):
    passes = tk.find_corridors(harbour).passes
    assert (passes["end_time"] - passes["start_time"]).min() > np.timedelta64(30, "s")
