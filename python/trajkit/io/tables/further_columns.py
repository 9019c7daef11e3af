"""Which further columns of a table are worth loading, and their cells."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trajkit.io import fingerprints
from trajkit.io.cells import all_match, as_text, encode, to_floats, without_blanks
from trajkit.io.fixes import Fixes
from trajkit.io.further import MAX_CHANGE_SHARE, Column
from trajkit.io.spreadsheet import unguard
from trajkit.io.tables.columns import find_kept
from trajkit.io.tables.path_sample import PathSample
from trajkit.io.tables.table import Cells, Table, Use, is_packed
from trajkit.routes.geometry.arrays import unique_ids

# `write` and `to_pandas` have these of their own, so that they could not be written as results.
_OWN_NAMES = {"", "id", "source_id", "time", "times", "lon", "lat", "x", "y", "z", "y_down"}
_OWN_NAMES |= {"geometry", "geom", "fid", fingerprints.COLUMN}
# A sample rules out a column only if it is this many times over the limit, in at least so many steps.
_SAMPLE_MARGIN, _MIN_SAMPLED_STEPS = 5, 1000
# The first rows are in time order, up or down, if this share of their steps are.
_IN_ORDER_SHARE = 0.9


def further_names(
    header: list[str], keep: tuple[str, ...] | None, taken: Collection[int]
) -> tuple[dict[int, str], set[str]]:
    """The columns to load by position, by default all that are not taken; and those that the user has named."""
    named, with_usual = ([], True) if keep is None else find_kept(header, keep)
    usual = (i for i, name in enumerate(header) if i not in taken and name.casefold() not in _OWN_NAMES)
    columns = sorted({*named, *usual}) if with_usual else named
    further = dict(zip(columns, unique_ids(header[i] for i in columns), strict=True))
    return further, {further[i] for i in named}


def load_with_further(
    table: Table, uses: Mapping[int, Use], further: Mapping[int, str], named: Collection[str]
) -> tuple[Cells, dict[str, Column]]:
    """A further column that cannot be loaded is left out, unless the user has named it."""
    # A text file is parsed once for all. Any other source gives a column at a time, which takes less memory.
    together: dict[int, Use] = {
        i: "codes" if name in named else "optional" for i, name in further.items() if table.separator
    }
    cells = table.load(together | dict(uses)) if together or uses else {}
    columns = {}
    for i, name in further.items():
        with suppress(*() if name in named else (Exception,)):
            own = cells[i] if i in uses else cells.pop(i, None) if table.separator else table.load({i: "codes"})[i]
            if own is not None and (name in named or not is_packed(own)):
                columns[name] = _column(own, table)
    return cells, columns


def _column(cells: pa.ChunkedArray, table: Table) -> Column:
    codes, texts = encode(cells)
    texts.validate(full=True)
    if not table.from_spreadsheet:
        return Column.of(codes, texts, cells.type in (pa.string(), pa.large_string()))
    if pc.any(pc.match_substring_regex(texts, r"\d[,\pZ']\d")).as_py():
        texts = _with_plain_numbers(texts, table.separator)
    if pc.any(pc.starts_with(texts, "'")).as_py():
        texts = pa.array(map(unguard, texts.to_pylist()), texts.type)
    return Column.of(codes, texts, False)


def _with_plain_numbers(texts: pa.Array, separator: str) -> pa.Array:
    """If all are numbers such as 1 300,25. Except between semicolons, 1,2 may be a list."""
    cells, decimal = without_blanks(texts), "[.,]" if separator == ";" else r"\."
    with suppress(ValueError):
        if all_match(cells, rf"^-?(0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([.,\pZ']\d{{3}}){{1,4}})({decimal}\d+)?$"):
            return as_text(pa.array(to_floats(cells, "", separator)))
    return texts


def changing_columns(sample: Fixes) -> set[str]:
    """Those that change at most steps of a table's first rows.

    In a table that is not in time order, those rows are not each other's next fixes, and show nothing.
    """
    paths = PathSample.sampled(sample)
    before, after = paths.rows[:-1][paths.within], paths.rows[1:][paths.within]
    if len(before) < _MIN_SAMPLED_STEPS or 1 - _IN_ORDER_SHARE < np.mean(before < after) < _IN_ORDER_SHARE:
        return set()
    return {
        name
        for name, column in sample.further.columns.items()
        if np.mean(column.codes[before] != column.codes[after]) > _SAMPLE_MARGIN * MAX_CHANGE_SHARE
    }


def filled_down(column: Column, fixes: Fixes) -> Column:
    """Where an id is only on the first of its rows, so may the other values be."""
    rows = np.arange(len(column.codes))
    is_given = np.asarray(pc.not_equal(column.texts, ""))[column.codes]
    is_first = np.diff(fixes.owners, prepend=-2) != 0
    if (is_given & ~is_first & (fixes.owners >= 0)).any():
        return column
    return Column(column.codes[np.maximum.accumulate(rows * is_first)], column.texts, column.is_text)
