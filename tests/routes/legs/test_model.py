"""A model that is kept, and used on new logs."""

import pickle

import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from made_drives import ROAD, START, Log, drive, fleet, shuttle, sizes
from manual import ROOT

NORTH, SOUTH = [*ROAD, (8000, 2500)], [*ROAD, (8000, -2500)]
WEST = [(0, 0), (-3000, 1000), (-7000, 0)]
TABLES = ("summary", "places", "origin_destination")


def buses(*roads, rounds=3, seed=0, **options):
    return fleet(*(drive(*shuttle(rounds, road=road), seed=seed + k) for k, road in enumerate(roads)), **options)


@pytest.fixture(scope="module")
def found():
    logs = buses(NORTH, NORTH, NORTH, SOUTH, attributes={"line": ["N", "N", "N", "S"]})
    return tk.find_routes(logs, place_names={"=town": (0, 0)})


@pytest.fixture(scope="module")
def file(found, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "week.routes"
    found.save(path)
    return path


@pytest.fixture(scope="module")
def model(file):
    return tk.Routes.open(file)


def test_an_opened_model_has_the_tables_and_lines_and_no_legs(found, model, file, tmp_path):
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(model, name), getattr(found, name), check_exact=True)
    np.testing.assert_array_equal(model.lines.points, found.lines.points)
    assert (len(model.legs), len(model.stays), len(model.deviations), model.scale) == (0, 0, 0, found.scale)
    model.save(tmp_path / "again.routes")
    assert (tmp_path / "again.routes").read_bytes() == file.read_bytes()


