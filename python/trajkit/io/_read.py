"""From a table with a row for each fix to trajectories."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit._times import Times
from trajkit._trajectories import Trajectories
from trajkit.io._cells import to_floats, without_blanks
from trajkit.io._columns import Columns, Wanted, find_columns
from trajkit.io._csv import Layout, find_layout, load_columns
from trajkit.io._dates import Readings, to_times, with_dates
from trajkit.io._errors import naming_errors
from trajkit.io._groups import group_rows

_IS_LONLAT = {"lonlat": True, "epsg:4326": True, "wgs84": True, "planar": False}
# What AIS sends when it has no position.
_AIS_NO_LONGITUDE, _AIS_NO_LATITUDE = 181, 91


@dataclass(frozen=True)
class Reading:
    trajectories: Trajectories
    columns: dict[str, str]  # the column that was used for each role
    notes: list[str]  # what was left out or assumed


def read(
    path: str | PathLike[str],
    *,
    id: str | None = None,
    x: str | None = None,
    y: str | None = None,
    time: str | None = None,
    crs: str | None = None,
    day_first: bool | None = None,
    encoding: str = "utf-8",
) -> Trajectories:
    """Reads a CSV file, plain or gzipped, with a row for each fix.

    Trajectories come in the order of their first rows, with their fixes in time order and their ids
    as text. Rows with no position are left out, with a warning that counts them.

    Args:
        id, x, y, time: Column names, where the usual ones do not settle it. `id` may join several,
            as "user,trip". "" for `id` makes the file one trajectory, and for `time` keeps the order of the rows.
        crs: "lonlat" (WGS84 degrees) or "planar", where the column names do not say.
        day_first: Whether 03/04/2021 is in April, where the file itself does not show it.
        encoding: The file's text encoding.
    """
    reading = read_table(Path(path), Wanted(id, x, y, time), crs, day_first, encoding)
    for note in reading.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return reading.trajectories


def read_table(path: Path, wanted: Wanted, crs: str | None, day_first: bool | None, encoding: str) -> Reading:
    if crs is not None and str(crs).lower() not in _IS_LONLAT:
        raise ValueError(f'crs is "{crs}"; it must be "lonlat" or "planar". Convert other systems with pyproj')
    with naming_errors(path):
        return _read(path, wanted, None if crs is None else _IS_LONLAT[crs.lower()], day_first, encoding)


def _read(path: Path, wanted: Wanted, lonlat: bool | None, day_first: bool | None, encoding: str) -> Reading:
    layout = find_layout(path, wanted, encoding)
    header, columns = layout.header, find_columns(layout.header, wanted)
    cells = load_columns(path, layout, columns.used(), encoding)
    notes: list[str] = []

    degrees = columns.named_lonlat if lonlat is None else lonlat
    axes = [i for i in (columns.x, columns.y, columns.z) if i is not None]
    points = np.column_stack([to_floats(without_blanks(cells[i]), header[i], layout.separator) for i in axes])
    for axis, (column, negative) in enumerate(((columns.east_west, "W"), (columns.north_south, "S"))):
        if degrees and column is not None:
            flip = pc.starts_with(cells[column], negative, ignore_case=True).to_numpy(zero_copy_only=False)
            points[flip, axis] = -np.abs(points[flip, axis])
    placed = ~np.isnan(points).any(axis=1)
    if degrees:
        placed &= (points[:, 0] != _AIS_NO_LONGITUDE) | (points[:, 1] != _AIS_NO_LATITUDE)
    filled = np.any([pc.not_equal(column, "").to_numpy(zero_copy_only=False) for column in cells.values()], axis=0)
    if not placed.any():
        raise ValueError("no row has a position")
    if unplaced := np.count_nonzero(filled & ~placed):
        notes.append(f"left out {unplaced:,} of {np.count_nonzero(filled):,} rows, which have no position")
    points = points[placed]
    cells = {i: column.filter(placed) for i, column in cells.items()}
    if lonlat is None and not degrees and _may_be_degrees(points):
        raise ValueError(
            f'"{header[columns.x]}" and "{header[columns.y]}" may be degrees; give the crs as lonlat or planar'
        )

    names, groups = [path.name.split(".")[0]], np.zeros(len(points), dtype=np.int64)
    if columns.ids:
        names, groups = group_rows(cells, header, columns, chosen=wanted.id is not None)
    order, times = _order(groups, _readings(cells, layout, columns, day_first), notes)
    offsets = np.concatenate([[0], np.cumsum(np.bincount(groups))])
    trips = Trajectories._from_flat(points[order], offsets, np.array(names, dtype=object), times, degrees, False, None)
    used = {"id": columns.ids, "time": [] if columns.time is None else [columns.time]}
    used |= {role: [i] for role, i in zip(("lon", "lat", "z") if degrees else "xyz", axes, strict=False)}
    return Reading(trips, {role: "/".join(header[i] for i in found) for role, found in used.items() if found}, notes)


def _may_be_degrees(points: NDArray[np.float64]) -> bool:
    """In range, and within a few degrees of a place well away from 0, 0: a town, not a drawing."""
    plane = points[:, :2]
    if not (np.abs(plane) <= (360, 90)).all() or (plane == np.rint(plane)).all():
        return False
    extent = np.ptp(plane, axis=0).max()
    return bool(extent < 5 and np.abs(plane).max() > 3 * extent)


def _readings(cells: dict[int, pa.Array], layout: Layout, columns: Columns, day_first: bool | None) -> Readings:
    if columns.time is None:
        return {}
    name, texts = layout.header[columns.time], without_blanks(cells[columns.time])
    if columns.date is not None:
        texts = with_dates(texts, without_blanks(cells[columns.date]), (name, layout.header[columns.date]))
    if texts.null_count:
        raise ValueError(
            f'the time (column "{name}") or its date is blank in {texts.null_count:,} of the rows that have a '
            'position; give "" for the option time to keep the order of the rows'
        )
    return to_times(texts, name, layout.separator, day_first)


def _order(groups: NDArray[np.int64], readings: Readings, notes: list[str]) -> tuple[NDArray[np.int64], Times | None]:
    """The rows by trajectory and then by time, stably, and their times in that order."""
    if not readings:
        return np.argsort(groups, kind="stable"), None
    order, *others = (np.lexsort((times, groups)) for times in readings.values())
    advice = "day_first (--day-first or --month-first) settles it" + (
        ", as does a year of four digits" if "year" in readings else ""
    )
    if not all(np.array_equal(order, other) for other in others):
        choices = " or the ".join(readings)
        raise ValueError(f"its dates could have the {choices} first, and the order of fixes depends on it; {advice}")
    first = min(readings, key=lambda part: np.ptp(readings[part]))
    if others:
        notes.append(f"took the {first} to come first in dates, which leaves the order of fixes the same; {advice}")
    return order, readings[first][order]
