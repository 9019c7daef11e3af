"""Times from a column of any type, or from a time column and a date column."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit._times import Times
from trajkit.io._cells import all_match, as_text, encode, fill, is_number, without_blanks
from trajkit.io._clock_columns import Clock
from trajkit.io._spelled_dates import CERTAIN, TIME_OF_DAY, WHOLE_DATE, Readings, from_text
from trajkit.io._table import Cells, Table

_DAYS_TO_1970, _DAYS_TO_2100 = 25_569, 73_051


def read_clock(cells: Cells, table: Table, clock: Clock, owners: NDArray[np.int32], day_first: bool | None) -> Readings:
    """Takes its columns out of `cells`. What stands in a row that has no owner does not matter."""
    column, name, used = cells.pop(clock.time), table.header[clock.time], owners >= 0
    if clock.date is not None and pa.types.is_duration(column.type):
        since = read_times(column, name, "", None).values()
        days = read_times(cells.pop(clock.date), table.header[clock.date], table.separator, day_first, used)
        return {first: day + time for first, day in days.items() for time in since}
    if clock.date is not None and not pa.types.is_timestamp(column.type):
        parts = [as_text(column), as_text(cells.pop(clock.date))]
        times, dates = (pc.if_else(used, without_blanks(part), None) for part in parts)
        offsets = None if clock.offset is None else as_text(cells.pop(clock.offset))
        column = pa.chunked_array([_with_dates(times, dates, offsets, owners, (name, table.header[clock.date]))])
    return read_times(column, name, table.separator, day_first, used)


def read_times(
    column: pa.ChunkedArray, name: str, separator: str, day_first: bool | None, used: NDArray[np.bool_] | None = None
) -> Readings:
    """Numbers stay numbers, and times with a zone become UTC. A column with no time in it has no reading."""
    if column.null_count == len(column):
        return {}
    if is_number(column) or pa.types.is_duration(column.type) or _is_moment(column):
        kind = "f8" if is_number(column) else "M8[us]" if _is_moment(column) else "m8[us]"
        times = np.empty(len(column), kind)
        fill(times, column)
        return {CERTAIN: _dates_in_disguise(times) if kind == "f8" else times}
    if not pa.types.is_dictionary(column.type):
        for moment in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
                column.slice(0, 100).cast(moment)
                return read_times(column.cast(moment), name, separator, day_first)
    rows, texts = encode(column)
    needed = np.array(without_blanks(texts).is_valid())
    if used is not None and not used.all():
        needed &= np.bincount(rows[used], minlength=len(texts)) > 0
    if not needed.any():
        return {}
    readings = from_text(texts.filter(needed), name, separator, day_first)
    if CERTAIN in readings and readings[CERTAIN].dtype.kind == "f":
        readings = {CERTAIN: _dates_in_disguise(readings[CERTAIN])}
    places = np.where(needed, np.cumsum(needed) - 1, -1)
    return {first: np.append(times, unknown_like(times))[places][rows] for first, times in readings.items()}


def _dates_in_disguise(numbers: NDArray[np.float64]) -> Times:
    """20210313235959 or its start, and a spreadsheet's count of days such as 44268.41678241. Other numbers stay."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    for parts, scale in enumerate((1e6, 1e8, 1e10), 1):
        if 1980 * scale < low <= high < 2100 * scale:
            digits = pa.array(numbers, from_pandas=True).cast(pa.int64(), safe=False).cast(pa.string())
            with suppress(pa.ArrowInvalid):
                return np.asarray(pc.strptime(digits, "%Y%m%d" + "%H%M%S"[: 2 * parts], "us"))
    if _DAYS_TO_1970 < low <= high < _DAYS_TO_2100:
        # Seconds have few decimals, or any. Days have many, and make whole seconds.
        seconds = 86_400 * (numbers - _DAYS_TO_1970)
        has_many = np.abs(1000 * numbers - np.rint(1000 * numbers)) > 1e-4
        # At up to 120 frames a second, the seconds of a video would make steps of 12 minutes or more.
        steps = np.abs(np.diff(seconds))
        if (
            has_many.mean() > 0.3
            and ((steps > 0.5) & (steps < 700)).any()
            and not (np.abs(seconds - np.rint(seconds)) > 0.05).any()
        ):
            return np.rint(seconds).astype("M8[s]").astype("M8[us]")
    return numbers


def unknown_like(times: Times) -> Times:
    return np.array(np.nan).astype(times.dtype)


def _is_moment(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_timestamp(column.type) or pa.types.is_date(column.type))


def _with_dates(
    times: pa.Array, dates: pa.Array, offsets: pa.Array | None, owners: NDArray[np.int32], names: tuple[str, str]
) -> pa.Array:
    """The times, with the dates in front of them unless they say which day it is themselves."""
    if len(times) in (times.null_count, dates.null_count):
        return times
    dates = pc.replace_substring_regex(dates, r"[ T]00:00(:00(\.0+)?)?Z?$", "")
    # A spreadsheet takes 093000 and 050724 for numbers, and drops their zeros.
    in_digits = all_match(dates, r"^\d{5,6}$") and pc.max(pc.utf8_length(dates)).as_py() == 6
    if in_digits:
        dates = pc.replace_substring_regex(pc.utf8_lpad(dates, 6, "0"), r"^(..)(..)(..)$", r"\1-\2-\3")
    if all_match(times, r"^\d{1,6}(\.\d+)?$") and all_match(dates, WHOLE_DATE):
        times = _with_colons(times)
    if all_match(times, TIME_OF_DAY):
        parts = [dates, times]
        if offsets is not None and all_match(without_blanks(offsets), r"^[-+]\d\d:\d\d$"):
            parts.append(offsets)
        return pc.binary_join_element_wise(*parts, pa.scalar(" ", times.type))
    # A count since 1970 has the digits of a whole date too.
    if all_match(times, WHOLE_DATE) and not all_match(times, r"^\d{8}(\.\d*)?$"):
        return times
    # Frames or seconds put a trajectory in order if it lies within one day.
    days = pa.table({"owner": owners, "date": dates}).drop_null().group_by(["owner", "date"]).aggregate([])
    if pc.count_distinct(days["owner"]).as_py() == len(days):
        return times
    row = pc.index(pc.and_(times.is_valid(), dates.is_valid()), True).as_py()
    raise ValueError(
        f'"{names[0]}" and "{names[1]}", as in "{times[row]}" and "{dates[row]}", are not a time of day and a whole '
        'date; write them as 23:59:59 and 2021-12-31, or give "" for the option time to keep the order of the rows'
    )


def _with_colons(times: pa.Array) -> pa.Array:
    """235959 or 2359 as a time of day. Numbers that cannot all be one stay as they are."""
    whole = pc.replace_substring_regex(times, r"\..*", "")
    lengths = pc.min_max(pc.utf8_length(whole)).as_py()
    width = 6 if lengths["max"] > 4 else 4
    padded = pc.utf8_lpad(whole, width, "0")
    if (
        lengths["max"] < 4
        or (width == 4 and lengths["min"] < 3)
        or not all_match(padded, r"^([01]\d|2[0-3])([0-5]\d)+$")
    ):
        return times
    spaced = pc.utf8_rtrim(pc.replace_substring_regex(padded, r"(\d\d)", r"\1:"), ":")
    return pc.binary_join_element_wise(spaced, pc.utf8_ltrim(times, "0123456789"), pa.scalar("", times.type))
