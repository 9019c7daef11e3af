"""Tables that need another shape before they have one column for each coordinate."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trajkit.io.cells import as_text
from trajkit.io.tables.clock_columns import find_clock
from trajkit.io.tables.columns import Axes, among
from trajkit.io.tables.coordinates import read_axes
from trajkit.io.tables.layouts import find_pair
from trajkit.io.tables.table import Cells, Spatial, Table, Use, table_of

_TWO_NUMBERS = r"^(?:geo:)?\W*?(?P<first>-?[\d.]+)°?[,; ]+(?P<second>-?[\d.]+)\W*$"


def with_pair_split(table: Table) -> Table:
    """With two more columns, if one holds both the latitude and the longitude."""
    if (pair := find_pair(table.header)) is None:
        return table
    (column, names), width = pair, len(table.header)

    def load(uses: Mapping[int, Use]) -> Cells:
        own = {i: use for i, use in uses.items() if i < width}
        if len(own) == len(uses):
            return table.load(uses)
        cells = table.load(own | {column: "text"})
        text = as_text(cells[column])
        halves = pc.extract_regex(text, _TWO_NUMBERS).flatten()
        # What is no pair stays, to be left out as a blank or named as an error.
        cells |= {width + i: pa.chunked_array([pc.coalesce(half, text)]) for i, half in enumerate(halves)}
        return {i: cells[i] for i in uses}

    return replace(table, header=[*table.header, *names], load=load, sample=lambda: None)


def with_parts_stacked(table: Table) -> Table:
    """A row for each point and frame, if x and y come again and again under the names of points, as in DeepLabCut."""
    xs, ys, zs = (among(table.header, {axis}) for axis in "xyz")
    if not 1 < len(xs) == len(ys):
        return table
    rows = [[row[x] if x < len(row) else "" for x in xs] for row in table.above]
    names = ["/".join(parts) for parts in zip(*(row for row in rows if all(row) and len(set(row)) > 1), strict=True)]
    if len(set(names)) < len(xs):
        return table
    clock, groups = find_clock(table, None), list(zip(xs, ys, *[zs] * (len(zs) == len(xs)), strict=True))
    time = clock.time if clock else 0
    uses: dict[int, Use] = {i: "numbers" for group in groups for i in group}
    if time in uses:
        return table
    cells = table.load(uses | {time: "times"})
    points = np.concatenate([read_axes(cells, table, Axes(list(group), {}, False)) for group in groups])
    stacked = {
        "trajectory": pa.array(names).take(np.arange(len(names)).repeat(len(cells[time]))),
        table.header[time] if clock else "frame": pa.chunked_array(cells[time].chunks * len(names)),
    }
    return table_of(pa.table(stacked | dict(zip("xyz", points.T, strict=False))), Spatial())
