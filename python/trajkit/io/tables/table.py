"""A table from any file or data frame, whose columns are loaded once it is known which are needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pyarrow as pa

from trajkit.io.cells import as_text
from trajkit.io.tables.columns import names_column
from trajkit.io.tables.shapes import SHAPE_NAMES, looks_like_shape

# What a column is wanted for. It lets a text file be parsed straight into that type; any type may come back.
# An optional one is as codes, but no cell of it is an error, and a text file leaves it out if memory is short.
Use = Literal["text", "codes", "numbers", "times", "optional"]
Cells = dict[int, pa.ChunkedArray]
Loader = Callable[[Mapping[int, Use]], Cells]
FIRST_ROWS = 100
# A table is sampled if it is this many times the size of its sample. A smaller one is as soon loaded whole.
SAMPLE_ROWS, MIN_SAMPLE_RATIO = 10_000, 4


@dataclass(frozen=True)
class Geometry:
    crs: Any = None
    is_area: bool = False  # its lists of points are rings


@dataclass(frozen=True)
class Spatial:
    """What a format says about its coordinates."""

    columns: Mapping[int, Geometry] = field(default_factory=dict)
    primary: int | None = None
    crs: Any = None  # of x and y


@dataclass(frozen=True)
class Table:
    header: list[str]
    load: Loader
    examples: Callable[[], list[str]]  # the first row, as text
    shapes: tuple[int, ...] = ()  # the columns that seem to hold geometry
    spatial: Spatial = field(default_factory=Spatial)
    separator: str = ""  # of a text file
    from_spreadsheet: bool = False  # or fit for one, so that its text may be guarded
    counts_from_1904: bool = False  # its days do, in place of 1900
    above: Sequence[list[str]] = ()  # the rows over the header
    sample: Callable[[], Loader | None] = lambda: None  # of its first rows, if it is large


def table_of(data: pa.Table, spatial: Spatial) -> Table:
    return typed_table(data.column_names, lambda i, rows: plain(data.column(i)[:rows]), spatial, len(data))


def typed_table(
    header: list[str], column: Callable[[int, int | None], pa.ChunkedArray], spatial: Spatial, count: int
) -> Table:
    """For a source whose columns have types. `column` gives so many rows of one, or with None all `count`."""

    def example(i: int) -> str:
        cells = column(i, FIRST_ROWS).drop_null()[:1]
        return "" if is_packed(cells) else "".join(as_text(cells).to_pylist())

    def holds_shapes(i: int) -> bool:
        if is_packed(column(i, FIRST_ROWS)):
            return names_column([header[i]], None, (*SHAPE_NAMES, {"coordinates", "coords", "points", "path"}))
        return looks_like_shape(example(i))

    def loader(rows: int | None) -> Loader:
        return lambda uses: {i: column(i, rows) for i in uses}

    columns = range(len(header))
    stated = tuple(spatial.columns) if spatial.primary is None else (spatial.primary,)
    shapes = stated or tuple(filter(holds_shapes, columns))
    sample = loader(SAMPLE_ROWS) if count > MIN_SAMPLE_RATIO * SAMPLE_ROWS else None
    return Table(header, loader(None), lambda: list(map(example, columns)), shapes, spatial, sample=lambda: sample)


def is_packed(cells: pa.ChunkedArray) -> bool:
    return bool(cells.type in (pa.binary(), pa.large_binary()) or pa.types.is_nested(cells.type))


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the wrappings that mean nothing here: extensions, categories and views."""
    if isinstance(column.type, pa.BaseExtensionType):
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    if pa.types.is_dictionary(column.type):
        values = [plain(pa.chunked_array([chunk.dictionary])).chunk(0).take(chunk.indices) for chunk in column.chunks]
        column = pa.chunked_array(values or [[]])
    solid = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary(), pa.float16(): pa.float64()}
    return column.cast(solid[column.type]) if column.type in solid else column
