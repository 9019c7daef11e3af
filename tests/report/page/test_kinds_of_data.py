"""Each kind of coordinates and times gives a page that is true to it."""

import numpy as np
import pytest

import trajkit as tk
from reader import counts, map_image, rows, saved, scale_of, search, settled, spots, tab

BLUE, ORANGE = (31, 119, 180), (255, 127, 14)


def lanes(start, end, apart, **options):
    """Five trips from one point to another, with 21 fixes each."""
    return tk.Trajectories([np.linspace(start, end, 21) + np.multiply(apart, k) for k in range(5)], **options)


# Each with the length of its lines, in metres or in its own unit.
SPACES = {
    "planar": (lambda: lanes((0, 0), (500, 0), (0, 1)), 500),
    "tiny": (lambda: lanes((1, 1), (1.00005, 1), (0, 1e-7)), 5e-5),
    "three axes": (lambda: lanes((0, 0, 0), (500, 0, 9), (0, 1, 0)), 500),
    "pixels": (lambda: lanes((0, 0), (500, 0), (0, 1), crs="pixels"), 500),
    "date line": (
        lambda: tk.Trajectories([[(179.9, y), (-179.9, y)] for y in np.arange(5) / 1e4], lonlat=True),
        22_264,
    ),
    "far north": (lambda: lanes((10, 75), (11, 75), (0, 1e-4), lonlat=True), 28_902),
    "pole": (
        lambda: tk.Trajectories([[(lon, 89), (lon + 180, 89)] for lon in np.arange(5) / 50], lonlat=True),
        223_388,
    ),
    "feet": (lambda: lanes((1e6, 2e5), (1.1e6, 2e5), (0, 50), crs=2263), 30_480),
}
FINDERS = {"routes": tk.find_routes, "corridors": tk.find_corridors, "clusters": lambda trips: tk.cluster(trips, 1)}


def report(kind, trips, folder):
    found = FINDERS[kind](trips)
    tk.plot.report(*[trips] * (kind == "clusters"), found, folder / "report.html")
    return folder


@pytest.mark.parametrize("kind", FINDERS)
@pytest.mark.parametrize("name", SPACES)
def test_the_line_fills_the_map_and_the_scale_is_true(visit, tmp_path, kind, name):
    make, length = SPACES[name]
    page = visit(report(kind, make(), tmp_path))
    drawn = np.linalg.norm(np.ptp(spots(page, BLUE), axis=0))
    assert drawn > 450
    assert drawn * scale_of(page) == pytest.approx(length, rel=0.06)
    assert page.get_by_label("Base map").count() == (name in ("date line", "far north", "feet"))
    assert page.locator("#time, figure").count() == 0


@pytest.mark.parametrize(("crs", "is_above"), [("planar", True), ("pixels", False)])
def test_y_runs_downwards_in_an_image_only(visit, tmp_path, crs, is_above):
    trips = tk.Trajectories([[(0, y), (500, y)] for y in (0, 1, 2, 3, 300, 301, 302)], crs=crs)
    tk.plot.report(trips, tk.cluster(trips), tmp_path / "report.html")
    page = visit(tmp_path)
    assert (spots(page, ORANGE)[:, 1].mean() < spots(page, BLUE)[:, 1].mean()) == is_above
    scale = scale_of(page)
    page.set_viewport_size({"width": 900, "height": 820})
    page.wait_for_timeout(100)
    assert scale_of(page) > 1.4 * scale
    assert np.ptp(spots(page, BLUE)[:, 0]) * scale_of(page) == pytest.approx(500, rel=0.03)


STEPS = np.arange(21)
# Each with the start of the second trip, and the duration of all.
CLOCKS = {
    "frames": (lambda k: 100 * k + STEPS, "100", "20"),
    "durations": (lambda k: (100 * k + 30 * STEPS).astype("m8[s]"), "100", "10 min"),
    "milliseconds since 1970": (lambda k: 1e3 * (1.7e9 + 3600 * k + 30 * STEPS), "14 Nov 23:13", "10 min"),
    "before 1970": (lambda k: np.datetime64("1850-03-01T06:00") + 60 * k + STEPS, "1 Mar 07:00", "20 min"),
    "some unknown": (lambda k: np.where(k == 4, np.nan, 100 * k + STEPS), "100", "20"),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_times_are_shown_in_their_own_terms(visit, tmp_path, name):
    times, start, duration = CLOCKS[name]
    page = visit(report("clusters", lanes((0, 0), (500, 0), (0, 1), times=map(times, range(5))), tmp_path))
    tab(page, "trajectories").click()
    assert rows(page)[1] == ["1", "0", start, duration, "500"]
    assert page.locator("figure").count() == 2
    if start == "100":
        page.locator("#time summary").click()
        page.get_by_label("and before").fill("150")
        page.keyboard.press("Tab")
        assert counts(page)["trajectories"] == 2


NOTHING = {
    "no two alike": [[(0, 0), (900, 0)], [(0, 500), (0, 3000)]],
    "one point": [[(5, 5)]],
    "two points": [[(5, 5)], [(9, 9)]],
}


@pytest.mark.parametrize("kind", FINDERS)
@pytest.mark.parametrize("name", NOTHING)
def test_with_nothing_found_it_says_so_and_shows_what_there_is(visit, tmp_path, kind, name):
    trips = tk.Trajectories([np.linspace(line[0], line[-1], 20 * len(line) - 19) for line in NOTHING[name]])
    found = tk.cluster(trips) if kind == "clusters" else FINDERS[kind](trips)
    tk.plot.report(*[trips] * (kind == "clusters"), found, tmp_path / "report.html")
    page, listed = visit(tmp_path), found.legs if kind == "routes" else trips
    assert getattr(found, "why_empty", "0 clusters") in page.inner_text("header")
    assert next(iter(counts(page).values())) == len(listed)
    if len(listed):
        assert (map_image(page)[20:-40, 50:] < 240).any()
        assert settled(search(page, str(listed.ids[-1]))).inner_text("#card h3").endswith(f" {listed.ids[-1]}")
        page.goto(page.url.partition("#")[0] + "#trip=0")
        assert counts(page)


def test_a_kept_column_does_not_take_the_name_of_another_and_far_dates_have_a_year(visit, tmp_path):
    times = [
        np.datetime64("2014-09-28T06:00") + np.timedelta64(100 * k, "D") + 60 * STEPS.astype("m8[s]") for k in range(5)
    ]
    trips = lanes((0, 0), (500, 0), (0, 1), times=times, attributes={"length": list("abcde")})
    page = visit(report("clusters", trips, tmp_path))
    assert saved(page, "trajectories").loc[0, ["length", "length_kept"]].tolist() == [500, "a"]
    assert rows(page)[1][2] == "6 Jan 2015 06:00"
