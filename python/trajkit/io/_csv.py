"""Finds the layout of a delimited text file, and loads the columns that are needed."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from trajkit.io._cells import MISSING, as_text
from trajkit.io._errors import NoTrajectories
from trajkit.io._header import MAX_ROWS_ABOVE, HeaderSearch, shape_columns
from trajkit.io._quotes import find_stray_quote
from trajkit.io._table import Cells, Table, Use

_SEPARATORS = ",;\t| "
# The longest row. A line of two million points fits.
_MAX_ROW_BYTES = 1 << 26
# Small enough to keep all cores busy, and large enough that each block's ids are worth a dictionary.
_BLOCK_BYTES = 1 << 22
_LONG_LINE = 100_000
_TEXT, _CODES = pa.large_string(), pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class Layout:
    header: list[str]
    separator: str
    lines_above: int  # the first row of data
    first_row: list[str]
    stray_quote: int | None = None  # a line whose quote would swallow the rows below it


def open_stream(path: Path) -> pa.NativeFile:
    return pa.input_stream(path.absolute(), compression="gzip" if path.suffix.lower() == ".gz" else None)


def _split(line: str, separator: str) -> list[str]:
    line = line.lstrip("\ufeff").removeprefix("# ")
    usual_limit = csv.field_size_limit(_MAX_ROW_BYTES)
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    finally:
        csv.field_size_limit(usual_limit)


def _as_wide_as(header: list[str], row: list[str]) -> list[str]:
    """Some programs end only the header with a separator, and some only the rows."""
    if not row or any(header[len(row) :]) or any(row[len(header) :]):
        return header
    return (header + [""] * len(row))[: len(row)]


def _first_lines(path: Path, encoding: str) -> list[str]:
    lines: list[str] = []
    with io.TextIOWrapper(open_stream(path), encoding=encoding, errors="replace") as text:
        left = _MAX_ROW_BYTES
        while len(lines) < MAX_ROWS_ABOVE and (line := text.readline(left)):
            left -= len(line)
            lines.append(line)
            # Lines of geometry are long, and need no title to be looked for below them.
            if len(line) > _LONG_LINE and len(lines) > 3:
                break
    if any("\0" in line for line in lines):
        raise ValueError(
            f'it is not {encoding} text, and its ending is that of no other format. If it is "Unicode text", give the '
            "encoding utf-16"
        )
    return lines


def find_layout(path: Path, search: HeaderSearch, encoding: str) -> Layout:
    """The table starts at the first line that passes, under any separator."""
    lines = [(i, line) for i, line in enumerate(_first_lines(path, encoding)) if line.strip(_SEPARATORS + '\n"\ufeff')]
    if not lines:
        raise NoTrajectories("the file is empty")
    # A title may have the words in it too, so spaces are tried last.
    for separators in (_SEPARATORS[:-1], _SEPARATORS[-1]):
        for ((number, line), (_, below)), separator in itertools.product(
            itertools.pairwise([*lines, (0, "")]), separators
        ):
            row, next_row = _split(line, separator), _split(below, separator)
            if search.starts_at(row, next_row):
                header, has_names = search.header_from(row)
                first_row = next_row if has_names else row
                header = _as_wide_as(header, first_row)
                stray = find_stray_quote(_as_utf8(path, encoding), separator, len(header), number)
                if stray and '"' in line + below:
                    raise _unclosed(stray)
                return Layout(header, separator, number + has_names, first_row, stray)
    raise NoTrajectories(f"no line names {search.sought}. The file starts {lines[0][1].strip()[:120]!r}")


def _as_utf8(path: Path, encoding: str) -> pa.NativeFile:
    return pa.transcoding_input_stream(open_stream(path), encoding, "utf-8")


def _unclosed(line: int) -> ValueError:
    return ValueError(f"line {line:,} opens a quote that it does not close; remove or double it")


def csv_table(path: Path, layout: Layout, encoding: str) -> Table:
    shapes = shape_columns(layout.header, layout.first_row)

    def load(uses: Mapping[int, Use]) -> Cells:
        # Most files need no more than Arrow's own parsers, which are many times faster than going through text.
        comma = layout.separator == ";" and any("," in _first(layout, i) for i in uses if uses[i] == "numbers")
        with suppress(pa.ArrowInvalid):
            types = {i: _type_for(use, _first(layout, i)) for i, use in uses.items()}
            return _parse(path, layout, types, encoding, "," if comma else ".")
        return _as_text(
            path, layout, {i: _CODES if use in ("codes", "times") else _TEXT for i, use in uses.items()}, encoding
        )

    return Table(
        layout.header, load, lambda: layout.first_row, shapes, separator=layout.separator, from_spreadsheet=True
    )


def load_columns(path: Path, layout: Layout, positions: Iterable[int], encoding: str) -> dict[int, pa.Array]:
    """The trimmed text of those columns."""
    return {
        i: as_text(column) for i, column in _as_text(path, layout, dict.fromkeys(positions, _TEXT), encoding).items()
    }


def _first(layout: Layout, column: int) -> str:
    return "".join(layout.first_row[column : column + 1])


def _type_for(use: Use, example: str) -> pa.DataType:
    if use == "times":
        for kind in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                return pa.array([example]).cast(kind).type
    return {"text": _TEXT, "numbers": pa.float64()}.get(use, _CODES)


def _as_text(path: Path, layout: Layout, types: Mapping[int, pa.DataType], encoding: str) -> Cells:
    try:
        return _parse(path, layout, types, encoding, ".")
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise ValueError("the file is not UTF-8 text; give its encoding, such as cp1252") from None
        if layout.stray_quote:
            raise _unclosed(layout.stray_quote) from None
        if found := re.search(r"Expected (\d+) columns, got (\d+): (.*)", str(error)):
            width, cells, row = found.groups()
            raise ValueError(f"it is not a table: the row {row[:120]!r} has {cells} cells, not {width}") from None
        raise ValueError(f"it is not a table: {str(error)[:200]}") from None


def _parse(path: Path, layout: Layout, types: Mapping[int, pa.DataType], encoding: str, decimal: str) -> Cells:
    if not layout.first_row:
        return {i: pa.chunked_array([], _TEXT) for i in types}

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.strip(_SEPARATORS) else "skip"

    blanks = [case(word) for word in MISSING for case in (str.lower, str.upper, str.title)]
    # Files that were joined end to end repeat their header.
    blanks += [layout.header[i] for i in types if layout.header[i][:1].isalpha()]
    has_lines = any(len(cell) > 1000 for cell in layout.first_row) or shape_columns(layout.header, layout.first_row)
    table = pyarrow.csv.read_csv(
        open_stream(path),
        pyarrow.csv.ReadOptions(
            skip_rows=layout.lines_above,
            column_names=[str(position) for position in range(len(layout.header))],
            encoding=encoding,
            block_size=_MAX_ROW_BYTES if has_lines else _BLOCK_BYTES,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=True,
            quote_char=False if layout.stray_quote else '"',
            invalid_row_handler=skip_if_blank,
        ),
        pyarrow.csv.ConvertOptions(
            include_columns=list(map(str, types)),
            column_types={str(i): kind for i, kind in types.items()},
            decimal_point=decimal,
            null_values=blanks,
        ),
    )
    return {i: table[str(i)] for i in types}
