"""From a table with a row for each fix to trajectories."""

from __future__ import annotations

import warnings
from dataclasses import astuple, dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit._times import Times
from trajkit._trajectories import Trajectories
from trajkit.io._cells import is_time_of_day, to_floats, to_times, without_blanks
from trajkit.io._columns import Columns, Wanted, find_columns
from trajkit.io._csv import Layout, find_layout, load_columns
from trajkit.io._spreadsheet import unguard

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
        id, x, y, time: Column names, where the usual ones do not settle it. "" for `id` makes the
            file one trajectory, and for `time` keeps the order of the rows.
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
    if not path.is_file():
        raise FileNotFoundError(f"{path}: there is no such file")
    try:
        return _read(path, wanted, None if crs is None else _IS_LONLAT[crs.lower()], day_first, encoding)
    except (ValueError, LookupError) as error:
        raise ValueError(f"{path}: {error}") from None
    except OSError as error:
        raise OSError(f"{path}: {error}") from None


def _read(path: Path, wanted: Wanted, lonlat: bool | None, day_first: bool | None, encoding: str) -> Reading:
    layout = find_layout(path, wanted, encoding)
    header, columns = layout.header, find_columns(layout.header, wanted)
    cells = load_columns(path, layout, {i for i in astuple(columns)[:-1] if i is not None}, encoding)
    notes: list[str] = []

    degrees = columns.named_lonlat if lonlat is None else lonlat
    axes = [i for i in (columns.x, columns.y, columns.z) if i is not None]
    points = np.column_stack([to_floats(without_blanks(cells[i]), header[i], layout.separator) for i in axes])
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

    if columns.id is None:
        names, groups = [path.name.split(".")[0]], np.zeros(len(points), dtype=np.int64)
    else:
        names, groups = _group(cells[columns.id], header[columns.id], named_by_user=wanted.id is not None)
    order, times = _order(groups, _readings(cells, layout, columns, day_first), notes)
    offsets = np.concatenate([[0], np.cumsum(np.bincount(groups))])
    trips = Trajectories._from_flat(points[order], offsets, np.array(names, dtype=object), times, degrees, False, None)
    roles = ("id", "time", *(("lon", "lat") if degrees else ("x", "y")), "z")
    used = zip(roles, (columns.id, columns.time, columns.x, columns.y, columns.z), strict=True)
    return Reading(trips, {role: header[i] for role, i in used if i is not None}, notes)


def _may_be_degrees(points: NDArray[np.float64]) -> bool:
    """In range, and within a few degrees of a place well away from 0, 0: a town, not a drawing."""
    plane = points[:, :2]
    if not (np.abs(plane) <= (360, 90)).all() or (plane == np.rint(plane)).all():
        return False
    extent = np.ptp(plane, axis=0).max()
    return bool(extent < 5 and np.abs(plane).max() > 3 * extent)


def _group(cells: pa.Array, name: str, named_by_user: bool) -> tuple[list[str], NDArray[np.int64]]:
    """The ids in order of appearance, and the number of each row's."""
    if blank := pc.sum(pc.equal(cells, "")).as_py():
        raise ValueError(f'column "{name}" is blank in {blank:,} of the rows that have a position')
    encoded = cells.dictionary_encode()
    if len(encoded.dictionary) == len(cells) > 1 and not named_by_user:
        raise ValueError(
            f'column "{name}" differs in every row, so it cannot name trajectories. Choose another with the '
            'option id, or give "" there if the file is one trajectory'
        )
    return [unguard(text) for text in encoded.dictionary.to_pylist()], encoded.indices.to_numpy().astype(np.int64)


def _readings(cells: dict[int, pa.Array], layout: Layout, columns: Columns, day_first: bool | None) -> list[Times]:
    if columns.time is None:
        return []
    name, texts = layout.header[columns.time], without_blanks(cells[columns.time])
    if texts.null_count:
        raise ValueError(
            f'column "{name}" is blank in {texts.null_count:,} of the rows that have a position; '
            'give "" for the option time to keep the order of the rows'
        )
    if columns.date is not None and is_time_of_day(texts):
        texts = pc.binary_join_element_wise(cells[columns.date], texts, pa.scalar(" ", texts.type))
    return to_times(texts, name, layout.separator, day_first)


def _order(
    groups: NDArray[np.int64], readings: list[Times], notes: list[str]
) -> tuple[NDArray[np.int64], Times | None]:
    """The rows by trajectory and then by time, stably, and their times in that order."""
    if not readings:
        return np.argsort(groups, kind="stable"), None
    orders = [np.lexsort((times, groups)) for times in readings]
    if len(readings) > 1:
        if not np.array_equal(orders[0], orders[1]):
            raise ValueError(
                "its dates could have the day or the month first, and the order of fixes depends on it; "
                "say which with day_first (--day-first or --month-first)"
            )
        day_first = bool(np.ptp(readings[1]) < np.ptp(readings[0]))
        notes.append(
            f"took the {'day' if day_first else 'month'} to come first in dates; the order of fixes is the same "
            "either way, and day_first (--day-first or --month-first) settles it"
        )
        return orders[0], readings[day_first][orders[0]]
    return orders[0], readings[0][orders[0]]
