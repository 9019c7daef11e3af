"""Step-invariant trajectories (SIT), and the choice of their step."""

from trajkit import _core
from trajkit._common.execution import execution
from trajkit.routes.geometry.arguments import SetLike, Step, as_set, fixed_step
from trajkit.routes.geometry.trajectories import Trajectories


def suggest_step(trajectories: SetLike, *, threads: int | None = None) -> float:
    """The step that `step="auto"` takes for this set; in metres for lon/lat.

    It is the coarsest step that keeps near neighbours about as close as any finer one does, so it
    is fine for close lanes and coarse for noisy tracks. Objects that stand still are left out.
    A resampled set gives its own step.

    >>> suggest_step([[(0, 0), (640, 0)], [(0, 200), (640, 200)]])
    20.0
    """
    with execution(threads) as settings:
        return _core.suggest_step(as_set(trajectories)._native, settings)


def resample(trajectories: SetLike, step: Step = "auto", *, threads: int | None = None) -> Trajectories:
    """Places points along each trajectory exactly `step` apart, as the crow flies.

    The first point stays, and a remainder shorter than the step is dropped. Ids are kept and times
    are interpolated. The result remembers its step and is never resampled again. `step=None`
    changes nothing.

    >>> resample([[(0, 1), (3, 1), (7, 1), (9, 1), (10, 1)]], step=2).points[:, 0].tolist()
    [0.0, 2.0, 4.0, 6.0, 8.0, 10.0]
    """
    trips = as_set(trajectories)
    size = resolve_step(trips, step, threads)
    if size is None or size == trips.step:
        return trips
    with execution(threads) as settings:
        return trips._with_points(_core.resample(trips._native, size, settings))


def shared_step(queries: Trajectories, references: Trajectories, step: Step, threads: int | None) -> float | None:
    """As in `cdist`: "auto" is the step of the queries if they have one, but is never suggested from them."""
    return resolve_step(queries if queries.step else references, step, threads)


def resolve_step(trips: Trajectories, step: Step, threads: int | None) -> float | None:
    """A number for "auto"."""
    size = fixed_step(step)
    return suggest_step(trips, threads=threads) if size is None and step is not None else size
