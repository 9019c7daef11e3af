"""Layers through pyogrio.

GDAL picks a driver by what a file holds, and some drivers fetch or run what a file names. So each reader
makes sure of its format before it calls this.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyogrio
import pyogrio.errors
import pyogrio.util

from trajkit.io.tables.table import Geometry, Spatial, Table, table_of


def local_name(path: Path) -> str:
    """A name that pyogrio will not take apart, as it does one with ! or ; in it."""
    name = str(path.absolute())
    name = name if pyogrio.util.vsi_path(name) == name else f"/vsisubfile/0,{name}"
    return f"/vsigzip/{name}" if path.suffix.lower() == ".gz" else name


@contextmanager
def gdal_errors() -> Iterator[None]:
    try:
        # It remarks on versions and on fields that are of no use here.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise ValueError(f"the file is damaged, or not what its name says: {str(error).split(';')[0]}") from None
    except UnboundLocalError:
        # pyogrio trips over a name that it cannot decode.
        raise ValueError("the text of its coordinate system, such as a .prj file, is not UTF-8") from None


def read_layer(dataset: str, layer: str | int, **options: Any) -> tuple[pa.Table, Any]:
    """The fields with times as text, which keeps their zones; then any geometry. And the coordinate system."""
    with gdal_errors():
        meta, data = pyogrio.read_arrow(dataset, layer=layer, datetime_as_string=True, **options)
    return data, meta["crs"]


def layer_table(data: pa.Table, crs: Any) -> Table:
    last = data.num_columns - 1
    return table_of(data, Spatial({last: Geometry(crs)}, last))
