"""Loads the columns that are needed from a delimited text file."""

import io
import re
import time
import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from trajkit._core import TooLargeError
from trajkit.io.cells import missing_words
from trajkit.io.content import blocks_of, open_bytes, read_bytes
from trajkit.io.limits import CELL_BYTES, check_read_size, has_room
from trajkit.io.tables.csv_layout import MAX_ROW_BYTES, SEPARATORS, Layout
from trajkit.io.tables.dates import PADDED_MOMENT
from trajkit.io.tables.header import shape_columns
from trajkit.io.tables.quotes import find_stray_quote
from trajkit.io.tables.table import MIN_SAMPLE_RATIO, Cells, Loader, Table, Use

# Small enough to keep all cores busy, and large enough that each block's ids are worth a dictionary.
_BLOCK_BYTES = 1 << 22
_TEXT, _CODES = pa.large_string(), pa.dictionary(pa.int32(), pa.string())
_BYTE_CODES = pa.dictionary(pa.int32(), pa.binary())
_SAMPLE_BYTES = 1 << 19
_MAX_RELEASE_SECONDS = 1
_LONG_ROW = f"a row is too long; the limit is {_BLOCK_BYTES >> 20} MB, or {MAX_ROW_BYTES >> 20} MB in a table of lines"


def csv_table(path: Path, layout: Layout, encoding: str) -> Table:
    file, header, first = _CsvFile(path, layout, encoding), layout.header, layout.first_row
    return Table(
        header,
        file.load,
        lambda: first,
        file.shapes,
        separator=layout.separator,
        from_spreadsheet=True,
        above=layout.above,
        sample=file.sample,
    )


