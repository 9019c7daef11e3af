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
import pyarrow.compute as pc
import pyogrio
import pyogrio.errors
import pyogrio.raw
import pyogrio.util

from trajkit.io.content import Member
from trajkit.io.tables.table import Geometry, Spatial, Table, plain, table_of

_CURVES = range(8, 13)


def local_name(path: Path) -> str:
    """A name that pyogrio will not take apart, as it does one with ! or ; in it."""
    name = str(path.absolute())
    if isinstance(path, Member):
        name = f"/vsizip/{{{local_name(path.archive)}}}/{path.inner_name}"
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
        if _has_curves(data.columns[-1]):
            # Only this way of reading turns them into straight segments.
            lines = pyogrio.raw.read(dataset, layer=layer, columns=[])[2]
            data = data.set_column(data.num_columns - 1, data.field(-1).name, pa.array(lines, pa.large_binary()))
    return data, meta["crs"]


def _has_curves(cells: pa.ChunkedArray) -> bool:
    """By the types in their WKB, to which a z or an m adds thousands."""
    if (cells := plain(cells)).type not in (pa.binary(), pa.large_binary()):
        return False
    heads = pc.binary_slice(cells, 0, 5).drop_null().unique().to_pylist()
    return any(int.from_bytes(head[1:], "little" if head[0] else "big") % 1000 in _CURVES for head in heads if head)


def layer_table(data: pa.Table, crs: Any) -> Table:
    last = data.num_columns - 1
    return table_of(data, Spatial({last: Geometry(crs)}, last))
