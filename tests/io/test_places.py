"""`read_places`, on files as people save or type them."""

import geopandas as gpd
import numpy as np
import pytest
import shapely

import ferries
import trajkit as tk
from files import quietly

NAMES, POINTS = ["Pier 1", "Café"], [(-74.5, 40.25), (-73.75, 41.0)]


@pytest.mark.parametrize(
    "text",
    [
        "name,lon,lat\nPier 1,-74.5,40.25\nCafé,-73.75,41\n",
        "\ufeffOur stops\r\n\r\nLatitude;Longitude;Name\r\n40,25;-74,5;Pier 1\r\n;;\r\n41;-73,75; Café \r\n",
        "stop_id,stop_name,stop_lat,stop_lon\na7,Pier 1,40.25,-74.5\na8,Café,41,-73.75\n",
        "where\tlat\tlng\nPier 1\t40°15'N\t74°30'W\nCafé\t41°N\t73°45'W\n",
        "name,lon,lat\nPier 1,-74.5,40.25\nname,lon,lat\nCafé,-73.75,41\n",
    ],
)
def test_a_table_gives_the_same_however_it_is_typed(tmp_path, text):
    (tmp_path / "places.csv").write_text(text)
    places = tk.read_places(tmp_path / "places.csv")
    assert (places.ids.tolist(), places.lonlat) == (NAMES, True)
    np.testing.assert_allclose(places.points, POINTS)


@pytest.mark.parametrize("totals", ["Total,-148.25,81.25", "Grand Total,-74.125,40.625", "Sum,,81.25\n,,", "TOTAL,,"])
def test_a_last_row_of_totals_is_no_place(tmp_path, totals):
    (tmp_path / "places.csv").write_text(f"name,lon,lat\nPier 1,-74.5,40.25\nCafé,-73.75,41\n{totals}\n")
    with pytest.warns(UserWarning, match="left out the last row"):
        assert tk.read_places(tmp_path / "places.csv").ids.tolist() == NAMES


@pytest.mark.parametrize("names", [["Total", "Shell"], ["Total", "Shell", "Total"], ["Total"]])
def test_a_filling_station_is_no_row_of_totals(tmp_path, names):
    (tmp_path / "places.csv").write_text("name,x,y\n" + "".join(f"{name},{k},0\n" for k, name in enumerate(names)))
    assert len(tk.read_places(tmp_path / "places.csv")) == len(names)


@pytest.mark.parametrize("header", ["wkt", "outline"])
def test_a_column_of_polygons_may_stand_alone_and_have_any_name(tmp_path, header):
    (tmp_path / "places.csv").write_text(f'{header}\n"{shapely.box(0, 0, 1, 1)}"\n"{shapely.box(2, 2, 3, 3)}"\n')
    assert tk.read_places(tmp_path / "places.csv").ids.tolist() == ["0", "1"]


@pytest.mark.parametrize("ending", ["gpkg", "shp", "geojson", "parquet", "csv"])
def test_polygons_in_another_system_end_the_legs(tmp_path, ending):
    piers, path = ferries.piers(), tmp_path / f"piers.{ending}"
    areas = gpd.GeoDataFrame(piers[["name"]], geometry=gpd.points_from_xy(piers["lon"], piers["lat"]), crs=4326)
    areas = areas.to_crs(3857).assign(geometry=lambda frame: frame.buffer(200))
    {"parquet": areas.to_parquet, "csv": areas.to_csv}.get(ending, areas.to_file)(path)
    places = tk.read_places(path, crs=3857 if ending == "csv" else None)
    found = tk.find_routes(quietly(ferries.logs()), places=places)
    assert found.places.set_index("name")["arrivals"].to_dict() == {"Town": 12, "Island": 8, "Cape": 4}


def test_x_and_y_are_in_the_system_of_the_logs(tmp_path):
    ferries.piers().rename(columns={"lon": "x", "lat": "y"}).drop(columns="name").to_csv(tmp_path / "p.csv")
    found = tk.find_routes(quietly(ferries.logs()), places=tk.read_places(tmp_path / "p.csv"))
    assert found.places.set_index("name")["arrivals"].to_dict() == {"0": 12, "1": 8, "2": 4}


def test_places_on_the_earth_do_not_fit_planar_logs(tmp_path):
    ferries.piers().to_csv(tmp_path / "p.csv")
    with pytest.raises(ValueError, match="the logs are planar"):
        tk.find_routes(quietly(ferries.planar_logs()), places=tk.read_places(tmp_path / "p.csv"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,lon,lat\nA,1,2\nB,,\n", '"B" has no position'),
        ("name,lon,lat\nA,40,-122\n", "no longitude and latitude"),
        ("name,lon,lat\n", "no place"),
        ("name,street\nA,High Street\n", "lon and lat"),
        (f'name,wkt\nA,"{shapely.LineString(POINTS)}"\n', "a point or a polygon"),
        ("name,wkt\nA,POINT (1\n", "must hold WKT"),
        ("name,wkt\nA,POIN\nB,POINT (1 2)\n", "must hold WKT.*row 1 of the data"),
        ("name,spot\nA,PINT (1 2)\nB,POINT (1 2)\nC,POINT (3 4)\n", "row 1 of the data.*PINT"),
        ("name,wkt\nA,POINT (1 2)\nB,POINT (1\n", "row 2 of the data"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, text, words):
    (tmp_path / "places.csv").write_text(text)
    with pytest.raises(ValueError, match=rf"places\.csv.*{words}"):
        tk.read_places(tmp_path / "places.csv")
