"""A metric with its step and options, as the core takes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from trajkit import _core
from trajkit._arguments import Step, fixed_step


class Options(TypedDict, total=False):
    """The options of the measures. `distance` describes them."""

    either_direction: bool
    alignment_weight: float
    length_exponent: float
    window: float | None
    normalize: bool
    epsilon: float | None
    per_axis: bool
    gap: ArrayLike | None


def _point(value: ArrayLike) -> list[float]:
    point = np.asarray(value, dtype=np.float64)
    if point.ndim != 1:
        raise ValueError
    return list(point)


_KINDS: dict[str, tuple[Callable[[Any], object], str]] = {
    **dict.fromkeys(("either_direction", "normalize", "per_axis"), (bool, "True or False")),
    **dict.fromkeys(("alignment_weight", "length_exponent", "window", "epsilon"), (float, "a number")),
    "gap": (_point, "a point, such as (0, 0)"),
}


def as_measure(metric: str, step: Step, options: Mapping[str, object]) -> _core.Measure:
    """An option that is None keeps its default."""
    measure = _core.Measure(str(metric).lower(), step is not None, fixed_step(step))
    for name, value in options.items():
        if name not in _KINDS:
            raise TypeError(f'there is no option "{name}"; the measures have {", ".join(sorted(_KINDS))}')
        if value is not None:
            convert, kind = _KINDS[name]
            try:
                setattr(measure, name, convert(value))
            except (TypeError, ValueError):
                raise ValueError(f"{name} is {value!r}; it must be {kind}") from None
    return measure


@dataclass(frozen=True)
class Question:
    """A measure for trajectories that are at their step already, in a form that can be sent to another process."""

    metric: str
    options: Options
    threads: int | None = None

    @property
    def measure(self) -> _core.Measure:
        return as_measure(self.metric, None, self.options)

    def on_worker(self) -> Question:
        """Dask runs a task on each of a worker's threads."""
        return replace(self, threads=self.threads or 1)

    def settled_options(self) -> dict[str, Any]:
        """Those that differ from their defaults, as plain values."""
        own, default = self.measure, as_measure(self.metric, None, {})
        return {name: getattr(own, name) for name in _KINDS if getattr(own, name) != getattr(default, name)}


def step_for(metric: str, step: Step) -> Step:
    """The step to resample at ahead of a comparison: "auto" leaves the input of a classical measure alone."""
    automatic = step is not None and fixed_step(step) is None
    return None if automatic and str(metric).lower() != "auto" and as_measure(metric, None, {}).classical else step
