"""The tables agree with what pandas makes of the legs, and do not depend on order, threads or the frame."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pyproj import Proj

import made_logs
import trajkit as tk
from log_scores import great_circle
from made_drives import Log, drive, fleet, shuttle, sizes
from manual import ROOT

TABLES = ("summary", "places", "stays", "origin_destination")


@pytest.fixture(scope="module")
def city():
    return made_logs.city_logs(60_000)[["vehicle", "time", "lon", "lat", "route"]].rename(columns={"route": "line"})


@pytest.fixture(scope="module")
def found(city):
    return tk.find_routes(tk.info(city).trajectories)


def test_the_summary_is_that_of_the_legs(found):
    own = found.legs.to_pandas(found, per="trip").query("route >= 0")
    own["duration"] = (own["end_time"] - own["start_time"]).dt.total_seconds()
    every, whole = own.groupby("route"), own[~own["cut_short"]].groupby("route")
    expected = {
        "legs": every.size(),
        "vehicles": every["source_id"].nunique(),
        "length": whole["length"].median(),
        "median_duration": whole["duration"].median(),
        "p90_duration": whole["duration"].quantile(0.9),
        "first_seen": every["start_time"].min(),
        "last_seen": every["end_time"].max(),
    }
    assert found.n_routes == 6
    pd.testing.assert_frame_equal(found.summary[list(expected)], pd.DataFrame(expected).rename_axis(None))
    assert found.summary["legs"].is_monotonic_decreasing


def test_places_and_flows_count_the_legs(found):
    legs = found.to_pandas()
    assert found.places["departures"].tolist() == legs["from"].value_counts()[found.places["place"]].tolist()
    counts = legs.query("`from` >= 0 and to >= 0").groupby(["from", "to", "route"]).size()
    flows = found.origin_destination.set_index(["from", "to", "route"]).sort_index()
    assert flows["legs"].to_dict() == counts.to_dict()
    np.testing.assert_allclose(flows["share"], counts / counts.groupby(["from", "to"]).transform("sum"))


def test_a_column_that_changes_along_a_log_names_each_leg_and_route(city, found):
    assert sorted(found.summary["line"]) == sorted(city["line"].cat.categories)
    assert found.to_pandas()["line"].tolist() == found.legs.attributes["line"].tolist()


def test_the_legs_of_a_vehicle_are_numbered_in_time_order(found):
    for vehicle, legs in found.to_pandas().sort_values("start_time").groupby("vehicle"):
        assert legs["id"].tolist() == [f"{vehicle}#{k + 1}" for k in range(len(legs))]


@pytest.mark.parametrize("threads", [1, 3])
def test_no_table_depends_on_the_order_of_rows_or_on_threads(city, found, threads):
    other = tk.find_routes(tk.info(city.sample(frac=1, random_state=threads)).trajectories, threads=threads)
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(other, name), getattr(found, name), check_exact=True)
    legs = [routes.to_pandas().sort_values("id", ignore_index=True) for routes in (found, other)]
    pd.testing.assert_frame_equal(*legs, check_exact=True)
    np.testing.assert_array_equal(other.lines.points, found.lines.points)


def test_a_pickle_gives_the_same_tables(found):
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(found)).summary, found.summary)


@pytest.mark.parametrize("centre", [(179.97, -40), (0, 89.99)])
def test_across_the_date_line_and_the_pole(centre):
    log, to_map = drive(*shuttle(4)), Proj(proj="aeqd", lon_0=centre[0], lat_0=centre[1], ellps="WGS84")
    degrees = np.column_stack(to_map(*log.points.T, inverse=True))
    found = tk.find_routes(fleet(Log(degrees, log.times), lonlat=True))
    assert sizes(found) == [4, 4]
    x, y = to_map(found.places["lon"], found.places["lat"])
    np.testing.assert_allclose([sorted(x), y], [[0, 6000], [0, 0]], atol=15)


def test_places_come_back_in_the_system_of_the_logs():
    log = drive(*shuttle(4))
    found = tk.find_routes(fleet(Log(log.points + np.array([5e5, 5e6]), log.times), crs="EPSG:32632"))
    np.testing.assert_allclose(found.places[["x", "y"]].sort_values("x"), [[5e5, 5e6], [506_000, 5e6]], atol=15)
    assert found.legs.crs == "EPSG:32632"


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_unit_of_length_plays_no_part(unit):
    log = drive(*shuttle(4))
    plain, scaled = (tk.find_routes(fleet(Log(log.points * factor, log.times))) for factor in (1, unit))
    assert (scaled.first.tolist(), scaled.labels.tolist()) == (plain.first.tolist(), plain.labels.tolist())


def test_all_tables_agree_on_where_and_when_a_vehicle_is():
    found = tk.find_routes(tk.read(ROOT / "examples/harbour/voyages.csv.gz"))
    legs, places = found.to_pandas(), found.places
    arrivals = legs.merge(found.stays, left_on=["vehicle", "end_time"], right_on=["vehicle", "start_time"])
    assert len(arrivals) > 1000
    np.testing.assert_array_equal(arrivals["to"], arrivals["place"])
    turns = np.flatnonzero(found.last[:-1] == found.first[1:])
    np.testing.assert_array_equal(legs["to"][turns], legs["from"][turns + 1])
    centres = places[["lon", "lat"]].to_numpy()[:20]
    apart = great_circle(centres.repeat(20, axis=0), np.tile(centres, (20, 1)))
    # No terminal is two of the busiest places.
    assert np.count_nonzero(apart < 150) == 20
