"""From a table to fixes, whether a row is a fix or a whole trip."""

from __future__ import annotations

import json
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit._space import WGS84, Space
from trajkit.io._cells import Codes, as_codes, as_text
from trajkit.io._columns import all_named, find_axes, find_clock, find_column, find_phase, names_position, one_of
from trajkit.io._coordinates import Points, has_position, in_range_of_degrees, look_like_degrees, read_axes
from trajkit.io._dates import read_clock, read_times
from trajkit.io._errors import NoTrajectories
from trajkit.io._fixes import NO_LINE, NO_POSITION, Fixes, Naming, owners_of
from trajkit.io._groups import Groups, IdColumns, group_rows, read_names
from trajkit.io._header import of_positions
from trajkit.io._hidden_id import check_for_hidden_id
from trajkit.io._request import Request
from trajkit.io._shapes import Shapes, read_shapes
from trajkit.io._spelled_dates import Readings
from trajkit.io._table import Cells, Table, Use

_TIME_LISTS = {"times", "coordtimes", "timestamps"}


def read_table(table: Table, request: Request) -> Fixes:
    header, wanted = table.header, request.wanted
    column = find_column(header, "geometry", wanted.geometry, ()) if wanted.geometry else None
    if wanted.geometry is None and not (wanted.x or wanted.y):
        column = one_of(header, table.shapes, "geometry")
    if column is None:
        if not (wanted.x or wanted.y or names_position(header, wanted)):
            raise NoTrajectories(f"it lacks {of_positions(wanted).sought}. It has {', '.join(header)}")
        return _fix_rows(table, request, None)
    shapes = read_shapes(table.load({column: "text"})[column], header[column])
    stated = table.crs if column in table.shapes else None
    space = request.space or (Space.named(crs) if (crs := stated or shapes.crs) is not None else None)
    if shapes.is_line.any() or not shapes.is_point.any():
        return _trip_rows(table, request, column, shapes, space)
    if space is None and names_position(header, wanted):
        return _fix_rows(table, request, None)
    points = np.full((len(shapes.counts), shapes.points.shape[1]), np.nan)
    points[shapes.counts > 0] = shapes.points
    return _fix_rows(table, request, (column, points, space))


def _fix_rows(table: Table, request: Request, given: tuple[int, Points, Space | None] | None) -> Fixes:
    """`given` is a column of points that has been read already."""
    header, wanted = table.header, request.wanted
    axes = None if given else find_axes(header, wanted)
    ids, clock = IdColumns.of(header, wanted.id), find_clock(header, wanted.time)
    phase = find_phase(header, wanted.split_on)
    uses: dict[int, Use] = ids.uses()
    if phase:
        uses[phase[0]] = "codes"
    if clock:
        use: Use = "times" if clock.date is None else "codes"
        uses |= dict.fromkeys(clock.columns(), use)
    if axes:
        if twice := set(axes.columns) & set(uses):
            raise ValueError(f'column "{header[twice.pop()]}" cannot be a coordinate and something else too')
        uses.update(dict.fromkeys(axes.columns, "numbers"))
        uses.update(dict.fromkeys(axes.hemispheres.values(), "codes"))
    cells = table.load(uses) if uses else {}
    phases = _phases(as_codes(cells[phase[0]]), phase[1]) if phase else None

    if axes:
        points, names = read_axes(cells, table, axes), [header[i] for i in axes.columns]
        stated = table.crs if not table.shapes else None
        space = request.space or (Space(WGS84) if axes.named_lonlat else stated and Space.named(stated))
        # `write` puts degrees beside projected coordinates, which a crs must not be applied to.
        if (
            axes.named_lonlat
            and space
            and space.converted
            and in_range_of_degrees(points, np.zeros(len(points), np.int32))
        ):
            raise ValueError(f'"{names[0]}" and "{names[1]}" are degrees, but crs is {space.name}; name x and y too')
    elif given:
        points, space, names = given[1], given[2], [header[given[0]]]
    pa.default_memory_pool().release_unused()
    where = " and ".join(f'"{name}"' for name in names[:2])
    placed = has_position(points, space, where)
    if not placed.any():
        raise NoTrajectories("no row has a position")
    groups = group_rows(cells, table, ids, placed)
    unplaced = _count_filled(np.flatnonzero(~placed), points, cells)
    readings = read_clock(cells, table, clock, placed, request.day_first) if clock else {}
    if groups is None:
        if wanted.id is None:
            check_for_hidden_id(table, {*uses, *table.shapes}, points, placed, readings)
        groups = Groups(np.where(placed, 0, -1).astype(np.int32), [""], Naming.LOCAL, is_log=wanted.id is None)
    if space is None and axes and look_like_degrees(points, groups.owners, readings):
        raise ValueError(f"{where} may be degrees; give the crs as lonlat or planar")
    space = space or (Space() if axes else _space_of_shapes(points, groups.owners, readings, where))

    columns = groups.columns | ({"time": " + ".join(header[i] for i in clock.columns())} if clock and readings else {})
    roles = ("lon", "lat", "z") if space.crs == WGS84 else "xyz"
    columns |= dict(zip(roles, names, strict=False)) if axes else {"geometry": names[0]}
    fixes = Fixes(points, groups.owners, groups.names, space, groups.naming, columns, groups.is_log, readings)
    fixes.sources, fixes.left_out = groups.sources, Counter({NO_POSITION: unplaced}) + groups.left_out
    if phase:
        fixes.phases, columns["split on"] = phases, header[phase[0]]
    return fixes


