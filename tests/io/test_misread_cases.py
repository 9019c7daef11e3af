"""Small files of kinds that are easy to misread, each with what it holds."""

import csv
from pathlib import Path

import numpy as np
import pytest

import trajkit as tk

FOLDER = Path(__file__).parents[1] / "cases/misread"
CASES = list(csv.DictReader((FOLDER / "expected.tsv").read_text().splitlines(), delimiter="\t"))
REFUSED = {
    "dates_monthly.csv": "month or the day first.*day_first",
    "interleaved_blank_id.csv": '"vehicle" is blank in 4 .* fill in the id',
    "one_bad_line.geojson": "feature 2 has a position that is not two numbers",
    "polygons.parquet": "holds polygons",
}


def read(name, **options):
    return tk.info(FOLDER / name, **options).trajectories


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_file_gives_what_it_holds(case):
    if case["file"] in REFUSED:
        assert case["may_refuse"]
        with pytest.raises(ValueError, match=REFUSED[case["file"]]):
            read(case["file"])
        return
    trips = read(case["file"])
    assert (len(trips), len(trips.points)) == (int(case["trips"]), int(case["fixes"]))
    assert trips.points[0].tolist() == pytest.approx([float(case["first_x"]), float(case["first_y"])], abs=0.01)
    assert not case["first_time"] or trips.times[0] == np.datetime64(case["first_time"])


@pytest.mark.parametrize(
    "name", ["newest_first_minutes.csv", "midnight_digits.csv", "clock_change.csv", "named_zones.csv"]
)
def test_a_drive_to_the_east_comes_in_order(name):
    trips = read(name)
    assert (np.diff(trips.points[:, 0]) > 0).all()
    assert (trips.times[1:] >= trips.times[:-1]).all()


def test_what_else_is_particular():
    assert str(read("dates_monthly.csv", day_first=True)[1].times[0]).startswith("2021-02-01")
    assert tk.distance(*read("native_geometry.parquet"), "hausdorff") == pytest.approx(111.4, abs=0.1)
    assert read("data_called_name.kml").ids.tolist() == ["a"]
    assert read("parked.csv").counts.tolist() == [4, 4]
    assert read("mot_gt.txt").pixels
    assert read("drone_boxes.txt").pixels
