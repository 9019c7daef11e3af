"""Shapely's geometries from WKT, WKB and GeoJSON, where GEOS alone would refuse too much or too little."""

import re
import struct
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from numpy.typing import NDArray

Geometries = NDArray[Any]

# GEOS recurses into collections, and overflows the stack some tens of thousands deep. Real ones are two or three deep.
_MAX_DEPTH = 1000
_TOO_DEEP = f"a geometry is nested over {_MAX_DEPTH:,} deep"
# The kinds of WKB that have no parts: a point, lists of points, and lists of rings.
_POINT, _LINE, _ARCS, _POLYGON, _TRIANGLE = 1, 2, 8, 3, 17
_MULTI_LINE = 5
_MIN_HEADER_BYTES = 9


def from_wkt(cells: pa.Array) -> Geometries:
    _check_brackets(cells, "()")
    # GEOS takes no line of one point, so that is made a point.
    cells = pc.replace_substring_regex(
        cells, r"^(?i)\s*(?:MULTI)?LINESTRING([ ZM]*)[( ]+([^(),]+)[) ]+$", r"MULTIPOINT\1(\2)"
    )
    texts = cells.to_numpy(zero_copy_only=False)
    try:
        return np.asarray(shapely.from_wkt(texts))
    except shapely.errors.GEOSException as error:
        is_damaged = shapely.is_missing(shapely.from_wkt(texts, on_invalid="ignore")) & np.asarray(cells.is_valid())
        raise ValueError(f"row {is_damaged.argmax() + 1:,} of the data: {error}") from None


def from_geojson(cells: pa.Array) -> Geometries:
    _check_brackets(cells, "{}")
    return np.asarray(shapely.from_geojson(cells.to_numpy(zero_copy_only=False)))


def from_wkb(column: pa.Array | pa.ChunkedArray) -> Geometries:
    cells = column.to_numpy(zero_copy_only=False)
    for wkb in cells[np.asarray(pc.binary_length(column).fill_null(0)) > _MAX_DEPTH * _MIN_HEADER_BYTES]:
        _check_parts(wkb)
    with np.errstate(invalid="ignore"):
        geometries = shapely.from_wkb(cells, on_invalid="ignore")
    for row in np.flatnonzero(shapely.is_missing(geometries)):
        if cells[row]:
            geometries[row] = shapely.multipoints(_vertices(cells[row], 0)[0])
    return np.asarray(geometries)


def _check_brackets(cells: pa.Array, pair: str) -> None:
    for cell in cells.filter(pc.greater(pc.count_substring(cells, pair[0]), _MAX_DEPTH)):
        # Brackets in a string do not count.
        symbols = np.frombuffer(re.sub(rb'"(?:[^"\\]|\\.)*+"?', b"", cell.as_buffer()), np.uint8)
        if np.cumsum((symbols == ord(pair[0])).astype(np.int8) - (symbols == ord(pair[1]))).max(initial=0) > _MAX_DEPTH:
            raise ValueError(_TOO_DEEP)


def _check_parts(wkb: bytes) -> None:
    # How many parts are still to come at each depth.
    waiting, start = [1], 0
    while waiting:
        if not waiting[-1]:
            waiting.pop()
            continue
        waiting[-1] -= 1
        order, kind, width, start = _header(wkb, start)
        count, start = (1, start) if kind == _POINT else _count(wkb, order, start)
        if kind in (_POINT, _LINE, _ARCS):
            start += 8 * width * count
        elif kind in (_POLYGON, _TRIANGLE):
            for _ in range(count):
                points, start = _count(wkb, order, start)
                start += 8 * width * points
        elif len(waiting) > _MAX_DEPTH:
            raise ValueError(_TOO_DEEP)
        else:
            waiting.append(count)


def _vertices(wkb: bytes, start: int) -> tuple[NDArray[np.float64], int]:
    """Of a line or multi-line that GEOS has refused for having a part of one point, and where it ends."""
    order, kind, width, start = _header(wkb, start)
    count, start = _count(wkb, order, start)
    if kind == _LINE:
        numbers = np.frombuffer(wkb, f"{order}f8", count * width, start)
        return numbers.reshape(-1, width)[:, :2].astype(np.float64), start + numbers.nbytes
    if kind != _MULTI_LINE:
        raise ValueError("a geometry is damaged")
    parts = [np.empty((0, 2))]
    for _ in range(count):
        part, start = _vertices(wkb, start)
        parts.append(part)
    return np.concatenate(parts), start


def _header(wkb: bytes, start: int) -> tuple[str, int, int, int]:
    """The order of bytes, the kind, the numbers in a point, and where the rest starts. ISO's or PostGIS's way."""
    order = "<" if struct.unpack_from("?", wkb, start)[0] else ">"
    code, start = _count(wkb, order, start + 1)
    extras, kind = divmod(code & 0xFFFF, 1000)
    has_srid = bool(code & 1 << 29)
    return order, kind, 2 + (extras | code >> 31 | code >> 29 & 2).bit_count(), start + 4 * has_srid


def _count(wkb: bytes, order: str, start: int) -> tuple[int, int]:
    return struct.unpack_from(f"{order}I", wkb, start)[0], start + 4
