"""Positions from the columns of a table: their numbers, what they mean, and which are none."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit import _core
from trajkit.io.cells import all_match, as_codes, as_text, fill, is_number, to_floats, without_blanks
from trajkit.io.fixes import TimeParses
from trajkit.io.tables.columns import Axes
from trajkit.io.tables.table import Cells, Table
from trajkit.io.tables.words import plain_name
from trajkit.routes.geometry.space import WGS84, Space
from trajkit.routes.geometry.times import second_of, to_numbers

Points = NDArray[np.float64]

# FIT's unit of angles, in degrees. Some exports convert it, and keep the names.
SEMICIRCLE, _OF_FIT = 180 / 2**31, re.compile("position(lat|long)(semicircles)?$")
# What AIS sends when it has no position.
_AIS_NO_LONGITUDE, _AIS_NO_LATITUDE = 181, 91
# Up to this share of rows off the globe are damaged. More than that are swapped, or not degrees.
_DAMAGED_SHARE = 0.01
# Read as degrees, the rows of a flight are under 350 m/s and 2 km apart. Pixels and metres are far more.
_DEGREES_A_SECOND, _DEGREES_A_ROW = 0.003, 0.02
# In degrees. Nearly all within that of 0, 0 is open sea.
_OPEN_SEA_DEGREES = 5
# A segment of a drawn line is up to this many times the mean of the others.
_MAX_SEGMENT_RATIO = 3
_METRES_A_DEGREE = _core.degree_of_latitude(45)
# Some receivers round their way to just beside 0, 0.
_ZERO_METRES = 2
# Rows that stand for unseen points are at least so many, and so many usual steps from their neighbours.
_MIN_PLACEHOLDERS, _PLACEHOLDER_STEP_RATIO = 3, 5
_SAMPLE = 200_000
_ANGLE = (
    r"^(?P<before>[NSEW]?) ?(?P<sign>-?)(?P<degrees>\d+(?:\.\d*)?) ?°? ?"
    r"(?:(?P<minutes>\d+(?:\.\d*)?) ?['\x{2032}] ?(?:(?P<seconds>\d+(?:\.\d*)?) ?(?:\"|''|\x{2033}))?)?"
    r" ?(?P<after>[NSEW]?)$"
)


def read_axes(cells: Cells, table: Table, axes: Axes) -> Points:
    """Takes its columns out of `cells`. NaN where there is no number."""
    points = np.empty((len(cells[axes.columns[0]]), len(axes.columns)))
    for axis, i in enumerate(axes.columns):
        column, name = cells.pop(i), table.header[i]
        if is_number(column):
            fill(points[:, axis], column)
        elif (marked := _with_suffix(column, "EW" if axis == 0 else "NS")) is not None:
            fill(points[:, axis], marked)
        else:
            text = without_blanks(as_text(column), name)
            angles = _angles(text, name, "EW" if axis == 0 else "NS")
            points[:, axis] = to_floats(text, name, table.separator) if angles is None else angles
        if plain_name(name).endswith("e7"):
            points[:, axis] /= 1e7
        elif _OF_FIT.search(plain_name(name)) and (np.abs(points[:, axis]) > 360).mean() > _DAMAGED_SHARE:
            points[:, axis] *= SEMICIRCLE
        if axes.named_lonlat and re.search(rf"(?i)[(\[°] ?({'w|west' if axis == 0 else 's|south'})[)\]]", name):
            points[:, axis] *= 1 if (points[:, axis] < 0).any() else -1
    # TrackMate gives flat films a z of 0.
    if axes.by_words and not np.nan_to_num(points[:, 2:]).any():
        points = np.ascontiguousarray(points[:, :2])
    for axis, i in axes.hemispheres.items():
        letters = as_codes(cells.pop(i))
        flip = np.array([text[:1].upper() == "WS"[axis] for text in letters.texts], dtype=bool)[letters.rows]
        points[flip, axis] = -np.abs(points[flip, axis])
    return points


def _with_suffix(cells: pa.ChunkedArray, letters: str) -> pa.ChunkedArray | None:
    """If all are like 49.07N, as loggers write them, they need no regular expression."""
    if cells.type != pa.large_string() or not all_match(cells[:1], rf"^[\d.]+[{letters}]$"):
        return None

    def signed(chunk: pa.Array) -> pa.Array:
        is_positive, is_negative = (pc.ends_with(chunk, letter) for letter in letters)
        sizes = pc.binary_slice(chunk.cast(pa.large_binary()), 0, -1).cast(pa.float64())
        if pc.or_(is_positive, is_negative).false_count or pc.less(sizes, 0).true_count:
            raise pa.ArrowInvalid
        return pc.if_else(is_negative, pc.negate(sizes), sizes)

    with ThreadPoolExecutor(pa.cpu_count()) as pool, suppress(pa.ArrowInvalid):
        return pa.chunked_array(pool.map(signed, cells.chunks))
    return None


def _angles(cells: pa.Array, name: str, letters: str) -> Points | None:
    """From 49.07N, N 49.07 or 49°04'24"N, if that is how they are written."""
    if not pc.any(pc.match_substring_regex(cells.drop_null()[:1000], r"(?i)°|^[NSEW]|[NSEW]$")).as_py():
        return None
    cells = pc.replace_substring(pc.utf8_upper(cells), ",", ".")
    if not all_match(cells, _ANGLE):
        return None
    parts = pc.extract_regex(cells, _ANGLE)
    before, sign, *sizes, after = parts.flatten()
    marks = pc.binary_join_element_wise(before, after, sign, pa.scalar("", sign.type))
    if not all_match(marks, f"^[{letters}]?-?$"):
        raise ValueError(
            f'column "{name}" must be marked {" or ".join(letters)}; x is the longitude and y the latitude'
        )
    degrees, minutes, seconds = (np.asarray(pc.utf8_lpad(size, 1, "0").cast(pa.float64())) for size in sizes)
    negative = np.asarray(pc.match_substring_regex(marks, "[WS-]").fill_null(False))
    return np.asarray(np.where(negative, -1, 1) * (degrees + minutes / 60 + seconds / 3600))


