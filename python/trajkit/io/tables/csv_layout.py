"""Where the table in a delimited text file starts, and what separates its cells."""

import csv
import io
import itertools
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from trajkit._core import TooLargeError
from trajkit.io.content import open_bytes
from trajkit.io.errors import NoTrajectories
from trajkit.io.tables.header import MAX_ROWS_ABOVE, HeaderSearch

SEPARATORS = ",;\t| "
# The longest row. A line of two million points fits.
MAX_ROW_BYTES = 1 << 26
_LONG_LINE = 100_000
# A file of one long line, such as JSON, has millions of cells, which would take minutes to try as a header.
_MAX_COLUMNS = 100_000
_COMMENT = re.compile("^\ufeff?[#%]+ ")
_LIMIT_LOCK = threading.Lock()


@dataclass(frozen=True)
class Layout:
    header: list[str]
    separator: str
    lines_above: int  # the first row of data
    first_row: list[str]
    start: int = 0  # the line of the header, or else of that row, from 0
    uses_quotes: bool = False  # in that line or the next
    above: Sequence[list[str]] = ()  # the rows over the header


def find_layout(path: Path, search: HeaderSearch, encoding: str) -> Layout:
    """The table starts at the first line that passes, under any separator."""
    lines = [(i, line) for i, line in enumerate(_first_lines(path, encoding)) if line.strip(SEPARATORS + '\n"\ufeff')]
    if not lines:
        raise NoTrajectories("the file is empty")
    too_wide = False
    # A title may have the words in it too, so spaces are tried last.
    for separators in (SEPARATORS[:-1], SEPARATORS[-1]):
        for place, separator in itertools.product(range(len(lines)), separators):
            line, below = [*(text for _, text in lines[place : place + 2]), ""][:2]
            row, next_row = _split(line, separator), _split(below, separator)
            # A header in a comment may have spaces, where the rows have another separator.
            if _COMMENT.match(line) and row and not any(row[1:]) and len(row[0].split() + row[1:]) == len(next_row):
                row = row[0].split() + row[1:]
            too_wide |= len(row) > _MAX_COLUMNS
            if len(row) <= _MAX_COLUMNS and (start := search.start(row, next_row)):
                header, first_row, has_names = start
                rest = (_split(text, separator) for _, text in lines[place + 1 :])
                last = place + (search.count_subheadings(header, rest) if has_names else 0)
                first_row = _split(lines[last + 1][1], separator) if last > place else first_row
                return Layout(
                    _as_wide_as(header, first_row),
                    separator,
                    lines[last][0] + has_names,
                    first_row,
                    start=lines[place][0],
                    uses_quotes='"' in line + below,
                    above=[_split(text, separator) for _, text in lines[:place]],
                )
    if too_wide:
        raise TooLargeError(f"a line has more columns than the limit of {_MAX_COLUMNS:,}")
    raise NoTrajectories(f"no line names {search.sought}. The file starts {lines[0][1].strip()[:120]!r}")


def _split(line: str, separator: str) -> list[str]:
    line = _COMMENT.sub("", line).lstrip("\ufeff")
    # The limit belongs to the process, so threads take turns to change and restore it.
    with _LIMIT_LOCK:
        usual_limit = csv.field_size_limit(MAX_ROW_BYTES)
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        finally:
            csv.field_size_limit(usual_limit)
    return [cell.strip() for cell in cells[: _MAX_COLUMNS + 1]]


def _as_wide_as(header: list[str], row: list[str]) -> list[str]:
    """Some programs end only the header with a separator, and some only the rows."""
    if not row or any(header[len(row) :]) or any(row[len(header) :]):
        return header
    return (header + [""] * len(row))[: len(row)]


def _first_lines(path: Path, encoding: str) -> list[str]:
    lines: list[str] = []
    with io.TextIOWrapper(open_bytes(path), encoding=encoding, errors="replace") as text:
        left = MAX_ROW_BYTES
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
