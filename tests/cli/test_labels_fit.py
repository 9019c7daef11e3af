"""Labels are taken only for the trajectories that they were made for."""

import json

import pandas as pd
import pytest

import trajkit as tk
from commands import call
from files import drive, joined
from trajkit.io.fingerprints import fingerprints

GAPS = ["--split-gaps", "30min"]


def ferry(path, *, first=0, crossings=4):
    """It goes north and south in turn, and waits for an hour at each end."""
    legs = (
        drive(20, start=4000 * i, speed=-10 if i % 2 else 10, lat=40.7171 if i % 2 else 40.7)
        for i in range(first, first + crossings)
    )
    joined(*legs).to_csv(path, index=False)
    return path


def answers(known, labels, *options):
    result = call("classify", known, known, "--labels", labels, "--json", *options)
    return result.stderr if result.returncode else [row["label"] for row in json.loads(result.stdout)["labels"]]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    known, formats = ferry(folder / "known.csv"), [f"--format={name}" for name in ("csv", "parquet", "geojson", "gpkg")]
    assert call("cluster", known, *GAPS, "-k", 2, "-o", folder, *formats).returncode == 0
    for name in ("answers.csv", "answers.gpkg"):
        call("classify", known, known, *GAPS, "--labels", folder / "labels.csv", "-o", folder / name)
    trips = tk.info(known, split_gaps="30min").trajectories
    tk.write(trips, folder / "written.csv", {"label": [0, 1, 0, 1]}, "trip")
    return folder


@pytest.mark.parametrize(
    "name",
    [
        *("labels.csv", "outliers.csv", "answers.csv", "answers.gpkg", "written.csv"),
        *("clusters.csv", "clusters.parquet", "clusters.geojson", "clusters.gpkg"),
    ],
)
def test_each_table_of_ours_fits_its_own_trips_and_no_others_of_the_same_ids(made, tmp_path, name):
    assert answers(made / "known.csv", made / name, *GAPS) == [*"0101"]
    assert '"a#1" had other points' in answers(ferry(tmp_path / "later.csv", first=1), made / name, *GAPS)
    assert "split another way" in answers(made / "known.csv", made / name, "--split-gaps", "none")


@pytest.mark.parametrize("name", ["clusters.csv", "clusters.parquet", "clusters.geojson", "clusters.gpkg"])
def test_labels_fit_the_same_trips_in_another_format(made, name):
    assert answers(made / name, made / "labels.csv") == [*"0101"]


def test_labels_fit_a_file_that_has_gained_or_lost_trips(made, tmp_path):
    assert answers(ferry(tmp_path / "a.csv", crossings=5), made / "labels.csv", *GAPS) == [*"01010"]
    assert answers(ferry(tmp_path / "a.csv", crossings=2), made / "labels.csv", *GAPS) == [*"01"]


def test_row_numbers_prove_nothing_once_the_rows_have_moved(tmp_path):
    rows = [f'"LINESTRING (1000 {y}, 5000 {y})"' for y in (0, 1, 900, 901)]
    (known := tmp_path / "a.csv").write_text("\n".join(["wkt", *rows]))
    call("cluster", known, "-k", 2, "-o", tmp_path)
    known.write_text("\n".join(["wkt", *reversed(rows)]))
    assert "the file has changed" in answers(known, tmp_path / "labels.csv")


def test_the_proof_survives_a_spreadsheet_that_takes_ids_for_numbers(tmp_path):
    ids = ["007", "7", "1372636858620000589", "1372636858620000590"]
    trips = tk.Trajectories([[(1000, y), (5000, y)] for y in (0, 900, 1, 901)], ids)
    tk.write(trips, known := tmp_path / "a.csv")
    call("cluster", known, "-k", 2, "-o", tmp_path)
    table = pd.read_csv(labels := tmp_path / "labels.csv")
    table = table.assign(id=["7", "7", "1,37264E+18", "1,37264E+18"], cluster=["south", "north"] * 2)
    table.sort_values("cluster").to_csv(labels, sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    assert answers(known, labels) == ["south", "north"] * 2
    assert call("classify", known, known, "--labels", labels).stderr.count("left out") == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,cluster,source_id\na#1,0,a\na#2,1,a\na#3,0,a\na#4,-1,a", [*"0101"]),
        ("id,cluster,outlier_score\na#1,0,2\na#2,1,1", [*"0101"]),
        ("id,label\na#1,north\na#2,south", ["north", "south"] * 2),
        ("id,label\na,ferry", ["ferry"] * 4),
        ("id,label,fingerprint\na,ferry,left thumb", ["ferry"] * 4),
        ("id,label,nearest_id\na#1,x,1\na#2,y,2\na#3,unknown,1\na#4,unknown,2", [*"xyxy"]),
    ],
)
def test_a_table_with_no_fingerprints_opens(made, tmp_path, text, expected):
    (tmp_path / "labels.csv").write_text(text)
    assert answers(made / "known.csv", tmp_path / "labels.csv", *GAPS) == expected


@pytest.mark.parametrize(
    ("text", "gaps"),
    [
        ("id,cluster\na,0", "30min"),
        ("id,cluster,source_id\na#1,0,a\na#2,1,a", "30min"),
        ("id,label\na#1,north\na#5,north", "30min"),
        ("id,label\na#1,north", "none"),
    ],
)
def test_a_table_with_no_fingerprints_is_refused_where_its_ids_show_another_split(made, tmp_path, text, gaps):
    (tmp_path / "labels.csv").write_text(text)
    assert '"a" was split another way' in answers(made / "known.csv", tmp_path / "labels.csv", "--split-gaps", gaps)


def test_fingerprints_never_change():
    line = [[(-74.5, 40.25), (-74.4, 40.3)]]
    found = [fingerprints(tk.Trajectories(line, crs=crs))[0] for crs in ("planar", "lonlat")]
    assert found == ["tka6758068a98e", "tk6e508d700bae"]
    assert fingerprints(tk.Trajectories([[(285.5, 40.25), (285.6, 40.3)]], lonlat=True))[0] == found[1]
