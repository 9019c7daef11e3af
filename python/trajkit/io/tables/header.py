"""Which line of a text file or row of a sheet is the header, if any is."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from trajkit.io.tables.columns import UserColumns, names_column, names_position, position_by_words, position_of
from trajkit.io.tables.layouts import find_pair
from trajkit.io.tables.shapes import SHAPE_NAMES, looks_like_shape

# Titles and comments above the header are far shorter than this.
MAX_ROWS_ABOVE = 200
_COORDINATE = re.compile(r"[NSEW]?[-+\N{MINUS SIGN}]?\d[\d.,]*([eE][-+]?\d+)?[NSEW]?")
# The start of any WKT, whether or not its first word is whole.
_VERTEX = re.compile(r"[A-Za-z ]*\([( ]*-?\d[\d.]* -?\d")

# A number, with or without letters around it, but no unit such as m/s2 or a name such as Channel 1.
# Degrees west must not be passed over either.
_DATA = re.compile(r"^\W*[A-Za-z]?\W*\d|\d[-.,:]\d|\d\d\d|\d [-\d]|(?i:west|south)$")

Row = Sequence[str]


@dataclass(frozen=True)
class HeaderSearch:
    """The table starts at the first row that passes a test, which is also given the next that is not blank."""

    is_header: Callable[[Row, Row], bool]
    sought: str  # completes "no line names ..."
    is_data: Callable[[Row], bool] = lambda _: False
    has_numbers: bool = False  # in every row of data

    def count_subheadings(self, header: Row, below: Iterable[Row]) -> int:
        """How many of the rows below the header have units or further names. The last row is taken for data."""

        def is_subheading(row: Row) -> bool:
            return self.has_numbers and not any(map(_DATA.search, row)) and not shape_columns(header, row)

        return sum(1 for _ in itertools.takewhile(lambda rows: is_subheading(rows[0]), itertools.pairwise(below)))

    def start(self, row: list[str], below: list[str]) -> tuple[list[str], list[str], bool] | None:
        """If the table starts here: the names of its columns, its first row of data, and whether `row` has names."""
        # pandas heads unnamed columns with 0, 1, 2.
        if self.is_data(row) and row != list(map(str, range(len(row)))):
            return [str(number + 1) for number in range(len(row))], row, False
        return (row, below, True) if self.is_data(row) or self.is_header(row, below) else None


def of_positions(wanted: UserColumns) -> HeaderSearch:
    """For a table with a column for each coordinate, by name."""
    sought = f'"{wanted.x or "x"}" and "{wanted.y or "y"}"' if wanted.x or wanted.y else "lon and lat, or x and y"
    return HeaderSearch(
        lambda row, _: names_position(row, wanted),
        f"the columns {sought}; name yours with the options x and y",
        has_numbers=True,
    )


def of_routes(wanted: UserColumns) -> HeaderSearch:
    """For that, or a table with a column of lines, or one whose columns are given by number."""
    by_name = of_positions(wanted)
    x, y, shape = position_of(wanted.x), position_of(wanted.y), position_of(wanted.geometry)

    def is_data(row: Row) -> bool:
        if x is not None and y is not None:
            return max(x, y) < len(row) and all(_COORDINATE.fullmatch(row[i]) for i in (x, y))
        return shape is not None and shape < len(row) and looks_like_shape(row[shape])

    def is_header(row: Row, below: Row) -> bool:
        if x is not None and y is not None:
            return is_data(below) and _fits(row, below) and bool(row[x] and row[y])
        if wanted.geometry and shape is None:
            return names_column(row, wanted.geometry, ())
        if (is_named := by_name.is_header(row, below)) or wanted.x or wanted.y:
            return is_named
        return bool(shape_columns(row, below) or (_fits(row, below) and (position_by_words(row)[0] or find_pair(row))))

    sought = f"{by_name.sought}, or number them from 1 if there is no header"
    return HeaderSearch(is_header, f'the column "{wanted.geometry}"' if wanted.geometry else sought, is_data, True)


def shape_columns(header: Row, first: Row) -> tuple[int, ...]:
    """Those that hold geometry in the first row, or are named for it and empty there.

    With no other columns of position, damaged geometry counts too. Else its row would be taken for the header.
    """
    if not _fits(header, first):
        return ()
    is_needed = not (names_position(header, UserColumns()) or names_position(first, UserColumns()))

    def holds_geometry(name: str, cell: str) -> bool:
        if looks_like_shape(cell) or (is_needed and _VERTEX.match(cell)):
            return True
        return len(first) > 1 and (is_needed or cell in ("", "[]")) and names_column([name], None, SHAPE_NAMES)

    return tuple(
        i
        for i, (name, cell) in enumerate(zip(header, first, strict=False))
        if name and not looks_like_shape(name) and holds_geometry(name, cell)
    )


def _fits(header: Row, row: Row) -> bool:
    return abs(len(header) - len(row)) <= 1 and not any(header[len(row) :]) and not any(row[len(header) :])
