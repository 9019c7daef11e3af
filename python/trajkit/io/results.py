"""Tells the results of our commands from a user's files of the same names, by what is in them."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from trajkit.io import geopackage
from trajkit.io.endings import ending_of
from trajkit.io.provenance import KEY, has_record, sidecar_of

# In the metadata of a picture, and at the end of a video.
MEDIA_MARK = "Made by trajkit"
# The header of each table that has no trajectories.
_TABLES = re.compile(
    "(id,cluster(,outlier_score)?|id,label,distance,margin,nearest_id,nearest_label,rival_label"
    "|query,rank,id,distance|segment,id,distance,start,end(,start_time,end_time)?,reversed"
    "|track,motion(,residual)?,confidence)(,source_id|,fingerprint)*"
    "|route,(name,)?from,to,(from_name,to_name,)?legs,vehicles,length.*"
    "|id,vehicle,route,from,to,(from_name,to_name,)?cut_short,fixes,length.*"
    "|id,vehicle,route,score,reason,offset,spreads,.*,driven"
    "|place,(name,)?(lon,lat|x,y),radius,departures,arrivals.*"
    "|vehicle,place,(lon,lat|x,y),start_time,end_time,duration.*"
    "|from,to,(from_name,to_name,)?route,legs,share"
    "|corridor,(length,passes,trips,travelled,share(,median_duration,p90_duration)?"
    "|index,id,start,end(,start_time,end_time)?|start,end,median_speed,slow_speed)"
)
VIDEO_TRACKS = "track,frame,x,y,moves_with"
_CLUSTER_COLUMNS = {"id", "cluster", "is_medoid", "outlier_score"}
# All others that `write` may put beside those.
_ROUTE_COLUMNS = {"time", "x", "y", "z", "lon", "lat", "fixes", "length", "start_time", "end_time", "times"}
_ROUTE_COLUMNS |= {"source_id", "y_down", "fingerprint", "fid", "geom", "geometry"}
# The layers of the commands: some columns that each always has, and those with which one may end.
_FOUND = {
    "routes": {"route", "from", "to", "legs", "vehicles", "length"},
    "legs": {"id", "vehicle", "route", "from", "to", "cut_short", "fixes", "length"},
    "places": {"place", "radius", "departures", "arrivals"},
    "stays": {"vehicle", "place", "start_time", "end_time", "duration"},
    "corridors": {"corridor", "length", "passes", "trips", "travelled", "share"},
    "passes": {"corridor", "index", "id", "start", "end"},
    "speeds": {"corridor", "start", "end", "median_speed", "slow_speed"},
}
_LAST_COLUMNS = {"fingerprint", "times", "geometry", "arrivals", "duration"}
# GeoJSON with no feature has no columns to be known by.
_NO_FEATURES = re.compile(rb'\n"%s":.*\n"features": \[\s*\]' % KEY.encode(), re.DOTALL)
_HEAD_BYTES = 4096
_MAX_HEAD_BYTES = 1 << 26


def is_result(path: Path, neighbours: Collection[str]) -> bool:
    """Whether reading its folder passes over it: a table with no trajectories, or what a command has found."""
    marks = _CLUSTER_COLUMNS if path.stem == "clusters" else _FOUND.get(path.stem)
    if marks and ("report.html" in neighbours or "corridors.png" in neighbours) and set(_columns(path)) >= marks:
        layer = geopackage.own_layer(path) if path.suffix == ".gpkg" else None
        return not (layer and layer.has_other_layers)
    header = ",".join(_columns(path)) if ending_of(path) in (".csv", ".txt") else ""
    # A person might type that header.
    return bool(_TABLES.fullmatch(header)) and (header != "id,cluster" or "report.html" in neighbours)


def earlier_results(paths: Iterable[Path]) -> list[Path]:
    """Those that a command of ours wrote. One that has gained a column since is the user's."""

    def is_ours(path: Path) -> bool:
        if path.suffix in (".png", ".mp4"):
            return path.is_file() and MEDIA_MARK.encode() in _ends(path)
        columns = _columns(path)
        if path.stem in _FOUND:
            if not columns:
                return path.suffix == ".geojson" and path.is_file() and bool(_NO_FEATURES.search(_ends(path)))
            is_marked = path.suffix == ".gpkg" or has_record(path)
            return is_marked and set(columns) >= _FOUND[path.stem] and columns[-1] in _LAST_COLUMNS
        if path.stem != "clusters":
            return ",".join(columns) == VIDEO_TRACKS
        has_run = any(path.with_name(name).exists() for name in ("labels.csv", "report.html"))
        return has_run and _CLUSTER_COLUMNS <= set(columns) <= _CLUSTER_COLUMNS | _ROUTE_COLUMNS

    return list(filter(is_ours, paths))


def mask_mark(name: str) -> str:
    """A copy that a user keeps under another name is theirs."""
    return f"{MEDIA_MARK} {zlib.crc32(os.fsencode(name)):08x}"


def is_own_mask(path: Path) -> bool:
    return path.is_file() and mask_mark(path.name).encode() in _ends(path)


def check_replaceable(path: Path) -> None:
    """People have files called places.csv or routes.geojson of their own. A GeoPackage only gains a layer."""
    if path.suffix != ".gpkg" and path.is_file() and not (is_result(path, ()) or earlier_results([path])):
        raise ValueError(
            f"{path} is not as this command wrote it, and would be overwritten; move it, or choose another output"
        )


def remove_results(paths: Iterable[Path]) -> None:
    """A GeoPackage loses only our layer."""
    for path in paths:
        if path.suffix == ".gpkg":
            geopackage.remove_layer(path)
        else:
            path.unlink(missing_ok=True)
            sidecar_of(path).unlink(missing_ok=True)


def _ends(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES) + os.pread(file.fileno(), _HEAD_BYTES, max(path.stat().st_size - _HEAD_BYTES, 0))


def _columns(path: Path) -> list[str]:
    """Of a file in the form that we write. Any other has none."""
    ending = ending_of(path)
    with suppress(OSError, ValueError, EOFError, RecursionError, zlib.error):
        if not path.is_file():
            return []
        if ending == ".gpkg":
            return layer.columns if (layer := geopackage.own_layer(path)) else []
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            if ending == ".parquet":
                import pyarrow.parquet

                return list(pyarrow.parquet.read_schema(file).names)
            if ending == ".geojson":
                _, found, rest = file.read(_MAX_HEAD_BYTES).partition(b'\n{ "type": "Feature", "properties": ')
                return list(json.JSONDecoder().raw_decode(rest.partition(b"\n")[0].decode())[0]) if found else []
            return file.readline(_HEAD_BYTES).decode().removesuffix("\n").split(",")
    return []
