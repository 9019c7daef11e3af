"""Parquet and GeoParquet. Only the columns that are needed are loaded."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from trajkit.io.content import open_stored
from trajkit.io.limits import CELL_BYTES, check_read_size
from trajkit.io.tables.geoarrow import spatial_of
from trajkit.io.tables.header import HeaderSearch
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import FIRST_ROWS, SAMPLE_ROWS, Cells, Table, Use, plain, typed_table

# Without a buffer, the first rows would bring their whole group into memory.
_STREAMED = {"buffer_size": 1 << 16, "pre_buffer": False}


def _folder_columns(path: Path) -> dict[str, str | None]:
    """A partitioned table has some of its columns only in the names of its folders, as in voyage=7/part-0.parquet."""
    folders = itertools.takewhile(lambda name: "=" in name[1:], reversed(path.absolute().parent.parts))
    pairs = (map(unquote, name.split("=", 1)) for name in reversed(list(folders)))
    return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in pairs}


def _loaded_size(footer: pq.FileMetaData, name: str, first_cells: pa.ChunkedArray) -> int:
    """A value that repeats is stored once, so the stored size may be far less than that of the cells."""
    leaves = [i for i in range(footer.num_columns) if f"{footer.schema.column(i).path}.".startswith(f"{name}.")]
    chunks = [footer.row_group(group).column(i) for group in range(footer.num_row_groups) for i in leaves]
    shortest = 0
    if first_cells.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        shortest = pc.min(pc.binary_length(first_cells).fill_null(0)).as_py() or 0
    stored, values = sum(chunk.total_uncompressed_size for chunk in chunks), sum(chunk.num_values for chunk in chunks)
    return int(max(stored, values * CELL_BYTES, footer.num_rows * shortest))


def open_table(path: Path, _search: HeaderSearch, _request: Request) -> Table:
    with open_stored(path) as file:
        parquet = pq.ParquetFile(file, **_STREAMED)
        schema, first = parquet.schema_arrow, next(parquet.iter_batches(FIRST_ROWS), None)
        footer, count = parquet.metadata, parquet.metadata.num_rows
    in_folders = {name: value for name, value in _folder_columns(path).items() if name not in schema.names}
    header = [*schema.names, *in_folders]

    def first_cells(i: int, rows: int | None) -> pa.ChunkedArray:
        """A folder's column has any number of rows, and the file's those of the first batch."""
        if i < len(schema):
            return plain(pa.chunked_array([first.column(i)] if first else [], schema.types[i]))
        return pa.chunked_array([pa.repeat(pa.scalar(in_folders[header[i]], pa.string()), min(count, rows or count))])

    def cells_of(table: pa.Table, uses: Mapping[int, Use]) -> Cells:
        return {i: plain(table[header[i]]) if i < len(schema) else first_cells(i, len(table)) for i in uses}

    def load(uses: Mapping[int, Use]) -> Cells:
        check_read_size(sum(_loaded_size(footer, header[i], first_cells(i, FIRST_ROWS)) for i in uses))
        with open_stored(path) as file:
            names = [header[i] for i in uses if i < len(schema)]
            return cells_of(pq.ParquetFile(file, metadata=footer).read(names), uses)

    def load_sample(uses: Mapping[int, Use]) -> Cells:
        with open_stored(path) as file:
            names = [header[i] for i in uses if i < len(schema)]
            batches = pq.ParquetFile(file, metadata=footer, **_STREAMED).iter_batches(SAMPLE_ROWS, columns=names)
            return cells_of(pa.table(next(batches)), uses)

    typed = typed_table(header, first_cells, spatial_of(schema, footer.schema), count)
    return replace(typed, load=load, sample=lambda: typed.sample() and load_sample)
