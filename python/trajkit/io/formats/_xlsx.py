"""Excel workbooks. Cells become text, so that a sheet is read by the rules of a CSV file."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from trajkit.io._errors import NoTrajectories
from trajkit.io._fixes import Fixes
from trajkit.io._from_table import read_table
from trajkit.io._header import MAX_ROWS_ABOVE, HeaderSearch, of_routes, shape_columns
from trajkit.io._request import Request
from trajkit.io._table import Cells, Table, Use
from trajkit.io.formats._choice import chosen_layers, only_layer


def read(path: Path, request: Request) -> Fixes:
    return read_table(open_table(path, of_routes(request.wanted), request), request)


def open_table(path: Path, search: HeaderSearch, request: Request) -> Table:
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            sheets = {name: _rows(book, name) for name in chosen_layers(names, request.layer)}
    except CalamineError as error:
        raise ValueError(f"it is no workbook that can be read: {error}") from None
    tables = {name: table for name, rows in sheets.items() if (table := _table(rows, search))}
    if not tables:
        raise NoTrajectories(f"no row of any sheet names {search.sought}")
    return tables[only_layer(list(tables))]


def _rows(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    """A cell that is merged downwards counts on each of its rows."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    # A spreadsheet keeps 15 digits, so a longer id has lost some, and gets an exponent to show it.
    return f"{cell:.14e}" if abs(cell) >= 1e15 else str(int(cell)) if cell.is_integer() else repr(cell)


def _table(rows: list[list[Any]], search: HeaderSearch) -> Table | None:
    top = [(i, cells) for i, row in enumerate(rows[:MAX_ROWS_ABOVE]) if any(cells := list(map(_text, row)))]
    found = (pair for pair in itertools.pairwise([*top, (0, [])]) if search.starts_at(pair[0][1], pair[1][1]))
    if (start := next(found, None)) is None:
        return None
    (number, row), (_, below) = start
    header, has_names = search.header_from(row)
    data = rows[number + has_names :]

    def load(uses: Mapping[int, Use]) -> Cells:
        return {i: pa.chunked_array([[_text(cells[i]) for cells in data]], pa.large_string()) for i in uses}

    first = below if has_names else row
    return Table(header, load, lambda: first, shape_columns(header, first), from_spreadsheet=True)
