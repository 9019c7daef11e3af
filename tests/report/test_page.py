"""The HTML report, in Chromium."""

import http.server
import io
import shutil
import threading

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from playwright.sync_api import sync_playwright

import ferries
import trajkit as tk
from browser import MODEL, wait_until_drawn
from commands import call
from files import drive, joined

BLUE, ORANGE = "#1f77b4", "#ff7f0e"
ODD = ["</script><b>", "<img src=x onerror=alert(1)>", "=1+1", "@about $x $$y$$ {{ 7 }}"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page logs an error, opens a dialog or asks for anything."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def open_report(path, allowed="data:"):
        own = (path.as_uri(), "data:", "blob:", allowed)
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(path.as_uri())
        wait_until_drawn(page)
        return page

    yield open_report
    page.close()
    assert faults == []


def pixels_of(page, colour):
    """How many pixels of the map are of that hue, however pale."""
    wait_until_drawn(page)
    ink = 1 - imread(io.BytesIO(page.locator("#map").screenshot()))[40:, :, :3]
    hue, strength = 1 - np.array(to_rgb(colour)), np.linalg.norm(ink, axis=2)
    return int(((ink @ hue > 0.995 * strength * np.linalg.norm(hue)) & (strength > 0.2)).sum())


def highlighted(page):
    return page.evaluate(f"{MODEL}('chosen').data.id")


def span(page):
    return page.evaluate(f"{MODEL}('map').x_range.end - {MODEL}('map').x_range.start")


def point_at(page, line):
    """Moves the mouse to the middle of a line, by its place in the page's data."""
    x, y = page.evaluate(
        f"""(line) => {{
            const view = Bokeh.index.get_one({MODEL}("map")), {{ xs, ys }} = {MODEL}("all").data;
            const box = view.canvas_view.el.getBoundingClientRect(), middle = xs[line].length >> 1;
            const [x, y] = [view.frame.x_scale.compute(xs[line][middle]), view.frame.y_scale.compute(ys[line][middle])];
            return [box.left + x, box.top + y];
        }}""",
        line,
    )
    page.mouse.move(x, y, steps=2)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Five cars on one road, four with odd names on another, and one by itself."""
    folder = tmp_path_factory.mktemp("report")
    north = [drive(name=f"car {i}", lon=-74 + 2e-4 * i) for i in range(5)]
    south = [drive(name=name, lon=-73.95 + 2e-4 * i, lat=40.75, speed=-10) for i, name in enumerate(ODD)]
    source = folder / "<i>'fleet\".csv"
    joined(*north, *south, drive(name="<u>stray", lon=-74.04, lat=40.72, speed=3)).to_csv(source)
    assert call("cluster", source, "-o", folder, "--step", "100m").returncode == 0
    return folder / "report.html"


def test_a_click_on_a_cluster_highlights_it_and_a_second_shows_all(visit, report):
    page = visit(report)
    assert min(pixels_of(page, BLUE), pixels_of(page, ORANGE)) > 300
    page.click("[data-cluster='1']")
    assert highlighted(page) == ODD
    assert pixels_of(page, BLUE) == 0 < pixels_of(page, ORANGE)
    assert page.get_attribute("[data-cluster='1']", "aria-selected") == "true"
    assert len(page.evaluate(f"{MODEL}('medoids').data.id")) == 1
    page.click("[data-cluster='1']")
    assert (highlighted(page), pixels_of(page, BLUE) > 300) == ([], True)


def test_the_map_zooms_and_keeps_its_shape(visit, report):
    page = visit(report)
    before = span(page)
    page.mouse.move(800, 400)
    page.mouse.wheel(0, -200)
    page.wait_for_function(f"() => {MODEL}('map').x_range.end - {MODEL}('map').x_range.start < {0.8 * before}")
    page.set_viewport_size({"width": 900, "height": 800})
    page.wait_for_function(f"() => {MODEL}('map').inner_width < 520")
    wait_until_drawn(page)
    up = page.evaluate(f"({MODEL}('map').y_range.end - {MODEL}('map').y_range.start) / {MODEL}('map').inner_height")
    assert span(page) / page.evaluate(f"{MODEL}('map').inner_width") == pytest.approx(up, rel=0.01)


def test_outliers_settings_and_search(visit, report):
    page = visit(report)
    page.click("#outliers tbody tr")
    assert highlighted(page) == ["<u>stray"]
    assert all(text in page.inner_text("#settings") for text in ("100 m", "spectral", "id: vehicle"))
    page.fill("[name=id]", "CAR")
    page.keyboard.press("Enter")
    assert highlighted(page) == [f"car {i}" for i in range(5)]


@pytest.mark.parametrize("name", ODD)
def test_an_id_shows_on_hover_and_stays_text(visit, report, name):
    page = visit(report)
    page.fill("[name=id]", name)
    page.keyboard.press("Enter")
    wait_until_drawn(page)
    point_at(page, page.evaluate(f"{MODEL}('all').data.id").index(name))
    page.locator(".bk-tooltip-row-value", has_text=name).first.wait_for(timeout=10_000)
    assert name in page.inner_text("#outliers")
    assert page.title() == page.inner_text("h1") == "<i>'fleet\".csv"
    assert page.locator("b, u, img, h1 i").count() == 0


SETS = {
    "planar": lambda: tk.Trajectories([[(0, y), (500, y)] for y in (0, 1, 2, 80, 81)] + [[(9, 40)]]),
    "date line": lambda: tk.Trajectories([[(179.9, y), (-179.9, y)] for y in (0, 1e-4, 2e-4)], lonlat=True),
    "pole": lambda: tk.Trajectories([[(lon, 89), (lon + 170, 89)] for lon in (0, 1, 2)], lonlat=True),
    "feet": lambda: tk.Trajectories([[(1e6, 2e5 + y), (1.1e6, 2e5 + y)] for y in (0, 50, 99)], crs=2263),
}


@pytest.mark.parametrize("name", SETS)
def test_any_space_is_drawn_close_up(visit, tmp_path, name):
    trips = SETS[name]()
    tk.plot.report(trips, tk.cluster(trips), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    page.uncheck("#show-medoids")
    assert pixels_of(page, BLUE) > 300
    assert span(page) < 1e5


def test_a_set_with_no_cluster_opens(visit, tmp_path):
    trips = tk.Trajectories([[(5, 5)]])
    tk.plot.report(trips, tk.cluster(trips), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    page.click("[data-cluster='-1']")
    assert highlighted(page) == ["0"]


def test_tiles_are_asked_for_only_from_the_server_that_was_named(visit, tmp_path):
    asked, image = [], io.BytesIO()
    tk.plot.trajectories([]).savefig(image, dpi=10)

    class Server(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(image.getvalue())

    trips = tk.read(drive())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        tk.plot.report(trips, tk.cluster(trips), tmp_path / "a.html", tiles=address + "/{z}/{x}/{y}.png")
        page = visit(tmp_path / "a.html", allowed=address)
        for _ in range(300):
            page.wait_for_timeout(0 if asked else 100)
        page.wait_for_timeout(500)
        page.goto("about:blank")
        server.shutdown()
    tiles = np.array([path[1:-4].split("/") for path in asked], dtype=int)
    zoom, x, _ = tiles[tiles[:, 0] == tiles[:, 0].max()].T
    np.testing.assert_allclose(360 * x / 2**zoom - 180, -74, atol=0.2)


def test_ten_thousand_long_trajectories_are_all_there_in_under_15_mb(visit, tmp_path, rng):
    roads = rng.normal(0, 3e-4, (20, 1, 300, 2)).cumsum(axis=2) + np.linspace(
        0, rng.normal(0, 0.05, (20, 1, 2)), 300, axis=2
    )
    lines = (roads + rng.normal(0, 1e-4, (20, 500, 300, 2)) + (-74, 40.7)).reshape(10_000, 300, 2)
    trips = tk.Trajectories(lines, [rng.bytes(18).hex() for _ in lines], lonlat=True)
    found = tk.cluster(trips, 20, step=1000)
    tk.plot.report(trips, found, tmp_path / "a.html")
    assert (tmp_path / "a.html").stat().st_size < 15e6
    page = visit(tmp_path / "a.html")
    assert page.evaluate(f"{MODEL}('all').data.id.length") == 10_000
    page.click("[data-cluster='1']")
    assert highlighted(page) == trips.ids[found.labels == 1].tolist()
    assert pixels_of(page, ORANGE) > 300


def test_an_image_has_y_downwards_also_after_a_zoom_or_a_resize(visit, tmp_path):
    trips = tk.Trajectories([[(100, y), (600, y + 50)] for y in (0, 1, 2, 300, 301, 302)], crs="pixels")
    tk.plot.report(trips, tk.cluster(trips), tmp_path / "a.html")
    page = visit(tmp_path / "a.html")

    def shape():
        wait_until_drawn(page)
        height = page.evaluate(f"{MODEL}('map').y_range.end - {MODEL}('map').y_range.start")
        frame = page.evaluate(f"{MODEL}('map').inner_height / {MODEL}('map').inner_width")
        return span(page) > 0, height / span(page) / frame

    assert shape() == (True, pytest.approx(-1, rel=0.01))
    page.mouse.move(800, 400)
    page.mouse.wheel(0, -200)
    page.set_viewport_size({"width": 1000, "height": 900})
    assert shape() == (True, pytest.approx(-1, rel=0.01))


def test_the_report_of_routes_speaks_of_routes_and_legs(visit, tmp_path):
    ferries.logs().to_csv(tmp_path / "logs.csv")
    ferries.piers().to_csv(tmp_path / "piers.csv")
    assert call("routes", tmp_path / "logs.csv", "--places", tmp_path / "piers.csv", "-o", tmp_path).returncode == 0
    page = visit(tmp_path / "report.html")
    assert "24 legs and 4 routes" in page.inner_text("aside")
    assert "cluster" not in page.inner_text("body").lower()
    row = page.locator("#clusters tbody tr").nth(3)
    assert {"Town", "Cape", "4", "km", "min"} <= set(row.inner_text().split())
    row.click()
    assert page.inner_text("#status") == "route 3: 4 highlighted"
    assert {name.partition("#")[0] for name in highlighted(page)} == {"Cy"}
