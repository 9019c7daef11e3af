"""The tables of `Routes` and `Corridors` as files: CSV, and layers with their geometry for a GIS."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from trajkit._common.files import Writer
from trajkit.io import fingerprints
from trajkit.io.write_routes import table_writer, writer_for
from trajkit.routes.corridors.corridors import Corridors
from trajkit.routes.geometry.frames import result_column, time_column
from trajkit.routes.geometry.packed import origin_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.routes import BaseRoutes

LAYERS = ("routes", "legs", "places", "stays")
TABLES = (*LAYERS, "origin_destination", "deviations")
CORRIDOR_TABLES = ("corridors", "passes", "speeds")
GIS_ENDINGS = (".gpkg", ".geojson", ".parquet")
# The formats have these of their own.
_RESERVED = {"source_id", "times", "geometry", "geom", "fid", fingerprints.COLUMN}


def writers_of(found: BaseRoutes, names: Sequence[str] | None, paths: Iterable[Path]) -> dict[Path, Writer]:
    """Each path is named as one of the `TABLES`. `names` has one for each route."""
    summary = dict(found.summary.items())
    if names is not None:
        kept = {name + "_kept" * (name == "name"): values for name, values in summary.items()}
        summary = {"route": summary["route"], "name": np.array(names, dtype=object)} | kept
    oddest = found.deviations.sort_values("score", ascending=False, kind="stable")
    frames = (summary, found.to_pandas(), found.places, found.stays, found.origin_destination, oddest)
    tables = dict(zip(TABLES, map(_to_arrow, frames), strict=True))
    # A model may have routes that none of these legs takes.
    is_taken = found.summary["legs"].to_numpy() > 0
    tables["routes"] = tables["routes"].filter(is_taken)

    def writer(path: Path) -> Writer:
        table = tables[path.stem]
        if path.suffix == ".csv":
            if path.stem == "legs":
                # Reading gives ids such as "a#1" to other trips, which must not take these routes as their labels.
                prints = pa.array(fingerprints.fingerprints(found.legs), pa.large_string())
                table = table.append_column(fingerprints.COLUMN, prints)
            return table_writer(path, table)
        if path.stem in ("routes", "legs"):
            columns = {name: table[name] for name in table.column_names[path.stem == "legs" :]}
            columns = {name + "_kept" * (name.lower() == "id"): values for name, values in columns.items()}
            return writer_for(path, found.lines[is_taken] if path.stem == "routes" else found.legs, columns, "trip")
        points = np.column_stack([table[axis] for axis in (("lon", "lat") if found.legs.lonlat else "xy")])
        return table_writer(path, table, Trajectories(list(points[:, None]), crs=origin_of(found.legs).space.word))

    return {path: writer(path) for path in paths}


def corridor_writers(found: Corridors, paths: Iterable[Path]) -> dict[Path, Writer]:
    """Each path is named as one of the `CORRIDOR_TABLES`."""
    tables = dict(zip(CORRIDOR_TABLES, map(_to_arrow, (found.summary, found.passes, found.speeds)), strict=True))

    def writer(path: Path) -> Writer:
        table = tables[path.stem]
        if path.suffix == ".csv":
            return table_writer(path, table)
        lines = found.lines if path.stem == "corridors" else found.pieces if path.stem == "passes" else found.sections
        return writer_for(path, lines, {name: table[name] for name in table.column_names if name != "id"}, "trip")

    return {path: writer(path) for path in paths}


def _to_arrow(frame: Any) -> pa.Table:
    """A GIS ignores letter case, so a kept column that is then named as an earlier one gets "_kept" after it."""
    columns, taken = {}, set(_RESERVED)
    for title, values in frame.items():
        name = title
        while name.lower() in taken:
            name += "_kept"
        taken.add(name.lower())
        is_time = values.dtype.kind in "mM"
        columns[name] = time_column(np.asarray(values)) if is_time else result_column(name, values, len(values))
    return pa.table(columns)
