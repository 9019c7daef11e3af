"""A classifier's labels."""

from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from trajkit._common.memory import shape_of
from trajkit._common.scalars import shown
from trajkit._common.scores import as_labels


def encode(labels: ArrayLike, count: int) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The sorted classes, and the position among them of each label."""
    objects = as_labels(labels, "y")
    if objects.shape not in ((count,), (count, 1)):
        raise ValueError(f"y has shape {objects.shape}; it must hold a label for each of the {count:,} trajectories")
    if count == 0:
        raise ValueError("there are no trajectories to learn from")
    if (missing := pd.isna(objects.ravel())).any():
        raise ValueError(f"the label at position {missing.argmax()} is missing; leave out trajectories that have none")
    if len({isinstance(label, str) for label in objects.flat}) > 1:
        raise ValueError("some labels are text and some are not; make them all text or all numbers")
    return np.unique(np.asarray(labels).ravel(), return_inverse=True)


def with_unknown(classes: NDArray[Any], unknown: object) -> NDArray[Any]:
    """The classes and then the label for unknown, each keeping its value."""
    listed = classes.tolist()
    numbers = isinstance(listed[0], Number)
    if unknown is None:
        unknown = -1 if numbers else "unknown"
    if shape_of(unknown):
        raise ValueError(f"unknown_label is {shown(unknown)}; it must be one label")
    if unknown in listed:
        raise ValueError(f"{unknown!r} is a class, so it cannot also stand for unknown; set unknown_label")
    return np.array([*listed, unknown], dtype=None if isinstance(unknown, Number if numbers else str) else object)
