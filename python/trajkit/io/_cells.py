"""Numbers from the text of a column."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-"]


def without_blanks(cells: pa.Array) -> pa.Array:
    """The usual words for a missing value become null."""
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(_MISSING)), None, cells)


def all_match(cells: pa.Array, pattern: str) -> bool:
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
        mark: all_match(cells, rf"^[-+]?(\d*|[1-9]\d{{0,2}}([{others}\pZ']\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?$")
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
