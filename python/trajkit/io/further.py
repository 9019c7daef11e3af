"""The further columns of a table: those of several files joined, which of them are kept, and their types."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit._common.types import Indices
from trajkit.io.cells import all_match, without_blanks
from trajkit.routes.geometry.attributes import Attributes

# A column is kept if it changes at no more than this share of the steps from a fix to the next. The lines and trips
# of buses that report every two minutes change at about 5%, and the speed and heading of ships at over 20%.
MAX_CHANGE_SHARE = 0.1
# 007 and 1E5 are names, and a float would round a whole number of more digits.
_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d+([eE][-+]?\d+)?|[eE][-+]\d+)?$"
# Among text these may be a country or a category.
_NOT_BLANK = ["NA", "None", "none"]


@dataclass(frozen=True)
class Column:
    """For each row of a table, a position in `texts`."""

    codes: NDArray[np.integer]
    texts: pa.Array
    is_text: bool = False  # by its type in the source, whatever it spells

    @classmethod
    def of(cls, codes: NDArray[np.integer], texts: pa.Array, is_text: bool) -> Self:
        return cls(codes.astype(np.min_scalar_type(len(texts))), texts, is_text)


@dataclass
class Further:
    columns: dict[str, Column] = field(default_factory=dict)
    rows: NDArray[np.int32] | None = None  # the row of the table that each fix is from, unless a row is a fix
    changing: set[str] = field(default_factory=set)  # not loaded, as a sample shows that they would not be kept
    named: set[str] = field(default_factory=set)  # by the user, so that they are kept whatever they hold


def join_further(parts: Sequence[Further], fixes: Sequence[int]) -> Further:
    """`fixes` has the count of each. A column is blank for a file that lacks it."""
    changing = {name for part in parts for name in part.changing}
    joined = Further({}, None, changing, {name for part in parts for name in part.named})
    sizes = [
        next((len(column.codes) for column in part.columns.values()), count)
        for part, count in zip(parts, fixes, strict=True)
    ]
    blank = pa.array([""], pa.large_string())
    for name in dict.fromkeys(name for part in parts for name in part.columns if name not in changing):
        own = [
            part.columns.get(name) or Column(np.zeros(size, np.uint8), blank)
            for part, size in zip(parts, sizes, strict=True)
        ]
        merged = pa.concat_arrays([column.texts for column in own]).dictionary_encode()
        places = Column.of(merged.indices.to_numpy(), merged.dictionary, False).codes
        starts = np.cumsum([0, *(len(column.texts) for column in own)])
        codes = np.concatenate([places[start:][column.codes] for column, start in zip(own, starts, strict=False)])
        joined.columns[name] = Column(codes, merged.dictionary, any(column.is_text for column in own))
    if joined.columns and any(part.rows is not None for part in parts):
        rows = (np.arange(size) if part.rows is None else part.rows for part, size in zip(parts, sizes, strict=True))
        joined.rows = np.concatenate(list(map(np.add, rows, np.cumsum([0, *sizes]).tolist())), dtype=np.int32)
    return joined


def kept_attributes(further: Further, rows: NDArray[np.integer], offsets: Indices) -> Attributes | None:
    """Uses `further` up. `rows` are the fixes by trajectory and time, and `offsets` where each trajectory starts."""
    if not (further.columns and len(rows)):
        return None
    is_first = np.zeros(len(rows), dtype=bool)
    is_first[offsets[:-1]] = True
    places, most_changes = None, MAX_CHANGE_SHARE * (len(rows) - len(offsets) + 1)
    if further.rows is not None:
        # The fixes of one row need no look each.
        table_rows = further.rows[rows]
        places = np.flatnonzero(is_first | _differs(table_rows))
        rows, is_first = table_rows[places], is_first[places]
    starts_run, kept = is_first.copy(), {}
    for name in list(further.columns):
        column = further.columns.pop(name)
        changes = _differs(column.codes.take(rows)) & ~is_first
        if name in further.named or np.count_nonzero(changes) <= most_changes:
            starts_run |= changes
            kept[name] = column
    starts = np.flatnonzero(starts_run)
    codes, values = [], {}
    for name, column in kept.items():
        used, own = np.unique(column.codes[rows[starts]], return_inverse=True)
        typed = _typed(column.texts.take(used), column.is_text)
        if name in further.named or typed.null_count < len(typed):
            ranks, values[name] = _ranked(typed)
            codes.append(ranks[own])
    bounds = np.append(starts if places is None else places[starts], offsets[-1])
    return Attributes(bounds, np.array(codes, dtype=np.int32), values) if values else None


def _differs(codes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """From the one before."""
    return np.append(False, codes[1:] != codes[:-1])


def _typed(texts: pa.Array, is_text: bool) -> pa.Array:
    """Numbers or truth values if all are, and else text. Blanks are null."""
    if is_text:
        return pc.if_else(pc.equal(texts, ""), None, texts)
    cells = without_blanks(texts)
    if all_match(cells, _NUMBER):
        numbers = cells.cast(pa.float64())
        with suppress(pa.ArrowInvalid):
            return numbers.cast(pa.int64())
        return numbers
    if all_match(cells, "^(?i:true|false)$"):
        return pc.equal(pc.utf8_lower(cells), "true")
    if not cells.null_count and all_match(cells, r"^-?(0|[1-9]\d{0,17})$"):
        return cells.cast(pa.int64())
    return pc.if_else(pc.is_in(texts, pa.array(_NOT_BLANK)), texts, cells)


def _ranked(cells: pa.Array) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """The position of each among the different values, and those: sorted, with a blank last, which settles ties."""
    values = cells.unique().sort()
    return pc.index_in(cells, values).to_numpy(), values.to_numpy(zero_copy_only=False)