class _CsvFile:
    """The first load looks the whole file over, for its size and for stray quotes."""

    def __init__(self, path: Path, layout: Layout, encoding: str) -> None:
        self._path, self._layout, self._encoding = path, layout, encoding
        self.shapes = shape_columns(layout.header, layout.first_row)
        self._bytes = self._lines = 0
        self._stray_quote: int | None = None  # a line whose quote would swallow the rows below it

    def load(self, uses: Mapping[int, Use]) -> Cells:
        if not self._layout.first_row:
            return {i: pa.chunked_array([], _TEXT) for i in uses}
        needed = {i: use for i, use in uses.items() if use != "optional"}
        if not self._bytes:
            self._scan(needed)
        check_read_size(self._loaded_size(needed))
        if len(needed) < len(uses) and not has_room(self._loaded_size(uses)):
            uses = needed
        return self._load(None, uses) if uses else {}

    def sample(self) -> Loader | None:
        size = MIN_SAMPLE_RATIO * _SAMPLE_BYTES
        text = open_bytes(self._path).read(size)
        return partial(self._load, text[: text.rfind(b"\n", 0, _SAMPLE_BYTES) + 1]) if len(text) == size else None

    def _load(self, text: bytes | None, uses: Mapping[int, Use]) -> Cells:
        """Of that text, or else of the file."""
        comma = self._layout.separator == ";" and any("," in self._first(i) for i in uses if uses[i] == "numbers")
        types = {i: _type_for(use, self._first(i)) for i, use in uses.items()}
        # Most files need no more than Arrow's own parsers, which are many times faster than going through text.
        with suppress(pa.ArrowInvalid):
            return self._parse(text, types, "," if comma else ".")
        types |= {i: _CODES if use == "times" else _TEXT for i, use in uses.items() if use in ("times", "numbers")}
        try:
            return self._parse(text, types, ".")
        except pa.ArrowInvalid as error:
            if self._layout.separator != " " or text is not None:
                raise self._explain(str(error)) from None
        return self._unpadded(uses)

    def _unpadded(self, uses: Mapping[int, Use]) -> Cells:
        """Of a table whose columns are lined up with runs of spaces, which Arrow takes for empty cells."""
        check_read_size(2 * self._bytes)
        lines = io.StringIO(read_bytes(self._path).decode(self._encoding, "surrogateescape"), newline=None)
        end = "\n" if self._layout.first_row[-1] else " \n"
        text = "".join(" ".join(line.split()) + end for line in lines)
        return self._load(text.encode(self._encoding, "surrogateescape"), uses)

    def _first(self, column: int) -> str:
        return "".join(self._layout.first_row[column : column + 1])

    def _loaded_size(self, uses: Mapping[int, Use]) -> float:
        """Of the lines that were looked over. A column of text is taken to have the share that it has at first."""
        text = sum(len(self._first(i)) for i, use in uses.items() if use == "text")
        row = sum(len(cell) + 1 for cell in self._layout.first_row)
        return self._lines * len(uses) * CELL_BYTES + self._bytes * text / row

    def _scan(self, uses: Mapping[int, Use]) -> None:
        def measured() -> Iterator[bytes]:
            unbroken = 0
            for block, scale in blocks_of(self._path, self._encoding):
                lines = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")) or block.count(b"\r")
                unbroken = 0 if lines else unbroken + len(block)
                if unbroken > MAX_ROW_BYTES:
                    raise TooLargeError(_LONG_ROW)
                self._bytes, self._lines = self._bytes + len(block), self._lines + int(lines)
                check_read_size(scale * self._loaded_size(uses))
                yield block

        layout, blocks = self._layout, measured()
        self._stray_quote = find_stray_quote(blocks, layout.separator, len(layout.header), layout.start)
        if self._stray_quote and layout.uses_quotes:
            raise _unclosed(self._stray_quote)
        # What lies below a stray quote takes memory too.
        deque(blocks, maxlen=0)

    def _parse(self, text: bytes | None, types: Mapping[int, pa.DataType], decimal: str) -> Cells:
        layout = self._layout
        has_lines = self.shapes or any(len(cell) > 1000 for cell in layout.first_row)
        blanks = missing_words(*(layout.header[i] for i in types))
        table = _read_csv(
            open_bytes(self._path) if text is None else pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                skip_rows=layout.lines_above,
                column_names=[str(position) for position in range(len(layout.header))],
                encoding=self._encoding,
                block_size=MAX_ROW_BYTES if has_lines else _BLOCK_BYTES,
            ),
            {"delimiter": layout.separator, "quote_char": False if self._stray_quote else '"'},
            pyarrow.csv.ConvertOptions(
                include_columns=list(map(str, types)),
                column_types={str(i): kind for i, kind in types.items()},
                decimal_point=decimal,
                null_values=[case(word) for word in blanks for case in (str, str.upper, str.title)],
            ),
        )
        return {i: table[str(i)] for i in types}

    def _explain(self, failure: str) -> ValueError:
        if "UTF8" in failure:
            return ValueError("the file is not UTF-8 text; give its encoding, such as cp1252")
        if self._stray_quote:
            return _unclosed(self._stray_quote)
        if found := re.search(r"Expected (\d+) columns, got (\d+): (.*)", failure):
            width, cells, row = found.groups()
            return ValueError(f"it is not a table: the row {row[:120]!r} has {cells} cells, not {width}")
        if "straddl" in failure:
            return TooLargeError(f"{_LONG_ROW}. A quote that is never closed would make one")
        return ValueError(f"it is not a table: {failure[:200]}")


def _read_csv(
    source: pa.NativeFile, reading: pyarrow.csv.ReadOptions, parsing: dict[str, Any], types: pyarrow.csv.ConvertOptions
) -> pa.Table:
    """Returns only once Arrow has let go of its Python objects.

    One of its threads may destroy the reader after the call. That takes the GIL, which aborts a process that is
    exiting by then. The handler is the last of those objects to go.
    """

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.strip(SEPARATORS) else "skip"

    handler = weakref.ref(skip_if_blank)
    options = pyarrow.csv.ParseOptions(**parsing, newlines_in_values=True, invalid_row_handler=skip_if_blank)
    try:
        return pyarrow.csv.read_csv(source, reading, options, types)
    finally:
        del options, skip_if_blank
        deadline = time.monotonic() + _MAX_RELEASE_SECONDS
        while handler() and time.monotonic() < deadline:
            time.sleep(1e-5)


def _unclosed(line: int) -> ValueError:
    return ValueError(f"line {line:,} opens a quote that it does not close; remove or double it")


def _type_for(use: Use, example: str) -> pa.DataType:
    if use == "times":
        if re.fullmatch(PADDED_MOMENT, example):
            return _TEXT
        for kind in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                return pa.array([example]).cast(kind).type
    if use == "numbers" and re.fullmatch(r".*\d ?[NSEW]|[NSEW] ?\d.*", example):
        return _TEXT
    return {"text": _TEXT, "numbers": pa.float64(), "optional": _BYTE_CODES}.get(use, _CODES)
