"""Files that cannot fit in memory, read in a process with a cap on its memory and time."""

import gzip
import io
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
from scipy.io import savemat

import trajkit as tk

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

MB = 10**6
# Each file gets 300 MB more than is mapped. The libraries map theirs while the first is read.
READER = """
import json, resource, sys, trajkit as tk

resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
tk.read(sys.argv[1])
import cv2, pyogrio, pyarrow.parquet, python_calamine
for path in sys.argv[2:]:
    mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + 300_000_000, resource.getrlimit(resource.RLIMIT_AS)[1]))
    try:
        outcome = (tk.motion.read(path) if "/tracks" in path else tk.read(path).points).shape
    except (ValueError, OSError, MemoryError) as error:
        outcome = f"{type(error).__name__}: {error}"
    print(json.dumps(outcome), flush=True)
"""
WIDE_ROW = b"a,500,500,".ljust(999, b"n") + b"\n"
TRIP = tk.Trajectories([[(-74, 40), (-74, 40.001)]], lonlat=True)


def lengthen(path, start=b""):
    """To 100 GB, with a hole that takes no room on the disk."""
    with path.open("ab") as file:
        file.write(start)
        file.truncate(100_000 * MB)


def packed(path, start, piece, megabytes):
    path.write_bytes(gzip.compress(start) + gzip.compress(piece * (MB // len(piece))) * megabytes)


def zipped(path, member, start=b""):
    """Adds 160 MB of spaces."""
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(member, start.ljust(160 * MB))


def npy_header(*shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return header.getvalue()


def workbook(path, far_cell=None):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [0, 0], [500, 500]):
        book.active.append(row)
    if far_cell:
        book.active[far_cell] = "a note"
    book.save(path)


def long_sheet(path):
    small = io.BytesIO()
    workbook(small)
    with zipfile.ZipFile(small) as old, zipfile.ZipFile(path, "w") as new:
        parts = {name: old.read(name) for name in old.namelist()}
        sheet = parts.pop("xl/worksheets/sheet1.xml")
        for name, text in parts.items():
            new.writestr(name, text)
    zipped(path, "xl/worksheets/sheet1.xml", sheet)


def parquet(path, groups, rows, **cells):
    table = pa.table({name: pa.repeat(value, rows) for name, value in cells.items()})
    with pq.ParquetWriter(path, table.schema) as writer:
        for _ in range(groups):
            writer.write_table(table)


def layer(path):
    point = struct.pack("<BIdd", 1, 1, -74, 40)
    table = pa.table({"geometry": [point]})
    pyogrio.write_arrow(table, path, geometry_name="geometry", geometry_type="Point", crs="EPSG:4326")
    lengthen(path.with_suffix(".dbf") if path.suffix == ".shp" else path)


def matlab(path):
    """Only its start is there, which states the size."""
    savemat(path, {"y": np.ones((3, 2, 2))})
    whole = path.read_bytes().replace(struct.pack("=3I", 3, 2, 2), struct.pack("=3I", 4, 250 * MB, 1))
    variable = zlib.compress(struct.pack("=II", 14, 4000 * MB) + whole[136:])
    path.write_bytes(whole[:128] + struct.pack("=II", 15, len(variable)) + variable)


def with_video(path):
    np.savez(path, tracks=np.ones((4, 3, 2)))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("video.npy", npy_header(1000, 1080, 1920, 3))


def short_tracks(path):
    """5,000 tracks of 60 frames, one after the other, fill 1.2% of their array."""
    track, frame = np.divmod(np.arange(300_000), 60)
    rows = np.column_stack([track, track + frame, frame, frame])
    np.savetxt(path, rows, "%d", ",", header="track,frame,x,y", comments="")


# It depends on how much of the file has been seen.
ESTIMATE = r"[\d.]+ GB"
# The way to make each, and the size that its refusal gives.
TOO_LARGE = {
    "a.gpx": (lengthen, "100.0 GB"),
    "a.kml": (lengthen, "100.0 GB"),
    "a.tcx": (lengthen, "100.0 GB"),
    "a.geojson": (lengthen, "100.0 GB"),
    "a.gpkg": (layer, "100.0 GB"),
    "a.shp": (layer, "100.0 GB"),
    "a.csv": (lambda path: lengthen(path, b"x,y\n" + b"1,2\n" * MB), ESTIMATE),
    "a.plt": (lambda path: lengthen(path, b"1,2,0,0,0,0,0\n" * 100_000), ESTIMATE),
    "a.csv.gz": (lambda path: packed(path, b"x,y\n", b"1,2\n", 5000), ESTIMATE),
    "lines.csv.gz": (
        lambda path: packed(path, b"wkt\n", b'"LINESTRING (0 0%b)"\n' % (b", 9 9" * 999), 5000),
        ESTIMATE,
    ),
    "a.gpx.gz": (lambda path: packed(path, b"<gpx>", b" ", 5000), ESTIMATE),
    "a.kmz": (lambda path: zipped(path, "doc.kml"), "160.0 MB"),
    "long.xlsx": (long_sheet, "160.0 MB"),
    "far.xlsx": (lambda path: workbook(path, "CV900000"), "1.8 GB"),
    "rows.parquet": (lambda path: parquet(path, 10, MB, x=1.0, y=2.0), "160.0 MB"),
    "lines.parquet": (lambda path: parquet(path, 20, 200, wkt="LINESTRING (0 0" + ", 9 9" * 10_000 + ")"), "200.1 MB"),
    "tracks.npy": (lambda path: path.write_bytes(npy_header(10**9, 100, 2)), "1.6 TB"),
    "tracks.npz": (lambda path: zipped(path, "tracks.npy", npy_header(99_999, 100, 2)), "160.0 MB"),
    "tracks.mat": (matlab, "4.0 GB"),
    "tracks plain.mat": (lambda path: (savemat(path, {}), lengthen(path)), "100.0 GB"),
    "tracks.y4m": (lambda path: path.write_text("YUV4MPEG2 W15000 H15000 F24:1\nFRAME\n"), "675.0 MB"),
    "tracks.csv": (short_tracks, "404.7 MB"),
    "tracks.csv.gz": (lambda path: packed(path, b"track,frame,x,y\n", b"1,1,1,1\n", 5000), ESTIMATE),
}
# Larger than the memory, but not in what is used of them. With the shape that is read.
FITTING = {
    "wide.csv.gz": (
        lambda path: packed(path, b"trip,x,y,note\n", WIDE_ROW, 400),
        [400_000, 2],
    ),
    "wide.parquet": (lambda path: parquet(path, 40, 1000, trip="a", x=500.0, y=500.0, note="n" * 10_000), [40_000, 2]),
    "tracks and video.npz": (with_video, [4, 3, 2]),
}
ENDLESS_ROW = "endless.csv.gz"


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """The shape that was read from each file, or the error. One process reads all, as it is slow to start."""
    folder = tmp_path_factory.mktemp("limits")
    tk.write(TRIP, folder / "small.csv")
    packed(folder / ENDLESS_ROW, b"x,y,note\n" + b"1,2,\n" * 300, b"n", 5000)
    (folder / "many").mkdir()
    for number in range(30):
        parquet(folder / f"many/{number}.parquet", 1, MB // 2, trip=number, t=1.0, x=500.0, y=500.0)
    for name, (make, _) in (TOO_LARGE | FITTING).items():
        make(folder / name)
    names = [*TOO_LARGE, *FITTING, ENDLESS_ROW, "many"]
    command = [sys.executable, "-c", READER, *(folder / name for name in ["small.csv", *names])]
    # Each thread maps memory of its own.
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=one_thread, timeout=600)
    shutil.rmtree(folder)
    ended = dict.fromkeys(names, f"the process ended with {done.returncode}: {done.stderr}")
    return ended | dict(zip(names, map(json.loads, done.stdout.splitlines()), strict=False))


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_file_that_cannot_fit_is_refused_before_it_is_loaded(outcomes, name):
    expected = rf"TooLargeError: .*/{name}: reading its {TOO_LARGE[name][1]} of data needs .* is free"
    assert re.match(expected, str(outcomes[name]))


@pytest.mark.parametrize("name", FITTING)
def test_only_what_is_used_of_a_file_counts(outcomes, name):
    assert outcomes[name] == FITTING[name][1]


def test_files_that_fit_only_one_by_one_are_refused(outcomes):
    assert re.match(r"TooLargeError: joining the \d+ files up to .*/many/\d+\.parquet needs", str(outcomes["many"]))


def test_a_row_without_end_is_refused(outcomes):
    assert re.match(rf"TooLargeError: .*/{ENDLESS_ROW}: a row is too long", outcomes[ENDLESS_ROW])


def test_a_row_beyond_the_limit_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("x,y,note\n0,0,\n500,500," + "n" * 9 * MB + "\n")
    with pytest.raises(tk.TooLargeError, match=r"a\.csv: a row is too long; the limit is 4 MB"):
        tk.read(tmp_path / "a.csv")


def test_memory_that_runs_out_later_names_the_file_too(tmp_path, monkeypatch):
    monkeypatch.setattr("trajkit.io.read.assemble", lambda *_: np.empty(2**55))
    tk.write(TRIP, tmp_path / "a.csv")
    with pytest.raises(tk.TooLargeError, match=r"a\.csv: memory ran out"):
        tk.read(tmp_path / "a.csv")
