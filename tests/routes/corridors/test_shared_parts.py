"""`shared_parts`, against a search of all pairs of places."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import corridor_checks as checks
import trajkit as tk

ENDS = ["start_a", "end_a", "start_b", "end_b"]
RING = [(0.0, 0), (300, 0), (300, 200), (0, 200)]


def brute_force(a, b, tolerance):
    """Takes the longest monotone path of close pairs, bars all pairs within its two stretches, and so on."""
    at_a, at_b = (np.arange(0, checks.along(trip)[-1], tolerance / 4) for trip in (a, b))
    free = set(map(tuple, np.argwhere(cdist(checks.places(a, at_a), checks.places(b, at_b)) <= tolerance).tolist()))
    parts = []
    while free:
        origins = {}
        for i, j in sorted(free):
            before = [origins[cell] for cell in ((i - 1, j), (i, j - 1), (i - 1, j - 1)) if cell in origins]
            origins[i, j] = min(before, key=sum, default=(i, j))
        (last_i, last_j), (i, j) = max(origins.items(), key=lambda item: sum(item[0]) - sum(item[1]))
        if at_a[last_i] - at_a[i] < 4 * tolerance:
            break
        parts.append((at_a[i], at_a[last_i], at_b[j], at_b[last_j]))
        free = {(p, q) for p, q in free if not (i <= p <= last_i and j <= q <= last_j)}
    return np.reshape(parts, (-1, 4))


def wander(rng):
    """Through a few blocks, so that it loops. It never turns round."""
    corners = [np.zeros(2), np.array([100.0, 0])]
    while len(corners) < 16:
        ahead = corners[-1] + 100 * rng.choice([-1, 1]) * np.eye(2)[rng.integers(2)]
        if ahead.min() >= 0 and ahead.max() <= 200 and (ahead != corners[-2]).any():
            corners.append(ahead)
    return np.array(corners) + rng.uniform(-2, 2, (16, 2))


@pytest.mark.parametrize("seed", range(20))
def test_random_pairs_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    a, b = wander(rng), wander(rng)
    found, expected = tk.shared_parts(a, b, 10)[ENDS].to_numpy(), brute_force(a, b, 10)
    assert len(found) == len(expected) > 0
    # Each end is cut back by up to the tolerance, and the reference has a grid of its own.
    assert cdist(found, expected, "chebyshev").min(axis=0).max() <= 15
    assert all(checks.within_frechet(checks.cut(a, *row[:2]), checks.cut(b, *row[2:]), 10) for row in found)


@pytest.mark.parametrize("tolerance", [2, 10, 50, 90])
def test_the_shared_kilometre_is_found_at_any_tolerance(tolerance):
    a, b = tk.read(Path(__file__).parents[2] / "cases/routes/shared_part.csv")
    parts = tk.shared_parts(a, b, tolerance)
    np.testing.assert_allclose(parts[[*ENDS, "length"]], [[900, 1900, 501, 1501, 1000]], atol=1 + tolerance / 8)
    np.testing.assert_allclose(parts[["start_time_b", "end_time_b"]], [[1, 2]], atol=0.03)


def test_each_lap_shares_the_one_lap_of_the_other():
    parts = tk.shared_parts(RING * 3 + RING[:1], RING + RING[:1], 10)
    np.testing.assert_allclose(parts[ENDS], [[1000 * k, 1000 * (k + 1), 0, 1000] for k in range(3)], atol=2)


@pytest.mark.parametrize(
    "other", [[(1000, 0), (0, 0)], [(500, -500), (500, 500)], [(0, -500), (1000, 500)], [(0, 11), (1000, 11)], [(5, 0)]]
)
def test_nothing_is_shared_with_the_way_back_a_crossing_or_the_next_road(other):
    parts = tk.shared_parts([(0, 0), (1000, 0)], other, 10)
    assert (len(parts), list(parts)) == (0, [*ENDS, "length"])


def test_standing_side_by_side_is_no_part_and_breaks_none(rng):
    a, b = (rng.normal(0, 1, (500, 2)) for _ in range(2))
    assert len(tk.shared_parts(a, b, 20)) == 0
    assert len(tk.shared_parts(*(np.vstack([(-500, 0), stay, (500, 0)]) for stay in (a, b)), 20)) == 1


def test_on_the_earth_lengths_are_metres():
    a, b = tk.Trajectories([[(179.99, 0), (-179.99, 0)], [(180, 1e-4), (-179.98, 1e-4)]], lonlat=True)
    np.testing.assert_allclose(tk.shared_parts(a, b, "20m")[ENDS], [[1113, 2226, 0, 1113]], atol=5)
    assert len(tk.shared_parts(a, b, "10m")) == 0


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="tolerance is 0"):
        tk.shared_parts(RING, RING, 0)
    with pytest.raises(ValueError, match="each must hold one"):
        tk.shared_parts(tk.Trajectories([RING, RING]), RING, 5)
    with pytest.raises(ValueError, match="lon/lat"):
        tk.shared_parts(tk.Trajectories([RING]), tk.Trajectories([[(0, 0), (1, 1)]], lonlat=True), 5)
