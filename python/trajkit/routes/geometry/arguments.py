"""What the public functions accept for a set, a single trajectory and a step."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from trajkit._common.memory import shape_of
from trajkit._common.scalars import shown, to_float
from trajkit.routes.geometry.arrays import as_list, is_collection, named
from trajkit.routes.geometry.packed import describe_space
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.geometry.trajectory import Trajectory

SetLike = Trajectories | Trajectory | Iterable[ArrayLike]
OneLike = Trajectories | Trajectory | ArrayLike
Step = float | Literal["auto"] | None


class FileSet:
    """The base of `Partitions`, by which it is known here."""


FilesLike = FileSet | str | PathLike[str] | Sequence[str | PathLike[str]]


def as_set(value: SetLike, beside: Trajectories | None = None) -> Trajectories:
    """Bare arrays take the frame of the set that they are passed `beside`."""
    if isinstance(value, Trajectories):
        return value
    if isinstance(value, Trajectory):
        return cast(Trajectories, value._alone())
    if beside is None or _has_frame(value):
        return Trajectories(value)
    return Trajectories(value, crs=beside.crs, elevation=beside.elevation)


def as_set_like(value: SetLike, fitted: Trajectories, they_are: str = "the fitted ones are") -> Trajectories:
    """New trajectories for something that was fitted on a set. They must be in its frame."""
    trips = as_set(_listed(value), fitted)
    if len(trips) and trips._native.frame != fitted._native.frame:
        raise ValueError(f"these trajectories are {describe_space(trips)}, but {they_are} {describe_space(fitted)}")
    return trips


def one_or_several(value: OneLike | SetLike) -> SetLike:
    """A list of points, or a single point, as a set of one."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.ndim in (1, 2) and len(value):
        return [value] if value.ndim == 2 else [[value]]
    items: Any = _listed(cast(SetLike, value))
    depth = _depth(items[0]) if isinstance(items, list) and items and not names_files(items) else 2
    return [[items]] if depth == 0 else [items] if depth == 1 else items


def _depth(item: Any) -> int:
    """As `np.ndim`, which would convert a list to find out."""
    return len(shape_of(item)) or np.ndim(item)


def names_files(value: object) -> bool:
    """Whether it is a path, a list of paths or `Partitions`."""
    first = value[0] if isinstance(value, list | tuple) and value else value
    return isinstance(first, str | PathLike | FileSet)


def refuse_files(*values: object) -> None:
    if any(map(names_files, values)):
        raise TypeError(
            "files are read by a cluster, and client= is missing; "
            "here, trajkit.read opens routes, and Index.open a saved index"
        )


def _has_frame(value: object) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, Trajectory) for item in value)
    return isinstance(value, Trajectories | Trajectory)


def as_two_sets(a: SetLike, b: SetLike) -> tuple[Trajectories, Trajectories]:
    a, b = _listed(a), _listed(b)
    if _has_frame(a):
        first = as_set(a)
        return _at_one_step(first, as_set(b, first))
    second = as_set(b)
    return as_set(a, second), second


def _listed(value: SetLike) -> SetLike:
    """Any collection as a list, which can be looked into more than once. What is not one is left to be refused."""
    return value if isinstance(value, Trajectories | Trajectory) or not is_collection(value) else as_list(value)


def as_pair(a: OneLike, b: OneLike) -> tuple[Trajectories, Trajectories]:
    """Two sets of one. In messages, bare arrays go by the names of the arguments."""
    framed = next((value for value in (a, b) if isinstance(value, Trajectories | Trajectory)), None)
    crs, elevation = (None, False) if framed is None else (framed.crs, framed.elevation)

    def one(value: OneLike, name: str) -> Trajectories:
        if isinstance(value, Trajectories | Trajectory):
            return as_set(value)
        return Trajectories([value], [name], crs=crs, elevation=elevation)

    return _at_one_step(one(a, "a"), one(b, "b"))


def _at_one_step(a: Trajectories, b: Trajectories) -> tuple[Trajectories, Trajectories]:
    """The core checks this too, but it does not know the ids."""
    if a.step and b.step and a.step != b.step and len(a) and len(b):
        raise ValueError(
            f"{named(a.ids[0])} and {named(b.ids[0])} have two different steps, {a.step:.12g} and {b.step:.12g}; "
            "values are comparable only at one step, so resample the original trajectories at one"
        )
    return a, b


def fixed_step(step: Any) -> float | None:
    """The step if it is a number, or None if it is "auto" or None."""
    if step is None or (isinstance(step, str) and step == "auto"):
        return None
    if (size := to_float(step)) is None:
        raise ValueError(f'step is {shown(step)}; it must be a positive number, "auto" or None')
    return size
