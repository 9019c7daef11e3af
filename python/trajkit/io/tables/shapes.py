"""The vertices in a column of geometry: WKT, WKB, GeoJSON, or lists of pairs as JSON or as they are."""

import itertools
import json
import re
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trajkit.io.cells import as_text, without_blanks

SHAPE_NAMES = ({"geometry", "geom", "thegeom", "wkt", "wkb", "polyline", "linestring"},)
_WKT = r"(SRID=\d+;)?\s*(MULTI)?(LINESTRING|POINT)\s*(Z|M|ZM)?\s*(\(|EMPTY)"
_PAIRS = r"\[\s*[\[(]\s*-?\d"
_GEOJSON = r'\{.*"coordinates"'
_HEX = r"(010[1245]0000|00[2A0]000000[1245])[0-9A-F]{32,}$"
_LISTS = pa.list_(pa.list_(pa.float64()))
_POINT, _LINE, _MULTI_LINE, _COLLECTION = 0, 1, 5, 7


@dataclass(frozen=True)
class Shapes:
    points: NDArray[np.float64]  # with a z if all have one
    counts: NDArray[np.int64]  # of each row; the parts of a multi-line are joined
    is_line: NDArray[np.bool_]
    is_point: NDArray[np.bool_]
    is_other: NDArray[np.bool_]  # a polygon, say. A row that is none of the three is blank
    crs: str | None = None


def looks_like_shape(cell: str) -> bool:
    return bool(re.match("|".join([_WKT, _PAIRS, _GEOJSON, _HEX]), cell, re.IGNORECASE))


def read_shapes(column: pa.ChunkedArray, name: str) -> Shapes:
    try:
        if pa.types.is_nested(column.type):
            return _from_lists(column.combine_chunks())
        if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
            return _from_geometries(column, None)
        cells = without_blanks(as_text(column))
        first = next((cell.as_py() for cell in cells if cell.is_valid), "[]")
        return _from_json(cells) if first.startswith("[") else _from_geometries(cells, first)
    except (ValueError, TypeError, RecursionError, struct.error) as error:
        raise ValueError(
            f'column "{name}" must hold WKT, WKB or lists such as [[lon, lat], [lon, lat]] ({str(error)[:200]})'
        ) from None


def _from_json(cells: pa.Array) -> Shapes:
    import pyarrow.json

    # Python writes pairs in round brackets, and its own NaN.
    if pc.any(pc.match_substring_regex(cells, r"[(n\n\r]")).as_py():
        for old, new in (("(", "["), (")", "]"), ("nan", "NaN"), ("None", "null"), ("\n", " "), ("\r", " ")):
            cells = pc.replace_substring(cells, old, new)
    before, after, nothing = (pa.scalar(text, cells.type) for text in ('{"line":', "}\n", ""))
    lines = pc.binary_join_element_wise(before, cells.fill_null("null"), after, nothing)
    text = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), nothing)[0].as_buffer()
    reading = pyarrow.json.ReadOptions(block_size=max(1 << 22, 2 * (pc.max(pc.binary_length(lines)).as_py() or 0)))
    parsing = pyarrow.json.ParseOptions(pa.schema({"line": _LISTS}))
    try:
        lists = pyarrow.json.read_json(pa.BufferReader(text), reading, parsing)["line"].combine_chunks()
        if len(lists) != len(cells):
            raise pa.ArrowInvalid("a cell holds more than one list")
    except pa.ArrowInvalid:
        # Python is slower, but takes a list of any length and can tell where a fault is.
        lists = pa.array(map(_one_list, cells.fill_null("null").to_pylist(), itertools.count(1)), _LISTS)
    return _from_lists(lists)


def _one_list(cell: str, row: int) -> Any:
    try:
        return json.loads(cell)
    except (json.JSONDecodeError, RecursionError):
        raise ValueError(f"row {row} of the data is cut short or damaged") from None


def _from_lists(cells: pa.Array) -> Shapes:
    """Points are lists of numbers, or structs of x and y as in GeoArrow, under any depth of lists."""
    is_point = _is_vertex(cells.type)
    given, rows = np.asarray(cells.is_valid()), np.arange(len(cells))
    while not _is_vertex(cells.type):
        if not _is_list(cells.type):
            raise ValueError(f"it holds {cells.type}")
        rows = np.repeat(rows, np.asarray(pc.list_value_length(cells).fill_null(0)))
        cells = cells.flatten()
    if pa.types.is_struct(cells.type):
        rows, cells = rows[np.asarray(cells.is_valid())], cells.drop_null()
        points = np.column_stack([np.asarray(pc.struct_field(cells, axis), dtype=np.float64) for axis in "xy"])
    else:
        sizes = np.asarray(pc.list_value_length(cells).fill_null(0))
        numbers, starts = np.asarray(cells.flatten().cast(pa.float64())), np.cumsum(sizes) - sizes
        points = np.full((len(cells), 2), np.nan)
        points[sizes >= 2] = numbers[starts[sizes >= 2, None] + (0, 1)]
    counts = np.bincount(rows, minlength=len(given))
    return Shapes(points, counts, given & (not is_point), given & is_point, np.zeros_like(given))


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _is_vertex(kind: pa.DataType) -> bool:
    return bool(pa.types.is_struct(kind) or (_is_list(kind) and not pa.types.is_nested(kind.value_type)))


def _from_geometries(cells: pa.Array | pa.ChunkedArray, first: str | None) -> Shapes:
    """`first` is the first cell that is filled, if they are text."""
    import shapely

    from trajkit.io.tables.geos import from_geojson, from_wkb, from_wkt

    codes = []
    try:
        if first is None:
            geometries = from_wkb(cells)
        elif re.match(_HEX, first, re.IGNORECASE):
            wkb = [text and bytes.fromhex(text) for text in cells.to_pylist()]
            geometries = from_wkb(pa.array(wkb, pa.large_binary()))
        elif first.startswith("{"):
            geometries = from_geojson(cells)
        else:
            codes = pc.unique(pc.extract_regex(cells, r"^(?i)SRID=(?P<code>\d+);").flatten()[0]).drop_null().to_pylist()
            geometries = from_wkt(pc.replace_substring_regex(cells, r"^(?i)SRID=\d+;", ""))
    except shapely.errors.ShapelyError as error:
        raise ValueError(error) from None
    codes = codes or [code for code in np.unique(shapely.get_srid(geometries)) if code > 0]
    if len(codes) > 1:
        raise ValueError(f"its rows are in different systems, {codes[0]} and {codes[1]}")
    for row in np.flatnonzero(shapely.get_type_id(geometries) == _COLLECTION):
        parts = shapely.get_parts(shapely.get_parts(geometries[row]))
        if (lines := shapely.get_type_id(parts) == _LINE).any():
            geometries[row] = shapely.multilinestrings(parts[lines])
    kinds = shapely.get_type_id(geometries)
    # Some programs save a track as a multi-point, and so do the parsers above.
    is_line, is_point = np.isin(kinds, (_LINE, shapely.GeometryType.MULTIPOINT, _MULTI_LINE)), kinds == _POINT
    kept = geometries.copy()
    kept[~(is_line | is_point)] = None
    counts = shapely.get_num_coordinates(kept).astype(np.int64)
    points = shapely.get_coordinates(kept, include_z=bool(shapely.has_z(kept[counts > 0]).all()))
    is_other = (kinds >= 0) & ~is_line & ~is_point
    return Shapes(points, counts, is_line, is_point, is_other, f"EPSG:{codes[0]}" if codes else None)
