"""A table with a row for each trip, whose line is in one cell."""

import itertools
import json
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from trajkit._common.types import Indices
from trajkit._common.units import Amount, parse_duration
from trajkit.io.cells import Codes, as_codes
from trajkit.io.errors import NoTrajectories
from trajkit.io.fixes import NO_LINE, NO_POSITION, WRONG_LENGTH, Fixes, IdScope, TimeParses, owners_of
from trajkit.io.further import Further
from trajkit.io.tables.clock_columns import Clock, find_start
from trajkit.io.tables.columns import among, find_column, one_of
from trajkit.io.tables.coordinates import has_position, space_of_shapes
from trajkit.io.tables.dates import read_clock, read_times, unknown_like
from trajkit.io.tables.further_columns import further_names, load_with_further
from trajkit.io.tables.groups import IdColumns, read_names
from trajkit.io.tables.interval import describe_interval, times_at_interval
from trajkit.io.tables.layouts import TRUE, KnownLayout
from trajkit.io.tables.request import Request
from trajkit.io.tables.shapes import Shapes
from trajkit.io.tables.table import Cells, Table, Use
from trajkit.routes.geometry.frames import TRIP_SUMMARY
from trajkit.routes.geometry.space import Space
from trajkit.routes.geometry.times import second_of

_TIME_LISTS = ({"times", "coordtimes"}, {"timestamps", "datetimes"}, {"time"}, {"timestamp"}, {"datetime"})


def read_trip_rows(
    table: Table, request: Request, column: int, shapes: Shapes, space: Space | None, layout: KnownLayout
) -> Fixes:
    header, wanted = table.header, request.wanted
    if wanted.split_on:
        raise ValueError("split_on needs a row for each fix, and here a row is a whole trip")
    ids = IdColumns.of(header, wanted.id)
    levels = (ids.trips, ids.plain, ids.objects)
    best = next((one_of(header, level, "id") for level in levels if level), None) if ids.chosen is None else None
    named_by = ids.chosen if ids.chosen is not None else [best] if best is not None else among(header, {"name"})[:1]
    source = next((i for i in (*ids.sources, *ids.objects) if header[i].casefold() != "objectid"), None)
    rate = _Rate.of(table, request, layout)
    time = (
        rate.start.time
        if rate and rate.start and wanted.time
        else find_column(header, "time", wanted.time, _TIME_LISTS)
    )
    uses: dict[int, Use] = {i: "text" for i in (*named_by, source, time) if i is not None}
    uses = (rate.uses() if rate else {}) | uses
    is_written = {"id", "fixes", "length"} <= set(map(str.lower, header))
    taken = {column, *table.shapes, *(named_by if len(named_by) == 1 else ()), *among(header, {"coordinateproperties"})}
    taken |= {*(rate.start.columns() if rate and rate.start else ())}
    taken |= {i for i, name in enumerate(header) if is_written and name in TRIP_SUMMARY}
    to_load, named = further_names(header, request.keep, taken)
    cells, further = load_with_further(table, uses, to_load, named)

    names = _per_row(read_names(cells, table, named_by)) if named_by else [""] * len(shapes.counts)
    has_id = best is not None or bool(ids.chosen)
    # A point among lines is a waypoint, unless it has an id like theirs.
    is_trip = shapes.is_line | (shapes.is_point & has_id & np.array(list(map(bool, names)), dtype=bool))
    is_blank = ~(shapes.is_line | shapes.is_point | shapes.is_other)
    names = [
        name or str(row + 1) if trip else name if blank else ""
        for row, (name, trip, blank) in enumerate(zip(names, is_trip, is_blank, strict=True))
    ]
    owners = owners_of(shapes.counts)
    points, where = shapes.points, f'"{header[column]}"'
    parses, misfits = ({}, 0) if time is None else _time_lists(cells[time], header[time], shapes.counts, request)
    time_name = header[time] if time is not None and parses else ""
    if parses and request.interval:
        raise ValueError(f'its lines have times of their own in "{time_name}"; leave interval out, or give "" for time')
    if parses and time_name not in named:
        further.pop(time_name, None)
    elif rate and not parses:
        parses, time_name = rate.read(cells.copy(), table, shapes.counts, request)
    if wanted.time and not parses:
        raise ValueError(
            f'a row is a whole trip, so the time (column "{wanted.time}") must be a list with one for each point. If '
            "it is when the trip starts, give the option interval too"
        )
    owners[~(is_trip[owners] & has_position(points, None, where))] = -1
    if not (owners >= 0).any():
        raise NoTrajectories("it has no line with a point in it")
    space = space or space_of_shapes(points, owners, parses, where)
    owners[~has_position(points, space, where)] = -1

    columns = {"id": "/".join(header[i] for i in named_by) or "the row's number"}
    columns |= ({} if source is None else {"source": header[source]}) | ({"time": time_name} if parses else {})
    columns["geometry"] = header[column]
    fixes = Fixes(points, owners, names, space, IdScope.FEATURE if has_id else IdScope.LOCAL, columns, parses=parses)
    fixes.sources = None if source is None else _per_row(read_names(cells, table, [source]))
    unplaced = np.count_nonzero(np.repeat(is_trip, shapes.counts) & (owners < 0))
    fixes.left_out.update({NO_POSITION: int(unplaced), NO_LINE: int(np.count_nonzero(~is_trip & ~is_blank))})
    fixes.left_out[WRONG_LENGTH] = misfits
    fixes.is_written = is_written
    fixes.further = Further(further, owners_of(shapes.counts), named=named) if further else Further()
    return fixes


