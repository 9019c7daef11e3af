"""Numbers and times from the text of a column."""

from __future__ import annotations

import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit._times import Times

_MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-"]
_TIME_OF_DAY = r"^\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?$"


def without_blanks(cells: pa.Array) -> pa.Array:
    """The usual words for a missing value become null."""
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(_MISSING)), None, cells)


def _all_match(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())


def to_floats(cells: pa.Array, name: str, separator: str) -> NDArray[np.float64]:
    """Null becomes NaN."""
    with suppress(pa.ArrowInvalid):
        return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))
    try:
        return np.asarray(_plain_numbers(cells, name, separator).cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid as error:
        raise ValueError(f'column "{name}" must hold numbers ({error})') from None


def _plain_numbers(cells: pa.Array, name: str, separator: str) -> pa.Array:
    """Rewrites numbers from a spreadsheet with a decimal point and no thousands marks."""
    cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
    spellings = {
        mark: _all_match(cells, rf"^[-+]?(\d*|[1-9]\d{{0,2}}([{others}\pZ']\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?$")
        for mark, others in ((",", "."), (".", ","))
    }
    marks = [mark for mark, fits in spellings.items() if fits]
    with_comma = cells.filter(pc.match_substring(cells, ","))
    if len(marks) == 2 and len(with_comma) and separator != ";":
        raise ValueError(
            f'in column "{name}", the comma in "{with_comma[0]}" could mark decimals or thousands; '
            "save the file with decimal points and no thousands mark"
        )
    if not marks:
        return cells
    decimal = marks[0] if len(with_comma) else "."
    return pc.replace_substring(pc.replace_substring_regex(cells, rf"[^-+\deE{decimal}]", ""), decimal, ".")


def is_time_of_day(cells: pa.Array) -> bool:
    return _all_match(cells, _TIME_OF_DAY)


def to_times(cells: pa.Array, name: str, separator: str, day_first: bool | None) -> list[Times]:
    """Every way to read a column with no nulls: one, or two if day and month cannot be told apart.

    Numbers stay numbers. Times with a zone become UTC.
    """
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            return [cells.cast(kind).to_numpy(zero_copy_only=False)]
    if _all_match(cells, r"^[-+]?\d*[.,]?\d+([eE][-+]?\d+)?$"):
        return [to_floats(cells, name, separator)]
    if is_time_of_day(cells):
        raise ValueError(
            f'column "{name}" has times of day with no date, such as "{cells[0]}"; add a column "date", '
            'or give "" for the option time to keep the order of the rows'
        )
    encoded = cells.dictionary_encode()
    readings = _spelled_out(encoded.dictionary.to_pylist(), name, day_first)
    return [reading[encoded.indices.to_numpy()] for reading in readings]


def _spelled_out(texts: list[str], name: str, day_first: bool | None) -> list[Times]:
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    # A year in front is followed by the month.
    orders = [False] if texts[0][:4].isdigit() else [False, True] if day_first is None else [day_first]
    readings: list[Times] = []
    odd = texts[0]
    for order in orders:
        with warnings.catch_warnings(action="ignore"):
            spelling = guess_datetime_format(texts[0], dayfirst=order) or "mixed"
            parsed = pd.to_datetime(texts, format=spelling, dayfirst=order, utc=True, errors="coerce")
            if parsed.hasnans:
                parsed = pd.to_datetime(texts, format="mixed", dayfirst=order, utc=True, errors="coerce")
        # pandas falls back on the other order without a word, so the first number is checked.
        first = pd.Series(texts).str.extract(r"^(\d{1,2})[-/.]\d{1,2}[-/.]")[0].astype(float).to_numpy()
        wrong = parsed.isna() | (~np.isnan(first) & (first != (parsed.day if order else parsed.month)))
        reading = parsed.tz_localize(None).to_numpy("datetime64[us]")
        if wrong.any():
            odd = texts[wrong.argmax()]
        elif not any(np.array_equal(reading, other) for other in readings):
            readings.append(reading)
    if not readings:
        raise ValueError(f'in column "{name}", "{odd}" is not a time, or is spelled unlike the others')
    return readings
