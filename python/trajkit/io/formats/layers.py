"""GeoPackage and Shapefile."""

from pathlib import Path

import pyogrio

from trajkit.io.content import Member, open_stored, stored_size
from trajkit.io.errors import NoTrajectories
from trajkit.io.formats.choice import chosen_layers, only_layer
from trajkit.io.formats.gdal import gdal_errors, layer_table, local_name, read_layer
from trajkit.io.limits import check_read_size, has_room
from trajkit.io.tables.header import HeaderSearch
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import Table

_STARTS = (b"SQLite format 3\0", b"\0\0\x27\x0a")
_SHAPEFILE = (".shx", ".dbf", ".prj", ".cpg")


def open_table(path: Path, _search: HeaderSearch, request: Request) -> Table:
    with open_stored(path) as file:
        if not file.read(16).startswith(_STARTS):
            raise ValueError("it is no GeoPackage and no Shapefile")
    size, dataset = _stored_size(path), local_name(path)
    with gdal_errors():
        layers = pyogrio.list_layers(dataset)
    unwanted, wanted = ("Line", "points or polygons") if request.of_places else ("Polygon", "lines or points")
    kinds = {name: kind for name, kind in layers if kind and unwanted not in kind}
    if not kinds:
        raise NoTrajectories(f"it has no layer of {wanted}")
    layer = only_layer(chosen_layers(list(kinds), request.layer))
    if not has_room(size):
        with gdal_errors():
            counts = {name: max(pyogrio.read_info(dataset, name)["features"], 1) for name, _ in layers}
        check_read_size(size * counts[layer] / sum(counts.values()))
    # A layer's `id` is often its primary key, which is no field to GDAL.
    data, crs = read_layer(dataset, layer, return_fids=True)
    return layer_table(data if data.column_names[0].lower() == "id" else data.remove_column(0), crs)


def _stored_size(path: Path) -> int:
    """With the other files of a Shapefile, which GDAL would wait on for ever if they were pipes."""
    if isinstance(path, Member):
        return stored_size(path)
    endings = [case(ending) for ending in _SHAPEFILE for case in (str.lower, str.upper)]
    others = [path.with_suffix(ending) for ending in endings] if path.suffix.lower() == ".shp" else []
    parts = {part.suffix.lower(): part for part in (path, *others) if part.exists()}
    for part in parts.values():
        if not part.is_file():
            raise ValueError(f"{part.name} is a folder or a stream, not a file")
    return sum(part.stat().st_size for part in parts.values())
