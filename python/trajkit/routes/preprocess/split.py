"""From logs to trips: jumps are dropped, and trajectories are cut at gaps and stops."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.memory import as_array
from trajkit._common.units import Amount, parse_duration, parse_length
from trajkit.routes.geometry.arguments import SetLike, as_set
from trajkit.routes.geometry.arrays import trajectory_error, unique_ids
from trajkit.routes.geometry.times import second_of
from trajkit.routes.geometry.trajectories import Trajectories


@dataclass(frozen=True, eq=False)
class Split:
    """The result of `split`.

    Attributes:
        trips: In the order of their fixes. Ids are text: the trips of "a" are "a#1", "a#2" and so on.
        sources: For each trip, the position of the trajectory that it is from.
        first, last: The positions in that trajectory of the trip's first and last fix.
        kept: For each row of the input's `points`, whether it is in a trip.
        dropped: How many fixes were "jumps", "at_stops", "mixed" as if two objects shared an id,
            or "excluded" by a masked value in `split_on`.
    """

    trips: Trajectories
    sources: NDArray[np.int64]
    first: NDArray[np.int64]
    last: NDArray[np.int64]
    kept: NDArray[np.bool_]
    dropped: dict[str, int]


def split(
    trajectories: SetLike,
    *,
    drop_jumps: bool = True,
    split_gaps: bool | str | float | timedelta = True,
    split_stops: str | float | timedelta | None = None,
    stop_radius: str | float | None = None,
    split_on: ArrayLike | None = None,
    threads: int | None = None,
) -> Split:
    """Drops impossible jumps and cuts logs into trips, as `read` does. Fixes must be in time order.

    The options are those of `read`, but `split_on` is a value for each row of `points`. Masked ones are dropped.

    >>> log = Trajectories([[(0, 0), (1, 0), (2, 0), (3, 0)]], ids=["bus"], times=[[0, 1, 50, 51]])
    >>> found = split(log, split_gaps=10)
    >>> found.trips.ids.tolist(), found.first.tolist(), found.last.tolist()
    (['bus#1', 'bus#2'], [0, 2], [1, 3])
    """
    splitter, logs = Splitter.of(drop_jumps, split_gaps, split_stops, stop_radius), as_set(trajectories)
    labels = None
    if split_on is not None:
        values = as_array(split_on, "split_on")
        # Objects such as texts and None cannot be sorted together.
        _, labels = np.unique(np.asarray(values, str if values.dtype == object else None), return_inverse=True)
        labels[np.ma.getmaskarray(values)] = -1
    named = Trajectories._holding(logs._native, unique_ids(map(str, logs.ids.tolist())), logs.times, logs._origin)
    try:
        return splitter(named, labels, threads=threads)
    except _core.InvalidTrajectory as error:
        raise trajectory_error(logs.ids[error.args[0]], error.args[1]) from None


@dataclass(frozen=True)
class Splitter:
    """Options that are checked, and wait for a set to settle their units."""

    drop_jumps: bool
    split_gaps: bool | Amount
    split_stops: Amount | None
    stop_radius: Amount | None

    @classmethod
    def of(cls, drop_jumps: object, gaps: object, stops: object, radius: object) -> Self:
        if radius is not None and stops is None:
            raise ValueError("stop_radius needs split_stops, the least duration of a stop")
        return cls(
            bool(drop_jumps),
            bool(gaps) if gaps is None or isinstance(gaps, bool) else parse_duration("split_gaps", gaps),
            None if stops is None else parse_duration("split_stops", stops),
            None if radius is None else parse_length("stop_radius", radius),
        )

    def __call__(
        self,
        logs: Trajectories,
        labels: NDArray[np.integer] | None,
        id_levels: ArrayLike = (),
        contradicted: ArrayLike = (),
        threads: int | None = None,
    ) -> Split:
        """The ids of `logs` are unique texts. The other arguments are those of `SplitOptions` in split.hpp."""
        second = None if logs.times is None else second_of(logs.times)

        def duration(amount: bool | Amount | None) -> float | None:
            if not isinstance(amount, Amount) or not len(logs):
                return None
            if logs.times is None:
                raise ValueError(f"{amount.option} needs times, and there are none")
            return amount.duration(second is not None)

        gap, stops = duration(self.split_gaps), duration(self.split_stops)
        radius = self.stop_radius.length(logs.crs is not None) if self.stop_radius and stops else None
        options = _core.SplitOptions(self.drop_jumps, bool(self.split_gaps), gap, stops, radius, second)
        with execution(threads) as settings:
            native, sources, first, last, kept, dropped = _core.split(
                logs._native, options, labels, id_levels, contradicted, settings
            )
        rows = slice(None) if kept.all() else kept
        is_log = np.take(id_levels, sources) == _core.IdLevel.LOG if np.size(id_levels) else True
        resumes = (np.diff(sources, prepend=-1) == 0) & is_log & (gap is None and stops is None and labels is None)
        pieces = np.cumsum(2 - resumes)
        if rows is not kept and len(sources) == len(logs):
            whole = Trajectories._holding(logs._native, logs.ids, logs.times, replace(logs._origin, pieces=pieces))
            return Split(whole, sources, first, last, kept, dropped)
        origin, ids = replace(logs._origin.part(sources, rows), pieces=pieces), logs.ids[sources]
        if (is_part := np.bincount(sources)[sources] > 1).any():
            origin = replace(origin, source_ids=ids if origin.source_ids is None else origin.source_ids)
            numbers = np.arange(len(sources)) - np.searchsorted(sources, sources) + 1
            ids = unique_ids(np.where(is_part, ids + "#" + numbers.astype(str).astype(object), ids))
        # The core has times as floats only, which may hold less than the originals.
        times = None if logs.times is None else native.times if logs.times.dtype == np.float64 else logs.times[rows]
        return Split(Trajectories._holding(native, ids, times, origin), sources, first, last, kept, dropped)
