"""Distances between routes: one pair, all pairs, and where one lies on another."""

from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.progress import Progress
from trajkit._common.types import Values
from trajkit.routes.geometry.arguments import OneLike, Step, as_pair
from trajkit.routes.geometry.times import from_numbers
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.geometry.trajectory import Trajectory
from trajkit.routes.measures.measure import (
    MetricSpec,
    Options,
    as_measure,
    for_core,
    takes_options,
    takes_route_options,
)

# These make no set of each argument. They give None where they leave a pair to the general way.
_of_small_arrays = _core.small_distance_of(as_measure, False)
_of_small_members = _core.small_distance_of(as_measure, True)


@takes_options
def distance(a: OneLike, b: OneLike, metric: str = "pbmed", step: Step = "auto", **options: Unpack[Options]) -> float:
    """The distance between two trajectories.

    Args:
        a, b: A trajectory of a set, or an (n, 2) or (n, 3) array. An array is planar, unless the
            other argument is lon/lat.
        metric: "pbmed" scores whole routes, and a difference in length counts. "bmed" is the root
            mean square gap where the shorter fits the longer best. "cbmed" is "bmed" without the
            rounding of that place to a whole step. The classical measures are "euclidean", "dtw",
            "frechet", "continuous_frechet", "lcss", "edr", "erp", "hausdorff" and "sspd".
        step: Resample both at this step. "auto" takes the step of an argument that has one, else
            `suggest_step` of the pair; for a classical measure it is None. None compares the points
            as they are. Values are comparable only at one step.
        either_direction: Also try each route reversed, so that a route and its reverse are 0 apart.
        alignment_weight: For "pbmed", the weight of the longer route's unmatched ends.
        length_exponent: For "pbmed", the exponent on the ratio of the two lengths.
        window: For "dtw" and "lcss", how far apart two partners may be in their sequences: a whole
            number of points, or a share between 0 and 1 of the longer trajectory's points.
        normalize: Divide "dtw" by the pairs in its alignment, and "edr" by the longer's points.
        epsilon: For "lcss" and "edr", which need it, the distance within which points match.
        per_axis: For planar "lcss" and "edr", hold each axis to `epsilon`, not the distance.
        gap: For "erp", the point that one with no partner is measured from. It is the origin by
            default, and must be given for lon/lat.

    An option that is None keeps its default: 1 for the two penalties, and off for the others.

    >>> distance([(0, 0), (10, 0)], [(0, 3), (4, 3), (30, 3)], "bmed", step=2)
    3.0
    >>> distance([(0, 0), (10, 0)], [(0, 3), (4, 3), (10, 3)], "dtw")
    11.0
    """
    if (value := _of_small_arrays(a, b, metric, step, options)) is not None:
        return value
    # For either direction, a resampled member is compared as it was before.
    if type(a) is Trajectory and type(b) is Trajectory and not options.get("either_direction"):
        value = _of_small_members((a._set._native, a._index), (b._set._native, b._index), metric, step, options)
        if value is not None:
            return value
    measure, (first, second) = for_core(metric, step, options, *as_pair(a, b))
    with execution() as settings:
        return _core.distance(first, second, measure, settings)


def matrix(spec: MetricSpec, step: Step, *sets: Trajectories, progress: Progress | None = None) -> Values:
    """`pdist` of one set or `cdist` of two, in one call of the core."""
    measure, sides = for_core(spec.metric, step, spec.options, *sets)
    with execution(spec.threads, progress) as settings:
        if len(sides) == 1:
            return _core.pdist(sides[0], measure, settings)
        return _core.cdist(sides[0], sides[1], measure, settings)


@dataclass(frozen=True, eq=False)
class Match:
    """Where the shorter of two routes lies on the longer, after resampling.

    Attributes:
        distance: What `distance` gives for the pair.
        step: The step that was used, or None.
        longer: "a" or "b": the argument with more points, or "b" if both have as many.
        reversed: The shorter route runs against the longer.
        offset: The point of the longer route at which the match starts; whole except for "cbmed".
        start, end: The distance along the longer route to either end of the match.
        start_time, end_time: The longer route's times there, or None if it has no times.
        deviations: For each point of the shorter route, in its own order, the gap to its partner.
        costs: The measure at each whole offset, in the direction that won.
        shorter_points, longer_points: The resampled points that were matched, each in the order of its route.
    """

    distance: float
    step: float | None
    longer: str
    reversed: bool
    offset: float
    start: float
    end: float
    start_time: Any
    end_time: Any
    deviations: Values = field(repr=False)
    costs: Values = field(repr=False)
    shorter_points: Values = field(repr=False)
    longer_points: Values = field(repr=False)


@takes_route_options
def match(a: OneLike, b: OneLike, metric: str = "bmed", step: Step = "auto", **options: Unpack[Options]) -> Match:
    """Finds the place on the longer route that the shorter fits best.

    Options are as for `distance`, and the metric is "bmed", "cbmed" or "pbmed".

    >>> found = match([(20, 1), (30, 1)], [(0, 0), (100, 0)], step=5)
    >>> found.start, found.end, found.deviations.tolist()
    (20.0, 30.0, [1.0, 1.0, 1.0])
    """
    first, second = as_pair(a, b)
    measure, pair = for_core(metric, step, options, first, second)
    with execution() as settings:
        found = _core.match(pair[0], pair[1], measure, settings)
    swapped = found.pop("swapped")
    shorter, longer = (second, first) if swapped else (first, second)
    ends = found["start_time"], found["end_time"]
    times = (None, None) if longer.times is None else from_numbers(np.array(ends), longer.times)
    found["start_time"], found["end_time"] = times
    if metric.lower() != "cbmed":
        found["offset"] = int(found["offset"])
    for name, route in (("shorter_points", shorter), ("longer_points", longer)):
        found[name] = route._origin.space.from_core(found[name])
    return Match(longer="a" if swapped else "b", **found)
