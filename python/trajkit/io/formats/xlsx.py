"""Excel workbooks. Cells become text, so that a sheet is read by the rules of a CSV file."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from trajkit.io.content import open_stored
from trajkit.io.errors import NoTrajectories
from trajkit.io.formats.choice import chosen_layers, only_layer
from trajkit.io.limits import check_read_size, has_room
from trajkit.io.tables.header import MAX_ROWS_ABOVE, HeaderSearch, shape_columns
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import Cells, Table, Use
from trajkit.io.zip import open_zip

# Calamine holds a sheet as a full rectangle, and ends the process if there is no memory for that. It refuses one of
# more cells than this. With their list in Python they take 40 bytes each, which is twice the size of data.
_MAX_CELLS, _CELL_BYTES = 100_000_000, 20
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_BLOCK_BYTES = 1 << 22
# The parts of the archive that are loaded with any sheet, and the sheets.
_SHARED, _SHEET = re.compile(r"(?i)(sharedstrings|styles|workbook)\.xml$"), re.compile(r"(?i)worksheets/[^/]*\.xml$")
_FROM_1904 = re.compile(rb"""<(?:\w+:)?workbookPr\s[^<>]*\bdate1904=["'](?:1|true)""")
_DAMAGED = "it is no workbook that can be read: it is damaged, has a password, or is no zip archive"


def open_table(path: Path, search: HeaderSearch, request: Request) -> Table:
    try:
        with open_zip(path, _DAMAGED) as archive:
            check_read_size(sum(part.file_size for part in archive.infolist() if _SHARED.search(part.filename)))
            with CalamineWorkbook.from_filelike(open_stored(path)) as book:
                names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
                chosen = chosen_layers(names, request.layer)
                _check_sheets(archive, [names.index(name) + 1 for name in chosen], len(names))
                sheets = {name: _rows(book, name) for name in chosen}
            books = (archive.read(name) for name in archive.namelist() if name.lower().endswith("/workbook.xml"))
            from_1904 = any(map(_FROM_1904.search, books))
    except CalamineError as error:
        raise ValueError(f"it is no workbook that can be read: {error}") from None
    tables = {name: table for name, rows in sheets.items() if (table := _table(rows, search))}
    if not tables:
        raise NoTrajectories(f"no row of any sheet names {search.sought}")
    return replace(tables[only_layer(list(tables))], counts_from_1904=from_1904)


def _check_sheets(archive: ZipFile, numbers: list[int], count: int) -> None:
    """Those with these numbers, if the parts of the archive are numbered in the usual way. Else all."""
    parts = {part.filename: part for part in archive.infolist() if _SHEET.search(part.filename)}
    usual = {number: f"xl/worksheets/sheet{number}.xml" for number in range(1, count + 1)}
    sheets = [parts[usual[number]] for number in numbers] if set(parts) == set(usual.values()) else list(parts.values())
    check_read_size(sum(sheet.file_size for sheet in sheets))
    if not has_room(_MAX_CELLS * _CELL_BYTES):
        for sheet in sheets:
            with archive.open(sheet) as file:
                check_read_size(_count_cells(file) * _CELL_BYTES)


def _count_cells(sheet: IO[bytes]) -> int:
    """From A1 to the last row and column that hold anything. The size that a sheet states may be missing or wrong."""
    rows = columns = 0
    tail = b""
    while block := sheet.read(_BLOCK_BYTES):
        if cells := _FILLED_CELL.findall(tail + block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
        tail = block[-1000:]
    return rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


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
    pairs = itertools.pairwise([*top, (0, [])])
    starts = ((number, *start) for (number, row), (_, below) in pairs if (start := search.start(row, below)))
    if (found := next(starts, None)) is None:
        return None
    number, header, first, has_names = found
    data = rows[number + has_names :]
    rest = [(i, cells) for i, cells in top if i > number]
    if has_names and (skipped := search.count_subheadings(header, (cells for _, cells in rest))):
        data, first = rows[rest[skipped][0] :], rest[skipped][1]
    above = [cells for i, cells in top if i < number]

    def load(uses: Mapping[int, Use]) -> Cells:
        return {i: pa.chunked_array([[_text(cells[i]) for cells in data]], pa.large_string()) for i in uses}

    return Table(header, load, lambda: first, shape_columns(header, first), from_spreadsheet=True, above=above)
