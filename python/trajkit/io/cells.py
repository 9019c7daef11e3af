"""Text, codes and numbers from a column of any type."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_MISSING = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n", "0000-00-00 00:00:00"]
# What a spreadsheet's formulas leave.
_MISSING += ["#value!", "#div/0!", "#ref!", "#num!"]


@dataclass(frozen=True)
class Codes:
    """A column as its different texts, in order of appearance, and the position of each row's among them."""

    rows: NDArray[np.int32]
    texts: list[str]

    def among(self, words: Collection[str]) -> NDArray[np.bool_]:
        """Which rows have one of them, in any letter case."""
        return np.array([text.casefold() in words for text in self.texts], dtype=bool)[self.rows]


def is_number(column: pa.ChunkedArray) -> bool:
    return bool(
        pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)
    )


def as_text(column: pa.ChunkedArray | pa.Array) -> pa.Array:
    """Trimmed, and "" for null. Whole numbers have no decimals and no exponent."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        with suppress(pa.ArrowInvalid):
            # Beyond this a float has lost digits, and keeps its exponent to show it.
            if (pc.max(pc.abs(column)).as_py() or 0) < 2**53:
                column = column.cast(pa.int64())
    try:
        text = pc.utf8_trim_whitespace(column.cast(pa.large_string())).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        # Bytes, such as a UUID, and nested values.
        values = (value.hex() if isinstance(value, bytes) else value for value in column.to_pylist())
        text = pa.array(["" if value is None else str(value) for value in values], pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def encode(column: pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
    """As `Codes`, with the texts in Arrow. Only the different values are turned into text."""
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        column = pa.chunked_array([as_text(column)])
    if not len(column):
        return np.empty(0, np.int32), pa.array([], pa.large_string())
    raw = column if pa.types.is_dictionary(column.type) else column.dictionary_encode(null_encoding="encode")
    raw = raw.combine_chunks()
    values = raw.dictionary
    if pa.types.is_dictionary(column.type) and pa.types.is_binary(values.type):
        values = _decoded(values)
    trimmed, rows = as_text(values).dictionary_encode(), raw.indices.to_numpy()
    merged = len(trimmed.dictionary) < len(trimmed)
    return trimmed.indices.to_numpy()[rows] if merged else rows.copy(), trimmed.dictionary


def _decoded(cells: pa.Array) -> pa.Array:
    """The cells of a text file, which may not be in its encoding."""
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.string())
    return pa.array([cell.decode(errors="replace") for cell in cells.to_pylist()])


def as_codes(column: pa.ChunkedArray) -> Codes:
    rows, texts = encode(column)
    return Codes(rows, texts.to_pylist())


def fill(target: NDArray[np.generic], column: pa.ChunkedArray) -> None:
    """Copies a chunk at a time, which needs no memory between the two. Null becomes NaN or NaT."""
    start = 0
    for chunk in column.chunks:
        target[start : start + len(chunk)] = chunk.to_numpy(zero_copy_only=False)
        start += len(chunk)


def missing_words(*titles: str) -> list[str]:
    """What stands for no value. So do the titles of columns, as files that were joined end to end repeat them."""
    return [*_MISSING, *(title for title in titles if any(map(str.isalpha, title)))]


def without_blanks(cells: pa.Array, *titles: str) -> pa.Array:
    """The `missing_words` become null, in any letter case."""
    words = pa.array([word.lower() for word in missing_words(*titles)])
    return pc.if_else(pc.is_in(pc.utf8_lower(cells), words), None, cells)


def all_match(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())


def to_floats(cells: pa.Array, name: str, separator: str) -> NDArray[np.float64]:
    """Null becomes NaN."""
    with suppress(pa.ArrowInvalid):
        return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))
    try:
        return np.asarray(_plain_numbers(cells, name, separator).cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid as error:
        odd = str(error).partition(": ")[2].rpartition(" as a")[0][:120] or error
        raise ValueError(f'column "{name}" must hold numbers, but has {odd}') from None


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
