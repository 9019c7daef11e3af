"""Seeded routes."""

import numpy as np

ROADS = [
    [(0, 0), (500, 0), (1000, 0)],
    [(1000, 0), (500, 0), (0, 0)],
    [(0, 0), (500, 0), (500, 500)],
    [(0, 0), (500, 0), (500, -500)],
]


def winding(rng, count, dimensions=2, turn=0.3, spread=20.0, uneven=False):
    """Unit steps, or steps from 0 to tens of units if uneven."""
    heading = rng.normal(size=dimensions) / turn + rng.normal(size=(count, dimensions)).cumsum(axis=0)
    steps = heading / np.linalg.norm(heading, axis=1, keepdims=True)
    if uneven:
        steps *= rng.lognormal(0, 1.2, (count, 1)) * (rng.random((count, 1)) > 0.1)
    return rng.normal(0, spread, dimensions) + steps.cumsum(axis=0)


def laps(rng, count, dimensions=2):
    """Round and round a figure of eight, so that many offsets are almost equally good."""
    angle = rng.uniform(0, 7) + np.arange(count) * rng.uniform(0.19, 0.21)
    figure = np.column_stack([5 * np.sin(angle), 3 * np.sin(2 * angle), np.cos(angle)])[:, :dimensions]
    return figure + rng.normal(0, 0.05, figure.shape)


def trip(rng, corners, noise=1.0, fixes=40):
    """Fixes at random places along the corners, both ends included."""
    corners = np.asarray(corners, dtype=float)
    along = np.concatenate([[0], np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum()])
    places = np.sort(np.concatenate([along, rng.uniform(0, along[-1], fixes)]))
    points = np.column_stack([np.interp(places, along, axis) for axis in corners.T])
    return points + rng.normal(0, noise, points.shape)


def traffic(rng, sizes, roads=ROADS):
    kinds = np.repeat(np.arange(len(sizes)), sizes)
    return [trip(rng, roads[kind] + rng.normal(0, 3, 2)) for kind in kinds], kinds


def streets(rng, count, jitter=0.15, blocks=6):
    """Drives of up to 12 blocks of 10 units, through a grid that is small enough for many to share a way."""
    routes = []
    for turns in rng.integers(1, 13, count):
        headings = np.cumsum(rng.choice([0, 0, 1, -1], turns)) + rng.integers(4)
        moves = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[headings % 4]
        corners = 10.0 * np.vstack([rng.integers(0, blocks, 2), moves]).cumsum(axis=0)
        corners[0] += moves[0] * rng.uniform(0, 10) * (jitter > 0)
        routes.append(corners + rng.normal(0, jitter, corners.shape))
    return routes
