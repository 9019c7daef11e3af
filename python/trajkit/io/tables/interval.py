"""Times for fixes that are a fixed interval apart, from the start of their trajectory."""

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Indices
from trajkit._common.units import Amount
from trajkit.io.fixes import UNAMBIGUOUS, TimeParses
from trajkit.routes.geometry.times import from_numbers, second_of, to_numbers


def times_at_interval(interval: Amount, starts: TimeParses, owners: NDArray[np.int32], column: str = "") -> TimeParses:
    """`starts` has a time for each owner, from that column. With none, each starts at 0. An owner of -1 is nobody."""
    zeros = np.zeros(owners.max(initial=0) + 1, "m8[us]" if interval.has_unit else "f8")
    steps, parses = _places_among_own(owners), {}
    for first, times in (starts or {UNAMBIGUOUS: zeros}).items():
        second = second_of(times)
        if interval.has_unit and not second:
            raise ValueError(
                f'interval is "{interval.text}", but the start times in "{column}" are numbers whose unit is unknown; '
                'give a plain number, another column with the option time, or "" there to count from 0'
            )
        step = interval.value * (second or 1)
        if times.dtype.kind != "f" and not (step >= 1 and step * len(owners) < 2**62):
            raise ValueError(f'interval is "{interval.text}", which is too short or too long for a clock')
        parses[first] = from_numbers(to_numbers(times)[owners] + steps * step, times)
    return parses


def start_of_each(parses: TimeParses, owners: NDArray[np.int32], names: list[str], column: str) -> TimeParses:
    """From a time for each fix, which must be the same or unknown for all fixes of an owner."""
    starts = {}
    for first, times in parses.items():
        rows = np.flatnonzero((owners >= 0) & ~np.isnan(times))
        starts[first] = np.full(len(names), np.nan).astype(times.dtype)
        starts[first][owners[rows]] = times[rows]
        if len(odd := rows[starts[first][owners[rows]] != times[rows]]):
            whose = f'the fixes of "{name}"' if (name := names[owners[odd[0]]]) else "the fixes"
            raise ValueError(
                f'interval needs one start time for a trajectory, but {whose} differ in "{column}". Leave interval '
                'out, or give "" for the option time. If they are several trips, add that column to the option id'
            )
    return starts


def describe_interval(interval: Amount, column: str) -> str:
    return f"every {interval.text} from {column or 0}"


def _places_among_own(owners: NDArray[np.int32]) -> Indices:
    counts = np.bincount(owners + 1)
    places = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    if (owners[1:] < owners[:-1]).any():
        places[np.argsort(owners, kind="stable")] = places.copy()
    return places
