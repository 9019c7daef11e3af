"""`read_places`: named points and polygons from a table or a GIS file."""

import re
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from trajkit.io.cells import as_text, without_blanks
from trajkit.io.errors import naming_errors
from trajkit.io.sources import module_for
from trajkit.io.spreadsheet import unguard
from trajkit.io.tables import geos
from trajkit.io.tables.columns import UserColumns, among, find_axes, names_position
from trajkit.io.tables.coordinates import read_axes
from trajkit.io.tables.groups import TOTALS
from trajkit.io.tables.header import HeaderSearch, shape_columns
from trajkit.io.tables.request import Request
from trajkit.io.tables.shapes import SHAPE_NAMES
from trajkit.io.tables.table import Geometry, Table, Use
from trajkit.routes.geometry.space import WGS84, Space
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.places import vertices_of_each

_NOUNS = ("place", "stop", "station", "terminal", "port", "airport", "site", "location")
_NAMES = ({"name"}, {f"{noun}name" for noun in _NOUNS}, {*_NOUNS, "label", "title"})
_IDS = {"id", "code", *(f"{noun}id" for noun in _NOUNS)}
_SOUGHT = "the columns lon and lat, or x and y, or a column of geometry"


def read_places(
    path: str | PathLike[str], *, crs: Any = None, encoding: str = "utf-8", layer: str | None = None
) -> Trajectories:
    """Reads named points and polygons, for the `places` of `find_routes`. The names are the ids of the result.

    Args:
        path: A CSV, xlsx or Parquet table with a name and lon and lat, x and y, or WKT; or GeoJSON, a GeoPackage or
            a Shapefile. A place with no name gets its number, from 0.
        crs: Where the file does not say or is wrong. Without one, x and y are taken to be as those of the logs.
        encoding, layer: As in `read`.
    """
    file = Path(path).expanduser()
    with naming_errors(file):
        if not hasattr(module := module_for(file), "open_table"):
            raise ValueError("places are read from CSV, xlsx, Parquet, GeoJSON, GeoPackage and Shapefile")
        request = Request(encoding=encoding, layer=layer, of_places=True)
        table = module.open_table(file, HeaderSearch(_is_header, _SOUGHT), request)
        shapes, stated, used = _read_shapes(table)
        space = Space() if crs is None and stated is None else Space.named(stated if crs is None else crs)
        rows = zip(_read_names(table, used, len(shapes)), shapes, strict=True)
        filled = [(name, shape) for name, shape in rows if name or shape is not None]
        if table.from_spreadsheet and _ends_in_total([name for name, _ in filled]):
            warnings.warn(f'{file.name}: left out the last row, "{filled.pop()[0]}", as one of totals', stacklevel=2)
        if not filled:
            raise ValueError("it holds no place")
        for name, shape in filled:
            if shape is None:
                raise ValueError(f'the place "{name}" has no position')
        names = [name or str(number) for number, (name, _) in enumerate(filled)]
        arrays = vertices_of_each(names, [shape for _, shape in filled])
        if space.crs == WGS84 and (is_off := (np.abs(np.concatenate(arrays)) > (360, 90)).any(axis=1)).any():
            place = np.searchsorted(np.cumsum(list(map(len, arrays))), is_off.argmax(), "right")
            name, (x, y) = names[place], arrays[place][0]
            raise ValueError(f'the place "{name}" is at ({x:.10g}, {y:.10g}), which is no longitude and latitude')
        return Trajectories(arrays, names, crs=space.word)


def _is_header(row: Sequence[str], below: Sequence[str]) -> bool:
    names_shapes = len(row) > 1 and bool(among(row, *SHAPE_NAMES))
    return names_shapes or names_position(_bare(row), UserColumns()) or bool(shape_columns(row, below))


def _ends_in_total(names: list[str]) -> bool:
    """Several places of that name are a chain of filling stations."""
    return len(names) > 1 and names[-1].casefold() in TOTALS and names.count(names[-1]) == 1


def _bare(header: Sequence[str]) -> list[str]:
    """The stop_lat of GTFS is a lat."""
    return [re.sub(rf"(?i)^({'|'.join(_NOUNS)})[_ ]?(?=lat|lon|lng)", "", name) for name in header]


def _read_shapes(table: Table) -> tuple[Any, Any, list[int]]:
    """A Shapely geometry or None for each row, the CRS if it is known, and the columns that these are from."""
    header = _bare(table.header)
    has_axes = names_position(header, UserColumns())
    column = next(
        iter([*table.spatial.columns, *([] if has_axes else among(header, *SHAPE_NAMES) or table.shapes)]), None
    )
    column = column if table.spatial.primary is None else table.spatial.primary
    if column is not None:
        cells = table.load({column: "text"})[column]
        try:
            is_wkb = cells.type in (pa.binary(), pa.large_binary())
            shapes = geos.from_wkb(cells) if is_wkb else geos.from_wkt(without_blanks(as_text(cells)))
        except (shapely.errors.ShapelyError, ValueError) as error:
            raise ValueError(f'column "{header[column]}" must hold WKT or WKB ({error})') from None
        return shapes, table.spatial.columns.get(column, Geometry()).crs, [column]
    if not has_axes:
        raise ValueError(f"it lacks {_SOUGHT}. It has {', '.join(header)}")
    axes = find_axes(header, UserColumns())
    uses: dict[int, Use] = dict.fromkeys(axes.columns, "numbers")
    uses |= dict.fromkeys(axes.hemispheres.values(), "codes")
    points = read_axes(table.load(uses), table, axes)[:, :2]
    shapes = np.where(np.isfinite(points).all(axis=1), shapely.points(np.nan_to_num(points)), np.array(None))
    return shapes, WGS84 if axes.named_lonlat else table.spatial.crs, list(uses)


def _read_names(table: Table, used: list[int], count: int) -> list[str]:
    """From a column with a usual name, or else the first that has words in it, or else one of ids."""
    header, examples = table.header, table.examples()
    worded = [i for i, cell in enumerate(examples) if i not in used and re.search(r"[^\W\d_]", cell)]
    column = next(iter(among(header, *_NAMES) or worded or among(header, _IDS)), None)
    if column is None:
        return [""] * count
    names = as_text(table.load({column: "text"})[column]).to_pylist()
    # Files that were joined end to end repeat their header.
    return ["" if name == header[column] else unguard(name) if table.from_spreadsheet else name for name in names]
