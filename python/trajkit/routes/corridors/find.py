"""`find_corridors`: its arguments, and the call to the core."""

import numpy as np

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.scalars import as_count
from trajkit._common.units import parse_length
from trajkit.routes.corridors.corridors import Corridors
from trajkit.routes.geometry.arguments import SetLike, as_set
from trajkit.routes.geometry.arrays import trajectory_error
from trajkit.routes.geometry.packed import Origin
from trajkit.routes.geometry.times import second_of
from trajkit.routes.geometry.trajectories import Trajectories


def find_corridors(
    trips: SetLike, tolerance: str | float = "auto", n_corridors: int | None = None, threads: int | None = None
) -> Corridors:
    """Finds a few lines that stretches of many trips follow from end to end, and all those stretches.

    The lines are chosen so that few cover much of the travelled length. Each has one direction, and at least three
    passes. They do not depend on the order of the trips.

    Args:
        trips: Trips or whole logs, with or without times. Wild positions and the leaps over gaps are left out, unless
            `read` or `split` has seen to them.
        tolerance: A length such as "50m": the largest Fréchet distance from a pass to its corridor's line. "auto"
            takes it from how far apart trips lie that go the same way.
        n_corridors: The most to find. By default they are added until one would add little.

    >>> rides = [[(0, y), (100, 0), (900, 0), (1000, y)] for y in (-300, -100, 100, 300)]
    >>> found = find_corridors(rides, tolerance=10)
    >>> found.summary[["corridor", "passes", "trips"]]
       corridor  passes  trips
    0         0       4      4
    """
    given = as_set(trips)
    second = None if given.times is None else second_of(given.times)
    is_auto = isinstance(tolerance, str) and tolerance == "auto"
    options = _core.CorridorOptions(
        None if is_auto else parse_length("tolerance", tolerance).length(given.crs is not None),
        None if n_corridors is None else as_count("n_corridors", n_corridors),
        given._origin.pieces is None,
        second,
    )
    with execution(threads) as running:
        try:
            native, tables, used, travelled, coverage = _core.find_corridors(given._native, options, running)
        except _core.InvalidTrajectory as error:
            raise trajectory_error(given.ids[error.args[0]], error.args[1]) from None
    origin = Origin(given._origin.space, files=given._origin.files)
    lines = Trajectories._holding(native, np.arange(len(tables["corridors"])), None, origin)
    return Corridors(lines, used, coverage, travelled, given, tables, second)
