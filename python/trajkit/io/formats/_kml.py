"""KML and KMZ: the lines and tracks in all folders. Placemarks that are points or areas are no trajectories."""

from __future__ import annotations

import io
import zipfile
from collections import defaultdict, deque
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from trajkit.io._csv import open_stream
from trajkit.io._errors import NoTrajectories
from trajkit.io._fixes import Fixes, owners_of
from trajkit.io._request import Request
from trajkit.io._shapes import read_shapes
from trajkit.io._table import plain
from trajkit.io.formats._choice import chosen_layers
from trajkit.io.formats._gdal import list_layers, read_layer
from trajkit.io.formats._tracks import from_tracks
from trajkit.io.formats._xml import checked_xml

# The count of a track's points, and the longitude and latitude of its first.
Key = tuple[float, ...]


def read(path: Path, request: Request) -> Fixes:
    text = checked_xml(_unzipped(path) if path.suffix.lower() == ".kmz" else open_stream(path).read(), "kml")
    layers = [name for name, _ in list_layers(text)]
    wanted, whens = chosen_layers(layers, request.layer), _track_times(text)
    names: list[str | None] = []
    times: list[str | None] = []
    lines = []
    for data, _ in (read_layer(text, i, columns=["Name"]) for i, name in enumerate(layers) if name in wanted):
        shapes = read_shapes(plain(data.columns[-1]), "Placemark")
        parts = np.split(shapes.points[:, :2], np.cumsum(shapes.counts)[:-1])
        for row in np.flatnonzero(shapes.is_line):
            names.append(data["Name"][row].as_py())
            lines.append(parts[row])
            own = whens[(len(parts[row]), *parts[row][:1].ravel())]
            times += own.popleft() if own else [None] * len(parts[row])
    if not lines:
        raise NoTrajectories("it has no line or track; placemarks that are points are not trajectories")
    owners = owners_of([len(line) for line in lines])
    return from_tracks(
        "Placemark", names, owners, np.concatenate(lines), pa.chunked_array([times], pa.string()), request
    )


def _unzipped(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read(next(name for name in archive.namelist() if name.lower().endswith(".kml")))
    except (zipfile.BadZipFile, StopIteration):
        raise ValueError("it is no zip archive with a .kml file in it") from None


def _track_times(text: bytes) -> defaultdict[Key, deque[list[str | None]]]:
    """GDAL gives only the first and last time of a gx:Track, so these are matched to its lines."""
    found: defaultdict[Key, deque[list[str | None]]] = defaultdict(deque)
    for _, element in ElementTree.iterparse(io.BytesIO(text)) if b"Track" in text else ():
        if element.tag.endswith("Placemark"):
            whens = [when.text for when in element.iterfind(".//{*}Track/{*}when")]
            first = (element.findtext(".//{*}Track/{*}coord") or "").replace(",", " ").split()[:2]
            found[(len(whens), *map(float, first))].append(whens)
            element.clear()
    return found
