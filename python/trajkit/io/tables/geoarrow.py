"""What Arrow and Parquet metadata say of columns of geometry: GeoArrow's, GeoParquet's, and Parquet's own types."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from trajkit.io.tables.table import Geometry, Spatial
from trajkit.routes.geometry.space import WGS84

if TYPE_CHECKING:
    import pyarrow.parquet as pq

# Under this key a Parquet file of fixes notes what x and y mean.
CRS_KEY = b"trajkit:crs"


def spatial_of(schema: pa.Schema, stored: pq.ParquetSchema | None = None) -> Spatial:
    metadata = schema.metadata or {}
    try:
        columns = _of_parquet_types(schema, stored, metadata) if stored else {}
        columns |= {i: found for i, field in enumerate(schema) if (found := _of_field(field, columns.get(i)))}
        geo = json.loads(metadata.get(b"geo", '{"columns": {}}'))
        # GeoParquet leaves the key out for lon/lat, and has null for an unknown system.
        columns |= {
            schema.names.index(name): Geometry(about.get("crs", WGS84), "polygon" in about.get("encoding", "").lower())
            for name, about in geo["columns"].items()
            if name in schema.names
        }
        # A table in memory may have lost a column since it was read.
        is_named = "primary_column" in geo and (stored is not None or geo["primary_column"] in schema.names)
        primary = schema.names.index(geo["primary_column"]) if is_named else None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError("its GeoParquet or GeoArrow metadata does not describe one of its columns") from None
    primary = next(iter(columns)) if primary is None and len(columns) == 1 else primary
    return Spatial(columns, primary, metadata.get(CRS_KEY, b"").decode() or None)


def _of_field(field: pa.Field, stored: Geometry | None) -> Geometry | None:
    """The type is an extension if its library is loaded, and else the field keeps its name and text."""
    metadata = field.metadata or {}
    name, text = metadata.get(b"ARROW:extension:name", b"").decode(), metadata.get(b"ARROW:extension:metadata")
    if isinstance(field.type, pa.ExtensionType):
        name, text = field.type.extension_name, field.type.__arrow_ext_serialize__()
    if not name.startswith("geoarrow."):
        return None
    crs = json.loads(text or "{}").get("crs")
    return Geometry(_system(crs) if crs else stored and stored.crs, name.endswith(("polygon", "box")))


def _of_parquet_types(schema: pa.Schema, stored: pq.ParquetSchema, metadata: dict[bytes, bytes]) -> dict[int, Geometry]:
    found = {}
    for column in map(stored.column, range(len(stored))):
        # Its attribute `type` does not know these two in pyarrow 21.
        about = json.loads(column.logical_type.to_json())
        if about["Type"] in ("Geometry", "Geography") and column.path in schema.names:
            crs = about.get("crs") or WGS84
            if isinstance(crs, str) and crs.startswith("projjson:"):
                crs = metadata[crs.removeprefix("projjson:").encode()].decode()
            found[schema.names.index(column.path)] = Geometry(_system(crs))
    return found


def _system(crs: Any) -> Any:
    """A bare number is taken for an EPSG code, and 0 is an unknown system."""
    code = str(crs).removeprefix("srid:")
    return crs if not code.isdecimal() else f"EPSG:{code}" if int(code) else None
