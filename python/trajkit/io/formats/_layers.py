"""GeoPackage and Shapefile."""

from __future__ import annotations

from pathlib import Path

from trajkit.io._errors import NoTrajectories
from trajkit.io._fixes import Fixes
from trajkit.io._from_table import read_table
from trajkit.io._header import HeaderSearch
from trajkit.io._request import Request
from trajkit.io._table import Table
from trajkit.io.formats._choice import chosen_layers, only_layer
from trajkit.io.formats._gdal import layer_table, list_layers, local_name, read_layer

_STARTS = (b"SQLite format 3\0", b"\0\0\x27\x0a")


def read(path: Path, request: Request) -> Fixes:
    return read_table(open_table(path, None, request), request)


def open_table(path: Path, _search: HeaderSearch | None, request: Request) -> Table:
    with path.open("rb") as file:
        if not file.read(16).startswith(_STARTS):
            raise ValueError("it is no GeoPackage and no Shapefile")
    dataset = local_name(path)
    kinds = {name: kind for name, kind in list_layers(dataset) if kind and "Polygon" not in kind}
    if not kinds:
        raise NoTrajectories("it has no layer of lines or points")
    layer = only_layer(chosen_layers(list(kinds), request.layer))
    # A layer's `id` is often its primary key, which is no field to GDAL.
    data, crs = read_layer(dataset, layer, return_fids=True)
    return layer_table(data if data.column_names[0].lower() == "id" else data.remove_column(0), crs)
