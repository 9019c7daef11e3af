"""The file of a model, whose attachment is JSON. That is empty in one that a C++ program saved without it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from trajkit import _core
from trajkit._common.errors import refusing
from trajkit._common.files import check_outputs, write_files
from trajkit.routes.geometry.arrays import as_ids
from trajkit.routes.geometry.packed import Origin
from trajkit.routes.geometry.space import WGS84, Space
from trajkit.routes.geometry.times import TIME_TYPES, kind_of
from trajkit.routes.geometry.trajectories import from_flat
from trajkit.routes.legs.found import Found, Source


def model_bytes(found: Found) -> bytes:
    like, tables = found.source.like, found.tables
    columns = {
        name: values.astype(object).where(values.notna(), None).tolist()
        for name, values in found.kept_route_columns().items()
    }
    attachment = {
        "crs": like.crs,
        "pixels": like.pixels,
        "times": None if like.times is None else kind_of(like.times),
        "second": found.source.second,
        "places": None if found.place_names is None else found.place_names.tolist(),
        "columns": columns,
    }
    return found.native.to_bytes(
        tables["routes"], tables["places"], tables["flows"], found.profiles, json.dumps(attachment, default=_plain)
    )


def save(found: Found, path: Path) -> None:
    check_outputs([path], found.source.like._origin.files)
    content = model_bytes(found)
    write_files({path: lambda file: file.write(content)}, pack=False, durable=True)


def open_model(path: Path) -> Found:
    (scale, left_out, tables, native, wild), profiles, text = _core.open_routes(path)
    lines, seen = native.lines, tables["routes"]["first_seen"]
    with refusing(f"{path} has an attachment that is not in the form that trajkit writes"):
        said: Any = json.loads(text) if text else {"times": None if np.isnan(seen).all() else "numbers"}
        crs = None if lines.frame == _core.Frame.planar else Space.named(said.get("crs") or WGS84).crs
        space = Space(crs, lines.frame == _core.Frame.lonlat_elevation, crs is None and said.get("pixels") is True)
        times = None if said["times"] is None else np.empty(0, TIME_TYPES[said["times"]])
        second = float(said["second"]) if said.get("second") else _core.second_of(np.ascontiguousarray(seen))
        names = None if said.get("places") is None else as_ids(said["places"], len(tables["places"]))
        columns = {str(name): list(values) for name, values in said.get("columns", {}).items()}
        offsets, ids = np.zeros(1, np.int64), np.empty(0, object)
        like = from_flat(lines.points[:0].copy(), offsets, ids, times, None, Origin(space))
    return Found(
        scale,
        left_out,
        tables,
        native,
        Source(like, offsets, ids, wild, second),
        names,
        columns,
        known_profiles=profiles,
    )


def _plain(value: Any) -> object:
    return value.item() if isinstance(value, np.integer | np.floating | np.bool_) else str(value)
