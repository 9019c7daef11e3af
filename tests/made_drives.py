"""Small planar logs whose legs are known: vehicles that follow a plan of roads and waits."""

from typing import NamedTuple

import numpy as np

import trajkit as tk

ROAD = [(0, 0), (2000, 300), (4000, -200), (6000, 0)]
RING = [(2000 * np.cos(angle), 2000 * np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 40)]
# Seconds since 1970, so that the unit is known.
START = 1.7e9


class Log(NamedTuple):
    points: np.ndarray
    times: np.ndarray

    def part(self, first, last):
        """Between two shares of its fixes."""
        rows = slice(int(first * len(self.times)), int(last * len(self.times)))
        return Log(self.points[rows], self.times[rows])


def drive(*plan, seed=0, interval=10, noise=5):
    """Each step of the plan is a road, which is driven at 10 m/s, or a wait in seconds."""
    times, corners = [0.0], [next(step for step in plan if np.ndim(step))[0]]
    for step in plan:
        for corner in step[1:] if np.ndim(step) else [corners[-1]]:
            times.append(times[-1] + (np.hypot(*np.subtract(corner, corners[-1])) / 10 if np.ndim(step) else step))
            corners.append(corner)
    rng = np.random.default_rng(seed)
    moments = np.arange(rng.uniform(0, interval), times[-1], interval)
    points = np.column_stack([np.interp(moments, times, axis) for axis in np.transpose(corners)])
    return Log(points + rng.normal(0, noise, points.shape), START + moments)


def shuttle(rounds, wait=300, road=ROAD):
    """A plan that begins and ends with a wait."""
    return [wait, *[road, wait, road[::-1], wait] * rounds]


def fleet(*logs, timed=True, **options):
    return tk.Trajectories(
        [log.points for log in logs], times=[log.times for log in logs] if timed else None, **options
    )


def sizes(found):
    return found.summary["legs"].tolist()
