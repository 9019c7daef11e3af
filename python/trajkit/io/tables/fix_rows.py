"""A table with a row for each fix."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit.io.cells import Codes, as_codes, as_text
from trajkit.io.errors import NoTrajectories
from trajkit.io.fixes import NO_POSITION, UNAMBIGUOUS, Fixes, IdLevel, IdScope
from trajkit.io.further import Further
from trajkit.io.tables.clock_columns import find_clock, find_start
from trajkit.io.tables.columns import MEASURED, among, find_axes, find_phase
from trajkit.io.tables.coordinates import (
    Points,
    has_position,
    in_range_of_degrees,
    look_like_degrees,
    placeholder_rows,
    read_axes,
    space_of_shapes,
)
from trajkit.io.tables.dates import read_clock
from trajkit.io.tables.further_columns import changing_columns, filled_down, further_names, load_with_further
from trajkit.io.tables.groups import IdColumns, group_rows
from trajkit.io.tables.headings import is_heading
from trajkit.io.tables.interleaving import separate_objects
from trajkit.io.tables.interval import describe_interval, start_of_each, times_at_interval
from trajkit.io.tables.layouts import KnownLayout
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import Cells, Table, Use, plain
from trajkit.io.tables.words import plain_name
from trajkit.routes.geometry.space import WGS84, Space

_FLAGGED = "row[s] that the file marks as not to be used"
# A tracker follows a few points over the top or the left edge.
_OFF_IMAGE_SHARE = 0.1
_Given = tuple[int, Points, Space | None]


def read_fix_rows(table: Table, request: Request, given: _Given | None, layout: KnownLayout) -> Fixes:
    """`given` is a column of points that has been read already."""
    header, wanted, interval = table.header, request.wanted, request.interval
    axes = None if given else find_axes(header, wanted)
    ids, clock = IdColumns.of(header, wanted.id), (find_start if interval else find_clock)(table, wanted.time)
    phase = find_phase(header, wanted.split_on)
    uses: dict[int, Use] = ids.uses()
    if phase:
        uses[phase[0]] = "codes"
    if clock:
        uses |= clock.uses()
    if axes:
        if twice := set(axes.columns) & set(uses):
            raise ValueError(f'column "{header[twice.pop()]}" cannot be a coordinate and something else too')
        axes = replace(axes, hemispheres={axis: i for axis, i in axes.hemispheres.items() if i not in uses})
        for i in (*axes.columns, *axes.hemispheres.values()):
            uses[i] = "numbers" if i in axes.columns else "codes"
    flags = [i for i in among(header, set(layout.flags)) if i not in uses and (not given or i != given[0])]
    uses |= dict.fromkeys(flags, "codes")
    # Of several columns that may be the id, all but one are further columns.
    taken = {*uses, *table.shapes, *(given[:1] if given else ())} - {*(phase[:1] if phase else ())}
    taken -= set(ids.uses()) if len(ids.uses()) > 1 or ids.lesser else set()
    taken |= {i for i, name in enumerate(header) if MEASURED.fullmatch(plain_name(name))}
    further, named = further_names(header, request.keep, taken)
    has_optional = any(i not in uses and name not in named for i, name in further.items())
    sample = _read_sample(table, request, given, layout) if has_optional else None
    changing = changing_columns(sample) - named if sample else set()
    skipped = {i: name for i, name in further.items() if name in changing}
    cells, loaded = load_with_further(table, uses, {i: further[i] for i in further if i not in skipped}, named)
    phases = _phases(as_codes(cells[phase[0]]), phase[1]) if phase else None

    if axes:
        points, names = read_axes(cells, table, axes), [header[i] for i in axes.columns]
        names = names[: points.shape[1]]
        stated = table.spatial.crs
        space = request.space or (Space(WGS84) if axes.named_lonlat else stated and Space.named(stated))
        # `write` puts degrees beside projected coordinates, which a crs must not be applied to.
        projected = space if space and space.converted and not space.in_degrees else None
        if axes.named_lonlat and projected and in_range_of_degrees(points, np.zeros(len(points), np.int32)):
            raise ValueError(
                f'"{names[0]}" and "{names[1]}" are degrees, but crs is {projected.name}; leave it out, or name the '
                "columns that are in it with the options x and y"
            )
    elif given:
        points, space, names = given[1], given[2], [header[given[0]]]
    pa.default_memory_pool().release_unused()
    where = " and ".join(f'"{name}"' for name in names[:2])
    placed = has_position(points, space, where)
    if space is None and points.shape[1] == 3:
        placed &= np.isfinite(points[:, 2])
    if not placed.any():
        raise NoTrajectories("no row has a position")
    headings = {i for i in ids.trips if is_heading(header[i], cells[i], points)}
    ids = replace(ids, trips=[i for i in ids.trips if i not in headings])
    id_cells = {i: _without_title(cells[i], header[i], placed) for i in ids.uses() if i in cells}
    fixes = Fixes(points, np.zeros(len(points), np.int32), [""], space or Space(), IdScope.LOCAL, {})
    fixes.id_level, fixes.phases = IdLevel.LOG if wanted.id is None else IdLevel.WHOLE, phases
    group_rows(fixes, id_cells, table, ids, placed)
    # A fix that is left out has taken its interval all the same.
    grouped = fixes.owners.copy() if interval and "id" in fixes.columns else None
    fixes.owners[~placed] = -1
    unplaced = _count_filled(np.flatnonzero(~placed), points, cells)
    _leave_out_flagged(fixes, [as_codes(cells.pop(i)).among(layout.flags[plain_name(header[i])]) for i in flags])
    parses = read_clock(cells, table, clock, fixes.owners, request.first_in_dates) if clock else {}
    parses = {UNAMBIGUOUS: parses[first]} if (first := layout.first_in_dates) and first in parses else parses
    fixes.parses, first_id = {} if interval else parses, fixes.columns.get("id")
    if layout.pixels and not (space and space.on_earth):
        unseen = placeholder_rows(points, fixes.owners)
        fixes.owners[unseen] = -1
        unplaced += len(unseen)
    if wanted.id != "":
        used = {*uses, *table.shapes} - headings - set(ids.lesser)
        separate_objects(fixes, table, used, is_chosen=bool(wanted.id), keep_jumps=request.keep_jumps)
    columns, time = fixes.columns, ""
    if clock and parses:
        is_dated = next(iter(parses.values())).dtype.kind == "M"
        time = " + ".join(header[i] for i in (clock.columns() if is_dated else [clock.time]))
    if interval:
        starts = start_of_each(parses, fixes.owners, fixes.names, time)
        counted = grouped if grouped is not None and columns["id"] == first_id else fixes.owners
        fixes.parses, time = times_at_interval(interval, starts, counted, time), describe_interval(interval, time)
    if space is None and axes:
        if look_like_degrees(points, fixes.owners, fixes.parses):
            raise ValueError(f"{where} may be degrees; give the crs as lonlat or planar")
        space = Space(pixels=layout.pixels and _fit_an_image(points[fixes.owners >= 0]))
    fixes.space = space or space_of_shapes(points, fixes.owners, fixes.parses, where)

    columns |= {"time": time} if time else {"order": "of the rows"}
    roles = ("lon", "lat", "z") if fixes.space.crs == WGS84 else "xyz"
    columns |= dict(zip(roles, names, strict=False)) if axes else {"geometry": names[0]}
    if phase:
        columns["split on"] = header[phase[0]]
    fixes.left_out = Counter({NO_POSITION: unplaced}) + fixes.left_out
    if sample and sample.columns.get("id") != columns.get("id"):
        # The sample took the fixes of several objects for those of one.
        loaded, changing = loaded | load_with_further(table, {}, skipped, named)[1], set()
    kept = [name for name in further.values() if name in loaded and (name in named or name != columns.get("id"))]
    found = {name: filled_down(loaded[name], fixes) if fixes.is_filled_down else loaded[name] for name in kept}
    fixes.further = Further(found, None, changing, named)
    return fixes


def _read_sample(table: Table, request: Request, given: _Given | None, layout: KnownLayout) -> Fixes | None:
    """The first rows of a large table. What is wrong with them is left for the reading of all to report."""
    with suppress(Exception):
        if load := table.sample():
            if given:
                given = given[0], given[1][: len(load({given[0]: "text"})[given[0]])].copy(), given[2]
            return read_fix_rows(replace(table, load=load, sample=lambda: None), request, given, layout)
    return None


def _leave_out_flagged(fixes: Fixes, flags: list[NDArray[np.bool_]]) -> None:
    """A flag that is on every row means nothing."""
    for flagged in flags:
        used = fixes.owners >= 0
        if not (flagged | ~used).all():
            fixes.left_out[_FLAGGED] += int(np.count_nonzero(flagged & used))
            fixes.owners[flagged] = -1
    if fixes.left_out[_FLAGGED]:
        # A trajectory that is flagged throughout is not an empty one.
        for owner in np.flatnonzero(np.bincount(fixes.owners + 1, minlength=len(fixes.names) + 1)[1:] == 0):
            fixes.names[owner] = ""


def _fit_an_image(points: Points) -> bool:
    """Tracks in metres have frames too, but lie all about their origin."""
    return points.shape[1] == 2 and bool((points < 0).any(axis=1).mean() <= _OFF_IMAGE_SHARE)


def _count_filled(rows: NDArray[np.int64], points: Points, cells: Cells) -> int:
    """How many of these rows are more than a spreadsheet's empty ones."""
    if not len(rows):
        return 0
    texts = (as_text(column.take(rows)) for column in cells.values())
    filled = [np.asarray(pc.not_equal(text, "")) for text in texts]
    return int(np.any([~np.isnan(points[rows]).all(axis=1), *filled], axis=0).sum())


def _without_title(ids: pa.ChunkedArray, title: str, placed: NDArray[np.bool_]) -> pa.ChunkedArray:
    """A repeated header has no position, and names nothing. With a position, the title is an id like any other."""
    if placed.all():
        return ids
    is_title = ~placed
    is_title[~placed] = pc.equal(as_text(ids.filter(~placed)), title).to_numpy(zero_copy_only=False)
    return pc.if_else(is_title, None, plain(ids)) if is_title.any() else ids


def _phases(codes: Codes, value: str | None) -> Codes:
    """With a value to keep, all other rows get -1."""
    if value is None:
        return codes

    def meaning(text: str) -> str:
        word = text.strip().casefold().removesuffix(".0")
        return {"true": "1", "false": "0"}.get(word, word)

    kept = np.array([meaning(text) == meaning(value) for text in codes.texts])
    return Codes(np.where(kept, 0, -1).astype(np.int32)[codes.rows], [value])
