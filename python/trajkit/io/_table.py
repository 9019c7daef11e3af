"""A table from any file or data frame, whose columns are loaded once it is known which are needed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa

# What a column is wanted for. It lets a text file be parsed straight into that type; any type may come back.
Use = Literal["text", "codes", "numbers", "times"]
Cells = dict[int, pa.ChunkedArray]


@dataclass(frozen=True)
class Table:
    header: list[str]
    load: Callable[[Mapping[int, Use]], Cells]
    shapes: tuple[int, ...] = ()  # the columns that hold geometry
    crs: Any = None  # of the geometry, or else of x and y, if the file says
    separator: str = ""  # of a text file
    from_spreadsheet: bool = False  # or fit for one, so that its text may be guarded


def table_of(data: pa.Table, shapes: tuple[int, ...] = (), crs: Any = None) -> Table:
    return Table(data.column_names, lambda uses: {i: plain(data.column(i)) for i in uses}, shapes, crs)


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the wrappings that mean nothing here: extensions, categories and views."""
    if isinstance(column.type, pa.BaseExtensionType):
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    if pa.types.is_dictionary(column.type):
        values = [plain(pa.chunked_array([chunk.dictionary])).chunk(0).take(chunk.indices) for chunk in column.chunks]
        column = pa.chunked_array(values or [[]])
    solid = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return column.cast(solid[column.type]) if column.type in solid else column
