"""An odd leg or an outlier is drawn against what is usual, with its reason."""

import re

import numpy as np
import pytest

import ferries
import trajkit as tk
from reader import read_table, rows, saved, scale_of, search, spots, tab

USUAL, MARKED = (74, 134, 201), (255, 59, 107)


def bump(x, height):
    """From 1,000 to 2,000."""
    return height * np.sin(np.pi * np.clip(x / 1000 - 1, 0, 1)) ** 2


def assert_marked_beside_the_usual(page, height):
    usual, marked, scale = spots(page, USUAL), spots(page, MARKED), scale_of(page)
    level = np.median(usual[usual[:, 1] < 700, 1])
    marked = marked[marked[:, 1] < level + 20]
    assert (level - marked[:, 1].min()) * scale == pytest.approx(height, rel=0.08)
    assert np.ptp(marked[:, 0]) * scale == pytest.approx(1000, rel=0.3)


def test_a_detour(visit, run_on):
    log = ferries.planar_logs()
    log.loc[70:90, "y"] += bump(log.loc[70:90, "x"], 600)
    log["x"], log["y"] = ferries.degrees(log["x"], log["y"])
    page = visit(run_on("routes", log.rename(columns={"x": "lon", "y": "lat"})))
    tab(page, "odd legs").click()
    assert [(row[0], row[2]) for row in rows(page)] == [("Ada#3", "detour")]
    page.locator("tbody tr").click()
    sentence = re.match(r"It left route \d at 10:3\d and got up to (\d+)\sm away", page.inner_text("#card p"))
    assert int(sentence[1]) == pytest.approx(600, rel=0.05)
    assert_marked_beside_the_usual(page, 600)


def test_an_outlier(visit, tmp_path):
    x = np.linspace(0, 3000, 61)
    trips = tk.Trajectories([np.column_stack([x, y + bump(x, 400 * (y == 0))]) for y in range(-10, 11)])
    tk.plot.report(trips, tk.cluster(trips, 1), tmp_path / "report.html")
    page = visit(tmp_path)
    tab(page, "outliers").click()
    page.locator("tbody tr").first.click()
    assert page.inner_text("#card h3") == "Trajectory 10"
    assert re.search(r"times as far away .* left cluster 0 and got up to (39|40)\d away", page.inner_text("#card p"))
    assert_marked_beside_the_usual(page, 400)


def test_each_odd_leg_is_listed_under_the_route_that_it_was_compared_with(visit, harbour_routes):
    page, legs = visit(harbour_routes), read_table(harbour_routes / "legs.csv").set_index("id")
    odd = read_table(harbour_routes / "deviations.csv").query("score >= 1")
    other = odd[(odd["route"] >= 0) & (odd["route"] != legs["route"][odd["id"]].to_numpy())].iloc[0]
    search(page, other["id"]).locator("dt:text('compared with') + dd a").click()
    assert other["id"] in saved(page, "odd legs")["id"].tolist()
    for name in odd.groupby([odd["route"] < 0, "reason"])["id"].first():
        sentence = search(page, name).inner_text("#card p")
        assert re.match(r"It (left|began off|went|kept to|follows)", sentence)
        assert not re.search(r"(left|off|along|to) no route|100%|null|undefined|NaN", sentence)


def test_in_a_close_up_the_usual_route_has_its_own_figures(visit, ferry_routes):
    page = search(visit(ferry_routes), "Ada#1")
    usual = spots(page, USUAL)
    page.mouse.move(*usual[np.abs(usual[:, 0] - 400) < 50][0])
    assert "8 legs" in page.inner_text("#tip")
