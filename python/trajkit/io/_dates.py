"""Times from the text of a column, or of a time column and a date column."""

from __future__ import annotations

import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trajkit._times import Times
from trajkit.io._cells import all_match, to_floats

# Every way to read a column, by what comes first in its dates.
Readings = dict[str, Times]

_NUMBER = r"^[-+]?\d*[.,]?\d+([eE][-+]?\d+)?$"
_TIME_OF_DAY = r"^\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?( ?(Z|UTC|GMT)?([-+][\d:]+)?)?$"
# pandas would make up what a date lacks.
_WHOLE_DATE = r"\d[-/.] ?\d{1,2}[-/.] ?\d|^\d{8}|\pL{3}.*\d{4}|\d[- /]\pL{3}[- /]\d"


def with_dates(times: pa.Array, dates: pa.Array, names: tuple[str, str]) -> pa.Array:
    """The times, with the dates in front of them unless they say which day it is themselves."""
    if all_match(times, r"^([01]\d|2[0-3])[0-5]\d([0-5]\d(\.\d+)?)?$") and all_match(dates, _WHOLE_DATE):
        times = pc.replace_substring_regex(times, r"^(\d\d)(\d\d)", r"\1:\2")
        times = pc.replace_substring_regex(times, r":(\d\d)(\d)", r":\1:\2")
    if all_match(times, _TIME_OF_DAY):
        return pc.binary_join_element_wise(dates, times, pa.scalar(" ", times.type))
    # A count since 1970 has the digits of a whole date too.
    if all_match(times, _WHOLE_DATE) or pc.count_distinct(dates).as_py() == 1:
        return times
    raise ValueError(
        f'"{names[0]}" and "{names[1]}", as in "{times[0]}" and "{dates[0]}", are not a time of day and a whole date; '
        'write them as 23:59:59 and 2021-12-31, or give "" for the option time to keep the order of the rows'
    )


def to_times(cells: pa.Array, name: str, separator: str, day_first: bool | None) -> Readings:
    """The cells have no nulls. Numbers stay numbers, and times with a zone become UTC."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            return {"year": cells.cast(kind).to_numpy(zero_copy_only=False)}
    if all_match(cells, _NUMBER):
        return {"year": to_floats(cells, name, separator)}
    if all_match(cells, _TIME_OF_DAY):
        raise ValueError(
            f'column "{name}" has times of day with no date, such as "{cells[0]}"; add a column "date", '
            'or give "" for the option time to keep the order of the rows'
        )
    encoded = cells.dictionary_encode()
    readings = _spelled_out(encoded.dictionary, name, day_first)
    return {first: times[encoded.indices.to_numpy()] for first, times in readings.items()}


def _spelled_out(cells: pa.Array, name: str, day_first: bool | None) -> Readings:
    firsts = ["month", "day"] if day_first is None else ["day" if day_first else "month"]
    if cells[0].as_py()[:4].isdigit():
        firsts = ["year"]
    elif day_first is None and all_match(cells, r"^\d\d[-/.]\d\d[-/.]\d\d\b"):
        firsts.append("year")
    readings: Readings = {}
    for first in firsts:
        times = _parse(cells, first)
        if np.isnat(times).any():
            odd = cells[np.isnat(times).argmax()]
        elif not any(np.array_equal(times, other) for other in readings.values()):
            readings[first] = times
    if not readings:
        raise ValueError(f'in column "{name}", "{odd}" is not a time, or is spelled unlike the others')
    return readings


def _parse(cells: pa.Array, first: str) -> Times:
    """NaT where a cell is not a whole date with that part first."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    # People mean GMT+2 to be ahead of UTC, but pandas takes it to be behind.
    plain = pc.replace_substring_regex(cells, r" ?(?:GMT|UTC)([-+])0?(\d)$", r"\10\2:00")
    texts = pd.Series(pc.replace_substring_regex(plain, r" ?(?:GMT|UTC)([-+])", r"\1").to_pylist())
    options = {"dayfirst": first == "day", "yearfirst": first == "year", "utc": True, "errors": "coerce"}
    with warnings.catch_warnings(action="ignore"):
        spelling = guess_datetime_format(texts[0], dayfirst=first == "day")
        parsed = pd.to_datetime(texts, format=spelling or "mixed", **options)
        if parsed.hasnans:
            parsed = pd.to_datetime(texts, format="mixed", **options)
        # pandas falls back on another order without a word, so the first number is checked.
        numbers = texts.str.extract(r"^((\d{1,2})[-/.]\d{1,2}[-/.]\d+)")
        days = pd.to_datetime(numbers[0], format="mixed", **options).dt
    leading = numbers[1].astype(float)
    wrong = leading.notna() & (leading != getattr(days, first) % 100)
    whole = pc.match_substring_regex(cells, _WHOLE_DATE).to_numpy(zero_copy_only=False)
    return np.asarray(parsed.dt.tz_localize(None).where(whole & ~wrong).to_numpy("datetime64[us]"))
