"""Puts the fixes of each trajectory in order, with one parse of their dates, and corrects clocks that wrap."""

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.types import Indices, Values
from trajkit.io.fixes import Fixes
from trajkit.io.tables.coordinates import metre_of
from trajkit.io.tables.dates import unknown_like
from trajkit.routes.geometry.times import Times, from_numbers, second_of, to_numbers

_HOUR, _DAY, _WEEK = 3600, 86_400, 7 * 86_400
# Clocks go back an hour early on a Sunday in these months. Weeks since 1970 begin on a Thursday.
_AUTUMN_MONTHS, _SUNDAY = (3, 4, 10, 11), 3 * _DAY
# A day in hours, minutes, hhmm, seconds, hhmmss and milliseconds; a week in seconds; and counters of 16 and 32 bits.
_COUNT_PERIODS = sorted([24, 1440, 2400, _DAY, 240_000, 1000 * _DAY, _WEEK, 2**16, 2**32])
# What devices and databases write when they have no time, and how many seconds from it a time counts as it. A zone
# may have shifted it, and a receiver may count on from it. Dates on which data was recorded get less.
_EPOCHS = dict.fromkeys(["0001-01-01", "1601-01-01", "1753-01-01", "1899-12-31", "1904-01-01", "1970-01-01"], 2 * _DAY)
_EPOCHS |= dict.fromkeys(["1980-01-03", "2038-01-19", "2080-01-06", "2106-02-07", "9999-12-31"], 4 * _DAY)
_EPOCHS |= dict.fromkeys(["1989-12-31", "1999-11-30", "2000-01-01", "2001-01-01", "2010-01-01"], 600)
# No true time is within this many seconds of a placeholder.
_PLACEHOLDER_ISOLATION = 60 * _DAY
# In metres. A moored receiver's jitter makes no path this much longer.
_MIN_DETOUR_METRES = 200


def order_of(fixes: Fixes) -> tuple[Indices, Indices, Times | None, list[int]]:
    """The rows by trajectory and time, their offsets, all rows' times, and the trajectories that contradict theirs."""
    times = _one_parse(fixes)
    if times is None:
        return *_sorted(fixes, np.empty(0), [])[:2], None, []
    numbers = to_numbers(times)
    # With few true times, the median may be a placeholder.
    second = second_of(times) or second_of(np.fmax.reduce(numbers, keepdims=True))
    blank = _placeholders(numbers, fixes.owners, second) if second and times.dtype.kind != "m" else np.empty(0, int)
    if len(blank):
        numbers = numbers.copy()
        numbers[blank] = np.nan
    rows, offsets, corrections, contradicted = _sorted(fixes, numbers, _wraps(times, numbers, second))
    if len(blank) or len(corrections):
        shifted = np.flatnonzero(corrections > 0)
        blank = np.append(blank, np.flatnonzero(np.isnan(corrections)))
        times = times.copy()
        times[shifted] = from_numbers(numbers[shifted] + corrections[shifted], times)
        times[blank] = unknown_like(times)
        if count := len(blank):
            fixes.notes.append(f"took the time of {count:,} fix{'es' * (count > 1)} for a placeholder, and so unknown")
        if count := len(np.unique(fixes.owners[shifted])):
            which = f"the clock of {count:,} trajector{'y' if count == 1 else 'ies'}"
            fixes.notes.append(f"kept time running where {which} goes back, as at midnight or in the autumn")
    return rows, offsets, times, contradicted


def _wraps(times: Times, numbers: Values, second: float | None) -> list[_core.Wrap]:
    """The ways in which this clock may go back."""
    if not second:
        return [_core.Wrap(period, period, 0, period) for period in _COUNT_PERIODS]
    # The weeks of GPS, whatever the date; then a date that misses midnight.
    wraps = [(1024 * _WEEK, 1e12, 0, 1e12)]
    if times.dtype.kind != "f":
        wraps.append((_DAY, _DAY, 0, _DAY))
        sample = numbers[:: len(numbers) // 10_000 + 1]
        known = sample[~np.isnan(sample)] / second
        hours, months = known % _DAY // _HOUR, known.astype("M8[s]").astype("M8[M]").astype(np.int64) % 12 + 1
        if ((hours >= 1) & (hours <= 12)).all():
            wraps.append((12 * _HOUR, _DAY, 0, _DAY))
        if np.isin(months, _AUTUMN_MONTHS).any():
            wraps.append((_HOUR, _WEEK, _SUNDAY - _HOUR, _SUNDAY + 4 * _HOUR))
    return [_core.Wrap(*(second * part for part in wrap)) for wrap in reversed(wraps)]


def _sorted(fixes: Fixes, times: Values, wraps: list[_core.Wrap]) -> tuple[Indices, Indices, Values, list[int]]:
    space, count = fixes.space, len(fixes.names)
    least = _MIN_DETOUR_METRES * metre_of(space) if space.on_earth else 0
    with execution() as settings:
        return _core.order_fixes(fixes.owners, count, times, fixes.points, space.in_degrees, least, wraps, settings)


def _one_parse(fixes: Fixes) -> Times | None:
    parses: dict[str, Times] = {}
    for first, times in fixes.parses.items():
        if not any(np.array_equal(times, other, equal_nan=True) for other in parses.values()):
            parses[first] = times
    if len(parses) < 2:
        return next(iter(parses.values()), None)
    rows, offsets = _sorted(fixes, np.empty(0), [])[:2]
    proven = [times for times in parses.values() if _runs_past_midnight(times[rows], offsets)]
    if len(proven) == 1:
        return proven[0]
    days = np.array(list(parses.values())).astype("M8[D]")
    row = ((days != days[0]) & ~np.isnat(days)).any(axis=0).argmax()
    option = "day_first (--day-first or --month-first)" + " or year_first (--year-first)" * ("year" in parses)
    raise ValueError(
        f"its dates could have the {' or the '.join(parses)} first, so that one is "
        f"{' or '.join(dict.fromkeys(map(str, days[:, row])))}; {option} settles it"
    )


def _runs_past_midnight(times: Times, offsets: Indices) -> bool:
    """Whether a trajectory goes on into the next day within hours. Under a wrong reading, that takes a month."""
    within = np.ones(len(times), dtype=bool)
    within[offsets[offsets < len(times)]] = False
    is_soon = np.abs(np.diff(times)) <= np.timedelta64(6, "h")
    return bool((within[1:] & is_soon & (np.diff(times.astype("M8[D]")) != np.timedelta64(0))).any())


def _placeholders(times: Values, owners: NDArray[np.int32], second: float) -> Indices:
    """The rows whose time is an epoch, in trajectories that have other times too."""
    low, high = np.fmin.reduce(times) / second, np.fmax.reduce(times) / second
    rows = [np.empty(0, np.int64)]
    for date, near in _EPOCHS.items() if high - low > _PLACEHOLDER_ISOLATION else ():
        epoch = float(np.datetime64(date, "s").astype(np.int64))
        if low - near <= epoch <= high + near:
            around = np.flatnonzero(np.abs(times - epoch * second) <= _PLACEHOLDER_ISOLATION * second)
            rows += [around] if (np.abs(times[around] / second - epoch) <= near).all() else []
    found = np.unique(np.concatenate(rows))
    if not len(found):
        return found
    is_true = ~np.isnan(times)
    is_true[found] = False
    return np.asarray(found[np.isin(owners[found], owners[is_true]) & (owners[found] >= 0)])