def test_new_legs_get_the_numbers_of_the_model(found, model):
    logs = buses(SOUTH, WEST, seed=10)
    new = model.assign(logs)
    assert new.labels.tolist() == found.labels[-6:].tolist() + [-1] * 6
    assert sizes(new) == [0, 0, 3, 3]
    assert new.summary["line"].tolist() == ["N", "N", "S", "S"]
    assert new.places["name"].iloc[0] == "=town"
    pd.testing.assert_frame_equal(new.places[["x", "y"]], found.places[["x", "y"]])
    for other in (found, pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(other.assign(logs).to_pandas(), new.to_pandas(), check_exact=True)
        pd.testing.assert_frame_equal(other.assign(logs).deviations, new.deviations, check_exact=True)


def test_a_model_gives_its_own_logs_their_labels(found, model):
    np.testing.assert_array_equal(model.assign(found.logs).labels, found.labels)


def test_later_logs_are_cut_where_the_fleet_was():
    def waiting(seconds, seed):
        return drive(300, *[ROAD[:2], seconds, ROAD[1:], 300, ROAD[::-1], 300] * 3, seed=seed)

    model, hasty = tk.find_routes(fleet(*(waiting(400, seed) for seed in range(6)))), fleet(waiting(60, 9))
    assert len(tk.find_routes(hasty).legs) == 6
    assert sizes(model.assign(hasty)) == [3, 3, 3]


def test_a_detour_of_a_new_leg_is_judged_against_the_saved_route(model):
    detour = [*ROAD[:2], (2800, 100), (3000, 700), (3200, 0), *NORTH[2:]]
    deviations = model.assign(fleet(drive(300, NORTH, 300, NORTH[::-1], 300, detour, 300, seed=7))).deviations
    assert deviations["reason"].tolist() == ["none", "none", "detour"]
    assert deviations["offset"].iloc[2] == pytest.approx(630, abs=60)


def test_an_update_keeps_every_number_and_adds_what_is_new(found, model, tmp_path):
    grown = model.update(buses(WEST, WEST, WEST, WEST, SOUTH, seed=20))
    assert sizes(grown) == [0, 0, 3, 3, 12, 12]
    pd.testing.assert_frame_equal(grown.places[["x", "y", "radius"]][:3], found.places[["x", "y", "radius"]])
    pd.testing.assert_frame_equal(grown.summary[["from", "to"]][:4], found.summary[["from", "to"]])
    np.testing.assert_array_equal(grown.lines[:4].points, found.lines.points)
    assert sorted(grown.summary.loc[4, ["from", "to"]]) == [0, 3]
    grown.save(tmp_path / "grown.routes")
    again = tk.Routes.open(tmp_path / "grown.routes")
    np.testing.assert_array_equal(again.assign(found.logs).labels, found.labels)
    assert sizes(again.assign(buses(WEST, seed=30))) == [0, 0, 0, 0, 3, 3]
    assert model.n_routes == 4


def test_a_route_that_is_taken_once_a_day_is_learnt_on_the_second(model, tmp_path):
    first = model.update(buses(WEST, rounds=1, seed=40))
    assert first.labels.tolist() == [-1, -1]
    first.save(tmp_path / "day.routes")
    assert sorted(tk.Routes.open(tmp_path / "day.routes").update(buses(WEST, rounds=1, seed=41)).labels) == [4, 5]


def test_the_chances_follow_the_traffic_until_the_fork(found, model):
    north, south = found.labels[[0, -6]]
    trips = [drive(NORTH, seed=1).part(0, 0.5), drive(SOUTH, seed=2).part(0, 0.9), drive(WEST), Log([(5, 5)], [START])]
    labels, chances = model.candidates(fleet(*trips))
    assert labels.tolist() == [[north, south, -1], [south, north, -1], [-1] * 3, [-1] * 3]
    np.testing.assert_allclose(chances, [[0.75, 0.25, 0], [1, 0, 0], [0] * 3, [0] * 3], atol=0.12)


def test_of_a_whole_log_the_last_leg_gets_the_candidates(found, model):
    log = drive(*shuttle(1, road=NORTH), SOUTH, 300, SOUTH[:1:-1])
    assert model.candidates(fleet(log), k=1)[0].tolist() == [[found.labels[-1]]]


def test_given_places_a_crs_and_min_stay_are_kept(tmp_path):
    def in_utm(log, times):
        return fleet(Log(log.points + np.array([5e5, 5e6]), times), crs="EPSG:32632")

    log = drive(*shuttle(3))
    places = {"west": (5e5, 5e6), "east": (506_000, 5e6), "passed": (504_000, 5e6 - 200)}
    found = tk.find_routes(in_utm(log, log.times), places=places, min_stay="2min")
    found.save(tmp_path / "utm.routes")
    # The new times are in another unit.
    new = tk.Routes.open(tmp_path / "utm.routes").assign(in_utm(log, (log.times * 1e3).astype("M8[ms]")))
    columns = ["from_name", "to_name", "legs", "median_duration"]
    pd.testing.assert_frame_equal(new.summary[columns], found.summary[columns], atol=0.01)
    assert set(new.deviations["reason"]) == {"none"}


def test_the_file_of_the_first_version_opens_whole():
    model = tk.Routes.open(ROOT / "tests/fixtures/model-1.routes")
    assert model.summary[["legs", "vehicles", "line"]].to_numpy().tolist() == [[4, 1, "7A"]] * 2
    assert sorted(model.places["name"]) == ["east", "west"]
    new = model.assign(buses(ROAD, seed=5))
    assert sizes(new) == [3, 3]
    assert set(new.deviations["reason"]) == {"none"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: b"", "not a trajkit model"),
        (lambda content: b"id,x,y\n" + content, "not a trajkit model"),
        (lambda content: content[:9], "cut short"),
        (lambda content: content[:-100], "cut short"),
        (lambda content: content[:500] + bytes([content[500] ^ 1]) + content[501:], "checksum"),
        (lambda content: content[:15] + b"\2" + content[16:], "format version 2"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(file, tmp_path, change, cause):
    (tmp_path / "bad.routes").write_bytes(change(file.read_bytes()))
    with pytest.raises(ValueError, match=f"bad.routes.*{cause}"):
        tk.Routes.open(tmp_path / "bad.routes")


def test_bad_calls_are_refused_with_the_cause(model, tmp_path):
    with pytest.raises(FileNotFoundError):
        tk.Routes.open(tmp_path / "none.routes")
    with pytest.raises(ValueError, match="lon/lat, but the model's are planar"):
        model.assign(tk.Trajectories([[(0, 0), (1, 1)]], lonlat=True))
    with pytest.raises(ValueError, match="3-D"):
        model.assign([[(0, 0, 0), (1, 1, 1)]])
    with pytest.raises(TypeError, match="client"):
        model.assign("logs.csv")
    with pytest.raises(ValueError, match="k"):
        model.candidates([ROAD], k=0)
    with pytest.raises(ValueError, match="nothing moved"):
        tk.find_routes([[(0, 0)]]).update([ROAD])
    assert len(model.assign([]).legs) == len(model.update([]).legs) == len(model.candidates([])[0]) == 0


def test_a_piece_goes_to_the_line_that_its_vehicle_took_the_other_way(found, model):
    back = drive(NORTH[::-1], 300, ROAD[:3], seed=3), drive(SOUTH[::-1], 300, ROAD[:3], seed=4)
    assert model.assign(fleet(*back)).labels[1::2].tolist() == found.labels[[0, -6]].tolist()
