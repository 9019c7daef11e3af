"""Places that the user knows."""

import time

import geopandas as gpd
import numpy as np
import pytest
import shapely
from pyproj import Proj

import trajkit as tk
from made_drives import Log, drive, fleet, shuttle, sizes

TERMINI = {"west": (0, 0), "east": (6000, 0)}
LOG = drive(*shuttle(4))


def ways(found):
    return sorted(zip(found.summary["from_name"], found.summary["to_name"], found.summary["legs"], strict=True))


def test_every_visit_ends_a_leg_and_names_it():
    gate = [(3800, -500), (4200, -500), (4200, 100), (3800, 100)]
    found = tk.find_routes(fleet(LOG), places=TERMINI | {"gate": gate, "unused": (0, 9000)})
    assert ways(found) == [("east", "gate", 4), ("gate", "east", 4), ("gate", "west", 4), ("west", "gate", 4)]
    assert found.places[["name", "departures"]].to_numpy().tolist() == [
        ["west", 4],
        ["east", 4],
        ["gate", 8],
        ["unused", 0],
    ]


def test_with_min_stay_a_place_that_is_only_passed_ends_none():
    found = tk.find_routes(fleet(LOG), places=TERMINI | {"stop": (4000, -200)}, min_stay="2min")
    assert ways(found) == [("east", "west", 4), ("west", "east", 4)]


def test_with_the_nest_alone_a_leg_is_a_round_trip():
    found = tk.find_routes(fleet(LOG), places=[(0, 0)])
    assert sizes(found) == [4]
    np.testing.assert_allclose(found.summary["length"], 12_200, rtol=0.03)


def test_the_radius_decides_who_is_there():
    aside = {"west": (0, 400), "east": (6000, 400)}
    assert tk.find_routes(fleet(LOG), places=aside).places["arrivals"].tolist() == [0, 0]
    found = tk.find_routes(fleet(LOG), places=aside, place_radius=450)
    assert found.places["arrivals"].tolist() == [4, 4]
    assert set(tk.find_routes(fleet(LOG), place_radius=250).places["radius"]) == {250}


def test_polygons_with_holes_and_parts_agree_with_shapely():
    ring = shapely.Point(0, 0).buffer(3).difference(shapely.box(-1, -2, 1.5, 1))
    shape = shapely.union(ring, shapely.Polygon([(4, -3), (9, 0), (4, 3), (6, 0)]))
    points = np.random.default_rng(0).uniform((-4, -4), (10, 4), (300, 2))
    trips = [np.linspace(point, point + np.array([0, 1000]), 10) for point in points]
    found = tk.find_routes(trips, places={"shape": shape})
    np.testing.assert_array_equal(found.to_pandas()["from"] == 0, shapely.contains_xy(shape, *points.T))


def jagged_disc(vertices):
    angles = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    radii = 100 + 30 * np.sin(40 * angles) + np.random.default_rng(1).uniform(-1, 1, vertices)
    return shapely.Polygon(radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))


def test_a_polygon_of_many_vertices_agrees_with_shapely_and_costs_little_more():
    points = np.random.default_rng(0).uniform(-140, 140, (1000, 2))
    trips = tk.Trajectories(
        [np.r_[np.tile(point, (100, 1)), np.linspace(point, (point[0], 9e4), 10)] for point in points]
    )
    seconds = []
    for shape in (jagged_disc(50), jagged_disc(50_000)):
        start = time.process_time()
        found = tk.find_routes(trips, places={"shape": shape}, threads=1)
        seconds.append(time.process_time() - start)
        np.testing.assert_array_equal(found.to_pandas()["from"] == 0, shapely.contains_xy(shape, *points.T))
    # Testing every edge takes some hundreds of times as long.
    assert seconds[1] < 30 * seconds[0]


def test_a_geodataframe_in_another_crs():
    to_map = Proj("EPSG:32632")
    degrees = np.column_stack(to_map(*(LOG.points + np.array([5e5, 5e6])).T, inverse=True))
    shapes = [shapely.Point(5e5, 5e6), shapely.Point(506_000, 5e6).buffer(150)]
    places = gpd.GeoDataFrame({"Name": ["west", "east"]}, geometry=shapes, crs="EPSG:32632")
    found = tk.find_routes(fleet(Log(degrees, LOG.times), lonlat=True), places=places)
    assert ways(found) == [("east", "west", 4), ("west", "east", 4)]
    np.testing.assert_allclose(found.places[["lon", "lat"]], places.centroid.to_crs(4326).get_coordinates(), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"places": {}}, ValueError, "places is empty"),
        ({"places": "stops.csv"}, TypeError, "places is a str"),
        ({"places": {"a": [(0, 0), (1, 1)]}}, ValueError, 'place "a" must be a point'),
        ({"places": {"a": shapely.LineString([(0, 0), (1, 1), (2, 0)])}}, ValueError, '"a" is a LineString'),
        ({"places": {"a": (np.nan, 0)}}, ValueError, "not finite"),
        ({"place_radius": 0}, ValueError, "place_radius"),
        ({"place_radius": "50m"}, ValueError, "planar"),
        ({"min_stay": "soon"}, ValueError, "min_stay"),
    ],
)
def test_bad_options_are_refused_with_their_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        tk.find_routes(fleet(LOG), **options)


def test_bad_logs_are_refused_with_their_cause():
    with pytest.raises(ValueError, match="min_stay needs times"):
        tk.find_routes([LOG.points], min_stay="5min")
    with pytest.raises(ValueError, match="resampled"):
        tk.find_routes(tk.resample([LOG.points], 100))
    with pytest.raises(ValueError, match=r'"bus".*time goes back'):
        tk.find_routes(fleet(Log(LOG.points, LOG.times[::-1]), ids=["bus"]))


@pytest.mark.parametrize(
    "places",
    [
        TERMINI | {"opposite": (60, 0)},
        {"west": shapely.box(-15, -15, 15, 15), "port": shapely.box(-150, -150, 150, 150), "east": (6000, 0)},
    ],
)
def test_jitter_between_places_that_touch_makes_no_leg(places):
    assert len(tk.find_routes(fleet(drive(*shuttle(4, 3600), noise=15)), places=places).legs) == 8


def test_a_fix_that_strays_does_not_end_a_visit():
    logs = fleet(drive(*shuttle(4, 3600), noise=25))
    found = tk.find_routes(logs, places=TERMINI, place_radius=50, min_stay="30min")
    assert ways(found) == [("east", "west", 4), ("west", "east", 4)]


def test_place_names_change_nothing_but_the_names():
    found = tk.find_routes(fleet(LOG), place_names={"west": (40, 90), "on the way": (4000, -200)})
    assert found.labels.tolist() == tk.find_routes(fleet(LOG)).labels.tolist()
    assert found.places.sort_values("x")["name"].fillna("").tolist() == ["west", ""]
