"""Results as CSV and .npy."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

import numpy as np

from trajkit._common.types import Values
from trajkit.io.spreadsheet import guard


def write_rows(file: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[Any]] = ()) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    try:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
    finally:
        text.detach()


def write_columns(file: IO[bytes], columns: Mapping[str, Iterable[Any]], digits: int | None = None) -> None:
    """Fractions keep all their digits, unless `digits` is given. What is not finite is blank."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            text = str(value).removesuffix(".0") if digits is None else f"{value:.{digits}g}"
            return text if math.isfinite(value) else ""
        return "" if value != value else guard(value)

    cells = (map(cell, values) for values in columns.values())
    write_rows(file, list(columns), zip(*cells, strict=True))


def square_rows(condensed: Values, size: int) -> Iterator[Values]:
    """The rows of SciPy's `squareform`, without the memory for all of them."""
    columns = np.arange(size)
    # The value for i < j is at starts[i] + j.
    starts = columns * (2 * size - columns - 3) // 2 - 1
    for row in range(size):
        yield np.concatenate([condensed[starts[:row] + row], [0.0], condensed[starts[row] + columns[row + 1 :]]])


def write_matrix_csv(
    file: IO[bytes], rows: Iterable[Values], row_ids: Iterable[Any], column_ids: Iterable[Any]
) -> None:
    lines = ([guard(name), *row.tolist()] for name, row in zip(row_ids, rows, strict=True))
    write_rows(file, ["id", *map(guard, column_ids)], lines)


def write_matrix_npy(file: IO[bytes], rows: Iterable[Values], shape: tuple[int, int]) -> None:
    write_header: Callable[..., None] = np.lib.format.write_array_header_1_0
    write_header(file, {"descr": np.dtype(np.float64).str, "fortran_order": False, "shape": shape})
    for row in rows:
        file.write(row.tobytes())
