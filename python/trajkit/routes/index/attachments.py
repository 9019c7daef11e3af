"""The two JSON texts in an index file. Either is empty in a file that a C++ program saved without them."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from trajkit import _core
from trajkit._common.errors import refusing
from trajkit.routes.geometry.arrays import Ids, as_ids
from trajkit.routes.geometry.space import WGS84, Space
from trajkit.routes.geometry.times import TIME_TYPES, Times, kind_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.engine import Names
from trajkit.routes.measures.measure import MetricSpec

_FOREIGN = "has attachments that are not in the form that trajkit writes"


def describe(empty: Trajectories, spec: MetricSpec) -> bytes:
    times = None if empty.times is None else kind_of(empty.times)
    options = spec.settled_options()
    description = {"crs": empty.crs, "times": times, "metric": spec.metric, "options": options}
    return json.dumps(description | ({"pixels": True} if empty.pixels else {})).encode()


def read_description(
    text: bytes, empty: _core.Trajectories, has_times: bool, path: Path
) -> tuple[Space, Times | None, MetricSpec]:
    """The space, an empty array of the type of the times, and the measure."""
    with refusing(f"{path} {_FOREIGN}"):
        found = json.loads(text or b"{}")
        crs = None if empty.frame == _core.Frame.planar else str(found.get("crs") or WGS84)
        pixels = crs is None and found.get("pixels") is True
        times = np.empty(0, TIME_TYPES[found.get("times") or "numbers"]) if has_times else None
        spec = MetricSpec(found.get("metric", "pbmed"), found.get("options", {}))
        spec.measure.check_for_index()
    return Space(crs, empty.frame == _core.Frame.lonlat_elevation, pixels), times, spec


def pack(names: Names) -> bytes:
    def plain(value: object) -> object:
        if not isinstance(value, np.integer | np.floating | np.bool_):
            raise ValueError(
                f"the id {value!r} cannot be saved; an index file holds text, numbers and tuples of those. "
                "Trajectories(trips, ids=map(str, trips.ids)) makes them text"
            )
        return value.item()

    ids, sources = (None if values is None else values.tolist() for values in names)
    return json.dumps({"ids": ids, "source_ids": sources}, default=plain, separators=(",", ":")).encode()


def unpack(text: bytes, count: int, path: Path) -> Names:
    with refusing(f"{path} {_FOREIGN}"):
        found = json.loads(text) if text else {"ids": list(range(count))}
        sources = found.get("source_ids")
        return _ids(found["ids"], count), None if sources is None else _ids(sources, count)


def _ids(values: list[Any], count: int) -> Ids:
    array = as_ids(list(map(_with_tuples, values)) if list in set(map(type, values)) else values, count)
    array.flags.writeable = False
    return array


def _with_tuples(value: object) -> object:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
