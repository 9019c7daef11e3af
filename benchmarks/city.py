"""A city of distinct trips, made from the real taxi routes."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

import route_sets
import trajkit as tk

STEP = 100
# Routes are cut and joined at points this many metres apart.
GRAIN = 25
METRES_A_DEGREE = np.array([88_000, 111_000])
# A trip may change to another route where that comes this near, and heads the same way.
JUNCTION, HEADING_WEIGHT = 60, 100
JITTER = 10
# Each trip has its own distance between fixes, and its own speed in metres a second.
SPACING, SPEED = (100, 500), (5, 15)
CHUNK = 100_000


@dataclass(frozen=True)
class Streets:
    points: np.ndarray
    first: np.ndarray  # for each point, the row at which its route starts
    last: np.ndarray
    junctions: np.ndarray  # pairs of rows on two routes

    @classmethod
    def of(cls, routes: tk.Trajectories) -> "Streets":
        fine = tk.resample(routes, GRAIN)
        metres = fine.points * METRES_A_DEGREE
        first, last = np.repeat(fine.offsets[:-1], fine.counts), np.repeat(fine.offsets[1:] - 1, fine.counts)
        headings = np.gradient(metres, axis=0) * HEADING_WEIGHT / GRAIN
        places = np.hstack([metres, headings])
        gaps, others = KDTree(places).query(places, 12, distance_upper_bound=JUNCTION)
        rows, columns = np.nonzero(np.isfinite(gaps))
        pairs = np.column_stack([rows, others[rows, columns]])
        return cls(fine.points, first, last, pairs[first[pairs[:, 0]] != first[pairs[:, 1]]])

    def drive(self, count: int, seed: int) -> tk.Trajectories:
        """Each trip follows one route to a junction and another from there, less a random part of both ends."""
        rng = np.random.default_rng(seed)
        # Long routes have more junctions, but should not get more trips.
        routes = self.first[self.junctions[:, 0]]
        odds = 1 / np.bincount(routes)[routes]
        chosen = self.junctions[rng.choice(len(odds), count, p=odds / odds.sum())]
        parts = [self._fixes(chosen[start : start + CHUNK], rng) for start in range(0, count, CHUNK)]
        points, times, counts = map(np.concatenate, zip(*parts, strict=True))
        cuts = counts.cumsum()[:-1]
        return tk.Trajectories(np.split(points, cuts), times=np.split(times, cuts), lonlat=True)

    def _fixes(self, junctions: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        leave, join = junctions.T
        count = len(junctions)
        before = (leave - self.first[leave]) * rng.uniform(0.7, 1, count)
        length = before + (self.last[join] - join) * rng.uniform(0.7, 1, count)
        counts = 2 + (length * GRAIN / rng.uniform(*SPACING, count)).astype(int)
        trip = np.repeat(np.arange(count), counts)
        way = (np.arange(len(trip)) - (counts.cumsum() - counts)[trip]) * (length / (counts - 1))[trip]
        rows = way - before[trip] + np.where(way <= before[trip], leave[trip], join[trip])
        below = rows.astype(int)
        points = self.points[below]
        points += (rows - below)[:, None] * (self.points[np.minimum(below + 1, self.last[below])] - points)
        points += rng.normal(0, JITTER, points.shape) / METRES_A_DEGREE
        seconds = rng.uniform(0, 3e7, count)[trip] + way * GRAIN / rng.uniform(*SPEED, count)[trip]
        return points, np.datetime64("2024-01-01") + (1e6 * seconds).astype("m8[us]"), counts


def streets_and_strangers() -> tuple[Streets, tk.Trajectories]:
    """The streets of nine in ten real trips, and the other real trips, of which no part is in any city."""
    taxi = route_sets.taxi()
    held_out = np.arange(len(taxi)) % 10 == 0
    return Streets.of(taxi[~held_out]), taxi[held_out]
