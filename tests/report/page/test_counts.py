"""What the page lists, counts and exports, against the CSV files of the same run."""

import io

import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from reader import counts, read_table, rows, saved, search, settled, spots, tab


def tables(folder, *names):
    found = [read_table(folder / f"{name}.csv") for name in names]
    return [
        t.assign(start=pd.to_datetime(t["start_time"], format="ISO8601").dt.tz_localize(None))
        if "start_time" in t
        else t
        for t in found
    ]


def assert_columns(listed, expected, key, **names):
    """`names` gives the file's column for each of the page's."""
    listed, expected = (table.sort_values(key) for table in (listed, expected))
    assert listed[key].tolist() == expected[key].tolist()
    for ours, theirs in names.items():
        np.testing.assert_allclose(listed[ours].fillna(-1), expected[theirs].fillna(-1), rtol=1e-4, err_msg=ours)


def bars(page, figure):
    titles = page.locator("figure").nth(figure).get_by_role("img").evaluate_all("all => all.map(bar => bar.title)")
    return [int(title.rpartition(": ")[2].split()[0].replace(",", "")) for title in titles]


def test_every_table_of_routes_equals_its_file(visit, harbour_routes):
    page = visit(harbour_routes)
    routes, legs, places, stays, odd = tables(harbour_routes, "routes", "legs", "places", "stays", "deviations")
    odd = odd[odd["score"] >= 1]
    sizes = {"routes": routes, "legs": legs, "odd legs": odd, "places": places, "stays": stays}
    assert counts(page) == {name: len(table) for name, table in sizes.items()} | {"vehicles": legs["vehicle"].nunique()}
    assert f"{(legs['route'] < 0).sum():,} legs on no route" in page.inner_text("#heading")
    assert [int(row[3]) for row in rows(page)] == routes["legs"][:50].tolist()
    same = {name: name for name in ("from", "to", "legs", "vehicles", "length", "p90_duration")}
    assert_columns(saved(page), routes, "route", **same, duration="median_duration")
    listed = saved(page, "legs")
    assert_columns(listed, legs, "id", **{name: name for name in ("route", "from", "to", "length", "duration")})
    assert pd.to_datetime(listed["start"]).tolist() == sorted(legs["start"])
    assert_columns(saved(page, "places"), places, "place", departures="departures", arrivals="arrivals")
    listed = saved(page, "odd legs")
    assert listed[["id", "reason"]].to_numpy().tolist() == odd[["id", "reason"]].to_numpy().tolist()
    assert dict(saved(page, "vehicles")[["vehicle", "legs"]].to_numpy()) == dict(legs["vehicle"].value_counts())
    assert saved(page, "stays")["duration"].sum() == pytest.approx(stays["duration"].sum())
    assert bars(page, 0) == np.bincount(legs["start"].dt.hour, minlength=24).tolist()
    assert sum(bars(page, 1)) == (~legs["cut_short"]).sum()


def test_a_route_a_vehicle_and_a_place_lead_to_all_that_is_theirs(visit, harbour_routes):
    page = visit(harbour_routes)
    legs, stays = tables(harbour_routes, "legs", "stays")
    page.locator("tbody tr").nth(4).click()
    assert set(saved(page)["id"]) == set(legs["id"][legs["route"] == 4])
    page.locator("tbody tr").first.click()
    leg = legs.set_index("id").loc[rows(page)[0][0]]
    assert leg["start"].strftime("%a %-d %b %Y %H:%M") in page.inner_text("#card")
    page.get_by_role("link", name=leg["vehicle"], exact=True).click()
    assert counts(page)["stays"] == (stays["vehicle"] == leg["vehicle"]).sum()
    assert saved(page)["id"].tolist() == legs[legs["vehicle"] == leg["vehicle"]].sort_values("start")["id"].tolist()
    tab(page, "places").click()
    place = int(rows(page)[0][0])
    page.locator("tbody tr").first.click()
    assert counts(page)["stays"] == (stays["place"] == place).sum()
    assert set(saved(page, "legs")["id"]) == set(legs["id"][(legs[["from", "to"]] == place).any(axis=1)])


