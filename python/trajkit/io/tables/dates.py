"""Times from a column of any type, or from a time column and a date column."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit.io.cells import all_match, as_codes, encode, fill, is_number, without_blanks
from trajkit.io.fixes import UNAMBIGUOUS, TimeParses
from trajkit.io.tables.clock_columns import Clock
from trajkit.io.tables.spelled_dates import TIME_OF_DAY, WHOLE_DATE, from_text
from trajkit.io.tables.table import Cells, Table
from trajkit.routes.geometry.times import Times

_PADDED_DAY, _PADDED_CLOCK = r"\d\d[-/.]\d\d[-/.]\d{4}", r"^([01]\d|2[0-3]):[0-5]\d:[0-5]\d$"
PADDED_MOMENT = rf"^{_PADDED_DAY} \d\d:\d\d:\d\d$"
_DAYS_TO_1970, _DAYS_TO_2100 = 25_569, 73_051
_DAYS_TO_1904, _HALF_DAY = np.timedelta64(1462, "D"), np.timedelta64(12, "h")
# Seconds that go up by one frame of a video would be days that go up by whole seconds too.
_FRAMES_AS_DAYS = [86_400 / rate for rate in (15, 30, 60, 120)]


@dataclass(frozen=True)
class _Texts:
    """The different texts of a column, so that each is parsed once."""

    places: NDArray[np.int32]  # of each row's text, or -1 if it is blank or of no use
    texts: pa.Array

    @classmethod
    def of(cls, column: pa.ChunkedArray, used: NDArray[np.bool_] | None) -> Self:
        rows, texts = encode(column)
        needed = np.array(without_blanks(texts).is_valid())
        if used is not None and not used.all():
            needed &= np.bincount(rows[used], minlength=len(texts)) > 0
        if needed.all():
            return cls(rows, texts)
        return cls(np.where(needed, np.cumsum(needed) - 1, -1).astype(np.int32)[rows], texts.filter(needed))

    def read(self, name: str, separator: str, asked: str | None) -> TimeParses:
        parses = from_text(self.texts, name, separator, asked) if len(self.texts) else {}
        values = (_numbers_as_dates(times) if times.dtype.kind == "f" else times for times in parses.values())
        return dict(zip(parses, (np.append(times, unknown_like(times))[self.places] for times in values), strict=True))

    def since_midnight(self, before: str, name: str) -> Times:
        moments = pc.utf8_replace_slice(self.texts, 0, 0, f"1970-01-01 {before}")
        return _Texts(self.places, moments).read(name, "", None)[UNAMBIGUOUS].view("m8[us]")


def read_clock(cells: Cells, table: Table, clock: Clock, owners: NDArray[np.int32], asked: str | None) -> TimeParses:
    """Takes its columns out of `cells`. What stands in a row that has no owner does not matter."""
    is_count = table.counts_from_1904 and pc.any(pc.match_substring_regex(cells[clock.time], r"^\d{5}(\.|$)")).as_py()
    parses = _read_columns(cells, table, clock, owners, asked)
    halves = None if clock.half is None else as_codes(cells.pop(clock.half))
    for times in (times for times in parses.values() if times.dtype.kind == "M"):
        if is_count:
            times += _DAYS_TO_1904
        if halves:
            is_late = times - times.astype("M8[D]") >= _HALF_DAY
            times[halves.among({"pm", "p.m."}) & ~is_late] += _HALF_DAY
            times[halves.among({"am", "a.m."}) & is_late] -= _HALF_DAY
    return parses


def _read_columns(cells: Cells, table: Table, clock: Clock, owners: NDArray[np.int32], asked: str | None) -> TimeParses:
    column, name, used = cells.pop(clock.time), table.header[clock.time], owners >= 0
    if clock.date is None or pa.types.is_timestamp(column.type):
        return read_times(column, name, table.separator, asked, used)
    date_name, dates = table.header[clock.date], _Texts.of(cells.pop(clock.date), used)
    if pa.types.is_duration(column.type):
        within = read_times(column, name, "", None).get(UNAMBIGUOUS)
    else:
        times = _Texts.of(column, used)
        within = _times_of_day(times, dates, name)
        if within is None:
            _check_times_suffice(times, dates, owners, (name, date_name))
            return times.read(name, table.separator, asked)
    if within is None:
        return {}
    zones = None if clock.offset is None else _Texts.of(cells.pop(clock.offset), used)
    if zones and all_match(zones.texts, r"^[-+]\d\d:\d\d$"):
        within += zones.since_midnight("00:00:00", "of offsets")
    days = _Texts(dates.places, _whole_dates(dates.texts)).read(date_name, table.separator, asked)
    if any(day.dtype.kind != "M" for day in days.values()):
        raise ValueError(f'column "{date_name}" must hold dates, but has "{dates.texts[0]}"')
    return {first: np.add(day, within, out=day) for first, day in days.items()}


def read_times(
    column: pa.ChunkedArray, name: str, separator: str, asked: str | None, used: NDArray[np.bool_] | None = None
) -> TimeParses:
    """Numbers stay numbers unless they spell dates, and zones become UTC. A blank column has no parse."""
    if column.null_count == len(column):
        return {}
    if is_number(column) or pa.types.is_duration(column.type) or _is_moment(column):
        kind = "f8" if is_number(column) else "M8[us]" if _is_moment(column) else "m8[us]"
        times = np.empty(len(column), kind)
        fill(times, column)
        return {UNAMBIGUOUS: _numbers_as_dates(times) if kind == "f8" else times}
    if not pa.types.is_dictionary(column.type):
        for moment in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
                column.slice(0, 100).cast(moment)
                return read_times(column.cast(moment), name, separator, asked)
    return _in_halves(column, name, asked, used) or _Texts.of(column, used).read(name, separator, asked)


def _in_halves(column: pa.ChunkedArray, name: str, asked: str | None, used: NDArray[np.bool_] | None) -> TimeParses:
    """If all dates have ten characters. Millions of moments are slow to tell apart, but not their days and clocks."""
    if column.type != pa.large_string() or not all_match(column[:1], PADDED_MOMENT):
        return {}
    with suppress(pa.ArrowInvalid):
        raw = column.cast(pa.large_binary())
        dates, clocks = (_Texts.of(pc.binary_slice(raw, *ends).cast(column.type), used) for ends in ((0, 10), (10, 99)))
        are_whole = np.array_equal(dates.places < 0, clocks.places < 0)
        if are_whole and all_match(dates.texts, f"^{_PADDED_DAY}$") and all_match(clocks.texts, _PADDED_CLOCK):
            within = clocks.since_midnight("", name)
            return {first: np.add(day, within, out=day) for first, day in dates.read(name, "", asked).items()}
    return {}


def _numbers_as_dates(numbers: NDArray[np.float64]) -> Times:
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
        is_video = (
            np.isin(np.rint(np.abs(np.diff(seconds))), _FRAMES_AS_DAYS).mean() > 0.5 if len(seconds) > 1 else False
        )
        if has_many.mean() > 0.3 and not is_video and not (np.abs(seconds - np.rint(seconds)) > 0.05).any():
            return np.rint(seconds).astype("M8[s]").astype("M8[us]")
    return numbers


def unknown_like(times: Times) -> Times:
    return np.array(np.nan).astype(times.dtype)


def _is_moment(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_timestamp(column.type) or pa.types.is_date(column.type))


def _whole_dates(dates: pa.Array) -> pa.Array:
    dates = pc.replace_substring_regex(dates, r"[ T]00:00(:00(\.0+)?)?Z?$", "")
    # A spreadsheet takes 093000 and 050724 for numbers, and drops their zeros.
    if all_match(dates, r"^\d{5,6}$") and pc.max(pc.utf8_length(dates)).as_py() == 6:
        return pc.replace_substring_regex(pc.utf8_lpad(dates, 6, "0"), r"^(..)(..)(..)$", r"\1-\2-\3")
    return pc.replace_substring_regex(dates, r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")


def _times_of_day(times: _Texts, dates: _Texts, name: str) -> Times | None:
    """If that is what they are, and there are days for them."""
    days, texts = _whole_dates(dates.texts), times.texts
    if not (len(texts) and len(days)) or not all_match(days, r"^[^:]*([ T]00:00:00[.0]*[-+][\d:]+)?$"):
        return None
    if all_match(texts, r"^\d{1,6}(\.\d+)?$") and all_match(days, WHOLE_DATE):
        texts = _with_colons(texts)
    return _Texts(times.places, texts).since_midnight("", name) if all_match(texts, TIME_OF_DAY) else None


def _check_times_suffice(times: _Texts, dates: _Texts, owners: NDArray[np.int32], names: tuple[str, str]) -> None:
    """That the times put the fixes in order without the dates."""
    # A count since 1970 has the digits of a whole date too.
    if all_match(times.texts, WHOLE_DATE) and not all_match(times.texts, r"^\d{8}(\.\d*)?$"):
        return
    # Frames or seconds will do if each trajectory lies within one day.
    rows = np.flatnonzero((owners >= 0) & (times.places >= 0) & (dates.places >= 0))
    day_of = np.zeros(owners.max() + 1, dtype=np.int32)
    day_of[owners[rows]] = dates.places[rows]
    if (day_of[owners[rows]] != dates.places[rows]).any():
        time, date = (part.texts[part.places[rows[0]]] for part in (times, dates))
        raise ValueError(
            f'"{names[0]}" and "{names[1]}", as in "{time}" and "{date}", are not a time of day and a whole date; '
            'write them as 23:59:59 and 2021-12-31, or give "" for the option time to keep the order of the rows. '
            f'If ids start again each day, put "{names[1]}," before the id in the option id'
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