def has_position(points: Points, space: Space | None, names: str) -> NDArray[np.bool_]:
    x, y, *z = points.T
    z = [] if space is None or space.on_earth else z
    if space is None or not space.in_degrees:
        return np.asarray(np.isfinite(x) & np.isfinite(y) & (np.isfinite(z[0]) if z else True))
    placed = (x >= -180) & (x <= 180) & (y >= -90) & (y <= 90)
    others = np.flatnonzero(~placed)
    x, y = x[others], y[others]
    meant = np.isfinite(x) & np.isfinite(y) & (y != _AIS_NO_LATITUDE)
    # 181 is a place where longitudes run from 0 to 360.
    meant &= (x != _AIS_NO_LONGITUDE) | bool((meant & (x > 180) & (x != _AIS_NO_LONGITUDE)).any())
    on_globe = (np.abs(x) <= 360) & (np.abs(y) <= 90)
    off = np.flatnonzero(meant & ~on_globe)
    if len(off) > max(_DAMAGED_SHARE * len(points), 1 if placed.any() else 0):
        raise ValueError(
            f"{len(off):,} of the {len(points):,} positions in {names} are no longitude and latitude, such as "
            f"({x[off[0]]:.10g}, {y[off[0]]:.10g}). If the two are swapped, correct them; if they are not degrees, "
            "give the crs"
        )
    placed[others] = meant & on_globe
    return np.asarray(placed)


def metre_of(space: Space) -> float:
    """Roughly, in the unit of a system on the Earth."""
    return 1 / _METRES_A_DEGREE if space.in_degrees else 1


