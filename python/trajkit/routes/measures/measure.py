"""A metric with its step and options, as the core takes it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypedDict, cast

from numpy.typing import ArrayLike

from trajkit import _core
from trajkit._common.memory import shape_of
from trajkit._common.scalars import as_word, shown, to_float
from trajkit._common.signatures import keywords
from trajkit.routes.geometry.arguments import Step, fixed_step
from trajkit.routes.geometry.packed import before_resampling
from trajkit.routes.geometry.trajectories import Trajectories


class Options(TypedDict, total=False):
    """The options of the measures. `distance` describes them, and None leaves one at its default."""

    either_direction: bool | None
    alignment_weight: float | None
    length_exponent: float | None
    window: float | None
    normalize: bool | None
    epsilon: float | None
    per_axis: bool | None
    gap: ArrayLike | None


takes_options = keywords(Options)
takes_route_options = keywords(Options, only=("either_direction", "alignment_weight", "length_exponent"))


def _number(value: object) -> float:
    if (number := to_float(value)) is None:
        raise ValueError
    return number


def _point(value: Any) -> list[float]:
    if shape_of(value) not in ((2,), (3,)):
        raise ValueError
    return [_number(coordinate) for coordinate in value]


_KINDS: dict[str, tuple[Callable[[Any], object], str]] = {
    **dict.fromkeys(("either_direction", "normalize", "per_axis"), (bool, "True or False")),
    **dict.fromkeys(("alignment_weight", "length_exponent", "window", "epsilon"), (_number, "a number")),
    "gap": (_point, "a point, such as (0, 0)"),
}


def as_options(given: Mapping[str, object]) -> Options:
    """Plain values, which share nothing with the caller's. An option that is None is left out."""
    options: Any = {}
    for name, value in given.items():
        if name not in _KINDS:
            raise TypeError(f'there is no option "{name}"; the measures have {", ".join(sorted(_KINDS))}')
        if value is not None:
            convert, kind = _KINDS[name]
            try:
                options[name] = convert(value)
            except (TypeError, ValueError):
                raise ValueError(f"{name} is {shown(value)}; it must be {kind}") from None
    return cast(Options, options)


def as_measure(metric: str, step: Step, options: Mapping[str, object]) -> _core.Measure:
    """An option that is None keeps its default."""
    measure = _core.Measure(as_word("metric", metric), step is not None, fixed_step(step))
    if options:
        for name, value in as_options(options).items():
            setattr(measure, name, value)
    return measure


@dataclass(frozen=True)
class MetricSpec:
    """A measure for trajectories that are at their step already, in a form that can be sent to another process."""

    metric: str
    options: Options
    threads: int | None = None

    @classmethod
    def of(cls, metric: str, options: Mapping[str, object], threads: int | None) -> Self:
        """From a caller's arguments."""
        as_measure(metric, None, options)
        return cls(metric.lower(), as_options(options), threads)

    @property
    def measure(self) -> _core.Measure:
        return as_measure(self.metric, None, self.options)

    @property
    def either_direction(self) -> bool:
        return bool(self.options.get("either_direction"))

    def needed_of(self, trips: Trajectories) -> Trajectories:
        """The set without what this measure does not read, so that it is lighter to send."""
        return trips._to_compare(self.either_direction)

    def on_worker(self) -> Self:
        """Dask runs a task on each of a worker's threads."""
        return replace(self, threads=self.threads or 1)

    def settled_options(self) -> dict[str, Any]:
        """Those that differ from their defaults, as plain values."""
        own, default = self.measure, as_measure(self.metric, None, {})
        return {name: getattr(own, name) for name in _KINDS if getattr(own, name) != getattr(default, name)}


def step_for(metric: str, step: Step) -> Step:
    """The step to resample at ahead of a comparison: "auto" leaves the input of a classical measure alone."""
    automatic = step is not None and fixed_step(step) is None
    return (
        None if automatic and as_word("metric", metric) != "auto" and as_measure(metric, None, {}).classical else step
    )


def for_core(
    metric: str, step: Step, options: Mapping[str, object], *sets: Trajectories
) -> tuple[_core.Measure, list[_core.Trajectories]]:
    """For `either_direction` the core resamples from both ends, so it gets the sets as they were before resampling."""
    measure = as_measure(metric, step, options)
    if options.get("either_direction"):
        asked, steps = step_for(metric, step), {trips.step for trips in sets}
        if asked is not None:
            steps = (steps | {fixed_step(asked)}) - {None}
        if len(steps) == 1 and (size := steps.pop()):
            return as_measure(metric, size, options), [before_resampling(trips)._native for trips in sets]
    return measure, [trips._native for trips in sets]
