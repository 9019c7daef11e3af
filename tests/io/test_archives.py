import gzip
import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import pytest

import trajkit as tk

CASES = Path(__file__).parents[1] / "cases/tools"
TABLE = b"trip,lon,lat\na,5.1,50.2\na,5.2,50.3\n"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def info(tmp_path, data):
    (tmp_path / "export.zip").write_bytes(data)
    return tk.info(tmp_path / "export.zip")


def test_an_archive_reads_as_its_folder_does(tmp_path):
    folder = tmp_path / "export"
    (folder / "activities").mkdir(parents=True)
    (folder / "activities/1.fit.gz").write_bytes(gzip.compress((CASES / "ride.fit").read_bytes()))
    (folder / "activities/._1.fit.gz").write_bytes(b"left by macOS")
    (folder / "activities.csv").write_text("Activity ID,Distance\n1,20\n")
    for name in ("prefixed.gpx", "from_gdal.kmz", "Timeline.json", "flight.igc", "curves.gpkg", "coord_times.geojson"):
        shutil.copy(CASES / name, folder)
    frame = pd.read_csv(io.BytesIO(TABLE))
    frame.assign(trip="p").to_parquet(folder / "a.parquet")
    frame.assign(trip="x").to_excel(folder / "a.xlsx")
    pyogrio.write_dataframe(pyogrio.read_dataframe(CASES / "curves.gpkg").assign(trip=["s", "t"]), folder / "a.shp")
    found, expected = tk.info(shutil.make_archive(folder, "zip", folder)), tk.info(folder)
    assert (len(found.trajectories), found.notes) == (12, expected.notes)
    assert found.trajectories.ids.tolist() == expected.trajectories.ids.tolist()
    np.testing.assert_array_equal(found.trajectories.points, expected.trajectories.points)


def test_archives_within_are_read_and_names_lead_nowhere_else(tmp_path):
    (tmp_path / "other.csv").write_bytes(TABLE.replace(b"a,", b"z,"))
    members = {"part.zip": zipped({"/a.csv": TABLE}), "../other.csv": TABLE.replace(b"a,", b"b,")}
    assert info(tmp_path, zipped(members)).trajectories.ids.tolist() == ["b", "a"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"a.csv": TABLE + b"\n" * 3_000_000}), "limit is 300 times its size"),
        (zipped({f"{i}.zip": zipped({"a.csv": TABLE + b"\n" * 900_000}) for i in range(5)}), "limit is 300 times"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"a.csv": TABLE})})})}), "more than 3 deep"),
        (zipped({"a.csv": TABLE})[:-30], "damaged"),
        (zipped({"photo.jpg": b""}), "no file of a kind"),
        (zipped({"logs/a.gpx": b"<gpx>"}), r"^[^ ]*export\.zip/logs/a\.gpx: it is cut short"),
    ],
    ids=["packed", "packed twice", "deep", "cut", "other", "bad member"],
)
def test_a_bad_archive_is_refused(tmp_path, data, message):
    with pytest.raises(ValueError, match=message):
        info(tmp_path, data)
