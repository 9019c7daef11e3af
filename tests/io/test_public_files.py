"""Each public file against a parse that shares nothing with `read`."""

import csv
import gzip
import itertools
import json
import struct
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pyarrow.parquet as pq
import pytest

import trajkit as tk

CABS = {"x": 2, "y": 1, "time": 4, "crs": "lonlat"}
# The columns of the id, the longitude and the latitude, and the lines above the header.
TABLES = {
    "24173415.CSV": (None, "LONGITUDE E/W", "LATITUDE N/S", 0),
    "garmin_g1000.csv": (None, "Longitude", "Latitude", 2),
    "iblue747.csv": (None, "LONGITUDE", "LATITUDE", 0),
    "boat-positions.csv": ("ID", "longitude", "latitude", 0),
    "google_trajectory.csv": ("user_id", "longitude", "latitude", 0),
    "go_track_trackspoints.csv": ("track_id", "longitude", "latitude", 0),
    "harbor_week.csv.gz": ("voyage", "lon", "lat", 0),
    "NYHarbor_2020_06_30_first_hour.csv": ("MMSI", "LON", "LAT", 0),
}


def table(path):
    name, lon, lat, above = TABLES[path.name]
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        lines = file.readlines()[above:]
    tracks = {}
    for row in csv.DictReader(lines, delimiter=";" if ";" in lines[0] else ",", skipinitialspace=True):
        point = [float(text.strip("NSEW")) * (-1 if text[-1] in "SW" else 1) for text in (row[lon], row[lat])]
        tracks.setdefault(row.get(name), []).append(point)
    return list(tracks.values())


def gpx(path):
    root = ElementTree.parse(path).getroot()
    kind = "trk" if root.find("{*}trk") is not None else "rte"
    lines = root.iterfind(f"{{*}}{kind}")
    return [[[p.get("lon"), p.get("lat")] for p in line.iterfind(f".//{{*}}{kind}pt")] for line in lines]


def kml(path):
    return [
        [text.split(",")[:2] for line in mark.iterfind(".//{*}LineString/{*}coordinates") for text in line.text.split()]
        + [coord.text.split()[:2] for coord in mark.iterfind(".//{*}coord")]
        for mark in ElementTree.parse(path).iterfind(".//{*}Placemark")
    ]


def tcx(path):
    return [
        [[p.findtext("{*}LongitudeDegrees"), p.findtext("{*}LatitudeDegrees")] for p in one.iterfind(".//{*}Position")]
        for one in ElementTree.parse(path).iterfind(".//{*}Activity")
    ]


def geojson(path):
    return [feature["geometry"]["coordinates"] for feature in json.loads(path.read_text())["features"]]


def geoparquet(path):
    def points(wkb):
        kind, count = struct.unpack_from("<II", wkb, 1)
        if kind == 2:
            return list(struct.iter_unpack("<dd", wkb[9 : 9 + 16 * count]))
        found = []
        for part in range(count):
            found += points(wkb[9 + 9 * part + 16 * len(found) :])
        return found

    return [points(wkb) for wkb in pq.read_table(path)["geometry"].to_pylist() if wkb]


def porto(path):
    with path.open() as file:
        return [json.loads(row["POLYLINE"]) for row in csv.DictReader(file)]


def plain_parse(path):
    by_ending = {".gpx": gpx, ".kml": kml, ".tcx": tcx, ".json": geojson, ".geojson": geojson, ".parquet": geoparquet}
    parse = table if path.name in TABLES else porto if path.parent.name == "porto" else by_ending[path.suffix]
    return [np.array(points, dtype=float) for points in parse(path) if points]


def test_every_public_file_has_the_fixes_of_a_plain_parse(public_data):
    folders = ["formats/*", "routes/porto", "routes/gotrack", "routes/ais"]
    paths = [path for folder in folders for path in public_data.glob(f"{folder}/*")]
    paths = [path for path in paths if path.stem not in ("LICENSE", "COPYING", "unicode_with_bom")]
    assert len(paths) >= 28
    for path in paths:
        expected = plain_parse(path)
        trips = tk.info(path, drop_jumps=False, split_gaps=False).trajectories
        assert (trips.lonlat, trips.counts.tolist()) == (True, list(map(len, expected))), path
        assert len(set(trips.ids)) == len(trips), path
        for trip, points in zip(trips, expected, strict=True):
            assert sorted(trip.points.tolist()) == sorted(points.tolist()), path
            assert trips.times is None or not (trip.times[1:] < trip.times[:-1]).any(), path
        # With no option at all, under 1% is dropped, and only the boats' logs are split.
        cleaned, total = tk.info(path), len(trips.points)
        dropped = cleaned.left_out.get("impossible jumps", 0)
        assert len(cleaned.trajectories.points) == total - dropped > 0.99 * total, path
        assert (len(cleaned.trajectories) > len(trips)) == (path.name == "boat-positions.csv"), path


def test_a_file_of_waypoints_is_refused(public_data):
    with pytest.raises(ValueError, match="waypoints are not trajectories"):
        tk.read(public_data / "formats/gpxpy/unicode_with_bom.gpx")


def test_the_cabs_need_flags_and_then_give_their_occupied_trips(public_data):
    folder = public_data / "routes/cabspotting"
    with pytest.raises(ValueError, match="number them from 1"):
        tk.read(folder)
    logs = {path.stem: np.loadtxt(path) for path in sorted(folder.glob("*.txt"))}
    whole = tk.read(folder, drop_jumps=False, split_gaps=False, **CABS)
    assert dict(zip(whole.ids, whole.counts, strict=True)) == {name: len(rows) for name, rows in logs.items()}

    found = tk.info(folder, drop_jumps=False, split_gaps=False, split_on="3=1", **CABS).trajectories
    runs = Counter(
        (name, len(list(run)))
        for name, rows in logs.items()
        for occupied, run in itertools.groupby(sorted(rows.tolist(), key=lambda row: row[3]), lambda row: row[2])
        if occupied
    )
    assert Counter(zip(found.source_ids, found.counts.tolist(), strict=True)) == runs
    assert (found.counts >= 10).sum() == 3454


@pytest.mark.parametrize(
    ("name", "flips"), [("24173415.CSV", {"N,": "S,", "W,": "E,"}), ("iblue747.csv", {",N,": ",S,", ",E,": ",W,"})]
)
def test_a_flipped_hemisphere_is_heeded(public_data, tmp_path, name, flips):
    header, rows = (public_data / "formats/gpsbabel" / name).read_text().split("\n", 1)
    for old, new in flips.items():
        rows = rows.replace(old, new)
    (tmp_path / name).write_text(f"{header}\n{rows}")
    flipped, original = (tk.info(folder / name).trajectories for folder in (tmp_path, public_data / "formats/gpsbabel"))
    assert np.array_equal(flipped.points, -original.points)


def test_porto_keeps_every_digit_of_its_ids_and_the_taxi_as_the_source(public_data):
    path = public_data / "routes/porto/train.1k.csv"
    with path.open() as file:
        rows = [row for row in csv.DictReader(file) if row["POLYLINE"] != "[]"]
    found = tk.info(path)
    assert found.left_out["empty trips"] == 1
    assert [name.split("#")[0] for name in found.trajectories.ids] == [row["TRIP_ID"] for row in rows]
    assert found.trajectories.source_ids.tolist() == [row["TAXI_ID"] for row in rows]
