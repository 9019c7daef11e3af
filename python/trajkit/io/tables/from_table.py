"""Whether a row of a table is a fix or a whole trip."""

import re

import numpy as np

from trajkit.io.cells import as_codes
from trajkit.io.errors import NoTrajectories
from trajkit.io.fixes import Fixes
from trajkit.io.tables.clock_columns import find_clock
from trajkit.io.tables.columns import find_column, names_position, one_of, position_by_words
from trajkit.io.tables.fix_rows import read_fix_rows
from trajkit.io.tables.groups import IdColumns
from trajkit.io.tables.header import of_positions
from trajkit.io.tables.layouts import layout_of
from trajkit.io.tables.request import Request
from trajkit.io.tables.reshaping import with_pair_split, with_parts_stacked
from trajkit.io.tables.shapes import read_shapes
from trajkit.io.tables.table import Geometry, Table
from trajkit.io.tables.trip_rows import read_trip_rows
from trajkit.routes.geometry.space import Space


def read_table(table: Table, request: Request) -> Fixes:
    wanted, column = request.wanted, _shape_column(table, request)
    if column is None and not (wanted.x or wanted.y):
        table = with_parts_stacked(table) if names_position(table.header, wanted) else with_pair_split(table)
    header, layout = table.header, layout_of(table.header)
    if column is None:
        if not (wanted.x or wanted.y or names_position(header, wanted) or _names_track_by_words(table)):
            raise NoTrajectories(f"it lacks {of_positions(wanted).sought}. It has {', '.join(header)}")
        return read_fix_rows(table, request, None, layout)
    stated = table.spatial.columns.get(column, Geometry())
    if stated.is_area:
        raise NoTrajectories(f'column "{header[column]}" holds polygons, and areas are not trajectories')
    shapes = read_shapes(table.load({column: "text"})[column], header[column])
    crs = shapes.crs if stated.crs is None else stated.crs
    space = request.space or (None if crs is None else Space.named(crs))
    if shapes.is_line.any() or not shapes.is_point.any():
        return read_trip_rows(table, request, column, shapes, space, layout)
    if space is None and not wanted.geometry and names_position(header, wanted):
        return read_fix_rows(table, request, None, layout)
    points = np.full((len(shapes.counts), shapes.points.shape[1]), np.nan)
    points[shapes.counts > 0] = shapes.points
    return read_fix_rows(table, request, (column, points, space), layout)


def _names_track_by_words(table: Table) -> bool:
    """With no time and no id, "depot_lat" and "depot_lon" are those of places."""
    found, is_lonlat = position_by_words(table.header)
    ids = IdColumns.of(table.header, None)
    return bool(found and (not is_lonlat or ids.trips or ids.objects or _has_clock(table)))


def _has_clock(table: Table) -> bool:
    try:
        return find_clock(table, None) is not None
    except ValueError:
        # It has several.
        return True


def _shape_column(table: Table, request: Request) -> int | None:
    header, wanted = table.header, request.wanted
    if wanted.geometry is not None or wanted.x or wanted.y:
        return find_column(header, "geometry", wanted.geometry or "", ())
    if table.spatial.primary is not None or not table.shapes or not names_position(header, wanted):
        return one_of(header, table.shapes, "geometry")
    # It has both. Either lon and lat are where each trip starts, or the line is the road that a fix is on.
    lines = [i for i in table.shapes if not re.match(r"(?i)(srid=\d+;)?point", table.examples()[i])]
    ids = IdColumns.of(header, wanted.id)
    named_by = [*(ids.chosen or []), *ids.trips, *ids.objects, *ids.plain][:1]
    cells = table.load(dict.fromkeys([*lines, *named_by], "text")) if lines else {}

    def mostly_differ(i: int) -> bool:
        return len(set(as_codes(cells[i]).texts) - {""}) > len(cells[i]) / 2

    lines = list(filter(mostly_differ, lines))
    if lines and not all(map(mostly_differ, named_by)):
        raise ValueError(
            f'a row may be a fix, or a trip along "{header[lines[0]]}"; give the options x and y, or geometry'
        )
    return one_of(header, lines, "geometry")