def _count_filled(rows: NDArray[np.int64], points: Points, cells: Cells) -> int:
    """How many of these rows are more than a spreadsheet's empty ones."""
    if not len(rows):
        return 0
    texts = (as_text(column.take(rows)) for column in cells.values())
    filled = [np.asarray(pc.not_equal(text, "")) for text in texts]
    return int(np.any([~np.isnan(points[rows]).all(axis=1), *filled], axis=0).sum())


def _phases(codes: Codes, value: str | None) -> Codes:
    """With a value to keep, all other rows get -1."""
    if value is None:
        return codes

    def meaning(text: str) -> str:
        word = text.strip().casefold().removesuffix(".0")
        return {"true": "1", "false": "0"}.get(word, word)

    kept = np.array([meaning(text) == meaning(value) for text in codes.texts])
    return Codes(np.where(kept, 0, -1).astype(np.int32)[codes.rows], [value])


def _trip_rows(table: Table, request: Request, column: int, shapes: Shapes, space: Space | None) -> Fixes:
    header, wanted = table.header, request.wanted
    if wanted.split_on:
        raise ValueError("split_on needs a row for each fix, and here a row is a whole trip")
    ids = IdColumns.of(header, wanted.id)
    levels = (ids.trips, ids.plain, ids.objects)
    best = next((one_of(header, level, "id") for level in levels if level), None) if ids.chosen is None else None
    named_by = ids.chosen if ids.chosen is not None else [best] if best is not None else all_named(header, {"name"})[:1]
    source = next((i for i in (*ids.sources, *ids.objects) if header[i].casefold() != "objectid"), None)
    time = find_column(header, "time", wanted.time, [_TIME_LISTS])
    cells = table.load(dict.fromkeys([i for i in (*named_by, source, time) if i is not None] or [column], "text"))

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
    readings = {} if time is None else _time_lists(cells[time], header[time], shapes.counts, request)
    owners[~(is_trip[owners] & has_position(points, None, where))] = -1
    if not (owners >= 0).any():
        raise NoTrajectories("it has no line with a point in it")
    space = space or _space_of_shapes(points, owners, readings, where)
    owners[~has_position(points, space, where)] = -1

    columns = {"id": "/".join(header[i] for i in named_by) or "the row's number"}
    columns |= {
        role: header[i] for role, i in (("source", source), ("time", time if readings else None)) if i is not None
    }
    columns["geometry"] = header[column]
    fixes = Fixes(points, owners, names, space, Naming.FEATURE if has_id else Naming.LOCAL, columns, False, readings)
    fixes.sources = None if source is None else _per_row(read_names(cells, table, [source]))
    unplaced = np.count_nonzero(np.repeat(is_trip, shapes.counts) & (owners < 0))
    fixes.left_out.update({NO_POSITION: int(unplaced), NO_LINE: int(np.count_nonzero(~is_trip & ~is_blank))})
    return fixes


def _per_row(codes: Codes) -> list[str]:
    return [codes.texts[code] for code in codes.rows]


def _time_lists(column: pa.ChunkedArray, name: str, counts: NDArray[np.int64], request: Request) -> Readings:
    """A time for each vertex, from a list in each row. A list of another length is of no use."""
    lists = column.to_pylist()
    if not pa.types.is_nested(column.type):
        lists = [json.loads(cell) if isinstance(cell, str) and cell.startswith("[") else None for cell in lists]
    times: list[object] = []
    for cell, count in zip(lists, counts, strict=True):
        flat = [time for part in cell or () for time in (part if isinstance(part, list) else [part])]
        times += flat if len(flat) == count else [None] * count
    readings = read_times(pa.chunked_array([times], None if times else pa.null()), name, "", request.day_first)
    if request.wanted.time and not readings:
        raise ValueError(f'a row is a whole trip, so the time (column "{name}") must be a list with one for each point')
    return readings


def _space_of_shapes(points: Points, owners: NDArray[np.int32], readings: Readings, where: str) -> Space:
    """Geometry has its longitude first by convention, so only the unit is in doubt."""
    if look_like_degrees(points, owners, readings):
        return Space(WGS84)
    if in_range_of_degrees(points, owners):
        raise ValueError(f"the coordinates in {where} may be degrees; give the crs as lonlat or planar")
    return Space()
