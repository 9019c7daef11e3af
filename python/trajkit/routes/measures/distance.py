"""Distances between routes: one pair, all pairs, and where one lies on another."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.scalars import shown
from trajkit.routes.geometry.arguments import OneLike, SetLike, Step, as_pair, as_set, as_two_sets
from trajkit.routes.geometry.times import from_numbers
from trajkit.routes.measures.measure import Options, Question, as_measure, for_core, takes_options, takes_route_options

if TYPE_CHECKING:
    from distributed import Client

    from trajkit.distributed.partitions import Spread


@takes_options
def distance(
    a: OneLike,
    b: OneLike,
    metric: str = "pbmed",
    step: Step = "auto",
    **options: Unpack[Options],
) -> float:
    """The distance between two trajectories.

    Args:
        a, b: A trajectory of a set, or an (n, 2) or (n, 3) array. An array is planar, unless the
            other argument is lon/lat.
        metric: "pbmed" scores whole routes, and a difference in length counts. "bmed" is the root
            mean square gap where the shorter fits the longer best. "cbmed" is "bmed" without the
            rounding of that place to a whole step. The classical measures are "euclidean", "dtw",
            "frechet", "lcss", "edr", "erp", "hausdorff" and "sspd".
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
    measure, (first, second) = for_core(metric, step, options, *as_pair(a, b))
    with execution() as settings:
        return _core.distance(first, second, measure, settings)


@takes_options
def pdist(
    trajectories: SetLike | Spread,
    metric: str = "pbmed",
    step: Step = "auto",
    *,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
    dtype: DTypeLike = np.float64,
    client: Client | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """The distances of all pairs, in SciPy's condensed form.

    Options are as for `distance`, but "auto" is `suggest_step` of the whole set. `threads=None`
    uses all cores; the result does not depend on it.

    Args:
        out: A .npy file to write, a tile at a time, so that it may be larger than memory. The result is
            that file, mapped read-only. If the run is cut off, the same call resumes it.
        dtype: float64, or float32 for half the size. Values are computed in float64 either way.
        client: A `distributed.Client` whose workers compute the tiles. A set may then be a folder of
            files, or `Partitions`.

    >>> pdist([[(0, y), (6, y)] for y in (0, 1, 5)], step=2).tolist()
    [1.0, 5.0, 4.0]
    """
    as_measure(metric, step, options)
    if not _in_one_go(out, dtype, client):
        from trajkit.routes.measures.fill import fill

        question = Question(metric.lower(), options, threads)
        return fill("condensed", (trajectories, trajectories), question, step, out, _as_dtype(dtype), client)
    measure, (trips,) = for_core(metric, step, options, as_set(cast(SetLike, trajectories)))
    with execution(threads) as settings:
        return _core.pdist(trips, measure, settings)


@takes_options
def cdist(
    queries: SetLike | Spread,
    trajectories: SetLike | Spread,
    metric: str = "pbmed",
    step: Step = "auto",
    *,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
    dtype: DTypeLike = np.float64,
    client: Client | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """The distances from each query (rows) to each of `trajectories` (columns).

    Options are as for `pdist`. "auto" is never suggested from the queries, so a row does not depend
    on the other rows.

    >>> cdist([[(0, 2), (6, 2)]], [[(0, y), (6, y)] for y in (0, 1, 5)], step=2).tolist()
    [[2.0, 1.0, 3.0]]
    """
    as_measure(metric, step, options)
    if not _in_one_go(out, dtype, client):
        from trajkit.routes.measures.fill import fill

        question, sets = Question(metric.lower(), options, threads), (queries, trajectories)
        return fill(
            "square" if queries is trajectories else "rectangle", sets, question, step, out, _as_dtype(dtype), client
        )
    both = as_two_sets(cast(SetLike, queries), cast(SetLike, trajectories))
    measure, (rows, columns) = for_core(metric, step, options, *both)
    with execution(threads) as settings:
        return _core.cdist(rows, columns, measure, settings)


def _as_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    # A list would describe a record, to any depth.
    with suppress(TypeError):
        if not isinstance(dtype, list | tuple | dict) and (kind := np.dtype(dtype)) in (np.float32, np.float64):
            return kind
    raise ValueError(f"dtype is {shown(dtype)}; it must be float64 or float32")


def _in_one_go(out: object, dtype: DTypeLike, client: object) -> bool:
    return out is None and client is None and (dtype is np.float64 or _as_dtype(dtype) == np.float64)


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
    deviations: NDArray[np.float64] = field(repr=False)
    costs: NDArray[np.float64] = field(repr=False)
    shorter_points: NDArray[np.float64] = field(repr=False)
    longer_points: NDArray[np.float64] = field(repr=False)


@takes_route_options
def match(
    a: OneLike,
    b: OneLike,
    metric: str = "bmed",
    step: Step = "auto",
    **options: Unpack[Options],
) -> Match:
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
    times = (first if found.swapped else second).times
    start_time = end_time = None
    if times is not None:
        start_time, end_time = from_numbers(np.array([found.start_time, found.end_time]), times)
    return Match(
        distance=found.distance,
        step=found.step,
        longer="a" if found.swapped else "b",
        reversed=found.reversed,
        offset=found.offset if metric.lower() == "cbmed" else int(found.offset),
        start=found.start,
        end=found.end,
        start_time=start_time,
        end_time=end_time,
        deviations=found.deviations,
        costs=found.costs,
        shorter_points=(second if found.swapped else first)._origin.space.from_core(found.shorter_points),
        longer_points=(first if found.swapped else second)._origin.space.from_core(found.longer_points),
    )