def unset_rows(points: Points, owners: NDArray[np.int32], space: Space, *, is_timed: bool) -> NDArray[np.int64]:
    """A receiver with no signal gives 0, 0. It is a place only if other fixes of its trajectory are near."""
    if not space.on_earth:
        return np.empty(0, np.int64)
    zero = _ZERO_METRES * metre_of(space)
    zeros = np.flatnonzero((points[:, 0] < zero) & (points[:, 0] > -zero))
    zeros = zeros[(np.abs(points[zeros, 1]) < zero) & (owners[zeros] >= 0)]
    if not len(zeros):
        return np.asarray(zeros)
    away = np.abs(points[:, :2]).max(axis=1)
    rows = np.flatnonzero((owners >= 0) & (away >= zero))
    nearest, farthest = np.full(owners.max() + 1, np.inf), np.zeros(owners.max() + 1)
    np.minimum.at(nearest, owners[rows], away[rows])
    np.maximum.at(farthest, owners[rows], away[rows])
    counts = np.bincount(owners[rows], minlength=len(nearest))
    # A trajectory that has nothing else goes by the others.
    nearest[counts == 0] = nearest.min() if len(rows) else 0
    is_place = nearest < _OPEN_SEA_DEGREES * _METRES_A_DEGREE * metre_of(space)
    if not is_timed:
        # A drawn line may have long segments, and start there.
        is_place |= (counts == 1) | (
            (counts > 1) & (nearest * (counts - 1) <= _MAX_SEGMENT_RATIO * (farthest - nearest))
        )
    return np.asarray(zeros[~is_place[owners[zeros]]])


def placeholder_rows(points: Points, owners: NDArray[np.int32]) -> NDArray[np.int64]:
    """A tracker that loses a point gives 0, 0 or -1, -1, where a track that does pass the corner leads up to it."""
    is_mark = (points[:, 0] == points[:, 1]) & (points[:, 0] <= 0) & (owners >= 0)
    if np.count_nonzero(is_mark) < _MIN_PLACEHOLDERS:
        return np.empty(0, np.int64)
    rows = np.flatnonzero(owners >= 0)
    rows = rows[np.argsort(owners[rows], kind="stable")]
    steps, marks = np.linalg.norm(np.diff(points[rows], axis=0), axis=1), is_mark[rows]
    goes_on = np.diff(owners[rows]) == 0
    leaps, usual = steps[goes_on & (marks[1:] != marks[:-1])], steps[goes_on & ~marks[1:] & ~marks[:-1]]
    is_unseen = len(leaps) and len(usual) and np.median(leaps) > _PLACEHOLDER_STEP_RATIO * np.median(usual)
    return np.flatnonzero(is_mark & bool(is_unseen))


def in_range_of_degrees(points: Points, owners: NDArray[np.int32]) -> bool:
    stride = len(points) // _SAMPLE + 1
    plane = points[::stride, :2][owners[::stride] >= 0]
    outside = ~(np.abs(plane) <= (360, _AIS_NO_LATITUDE)).all(axis=1)
    return bool(len(plane) and outside.mean() <= _DAMAGED_SHARE)


def look_like_degrees(points: Points, owners: NDArray[np.int32], parses: TimeParses) -> bool:
    """In range, and either a town well away from 0, 0, or moving as slowly as things on the Earth do."""
    if not in_range_of_degrees(points, owners):
        return False
    rows = np.flatnonzero(owners >= 0)[:_SAMPLE]
    rows = rows[np.argsort(owners[rows], kind="stable")]
    plane = points[rows, :2]
    if (plane == np.rint(plane)).all():
        return False
    low, high = np.quantile(plane, [_DAMAGED_SHARE, 1 - _DAMAGED_SHARE], axis=0, method="nearest")
    extent, reach = (high - low).max(), np.abs([low, high]).max()
    if extent < 5 and reach > 3 * extent:
        return True
    steps = np.linalg.norm(np.diff(plane, axis=0), axis=1)
    moves = (np.diff(owners[rows]) == 0) & (steps > 0)
    times = next((times[rows] for times in parses.values()), None)
    if times is not None and (second := second_of(times)):
        durations = np.abs(np.diff(to_numbers(times))) / second
        if (timed := moves & (durations > 0)).any():
            return bool(np.median(steps[timed] / durations[timed]) < _DEGREES_A_SECOND)
    return bool(moves.any() and reach > 2 * _OPEN_SEA_DEGREES and np.median(steps[moves]) < _DEGREES_A_ROW)


def space_of_shapes(points: Points, owners: NDArray[np.int32], parses: TimeParses, where: str) -> Space:
    """Geometry has its longitude first by convention, so only the unit is in doubt."""
    if look_like_degrees(points, owners, parses):
        return Space(WGS84)
    if in_range_of_degrees(points, owners):
        raise ValueError(f"the coordinates in {where} may be degrees; give the crs as lonlat or planar")
    return Space()
