"""Times from text, in the ways that people and programs spell them."""

from __future__ import annotations

import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trajkit._times import Times
from trajkit.io._cells import all_match, to_floats

# Every way to read a column, by what comes first in its dates, the likeliest first. Unknown times are NaN or NaT.
Readings = dict[str, Times]
# The one key where the spelling leaves no doubt.
CERTAIN = "certain"

_FEW = 1000
_TIDYING = (
    (r"^(?i:mon|tue|wed|thu|fri|sat|sun)\pL*\.?,? +", ""),
    (r"^(\d\d?:\d\d\S*?(?: ?[AaPp][Mm])?),? +(\d\S*[-/.]\d+)$", r"\2 \1"),
    (r"^(\d{4}):(\d\d):(\d\d) ", r"\1-\2-\3 "),
    (r"^(\d{4})(\d\d)(\d\d)[-_ ](\d\d)(\d\d)(\d\d)$", r"\1-\2-\3 \4:\5:\6"),
    (r"^(\d+[-/.]\w+[-/.]\d+?)[ T_](\d\d?)[-.](\d\d)[-.](\d\d)", r"\1 \2:\3:\4"),
)
_NUMBER = r"^[-+]?\d*[.,]?\d+([eE][-+]?\d+)?$"
TIME_OF_DAY = r"^\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?( ?(Z|UTC|GMT)?([-+][\d:]+)?)?$"
# pandas would make up what a date lacks.
WHOLE_DATE = r"\d[-/.] ?\d{1,2}[-/.] ?\d|^\d{8}|\pL{3}.*\d{4}|\d[- /]\pL{3}[- /]\d"


def from_text(cells: pa.Array, name: str, separator: str, day_first: bool | None) -> Readings:
    """No cell is blank."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            return {CERTAIN: cells.cast(kind).to_numpy(zero_copy_only=False)}
    if _all(cells, _NUMBER):
        return {CERTAIN: to_floats(cells, name, separator)}
    if _all(cells, TIME_OF_DAY):
        raise ValueError(
            f'column "{name}" has times of day with no date, such as "{cells[0]}"; add a column "date", '
            'or give "" for the option time to keep the order of the rows'
        )
    cells = _tidied(cells)
    # A million moments have few dates and few times of day, and pandas is slow.
    if len(cells) > _FEW and (halves := _halves(cells)):
        dates, clocks = halves
        within = _parse(pc.utf8_replace_slice(clocks.dictionary, 0, 0, "1970-01-01 "), "year") - np.datetime64(0, "us")
        with suppress(ValueError):
            if not np.isnat(within).any():
                days = _each_order(dates.dictionary, name, day_first)
                return {first: day[dates.indices] + within[clocks.indices] for first, day in days.items()}
    return _each_order(cells, name, day_first)


def _tidied(cells: pa.Array) -> pa.Array:
    """With the date first and colons in the time, which is all that pandas can be trusted with."""
    for pattern, replacement in _TIDYING:
        if pc.match_substring_regex(cells[:1], pattern)[0].as_py():
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _all(cells: pa.Array, pattern: str) -> bool:
    return all_match(cells[:1], pattern) and all_match(cells, pattern)


def _halves(cells: pa.Array) -> tuple[pa.DictionaryArray, pa.DictionaryArray] | None:
    """If each cell is a date, a space and a time of day."""
    parts = pc.split_pattern(cells, " ", max_splits=1).flatten()
    if len(parts) < 2 * len(cells):
        return None
    dates, clocks = (parts.take(np.arange(half, len(parts), 2)).dictionary_encode() for half in (0, 1))
    return (dates, clocks) if all_match(clocks.dictionary, TIME_OF_DAY) else None


def _each_order(cells: pa.Array, name: str, day_first: bool | None) -> Readings:
    firsts = ["month", "day"] if day_first is None else ["day" if day_first else "month"]
    if cells[0].as_py()[:4].isdigit():
        firsts = ["year"]
    elif not pc.any(pc.match_substring_regex(cells, r"^\d{1,2}[-/.] ?\d")).as_py():
        firsts = ["day"]
    elif day_first is None and all_match(cells, r"^\d\d[-/.]\d\d[-/.]\d\d\b"):
        firsts.insert(0 if "-" in cells[0].as_py()[:3] else 2, "year")
    readings: Readings = {}
    for first in firsts:
        times = _parse(cells, first)
        if np.isnat(times).any():
            odd = cells[np.isnat(times).argmax()]
        else:
            readings[first if len(firsts) > 1 else CERTAIN] = times
    if not readings:
        raise ValueError(
            f'in column "{name}", "{odd}" is not a time, or is spelled unlike the others; '
            "2021-12-31 23:59:59+01:00 is always understood"
        )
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
    whole = pc.match_substring_regex(cells, WHOLE_DATE).to_numpy(zero_copy_only=False)
    return np.asarray(parsed.dt.tz_localize(None).where(whole & ~wrong).to_numpy("datetime64[us]"))
