"""JSON that is not GeoJSON: records with a position at any depth, Google's Timeline, and MF-JSON."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from trajkit._common.errors import refusing
from trajkit.io.content import read_bytes
from trajkit.io.endings import ending_of
from trajkit.io.errors import NoTrajectories
from trajkit.io.formats.choice import chosen_layers, only_layer
from trajkit.io.formats.frames import records_table
from trajkit.io.limits import check_read_size
from trajkit.io.tables.groups import IdColumns
from trajkit.io.tables.header import HeaderSearch
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import Geometry, Spatial, Table
from trajkit.io.tables.words import words_of

Record = dict[str, Any]

_GEOJSON = re.compile(rb'(?i)"type"\s*:\s*"(FeatureCollection|Feature|(Multi)?(Point|LineString|Polygon))"')
# The objects of Python are about this many times the size of their text.
_GROWTH = 4
_TIME_WORDS = {"time", "timestamp", "datetime", "date", "t", "ts", "tst", "frame"}
_TIMELINE = "timelinePath"


def open_table(path: Path, search: HeaderSearch, request: Request) -> Table:
    text, ending = read_bytes(path), ending_of(path)
    is_moving, is_lines = b'"temporalGeometry"' in text, ending in (".jsonl", ".ndjson")
    if not (is_moving or is_lines) and _is_geojson(text):
        from trajkit.io.formats.geojson import geojson_table

        return geojson_table(path, text)
    if b'"timelineObjects"' in text[:100]:
        raise NoTrajectories("it is Google's summary of visits; the fixes are in Records.json")
    check_read_size(_GROWTH * len(text))
    try:
        values = _values_in(text.decode(request.encoding).lstrip("\ufeff"))
        if is_moving:
            return _moving_points(values)
        layers = _records_by_path(values, search)
    except RecursionError:
        raise ValueError("its JSON is nested too deep; the limit is about 300 levels") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"it is cut short or damaged, or is not JSON: {error}") from None
    except UnicodeDecodeError:
        raise ValueError(f"it is not {request.encoding} text; give its encoding, such as cp1252") from None
    if not layers:
        raise NoTrajectories(f"it is not GeoJSON, and no list in it has records with {search.sought}")
    wanted = _TIMELINE if request.layer is None and _TIMELINE in layers else request.layer
    return _as_table(layers[only_layer(chosen_layers(list(layers), wanted))])


def _is_geojson(text: bytes) -> bool:
    """Records may each have a point of GeoJSON."""
    types = [match[1].lower() for match in itertools.islice(_GEOJSON.finditer(text), 2)]
    is_object = re.match(rb"(\xef\xbb\xbf)?\s*\{", text)
    return bool(types and is_object) and (types != [b"point"] * 2 or b'"features"' in text)


def _values_in(text: str) -> list[Any]:
    """One, or one on each line."""
    try:
        return [json.loads(text, strict=False)] if text.strip() else []
    except json.JSONDecodeError as error:
        if not error.msg.startswith("Extra data"):
            raise
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def _flattened(node: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if isinstance(value, dict) and value.get("type") == "Point" and isinstance(value.get("coordinates"), list):
            yield from zip(
                (f"{prefix}{key}.point.{axis}" for axis in ("lon", "lat")), value["coordinates"], strict=False
            )
        elif isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _records_by_path(values: list[Any], search: HeaderSearch) -> dict[str, list[list[Record]]]:
    """Each list of records with a position. A record also gets the members of the one whose list it is in."""
    layers: dict[str, list[list[Record]]] = {}
    is_fix = cache(lambda *names: search.is_header(names, [""] * len(names)))

    def visit(items: list[Any], path: str, inherited: Record) -> None:
        records = []
        for item in items:
            if isinstance(item, list):
                visit(item, path, inherited)
            elif isinstance(item, dict) and _TIMELINE in item:
                layers.setdefault(_TIMELINE, [[]])[0].extend(_timeline_fixes(item))
            elif isinstance(item, dict):
                members = dict(_flattened(item))
                lists = {key: members.pop(key) for key, value in list(members.items()) if isinstance(value, list)}
                if members and is_fix(*members):
                    records.append(members)
                for key, inner in lists.items():
                    visit(inner, f"{path}.{key}".lstrip("."), inherited | members if len(items) > 1 else inherited)
        if records:
            lists_here = layers.setdefault(path or "records", [])
            if _has_time(records[0]):
                # Those of a trip, whose own time is its start.
                shared = {"trip" if key == "id" else key: inherited[key] for key in inherited if not _has_time([key])}
            else:
                shared = {key: inherited[key] for key in inherited if key != "id" or not _has_time(inherited)}
            records = [shared | record for record in records]
            if lists_here and _has_time(shared):
                # Those of one moment.
                lists_here[-1] += records
            else:
                lists_here.append(records)

    visit(values, "", {})
    return {path: lists for path, lists in layers.items() if lists[0]}


def _has_time(names: Iterable[str]) -> bool:
    return any(_TIME_WORDS.intersection(words_of(name)) for name in names)


def _as_table(lists: list[list[Record]]) -> Table:
    """Several lists are several trips, unless their records have ids."""
    ids = IdColumns.of(list(lists[0][0]), None)
    if len(lists) > 1 and not (ids.trips or ids.objects or ids.plain or ids.lesser):
        lists = [[{"trip": number} | record for record in records] for number, records in enumerate(lists, 1)]
    return records_table([record for records in lists for record in records])


def _timeline_fixes(segment: Record) -> Iterator[Record]:
    """Android writes "50.2°, 5.1°" and a time. iOS writes "geo:50.2,5.1" and the minutes since the start."""
    with refusing("it seems to be Google's Timeline, but a path in it is damaged"):
        for fix in segment[_TIMELINE]:
            if (time := fix.get("time")) is None:
                minutes = timedelta(minutes=float(fix["durationMinutesOffsetFromStartTime"]))
                time = (datetime.fromisoformat(segment["startTime"]) + minutes).isoformat()
            yield {"time": time, "lat_lon": fix["point"]}


def _moving_points(values: list[Any]) -> Table:
    """A row for each feature, with its line and its times."""
    with refusing("it seems to be MF-JSON, but lacks the coordinates or the datetimes of a MovingPoint"):
        tops = [top for value in values for top in (value if isinstance(value, list) else [value])]
        rows, systems = [], set()
        for top, feature in [(each, feature) for each in tops for feature in each.get("features", [each])]:
            moving = feature["temporalGeometry"]
            points = [part for part in moving.get("prisms", [moving]) if part["type"] == "MovingPoint"]
            line = [list(map(float, place[:2])) for part in points for place in part["coordinates"]]
            times = [time for part in points for time in part["datetimes"]]
            own = {"id": feature["id"]} if "id" in feature else {}
            rows.append({"geometry": line, "datetimes": times} | own | (feature.get("properties") or {}))
            crs = moving.get("crs") or feature.get("crs") or top.get("crs")
            systems.add(crs["properties"].get("name", "a link") if crs else "OGC:CRS84")
    if len(systems) > 1:
        raise ValueError(f"its features are in different coordinate systems: {', '.join(sorted(systems))}")
    return records_table(rows, Spatial({0: Geometry(systems.pop())}, 0))
