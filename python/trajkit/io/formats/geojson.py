"""GeoJSON."""

import itertools
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from trajkit.io.formats.gdal import layer_table, local_name, read_layer
from trajkit.io.tables.table import Table

_OF_POSITIONS = ("LineString", "MultiLineString", "MultiPoint")


def geojson_table(path: Path, text: bytes) -> Table:
    feature_ids = _scan(text)
    # The prefix names the driver.
    data, crs = read_layer(f"GeoJSON:{local_name(path)}", 0, DATE_AS_STRING="YES")
    if "id" not in map(str.lower, data.column_names) and len(feature_ids) == len(data) and any(feature_ids):
        data = data.add_column(0, "id", pa.array(feature_ids))
    if "coordinateProperties" in data.column_names and not {"times", "coordTimes"} & set(data.column_names):
        lists = map(_times_in, data["coordinateProperties"].to_pylist())
        data = data.add_column(0, "times", pa.array(lists, pa.string()))
    return layer_table(data, crs)


def _times_in(properties: object) -> str | None:
    """GDAL gives a nested object as JSON."""
    with suppress(ValueError, RecursionError):
        if isinstance(properties, str) and isinstance(members := json.loads(properties), dict):
            return json.dumps(members.get("times"))
    return None


def _are_positions(parts: object) -> bool:
    """For one that is not, GDAL drops the whole line without a word."""
    if not isinstance(parts, list) or set(map(type, parts)) - {list}:
        return False
    kinds = set(map(type, itertools.chain.from_iterable(parts)))
    if kinds == {list} or not kinds:
        return all(map(_are_positions, parts))
    return kinds <= {int, float} and min(map(len, parts)) >= 2


def _scan(text: bytes) -> list[str]:
    """Refuses what GDAL would follow to another place. Gives each feature's own id, as GDAL keeps only some."""
    feature_ids: list[str] = []

    def visit(pairs: list[tuple[str, Any]]) -> str:
        """An object is reduced to its type, so that the file is never held whole."""
        if any(key.lower() == "crs" and str(value).lower().startswith(("link", "url")) for key, value in pairs):
            raise ValueError("its crs is a link, and nothing is downloaded; replace it by the system's name")
        members = {key.lower(): value for key, value in reversed(pairs)}
        if members.get("type") in _OF_POSITIONS and not _are_positions(members.get("coordinates") or []):
            raise ValueError(
                f"feature {len(feature_ids) + 1:,} has a position that is not two numbers, such as one with a null; "
                "correct or remove that position"
            )
        if members.get("type") == "Feature":
            feature_ids.append("" if members.get("id") is None else str(members["id"]))
        kinds = [str(value) for key, value in pairs if key.lower() == "type"]
        return "link" if len(kinds) > 1 else "".join(kinds)

    try:
        json.loads(text, object_pairs_hook=visit, parse_float=len, strict=False)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is cut short or damaged: {error}") from None
    return feature_ids