def test_a_table_sorts_both_ways_and_shows_more(visit, harbour_routes):
    page = visit(harbour_routes)
    (routes,) = tables(harbour_routes, "routes")
    for falling in (True, False):
        page.get_by_role("button", name="length").click()
        assert int(rows(page)[0][0]) == routes.sort_values("length", ascending=not falling)["route"].iloc[0]
    while (more := page.get_by_role("button", name="Show more")).is_visible():
        more.click()
    assert [int(row[0]) for row in rows(page)] == saved(page)["route"].tolist()
    page.get_by_role("button", name="Copy").click()
    page.get_by_text(f"Copied {len(routes)} rows.").wait_for()
    copied = pd.read_csv(io.StringIO(page.evaluate("navigator.clipboard.readText()")), sep="\t")
    pd.testing.assert_frame_equal(copied, saved(page))


def test_the_filter_on_time_applies_to_everything(visit, harbour_routes):
    page = visit(harbour_routes)
    legs, stays, deviations = tables(harbour_routes, "legs", "stays", "deviations")
    page.locator("#time summary").click()
    page.get_by_label("on the clock of").select_option("America/New_York")
    page.get_by_label("Starting from").fill("2020-12-02T12:00")
    page.locator("[name=days]").select_option("weekdays")
    page.get_by_label("from the hour").select_option("17")
    page.get_by_label("until").select_option("8")
    page.keyboard.press("Escape")

    def timely(table):
        local = table["start"] - pd.Timedelta(hours=5)
        is_night = (local.dt.hour >= 17) | (local.dt.hour < 8)
        return table.assign(hour=local.dt.hour)[(local >= "2020-12-02 12:00") & (local.dt.day_of_week < 5) & is_night]

    chosen = timely(legs)
    on_route = chosen[chosen["route"] >= 0]
    assert counts(page) == {
        "routes": on_route["route"].nunique(),
        "legs": len(chosen),
        "odd legs": deviations["id"][deviations["score"] >= 1].isin(chosen["id"]).sum(),
        "vehicles": chosen["vehicle"].nunique(),
        "places": len({*chosen["from"], *chosen["to"]} - {-1}),
        "stays": len(timely(stays)),
    }
    expected = on_route.groupby("route").size().to_frame("legs")
    expected["median"] = on_route[~on_route["cut_short"]].groupby("route")["duration"].median()
    assert_columns(saved(page), expected.reset_index(), "route", legs="legs", duration="median")
    assert f"up to {expected['legs'].max()} legs" in page.inner_text("#legend")
    assert bars(page, 0) == np.bincount(chosen["hour"], minlength=24).tolist()
    page.get_by_title("18:00 to 19:00").click()
    assert counts(page)["legs"] == (chosen["hour"] == 18).sum()
    page.get_by_role("link", name="show any time").click()
    assert counts(page)["legs"] == len(legs)


def test_every_table_of_corridors_equals_its_file(visit, harbour_corridors):
    page = visit(harbour_corridors)
    corridors, passes = tables(harbour_corridors, "corridors", "passes")
    same = {name: name for name in ("passes", "trips", "length", "p90_duration")}
    assert_columns(saved(page), corridors, "corridor", **same, duration="median_duration")
    assert counts(page)["passes"] == len(passes)
    page.locator("tbody tr").nth(1).click()
    assert sorted(saved(page)["id"]) == sorted(passes["id"][passes["corridor"] == 1])
    page.locator("tbody tr").first.click()
    trip = rows(page)[0][0]
    page.get_by_role("link", name=f"all passes of {trip}").click()
    assert counts(page)["passes"] == (passes["id"] == trip).sum()


