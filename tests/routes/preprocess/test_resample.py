import numpy as np
import pytest

import reference
import trajkit as tk
from shapes import winding


def sit(points, step):
    return tk.resample([points], step).points


def test_the_worked_example():
    a, b = [(0, 1), (3, 1), (7, 1), (9, 1), (10, 1)], [(0, 1), (2, 1), (4, 1), (8, 1), (10, 1)]
    assert sit(a, 2).tolist() == sit(b, 2).tolist() == [[x, 1] for x in range(0, 11, 2)]
    assert [tk.distance(a, b, metric, step=2) for metric in ("bmed", "pbmed", "cbmed")] == [0, 0, 0]
    assert tk.distance(a, b, "bmed", step=None) * np.sqrt(5) == pytest.approx(3.3166, abs=1e-4)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        pytest.param([(0, 0), (3, 0), (3, 10)], [(0, 0), (3, 4), (3, 9)], id="tail, on a vertical segment"),
        pytest.param([(0, 0), (4, 0), (-4, 1), (0, -3), (0, 7)], [(0, 0), (0, 5)], id="oversampling"),
        pytest.param([(0, 0), (7, 0), (-1, 0)], [(0, 0), (5, 0), (0, 0)], id="turning back"),
        pytest.param([(0, 0), (0, 0), (5, 0), (5, 0), (10, 0)], [(0, 0), (5, 0), (10, 0)], id="repeated points"),
        pytest.param([(1, 2)], [(1, 2)], id="one point"),
        pytest.param([(1, 2), (4, 2), (1, 3)], [(1, 2)], id="shorter than the step"),
    ],
)
def test_the_rules_on_small_cases(points, expected):
    np.testing.assert_allclose(sit(points, 5), expected, atol=1e-12)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("step", "origin"), [(0.4, 0), (2.1, 0), (9, 0), (2.1, 5e6)])
def test_points_and_times_agree_with_the_reference(rng, instruction_set, dimensions, step, origin):
    arrays = [origin + winding(rng, count, dimensions, turn=1, uneven=True) for count in rng.integers(1, 25, 20)]
    times = [rng.uniform(0, 9, len(points)).cumsum() for points in arrays]
    routes = tk.resample(tk.Trajectories(arrays, times=times), step)
    rounding = 1e-11 + 1e-15 * origin
    for route, points, clock in zip(routes, arrays, times, strict=True):
        expected, places = reference.sit(points - points[0], step)
        np.testing.assert_allclose(route.points - points[0], expected, rtol=0, atol=1e-8)
        np.testing.assert_allclose(route.times, np.interp(places, np.arange(len(points)), clock), rtol=1e-7)
        np.testing.assert_allclose(np.linalg.norm(np.diff(route, axis=0), axis=1), step, rtol=0, atol=rounding)


@pytest.mark.parametrize("origin", [0, 5e6])
@pytest.mark.parametrize("vertices", [2, 7, 1001])
@pytest.mark.parametrize("steps", [3, 1000, 300_000])
def test_an_end_that_is_a_step_away_up_to_rounding_is_emitted(origin, vertices, steps):
    line = origin + np.linspace(0, 0.1 * steps, vertices)[:, None] * [0.6, 0.8]
    found = sit(line, 0.1)
    assert len(found) == steps + 1
    assert found[-1].tolist() == line[-1].tolist()


def test_an_end_that_is_clearly_short_is_dropped():
    assert len(sit([(0, 0), (3 - 1e-8, 0)], 1)) == 3


def test_resampled_points_resample_to_themselves(rng):
    once = sit(5e6 + winding(rng, 500, turn=3, uneven=True), 1.5)
    assert np.array_equal(sit(once, 1.5), once)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_result_depends_on_neither_batch_nor_threads_nor_processor(rng, dimensions, monkeypatch):
    arrays = [winding(rng, count, dimensions, turn=1, uneven=True) for count in rng.integers(1, 1500, 200)]
    arrays[::9] = [np.rint(points * [1, 0, 0][:dimensions]) for points in arrays[::9]]
    trips = tk.Trajectories(arrays, times=[np.arange(len(points)) for points in arrays])
    alone = tk.Trajectories([tk.resample(trip, 2)[0] for trip in trips])
    for name in tk.instruction_sets():
        monkeypatch.setenv("TRAJKIT_ISA", name)
        for threads in (1, 2, 5):
            together = tk.resample(trips, 2, threads=threads)
            assert np.array_equal(together.offsets, alone.offsets)
            assert np.array_equal(together.points, alone.points)
            assert np.array_equal(together.times, alone.times)


def test_datetimes_are_interpolated():
    times = np.array(["2021-01-01T00:00:00", "2021-01-01T00:00:01"], dtype="datetime64[ns]")
    found = tk.resample(tk.Trajectories([[(0, 0), (4, 0)]], times=[times]), 1).times
    assert (found - times[0]).astype("timedelta64[ms]").astype(int).tolist() == [0, 250, 500, 750, 1000]


def test_a_resampled_set_is_not_resampled_again():
    routes = tk.resample([[(0, 0), (9, 0)]], 2)
    assert tk.resample(routes) is tk.resample(routes, 2) is tk.resample(routes, None) is routes
    with pytest.raises(ValueError, match="two different steps, 2 and 3"):
        tk.resample(routes, 3)


@pytest.mark.parametrize("step", [0, -1, np.nan, np.inf, 1e-300, "50m", True])
def test_a_bad_step_is_refused(step):
    with pytest.raises(ValueError, match="step is"):
        tk.resample([[(0, 0), (9, 0)]], step)


@pytest.mark.parametrize("lonlat", [False, True])
@pytest.mark.parametrize("step", [1e-12, 1e-40])
def test_a_step_too_small_for_memory_is_refused_with_the_size(lonlat, step):
    with pytest.raises(tk.TooLargeError, match=r"points, which needs .* [TP]B.*use a larger step"):
        tk.resample(tk.Trajectories([[(0, 0), (80, 0)]], lonlat=lonlat), step)


def test_an_empty_set_stays_empty():
    assert len(tk.resample([])) == 0
