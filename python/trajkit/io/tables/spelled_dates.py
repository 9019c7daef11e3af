"""Times from text, in the ways that people and programs spell them."""

import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trajkit.io.cells import all_match, to_floats
from trajkit.io.fixes import UNAMBIGUOUS, TimeParses
from trajkit.routes.geometry.times import Times

_MAX_PARSED_WHOLE = 1000
_REWRITES = (
    (r"^(?i:mon|tue|wed|thu|fri|sat|sun)\pL*\.?,? +", ""),
    (r"^(\d\d?:\d\d\S*?(?: ?[AaPp][Mm])?),? +(\d\S*[-/.]\d+)$", r"\2 \1"),
    (r"^(\d{4}):(\d\d):(\d\d) ", r"\1-\2-\3 "),
    (r"^(\d{4})(\d\d)(\d\d)[-_ ](\d\d)(\d\d)(\d\d)$", r"\1-\2-\3 \4:\5:\6"),
    (r"^(\d+[-/.]\w+[-/.]\d+?)[ T_](\d\d?)[-.](\d\d)[-.](\d\d)", r"\1 \2:\3:\4"),
)
_NUMBER = r"^[-+]?\d*[.,]?\d+([eE][-+]?\d+)?$"
TIME_OF_DAY = r"^\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?( ?(Z|UTC|GMT)?([-+][\d:]+)?)?$"
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_CLOCK = r"\d:\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])? ?"
_ZONE_NAME, _ZONED = rf"{_CLOCK}(?P<zone>[A-Z]{{3,5}})\b", rf"{_CLOCK}([Zz]\b|UTC|GMT|[-+]\d|\w+/\w)"
# CST, IST, BST and others name several zones.
_OFFSETS = {"EST": "-05:00", "EDT": "-04:00", "MST": "-07:00", "MDT": "-06:00", "PST": "-08:00", "PDT": "-07:00"}
_OFFSETS |= {"WET": "+00:00", "WEST": "+01:00", "CET": "+01:00", "CEST": "+02:00", "EET": "+02:00", "EEST": "+03:00"}
_OFFSETS |= {"JST": "+09:00", "AEST": "+10:00", "AEDT": "+11:00", "NZST": "+12:00", "NZDT": "+13:00"}
# pandas would make up what a date lacks.
WHOLE_DATE = r"\d[-/.] ?\d{1,2}[-/.] ?\d|^\d{8}|\pL{3}.*\d{4}|\d[- /]\pL{3}[- /]\d"


def from_text(cells: pa.Array, name: str, separator: str, asked: str | None) -> TimeParses:
    """No cell is blank. `asked` is what the user says comes first in dates."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            # Arrow words an error for every cell before it raises one.
            cells[:1].cast(kind)
            return {UNAMBIGUOUS: cells.cast(kind).to_numpy(zero_copy_only=False)}
    if _all(cells, _NUMBER):
        return {UNAMBIGUOUS: to_floats(cells, name, separator)}
    if _all(cells, TIME_OF_DAY):
        raise ValueError(
            f'column "{name}" has times of day with no date, such as "{cells[0]}"; add a column "date", '
            'or give "" for the option time to keep the order of the rows'
        )
    return _by_weekday(cells, _from_dates(_tidied(cells), name, asked))


def _by_weekday(cells: pa.Array, parses: TimeParses) -> TimeParses:
    """Those that agree with the weekdays, where these stand before the dates."""
    if len(parses) < 2:
        return parses
    stated = pc.index_in(pc.utf8_lower(pc.utf8_slice_codeunits(cells, 0, 3)), pa.array(_WEEKDAYS, cells.type))
    weekdays = stated.fill_null(-1).to_numpy()
    agreeing = {first: times for first, times in parses.items() if np.array_equal(pc.day_of_week(times), weekdays)}
    return agreeing or parses


def _from_dates(cells: pa.Array, name: str, asked: str | None) -> TimeParses:
    # A million moments have few dates and few times of day, and pandas is slow.
    if len(cells) > _MAX_PARSED_WHOLE and (halves := _halves(cells)):
        dates, clocks = halves
        moments = pc.utf8_replace_slice(clocks.dictionary, 0, 0, "1970-01-01 ")
        within = _parse(_with_offsets(moments, name), "year") - np.datetime64(0, "us")
        with suppress(ValueError):
            if not np.isnat(within).any():
                days = _each_order(dates.dictionary, name, asked)
                return {first: day[dates.indices] + within[clocks.indices] for first, day in days.items()}
    return _each_order(cells, name, asked)


def _tidied(cells: pa.Array) -> pa.Array:
    """With the date first and colons in the time, which is all that pandas can be trusted with."""
    for pattern, replacement in _REWRITES:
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


def _each_order(cells: pa.Array, name: str, asked: str | None) -> TimeParses:
    firsts = [asked] if asked else ["month", "day"]
    if cells[0].as_py()[:4].isdigit():
        firsts = ["year"]
    elif not pc.any(pc.match_substring_regex(cells, r"^\d{1,2}[-/.] ?\d")).as_py():
        firsts = ["day"]
    elif not asked and all_match(cells, r"^\d\d[-/.]\d\d[-/.]\d\d\b"):
        firsts.insert(0 if "-" in cells[0].as_py()[:3] else 2, "year")
    parses: TimeParses = {}
    plain = _with_offsets(cells, name)
    for first in firsts:
        times = _parse(plain, first)
        if np.isnat(times).any():
            odd = cells[np.isnat(times).argmax()]
        else:
            parses[first if len(firsts) > 1 else UNAMBIGUOUS] = times
    if not parses:
        raise ValueError(
            f'in column "{name}", "{odd}" is not a time, or is spelled unlike the others; '
            "2021-12-31 23:59:59+01:00 is always understood"
        )
    # Wherever dates are written with dots, the day comes first.
    return {"day": parses["day"]} if "day" in parses and all_match(cells, r"^\d\d?\. ?\d\d?\.") else parses


def _with_offsets(cells: pa.Array, name: str) -> pa.Array:
    """In place of the names of zones, which each version of pandas takes in its own way."""
    for zone in pc.unique(pc.extract_regex(cells, _ZONE_NAME).flatten()[0]).drop_null().to_pylist():
        if zone in _OFFSETS:
            cells = pc.replace_substring_regex(cells, rf"{zone}\b", _OFFSETS[zone])
        elif zone not in ("UTC", "GMT"):
            raise ValueError(
                f'in column "{name}", the zone {zone} is not one of those that have only one meaning; '
                "write it as an offset, such as +01:00"
            )
    # People mean GMT+2 to be ahead of UTC, but pandas takes it to be behind.
    cells = pc.replace_substring_regex(cells, r" ?(?:GMT|UTC)([-+])0?(\d)$", r"\10\2:00")
    return pc.replace_substring_regex(cells, r" ?(?:GMT|UTC)([-+])", r"\1")


def _parse(cells: pa.Array, first: str) -> Times:
    """NaT where a cell is not a whole date with that part first."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    texts = pd.Series(cells.to_pylist())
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
    # A time with no zone would pass for UTC among those that have one.
    zoned = pc.match_substring_regex(cells, _ZONED).to_numpy(zero_copy_only=False)
    whole = whole & (zoned == zoned[0])
    return np.asarray(parsed.dt.tz_localize(None).where(whole & ~wrong).to_numpy("datetime64[us]"))