def _per_row(codes: Codes) -> list[str]:
    return [codes.texts[code] for code in codes.rows]


@dataclass(frozen=True)
class _Rate:
    """How the lines get times from an interval."""

    interval: Amount
    start: Clock | None
    gaps: list[int]  # the column that is true where points are missing

    @classmethod
    def of(cls, table: Table, request: Request, layout: KnownLayout) -> Self | None:
        interval, time, gaps = request.interval, request.wanted.time, []
        if layout.rate and (interval or time != ""):
            start, usual, missing = layout.rate
            time = table.header[among(table.header, {start})[0]] if time is None else time
            interval, gaps = interval or parse_duration("interval", usual), among(table.header, {missing})[:1]
        return cls(interval, find_start(table, time), gaps) if interval else None

    def uses(self) -> dict[int, Use]:
        uses: dict[int, Use] = dict.fromkeys(self.gaps, "codes")
        return uses | (self.start.uses() if self.start else {})

    def read(self, cells: Cells, table: Table, counts: Indices, request: Request) -> tuple[TimeParses, str]:
        """And where they are from."""
        rows = np.arange(len(counts), dtype=np.int32)
        starts = read_clock(cells, table, self.start, rows, request.first_in_dates) if self.start else {}
        # Times that nobody asked for must not make the reading fail.
        if not request.interval and not (len(starts) == 1 and second_of(*starts.values())):
            return {}, ""
        for times, gaps in itertools.product(starts.values(), self.gaps):
            times[as_codes(cells[gaps]).among(TRUE)] = unknown_like(times)
        name = " + ".join(table.header[i] for i in self.start.columns()) if self.start and starts else ""
        return times_at_interval(self.interval, starts, owners_of(counts), name), describe_interval(self.interval, name)


def _time_lists(column: pa.ChunkedArray, name: str, counts: Indices, request: Request) -> tuple[TimeParses, int]:
    """A time for each vertex, from a list in each row. And how many lists have another length, and are of no use."""
    times: list[object] = []
    misfits = 0
    try:
        for cell, count in zip(column.to_pylist(), counts, strict=True):
            parts = json.loads(cell) if isinstance(cell, str) and cell.startswith("[") else cell
            parts = parts if isinstance(parts, list) else []
            flat = [time for part in parts for time in (part if isinstance(part, list) else [part])]
            times += flat if len(flat) == count else [None] * count
            misfits += len(flat) not in (0, count)
        cells = pa.chunked_array([times], None if times else pa.null())
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise ValueError(f'column "{name}" must hold JSON lists of numbers or dates, or give "" for time') from None
    return read_times(cells, name, "", request.first_in_dates), misfits