def test_every_table_of_clusters_equals_its_file(visit, harbour_clusters):
    page = visit(harbour_clusters)
    labels, outliers = tables(harbour_clusters, "labels", "outliers")
    sizes = labels[labels["cluster"] >= 0].groupby("cluster").size().reset_index(name="size")
    assert_columns(saved(page), sizes, "cluster", size="size")
    assert_columns(saved(page, "trajectories"), labels, "id", cluster="cluster")
    assert_columns(saved(page, "outliers"), outliers[outliers["outlier_score"] >= 3], "id", score="outlier_score")
    assert "route" not in page.inner_text("body").lower()


def test_speeds_are_those_of_the_chosen_times(visit, run_on):
    """Cars take 10 m/s along a road, but after noon they take 2 m/s on its second half."""
    x, logs = np.arange(0, 2001, 20), []
    for car, hour in enumerate([6, 7, 8, 9, 10, 15, 16, 17]):
        seconds = np.append(0, np.cumsum(np.where((x[1:] > 1000) & (hour > 12), 10, 2)))
        times = pd.Timestamp(2024, 5, 6, hour) + pd.to_timedelta(seconds, "s")
        logs.append(pd.DataFrame({"id": car, "time": times, "lon": x / 111_319.5, "lat": car * 1e-5}))
    page = visit(run_on("corridors", pd.concat(logs), "--tolerance", "30m"))
    page.get_by_label("Colour by speed").check()
    box = page.locator("#map").bounding_box()

    def speed_at(share):
        settled(page).mouse.move(share * box["width"], box["y"] + box["height"] / 2 + 4)
        return float(page.inner_text("#tip").split("\n")[1].partition(" km/h here")[0])

    assert (speed_at(0.25), speed_at(0.75)) == (36, 36)
    page.locator("#time summary").click()
    page.get_by_label("from the hour").select_option("12")
    page.keyboard.press("Escape")
    assert (speed_at(0.25), speed_at(0.75)) == (36, 7.2)
    slow, fast = spots(page, (165, 0, 38), 3), spots(page, (36, 56, 143), 3)
    assert np.median(fast[:, 0]) < box["width"] / 2 < np.median(slow[:, 0])


def test_search_finds_part_of_a_vehicle_whatever_its_case(visit, ferry_routes):
    page = visit(ferry_routes)
    assert counts(search(page, "bE", enter=False))["legs"] == 6
    assert counts(search(page, "cape", enter=False))["legs"] == 8
    assert counts(search(page, "foot", enter=False))["vehicles"] == 2
    assert search(page, "Ada").inner_text("h2") == "Vehicle Ada"
    assert search(page, "Cy#3").inner_text("#card h3") == "Leg Cy#3"
    assert "There are no legs here" in search(page, "Zed").inner_text("#list")


def test_a_hundred_thousand_legs_are_all_there_in_under_30_mb(visit, tmp_path, rng):
    roads = rng.normal(0, 3e-4, (20, 1, 20, 2)).cumsum(axis=2) + np.linspace(
        0, rng.normal(0, 0.05, (20, 1, 2)), 20, axis=2
    )
    lines = (roads + rng.normal(0, 1e-4, (20, 5000, 20, 2)) + (-74, 40.7)).reshape(-1, 20, 2)
    found = tk.find_routes(tk.Trajectories(lines, [rng.bytes(12).hex() for _ in lines], lonlat=True))
    tk.plot.report(found, tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 30e6
    page, ids = visit(tmp_path), found.legs.ids
    assert counts(page)["legs"] == len(ids) >= 100_000
    for name in [ids[0], ids[-1], *rng.choice(ids, 3)]:
        assert search(page, name).inner_text("#card h3") == f"Leg {name}"
    assert set(saved(search(page, "abc"))["id"]) == {name for name in ids if "abc" in name}
    assert len(saved(search(page, "#"))) == len(ids)


def test_the_harbour_week_is_under_8_mb(harbour, tmp_path):
    tk.plot.report(tk.find_routes(harbour), tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 8e6
