"""Slow, plain checks of corridors, on planar points. They share no code with trajkit."""

import numpy as np
from scipy.spatial.distance import cdist

# Curves are compared at their vertices and at steps of this share of the tolerance. The discrete Fréchet distance is
# then at least the continuous one, and more by at most half a step.
STEP = 0.04


def along(points: np.ndarray) -> np.ndarray:
    return np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())


def places(points: np.ndarray, distances: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(distances, along(points), axis) for axis in points.T])


def cut(points: np.ndarray, start: float, end: float) -> np.ndarray:
    distances = along(points)
    return places(points, np.concatenate([[start], distances[(distances > start) & (distances < end)], [end]]))


def dense(points: np.ndarray, step: float) -> np.ndarray:
    distances = along(points)
    return places(points, np.union1d(distances, np.arange(0, distances[-1], step)))


def reachable(free: np.ndarray, first_row: np.ndarray) -> np.ndarray:
    """The cells of the last row that a monotone path of free cells reaches from those of the first."""
    columns, entered = np.arange(free.shape[1]), first_row
    for row in free:
        here = np.maximum.accumulate(np.where(entered & row, columns, -1)) > np.maximum.accumulate(
            np.where(row, -1, columns)
        )
        entered = here | np.append(False, here[:-1])
    return here


def within_frechet(a: np.ndarray, b: np.ndarray, tolerance: float) -> bool:
    free = cdist(dense(a, STEP * tolerance), dense(b, STEP * tolerance)) <= (1 + STEP / 2) * tolerance
    return bool(reachable(free, np.arange(free.shape[1]) == 0)[-1])


def holds_pass(trip: np.ndarray, line: np.ndarray, tolerance: float) -> bool:
    """Whether any stretch of the trip is within the tolerance of the line."""
    free = cdist(dense(line, tolerance / 4), dense(trip, tolerance / 4)) <= tolerance
    return bool(reachable(free, free[0]).any())


def false_passes(trips: list[np.ndarray], lines: list[np.ndarray], passes, tolerance: float) -> int:
    rows = passes[["corridor", "index", "start", "end"]].itertuples(index=False)
    return sum(not within_frechet(lines[k], cut(trips[i], start, end), tolerance) for k, i, start, end in rows)


def coverage(trips: list[np.ndarray], passes) -> float:
    covered, reached = 0.0, np.zeros(len(trips))
    for i, start, end in passes.sort_values("start")[["index", "start", "end"]].itertuples(index=False):
        covered += max(end - max(start, reached[i]), 0)
        reached[i] = max(reached[i], end)
    return covered / sum(along(trip)[-1] for trip in trips)
