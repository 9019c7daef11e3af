"""Picking and grouping positions."""

import numpy as np

from trajkit._common.memory import as_array
from trajkit._common.scalars import shown
from trajkit._common.types import Indices

# A selection holds about eight numbers for each of its members.
_POSITION_BYTES = 64


def as_positions(key: object, count: int) -> Indices:
    """The positions, from 0 to below `count`, that a slice, a mask or a flat list of positions picks."""
    if isinstance(key, slice):
        start, stop, stride = key.indices(count)
        return np.arange(start, stop, max(-count - 1, min(stride, count + 1)))
    given = as_array(key, "the list of positions", _POSITION_BYTES)
    if given.size == 0:
        return np.empty(0, dtype=np.int64)
    if given.dtype.kind not in "biu" or np.ma.is_masked(given):
        raise IndexError(f"positions must be whole numbers or a mask, not {shown(key)}")
    if given.dtype.kind != "b" and given.min() >= 0 and given.max() < count:
        return np.asarray(given).astype(np.int64).ravel()
    if given.dtype.kind == "u":
        raise IndexError(f"index {given.max()} is out of bounds for {count:,} trajectories")
    return np.asarray(np.arange(count)[np.ravel(given)])


def sample(items: Indices, size: int) -> Indices:
    """At most `size`, in order. It is seeded: even spacing would miss routes in a file that takes them in turn."""
    return items if len(items) <= size else np.sort(np.random.default_rng(0).permutation(items)[:size])


def groups_of(labels: Indices) -> list[Indices]:
    """The positions of each label from 0 up."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(labels.max(initial=-1) + 1)))[1:]
