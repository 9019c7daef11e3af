"""`trajkit routes`, on made logs whose legs are known."""

import json
import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import pytest

import ferries
import trajkit as tk
from commands import call
from files import drive, joined, quietly
from made_drives import ROAD, fleet
from made_drives import drive as made_drive
from trajkit.routes.legs.routes import found_of
from trajkit.routes.legs.select import select_legs

TABLES = ["routes", "legs", "places", "stays", "origin_destination", "deviations"]
ALWAYS = {*(f"{name}.csv" for name in TABLES), "routes.png", "report.html"}
GIS = ["gpkg", "geojson", "parquet"]
FORMATS = [f"--format={name}" for name in GIS]


def routes(*arguments):
    done = call("routes", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def facts_of(*arguments):
    return json.loads(routes(*arguments, "--json"))


def refusal(*arguments):
    done = call("routes", *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    return done.stderr


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def layer(path):
    return gpd.read_parquet(path) if path.suffix == ".parquet" else gpd.read_file(path)


def table_in(text):
    return text.split("\n\n")[1].splitlines()


@pytest.fixture
def logs(tmp_path):
    ferries.logs().to_csv(tmp_path / "logs.csv", index=False)
    return tmp_path / "logs.csv"


@pytest.fixture
def piers(tmp_path):
    ferries.piers().to_csv(tmp_path / "piers.csv", index=False)
    return tmp_path / "piers.csv"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """A folder with the logs, and all that is written from them."""
    folder = tmp_path_factory.mktemp("routes")
    ferries.logs().to_csv(folder / "logs.csv", index=False)
    routes(folder / "logs.csv", *FORMATS, "-o", folder)
    return folder


@pytest.fixture
def used(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "used")


def test_without_a_folder_it_prints_the_table_and_writes_nothing(logs, piers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header, *rows = (line.split() for line in table_in(routes(logs, "--places", piers)))
    assert header == ["route", "from", "to", "legs", "vehicles", "length", "median", "90%"]
    assert [row[0] for row in rows] == ["0", "1", "2", "3"]
    assert sorted(row[1:5] for row in rows) == [
        ["Cape", "Town", "4", "1"],
        ["Island", "Town", "8", "2"],
        ["Town", "Cape", "4", "1"],
        ["Town", "Island", "8", "2"],
    ]
    assert [float(row[5]) for row in rows] == pytest.approx([3, 3, 4, 4], rel=0.15)
    assert [float(row[7]) for row in rows] == pytest.approx([10] * 4, rel=0.15)
    assert {tuple(row[6::2]) for row in rows} == {("km", "min", "min")}
    assert names_in(tmp_path) == {"logs.csv", "piers.csv"}


def test_the_tables_are_those_of_python(first_run):
    found = tk.find_routes(quietly(first_run / "logs.csv"))
    frames = [found.summary, found.to_pandas(), found.places, found.stays, found.origin_destination]
    frames.append(found.deviations.sort_values("score", ascending=False, kind="stable", ignore_index=True))
    for name, frame in zip(TABLES, frames, strict=True):
        dates = list(frame.select_dtypes("datetime"))
        written = pd.read_csv(first_run / f"{name}.csv", parse_dates=dates).drop(columns="fingerprint", errors="ignore")
        assert len(written)
        blanks = dict.fromkeys(frame.select_dtypes(exclude=["number", "datetime"]), "")
        pd.testing.assert_frame_equal(written.fillna(blanks), frame.fillna(blanks), check_dtype=False)


def test_the_oddest_leg_is_printed_and_written_first(tmp_path):
    ways = [ROAD] * 8 + [[*ROAD[:2], (2500, 900), (3500, 900), *ROAD[2:]]] + [ROAD] * 2
    trips = fleet(*(made_drive(300, way, 300, seed=seed) for seed, way in enumerate(ways)))
    trips.to_pandas().to_csv(tmp_path / "logs.csv", index=False)
    printed = routes(tmp_path / "logs.csv", "-o", tmp_path / "out")
    first = pd.read_csv(tmp_path / "out/deviations.csv").iloc[0]
    assert (first["id"], first["reason"]) == ("8#1", "detour")
    assert f"1 leg is odd, above all 8#1: {first['offset']:.0f} from route 0" in printed.splitlines()
    assert facts_of(tmp_path / "logs.csv")["odd"] == 1


@pytest.mark.parametrize("ending", GIS)
def test_the_layers_have_the_rows_of_the_tables_with_their_geometry(first_run, ending):
    for name in TABLES[:4]:
        table, shapes = pd.read_csv(first_run / f"{name}.csv"), layer(first_run / f"{name}.{ending}")
        assert set(table) <= set(shapes)
        assert shapes.crs.is_geographic
        if "length" in table:
            assert shapes["route"].tolist() == table["route"].tolist()
            np.testing.assert_allclose(shapes.to_crs("EPSG:32632").geometry.length, table["length"], rtol=0.01)
        else:
            np.testing.assert_allclose(shapes.get_coordinates(), table[["lon", "lat"]])


def test_its_outputs_are_not_read_back_from_the_folder(used):
    shutil.copy(used / "stays.csv", used / "monday.csv")
    facts = facts_of(used, *FORMATS, "-o", used)
    assert (facts["input"]["files"], facts["input"]["notes"], facts["legs"]) == (1, [], 24)


def test_a_second_run_removes_its_own_layers_and_no_others(used):
    layer(used / "legs.gpkg")[["route", "geometry"]].to_file(used / "legs.gpkg", layer="mine")
    layer(used / "places.geojson").to_file(used / "places.geojson")
    layer(used / "stays.parquet").assign(note="mine").to_parquet(used / "stays.parquet")
    assert call("convert", used / "logs.csv", "-o", used / "routes.geojson").returncode == 0
    routes(used / "logs.csv", "-o", used)
    assert names_in(used) - ALWAYS == {"logs.csv", "legs.gpkg", "places.geojson", "stays.parquet", "routes.geojson"}
    assert pyogrio.list_layers(used / "legs.gpkg")[:, 0].tolist() == ["mine"]


def test_no_input_is_overwritten(logs, piers, tmp_path):
    assert "is an input" in refusal(logs, "--places", piers.rename(tmp_path / "places.csv"), "-o", tmp_path)
    assert "is an input" in refusal(logs.rename(tmp_path / "legs.csv"), "-o", tmp_path)
    assert names_in(tmp_path) == {"places.csv", "legs.csv"}


@pytest.mark.parametrize("name", ["places.csv", "routes.geojson"])
def test_a_users_own_file_is_not_overwritten(used, piers, name):
    shutil.copy(piers, used / name)
    assert f"{name} is not as this command wrote it" in refusal(used / "logs.csv", *FORMATS, "-o", used)
    assert (used / name).read_text() == piers.read_text()


def test_a_file_of_places_among_the_logs_is_no_log(logs, piers):
    facts = facts_of(logs.parent, "--places", piers)
    assert (facts["input"]["fixes"], facts["input"]["notes"]) == (len(ferries.logs()), [])


def test_the_places_that_it_wrote_can_be_named_and_given_back(first_run, tmp_path):
    places = pd.read_csv(first_run / "places.csv")
    places.assign(name=["a", "b", "c"]).to_csv(tmp_path / "named.csv", index=False)
    found = facts_of(first_run / "logs.csv", "--places", tmp_path / "named.csv")["routes"]
    assert sorted(row["from_name"] + row["to_name"] for row in found) == ["ab", "ac", "ba", "ca"]


def test_places_that_are_never_reached_are_counted(logs, piers):
    ferries.piers().rename(columns={"lon": "lat", "lat": "lon"}).to_csv(piers, index=False)
    assert "no leg begins or ends at 3 of the 3 given places" in routes(logs, "--places", piers)


def test_the_shortest_stay_and_the_radius_reach_the_method(logs, tmp_path):
    assert facts_of(logs)["stays"] > 0
    assert facts_of(logs, "--min-stay", "1h", "--place-radius", "0.3km", "-o", tmp_path / "out")["stays"] == 0
    assert set(pd.read_csv(tmp_path / "out/places.csv")["radius"]) == {300}


def test_where_counts_only_the_legs_with_the_value(logs, piers, tmp_path):
    facts = facts_of(logs, "--places", piers, "--where", "KIND=Foot", "-o", tmp_path / "out")
    figures = [(row["route"], row["legs"], row["vehicles"]) for row in facts["routes"]]
    assert figures == [(0, 3, 1), (1, 3, 1), (2, 4, 1), (3, 4, 1)]
    legs, stays, flows = (pd.read_csv(tmp_path / f"out/{name}.csv") for name in ("legs", "stays", TABLES[4]))
    assert set(legs["vehicle"]) == set(stays["vehicle"]) == {"Bea", "Cy"}
    assert legs["route"].value_counts().to_dict() == dict(zip(flows["route"], flows["legs"], strict=True))
    assert set(legs["vehicle"][legs["route"] >= 2]) == {"Cy"}


def test_where_takes_any_value_of_one_column_and_all_columns(logs):
    either = ["--where", "vessel=Ada", "--where", "vessel=Cy"]
    assert facts_of(logs, *either)["legs"] == 18
    assert facts_of(logs, "--where", "vehicle=Cy")["legs"] == 8
    assert facts_of(logs, *either, "--where", "kind=foot")["legs"] == 8


def test_selecting_all_legs_gives_the_figures_of_the_core(example):
    found = tk.find_routes(quietly(example)[:60])
    again = tk.Routes(select_legs(found_of(found), np.ones(len(found.legs), dtype=bool)))
    for name in ("summary", "places", "origin_destination"):
        pd.testing.assert_frame_equal(getattr(again, name), getattr(found, name))
    np.testing.assert_array_equal(again.lines.points, found.lines.points)


def test_a_column_that_is_named_is_kept_beside_the_usual_ones(logs):
    assert "swell" not in facts_of(logs)["routes"][0]
    found = facts_of(logs, "--name-by", "swell")["routes"]
    assert [(row["name"], row["kind"]) for row in found] == [("high", "car")] * 2 + [("low", "foot")] * 2


def test_users_text_stays_text_and_the_table_fits(logs, piers, tmp_path):
    odd = "=1+1 </td><img src=x> $\\nope$ \x1b[2J\n" + "long " * 20
    table = ferries.logs().assign(Name=odd, Route="a", geometry=1)
    table.to_csv(logs, index=False)
    ferries.piers().assign(name=lambda places: odd + places["name"]).to_csv(piers, index=False)
    out = tmp_path / "out"
    text = routes(logs, "--places", piers, "--name-by", "name", "--where=geometry=1", "--format=gpkg", "-o", out)
    assert [len(line) for line in table_in(text)] == [80] * 5
    assert "\x1b" not in text
    written = pd.read_csv(out / "routes.csv")
    assert {cell[:5] for name in ("name", "from_name", "to_name") for cell in written[name]} == {"'=1+1"}
    assert set(layer(out / "routes.gpkg")["name"]) == {odd.strip()}
    page = (out / "report.html").read_text()
    assert "<img src=x>" not in page
    assert str(tmp_path) not in page


@pytest.mark.parametrize(
    ("moving", "why"), [([], "nothing moves"), ([drive(name="mover")], "a single leg")], ids=["no leg", "one leg"]
)
def test_with_no_route_it_says_why_and_writes_empty_tables(tmp_path, moving, why):
    idle = [drive(name="parked", speed=0, lon=-73), drive(1, name="once", lon=-72)]
    joined(*idle, *moving).to_csv(tmp_path / "idle.csv", index=False)
    out = tmp_path / "out"
    text = routes(tmp_path / "idle.csv", *FORMATS, "--name-by", "vehicle", "-o", out)
    assert why in text
    assert "left out 1 log that never moves, 1 log of one fix" in text
    assert why in (out / "report.html").read_text()
    assert pd.read_csv(out / "routes.csv").shape[0] == len(layer(out / "routes.gpkg")) == 0
    assert len(pd.read_csv(out / "legs.csv")) == len(moving)
    assert why in facts_of(tmp_path / "idle.csv", "-o", out)["why_empty"]
    assert names_in(out) == ALWAYS


def test_planar_logs_without_times_have_no_durations(tmp_path):
    ferries.planar_logs().drop(columns="time").to_csv(tmp_path / "plane.csv", index=False)
    pd.DataFrame(ferries.PIERS, ["x", "y"]).T.to_csv(tmp_path / "piers.csv")
    arguments = [tmp_path / "plane.csv", "--places", tmp_path / "piers.csv", "-o", tmp_path / "out"]
    assert "planar" in refusal(*arguments, "--format=geojson")
    header, first, *_ = table_in(routes(*arguments, "--format=gpkg"))
    assert header.split()[-1] == "length"
    assert set(first.split()[1:4]) == {"Town", "Island", "8"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--where", "kind"], "a column and a value"),
        (["--where", "kind=sail"], "the legs have car, foot"),
        (["--where", "kind=car", "--where", "vessel=Cy"], "no leg has kind=car and vessel=Cy"),
        (["--name-by", "colour"], 'no column "colour"'),
        (["--min-stay", "soon"], "--min-stay"),
        (["--place-radius", "wide"], "--place-radius"),
        (["--places", "nowhere.csv"], "no such file"),
        (["--format", "gpkg"], "with -o"),
    ],
)
def test_a_bad_option_is_named(logs, arguments, words):
    assert words in refusal(logs, *arguments)


def test_cluster_names_the_command_for_logs_but_not_for_trips(logs, tmp_path):
    tk.write(tk.find_routes(quietly(logs)).legs, tmp_path / "trips.csv")
    said = [call("cluster", file, "-o", tmp_path / "out") for file in (logs, tmp_path / "trips.csv")]
    assert [(done.returncode, "`trajkit routes`" in done.stdout) for done in said] == [(0, True), (0, False)]


def test_a_saved_model_keeps_its_numbers_and_learns_only_when_told(logs, piers, tmp_path):
    model, table = tmp_path / "week.routes", pd.read_csv(logs)
    table[table["vessel"] == "Cy"].to_csv(tmp_path / "early.csv", index=False)
    early = facts_of(tmp_path / "early.csv", "--place-names", piers, "--save-model", model)["routes"]
    later = facts_of(logs, "--model", model, "-o", tmp_path / "out")
    assert later["routes"] == early
    assert later["on_no_route"] == later["legs"] - 8 > 0
    grown = facts_of(logs, "--model", model, "--update", "--save-model", model)["routes"]
    assert (grown[:2], len(grown)) == (early, 4)
    assert facts_of(logs, "--model", model)["on_no_route"] == 0
    assert "the model's" in refusal(logs, "--model", model, "--min-stay", "5min")
    assert "--model" in refusal(logs, "--update")
    assert "not a trajkit model" in refusal(logs, "--model", piers)
    assert "logs.csv" in refusal(logs, "--save-model", logs)
