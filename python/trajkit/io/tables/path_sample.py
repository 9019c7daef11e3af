"""A sample of a table's trajectories in time order, to see whether their positions leap back and forth.

The constants were set on made logs, and err towards leaving a table as it is.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.types import Indices, Values
from trajkit.io.fixes import Fixes
from trajkit.io.tables.coordinates import Points, metre_of
from trajkit.routes.geometry.times import second_of, to_numbers

Mask = NDArray[np.bool_]

# Whole trajectories are sampled, to about the first count of rows. The second cuts a few long ones short.
_SAMPLED_ROWS, _MAX_ROWS = 30_000, 1_000_000
# A shorter step may be jitter: in metres, or in a plane as a share of the extent of all points.
_MIN_METRES, _MIN_SHARE = 50, 0.01
# A trajectory zigzags if this share of its steps turn back or take no time. A table does if this share of those do.
_ZIGZAG_STEPS, _ZIGZAG_TRAJECTORIES = 0.2, 0.02
# A restart is a step of this many usual ones.
_RESTART_STEP_RATIO = 5
# Fixes take turns if this share of steps is so many times the way from one of the last so many fixes.
_RETURN_SHARE, _RETURN_STEP_RATIO, _MAX_LAG = 0.8, 10, 8


@dataclass(frozen=True)
class PathSample:
    """Rows of a table by trajectory and then by time. Step k leads from entry k to the next."""

    rows: Indices
    owners: Indices  # from 0
    points: Points  # with x and y to one scale
    times: Values
    least_step: float
    is_timed: bool
    is_dated: bool

    @classmethod
    def sampled(cls, fixes: Fixes) -> Self:
        points, owners, space = fixes.points, fixes.owners, fixes.space
        stride = min(len(owners) // _SAMPLED_ROWS, int(owners.max())) | 1
        chosen = np.append(np.arange(owners.max() + 1) % stride == 0, False)
        rows = np.flatnonzero(chosen[owners])[:_MAX_ROWS]
        # 0, 0 is as a rule no position.
        rows = rows[points[rows, :2].any(axis=1)] if space.on_earth else rows
        clock = next(iter(fixes.parses.values()), None)
        times = rows.astype(np.float64) if clock is None else to_numbers(clock[rows])
        order = np.lexsort((times, owners[rows]))
        rows, plane = rows[order], points[rows[order], :2]
        if space.in_degrees:
            plane = np.column_stack([np.unwrap(plane[:, 0], period=360), plane[:, 1]])
            plane[:, 0] *= _core.longitude_scale(np.median(plane[:, 1])) if len(rows) else 1
        extent = float(np.ptp(plane, axis=0).max()) if len(rows) else 0
        least = _MIN_METRES * metre_of(space) if space.on_earth else _MIN_SHARE * extent
        is_dated = clock is not None and bool(second_of(clock))
        return cls(rows, _numbered(owners[rows]), plane, times[order], least, clock is not None, is_dated)

    def regrouped(self, keys: NDArray[np.integer]) -> tuple[Self, Indices]:
        """With a trajectory for each key, and where each of its entries is here."""
        order = np.lexsort((self.times, keys))
        owners = _numbered(keys[order])
        return replace(
            self, rows=self.rows[order], owners=owners, points=self.points[order], times=self.times[order]
        ), order

    @cached_property
    def within(self) -> Mask:
        return np.asarray(np.diff(self.owners) == 0)

    @cached_property
    def lengths(self) -> Values:
        return np.where(self.within, np.hypot(*np.diff(self.points, axis=0).T), 0)

    @cached_property
    def ties(self) -> Mask:
        return np.asarray(self.within & (np.diff(self.times) == 0))

    def mean(self, values: NDArray[np.generic]) -> float:
        return float(values.sum()) / max(int(self.within.sum()), 1)

    def usual(self, values: Values) -> float:
        positive = values[self.within & (values > 0)]
        return float(np.median(positive)) if len(positive) else 0

    def counts(self, steps: Mask) -> Indices:
        """For each trajectory."""
        return np.bincount(self.owners[1:][steps], minlength=self.owners.max(initial=0) + 1)

    def zigzags(self) -> bool:
        moves, is_long = np.diff(self.points, axis=0), self.lengths > self.least_step
        turns_back = np.append(False, (moves[1:] * moves[:-1]).sum(axis=1) < 0) & np.roll(self.within, 1)
        odd = self.counts((is_long & turns_back) | (self.ties & (self.lengths > 0)))
        return bool(np.mean(odd >= np.maximum(_ZIGZAG_STEPS * self.counts(self.within), 2)) >= _ZIGZAG_TRAJECTORIES)

    @cached_property
    def restarts(self) -> Mask:
        return self.lengths > max(_RESTART_STEP_RATIO * self.usual(self.lengths), self.least_step)

    def mostly_have(self, steps: Mask) -> bool:
        return bool(np.mean(self.counts(steps) > 0) >= 0.5)

    def alternating(self, least_steps: int = _MAX_LAG) -> Indices:
        """The rows of the trajectories whose fixes take turns between a few separate paths."""
        if len(self.rows) <= least_steps or not self.zigzags():
            return self.rows[:0]
        nearest = np.full(len(self.lengths), np.inf)
        for lag in range(2, min(_MAX_LAG + 1, len(self.rows))):
            gaps = np.hypot(*(self.points[lag:] - self.points[:-lag]).T)
            gaps[self.owners[lag:] != self.owners[:-lag]] = np.inf
            np.minimum(nearest[lag - 1 :], gaps, out=nearest[lag - 1 :])
        returns = self.counts(self.lengths > np.maximum(_RETURN_STEP_RATIO * nearest, self.least_step))
        steps = self.counts(self.within)
        return np.asarray(self.rows[((returns >= _RETURN_SHARE * (steps - 1)) & (steps >= least_steps))[self.owners]])


def _numbered(keys: NDArray[np.integer]) -> Indices:
    return np.cumsum(np.diff(keys, prepend=keys[:1]) != 0)
