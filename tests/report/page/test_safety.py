"""Users' text stays text, and nothing is asked of any server until the reader allows it."""

import base64
import hashlib
import http.server
import io
import threading

import numpy as np
import pytest
from PIL import Image

import ferries
import trajkit as tk
from commands import call
from reader import counts, read_table, rows, saved, search, settled, spots, tab
from trajkit.report.page.render import LEAFLET

NAMES = {"Ada": "</script><b>", "Bea": "=1+1", "Cy": '<img src=x onerror=alert(1)> "{{ 7 }}",\tÅ漢'}
PIERS = ["<u>Town", "@SUM(A1)", "-1+1"]
SEA = (200, 225, 240)


def test_ids_names_and_columns_stay_text_in_the_page_and_its_exports(visit, tmp_path):
    logs, piers = tmp_path / "<i>'fleet\".csv", tmp_path / "piers.csv"
    table = ferries.logs().replace(NAMES).drop(columns="swell").replace({"car": "+cmd|<b>", "foot": "<!--"})
    table.rename(columns={"kind": "=<b>kind"}).to_csv(logs, index=False)
    ferries.piers().assign(name=PIERS).to_csv(piers, index=False)
    assert call("routes", logs, "--places", piers, "--name-by", "=<b>kind", "-o", tmp_path / "out").returncode == 0
    page = visit(tmp_path / "out")
    assert page.title() == page.inner_text("h1") == logs.name
    assert sorted(page.locator(".label").all_inner_texts()) == sorted(PIERS)
    assert {row[1] for row in rows(page)} == {"+cmd|<b>", "<!--"}
    page.mouse.move(*spots(page, (31, 119, 180), 3)[0])
    assert all(text in page.inner_text("#tip") for text in ("+cmd|<b>", *PIERS[:2]))

    listed, written = saved(page, "legs"), read_table(tmp_path / "out/legs.csv")
    assert sorted(listed["id"]) == sorted(written["id"])
    assert set(listed["vehicle"]) == {"</script><b>", "'=1+1", NAMES["Cy"]}
    assert (set(listed["from"]), set(listed["'=<b>kind"])) == ({"<u>Town", "'@SUM(A1)", "'-1+1"}, {"'+cmd|<b>", "<!--"})
    page.get_by_role("button", name="Copy").click()
    page.get_by_text("Copied 24 rows.").wait_for()
    assert "\n'=1+1#1\t'=1+1\t" in page.evaluate("navigator.clipboard.readText()")
    for name in NAMES.values():
        assert search(page, name).text_content("h2") == f"Vehicle {name}"
        page.locator("tbody tr").first.click()
        assert page.text_content("#card h3") == f"Leg {name}#1"
        for table_name in counts(page):
            tab(page, table_name).click()
            assert page.locator("u, img, h1 i, :is(td, h2, #card) b").count() == 0


@pytest.fixture
def tile_server():
    """On loopback. Its `asked` are the tiles that were asked for, and it has none once `is_broken`."""
    Image.new("RGB", (256, 256), SEA).save(image := io.BytesIO(), "png")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append([int(part) for part in self.path[1:-4].split("/")])
            self.send_response(404 if server.is_broken else 200)
            self.end_headers()
            self.wfile.write(b"" if server.is_broken else image.getvalue())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.is_broken, server.address = [], False, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def page_with_tiles(visit, folder, server, lon):
    found = tk.find_routes(tk.read(ferries.logs(lon)))
    tk.plot.report(found, folder / "report.html", tiles=server.address + "/{z}/{X}/{y}.png")
    return visit(folder, allowed=server.address)


@pytest.mark.parametrize("lon", [8, 179.99])
def test_the_base_map_is_off_until_it_is_turned_on_and_lies_in_the_right_place(visit, tmp_path, tile_server, lon):
    page = page_with_tiles(visit, tmp_path, tile_server, lon)
    assert f"127.0.0.1:{tile_server.server_port} will learn the area" in page.inner_text("#layers")
    assert (tile_server.asked, page.is_visible("#credit")) == ([], False)
    page.get_by_label("Base map").check()
    page.wait_for_function("() => [...document.images].every(tile => tile.style.opacity === '1')")
    assert len(spots(page, SEA)) > 500_000
    assert (page.is_visible("#credit"), page.is_visible("#tile-fault")) == (True, False)

    # The corner of a tile, by the usual formulas, must be where the ferries' pier Town puts it.
    tile = page.locator("img").first
    zoom, x, y = map(int, tile.get_attribute("src")[len(tile_server.address) + 1 : -4].split("/"))
    town = 2**zoom * np.array([lon / 360 + 0.5, 0.5 - np.arcsinh(np.tan(np.radians(40.7))) / (2 * np.pi)])
    box, gap = tile.bounding_box(), (town - (x, y) + 2**zoom / 2) % 2**zoom - 2**zoom / 2
    assert np.linalg.norm(spots(page, (255, 255, 255), 3) - (box["x"], box["y"]) - box["width"] * gap, axis=1).min() < 3

    page.reload()
    tile_server.asked.clear()
    settled(page).get_by_role("button", name="Zoom in").click()
    assert (settled(page).get_by_label("Base map").is_checked(), tile_server.asked) == (False, [])


def test_the_page_says_so_if_tiles_fail(visit, tmp_path, tile_server):
    page = page_with_tiles(visit, tmp_path, tile_server, 8)
    tile_server.is_broken = True
    page.get_by_label("Base map").check()
    page.get_by_text("The base map did not load").wait_for()
    page.get_by_label("Base map").uncheck()
    assert not page.is_visible("#tile-fault")


def test_the_default_base_map_names_its_server_and_its_credit(visit, ferry_routes):
    page = visit(ferry_routes)
    assert "server.arcgisonline.com will learn the area" in page.inner_text("#layers")
    assert "Esri" in page.text_content("#credit")


@pytest.mark.parametrize(
    ("tiles", "cause"),
    [
        ("Atlantis", "must be a provider"),
        ("http://127.0.0.1/{z}/{x}/{y}?k={key}", "has {key} in it"),
        ("Thunderforest Landscape", "need a key"),
    ],
)
def test_tiles_that_cannot_work_are_refused(tmp_path, tiles, cause):
    with pytest.raises(ValueError, match=cause):
        tk.plot.report(tk.find_routes(tk.read(ferries.logs())), tmp_path / "report.html", tiles=tiles)


@pytest.mark.parametrize("has_scripts", [False, True])
def test_a_browser_that_cannot_draw_it_says_so(browser, ferry_routes, has_scripts):
    with browser.new_page(java_script_enabled=has_scripts) as page:
        page.add_init_script("delete window.DecompressionStream")
        page.goto((ferry_routes / "report.html").as_uri())
        assert "cannot draw the report" in page.get_by_role("alert").inner_text()
        assert "24 legs and 4 routes" in page.inner_text("header")


def test_leaflet_is_the_release_of_its_makers():
    """That of 1.9.4 in the npm registry."""
    digest = hashlib.sha256((LEAFLET / "leaflet.js").read_bytes()).digest()
    assert base64.b64encode(digest) == b"20nQCchB9co0qIjJZRGuk2/Z9VM+kNiyxNV1lvTlZBo="
