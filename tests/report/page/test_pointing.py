"""The map by mouse, keyboard and touch. What is on top is judged by the colours of a screenshot."""

import numpy as np
import pytest

from reader import counts, map_image, rows, scale_of, search, settled, spots, swatches, tab

BLUE = (31, 119, 180)


def coloured_spots(page, rng, size, count):
    """For each of the groups that have a colour, some places where that is on top."""
    image, colours = map_image(page), swatches(page)
    assert len({colours[k] for k in range(17)}) == 17
    found = {k: spots(page, colours[k], size, image) for k in range(16)}
    return {k: rng.choice(places, count) for k, places in found.items() if len(places)}


@pytest.mark.parametrize("word", ["route", "corridor", "cluster"])
def test_the_mouse_names_the_line_that_is_on_top(visit, request, rng, word):
    page = visit(request.getfixturevalue(f"harbour_{word}s"))
    chosen = coloured_spots(page, rng, 1, 4)
    assert len(chosen) >= 12
    for group, places in chosen.items():
        for place in places:
            page.mouse.move(*place)
            name = page.inner_text("#tip b").partition(":")[0]
            # A place's label has clear parts, through which a line shows.
            assert name == f"{word.title()} {group}" or is_on_label(page, place)
    page.mouse.click(*chosen[0][0])
    assert settled(page).inner_text("h2").partition(":")[0] == f"{word.title()} 0"


def is_on_label(page, place):
    boxes = [label.bounding_box() for label in page.locator(".label").all()]
    return any(-1 < place[0] - b["x"] < b["width"] + 1 and -1 < place[1] - b["y"] < b["height"] + 1 for b in boxes)


def test_a_grey_leg_and_a_place_are_named_and_opened(visit, harbour_routes):
    page = visit(harbour_routes)
    label = page.locator(".label").first
    name, box = label.inner_text(), label.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert settled(page).inner_text("h2") == f"From and to place {name}"
    page.go_back()
    tab(page, "odd legs").click()
    image = map_image(page)
    is_grey = (image[..., 2] < 245) & (image[..., 2] > image[..., 0]) & (image[..., 0] > 200)
    # The places all lie to the left.
    y, x = np.argwhere(is_grey[:-80, -40:])[0] + np.array([0.5, image.shape[1] - 39.5])
    page.mouse.move(x, y + page.locator("#map").bounding_box()["y"])
    named = page.inner_text("#tip b")
    page.mouse.down()
    page.mouse.up()
    assert named.startswith("Leg ")
    assert settled(page).inner_text("#card h3") == named


def test_the_busiest_lies_on_top_and_directions_lie_side_by_side(visit, ferry_routes):
    page = visit(ferry_routes)
    lines = {tuple(row[1:3]): spots(page, swatches(page)[int(row[0])]) for row in rows(page)}
    out, back, north = lines["Town", "Island"], lines["Island", "Town"], lines["Town", "Cape"]
    assert out[:, 1].min() > back[:, 1].max()
    busy, quiet = (np.median(np.unique(along, return_counts=True)[1]) + 1 for along in (out[:, 0], north[:, 1]))
    assert busy / quiet == pytest.approx(8 / 4, rel=0.25)
    assert np.ptp(out[:, 0]) * scale_of(page) == pytest.approx(3000, rel=0.05)


def test_a_drag_and_the_wheel_move_the_map_and_open_nothing(visit, ferry_routes):
    page = visit(ferry_routes)
    before, scale = spots(page, BLUE, 3), scale_of(page)
    page.mouse.move(*before[len(before) // 2])
    page.mouse.down()
    page.mouse.move(*(before[len(before) // 2] + (40, -100)), steps=4)
    page.wait_for_timeout(100)
    page.mouse.up()
    page.mouse.move(1200, 10)
    np.testing.assert_allclose(spots(page, BLUE, 3).mean(axis=0) - before.mean(axis=0), (40, -100), atol=3)
    page.mouse.move(400, 400)
    page.mouse.wheel(0, -200)
    page.wait_for_selector("#map[aria-busy=true]")
    assert scale_of(page) < 0.8 * scale
    assert page.inner_text("h2") == "All routes"
    page.get_by_role("button", name="Show the whole selection").click()
    assert scale_of(page) == pytest.approx(scale)


def tab_to(page, selector):
    """Presses Tab until the focus is there, and returns how often."""
    for presses in range(1, 30):
        page.keyboard.press("Tab")
        if page.locator(f"{selector}:focus").count():
            return presses
    raise AssertionError(f"Tab does not reach {selector}")


def test_the_keyboard_alone_names_and_opens_what_is_on_the_map(visit, ferry_routes):
    page = visit(ferry_routes)
    targets, box = spots(page, BLUE, 3), page.locator("#map").bounding_box()
    assert tab_to(page, "#canvas") == 3
    middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    # The two directions are within the ring at once, so it is brought up from the side of this one.
    gap = np.median(targets, axis=0) - middle
    is_south = targets[:, 1].mean() > spots(page, swatches(page)[1])[:, 1].mean()
    for _ in range(int(np.ceil(gap[1] / 20 - 0.2) if is_south else np.floor(gap[1] / 20 + 0.2))):
        page.keyboard.press("ArrowDown")
    assert settled(page).inner_text("#tip b").startswith("Route 0: ")
    scale = scale_of(page)
    page.keyboard.press("-")
    assert scale_of(page) == pytest.approx(2 * scale, rel=0.02)
    page.keyboard.press("+")
    settled(page).keyboard.press("Enter")
    assert settled(page).inner_text("h2").startswith("Route 0: ")
    page.keyboard.press("Escape")
    assert page.inner_text("h2") == "All routes"


def test_the_keyboard_alone_goes_from_a_route_to_a_leg_and_its_vehicle(visit, harbour_routes):
    page = visit(harbour_routes)
    assert tab_to(page, "tbody tr") < 18
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("h2").startswith("Route 2: ")
    tab_to(page, "tbody tr")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    leg = rows(page)[1][0]
    assert page.inner_text("#card h3") == f"Leg {leg}"
    tab_to(page, "#card dd:nth-of-type(2) a")
    page.keyboard.press("Enter")
    assert settled(page).inner_text("h2") == f"Vehicle {leg.partition('#')[0]}"
    tab_to(page, "[role=tab]")
    for key in ("End", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("[aria-selected=true]:focus").endswith("Stays")


def test_a_tap_opens_the_line_under_the_finger(visit, harbour_routes, rng):
    page = visit(harbour_routes, phone=True)
    chosen = coloured_spots_on_phone(page, rng)
    assert len(chosen) >= 5
    for group, place in chosen.items():
        page.touchscreen.tap(*place)
        assert settled(page).inner_text("h2").startswith(f"Route {group}: ")
        page.go_back()
        settled(page)
    page.locator("tbody tr").nth(9).tap()
    settled(page).locator("tbody tr").nth(12).tap()
    assert page.inner_text("#card h3") == f"Leg {rows(page)[12][0]}"
    card, view = (page.locator(name).bounding_box() for name in ("#card", "#view"))
    assert 0 <= view["y"] < view["y"] + view["height"] <= card["y"] + 1 < 844 - card["height"]


def coloured_spots_on_phone(page, rng):
    image = map_image(page)
    found = {group: spots(page, colour, 2, image) for group, colour in swatches(page).items()}
    chosen = {group: rng.choice(places) for group, places in found.items() if len(places)}
    return {group: place for group, place in chosen.items() if not is_on_label(page, place)}


@pytest.mark.parametrize("name", ["harbour_routes", "harbour_corridors", "harbour_clusters", "ferry_routes"])
def test_on_a_phone_no_control_is_covered_and_nothing_scrolls_sideways(visit, request, name):
    page = visit(request.getfixturevalue(name), phone=True)
    covered = """() => [...document.querySelectorAll("button, input, summary")].filter(control => {
        if (!control.checkVisibility()) return false;
        control.scrollIntoView({ block: "end" });
        const { x, y, width, height } = control.getBoundingClientRect();
        return !control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }).map(control => control.outerHTML)"""
    for _ in range(2):
        for table in counts(page):
            tab(page, table).tap()
            assert page.evaluate(covered) == []
            assert page.evaluate("document.documentElement.scrollWidth") == 390
        tab(page, next(iter(counts(page)))).tap()
        page.locator("tbody tr").first.tap()


def test_a_reload_keeps_the_selection_and_a_damaged_address_is_ignored(visit, harbour_routes):
    page = visit(harbour_routes)
    page.locator("tbody tr").nth(3).click()
    page.get_by_role("button", name="duration").click()
    page.locator("tbody tr").nth(2).click()
    page.mouse.move(1200, 10)
    before = page.inner_text("#panel"), map_image(page)
    page.reload()
    assert settled(page).inner_text("#panel") == before[0]
    np.testing.assert_array_equal(map_image(page), before[1])
    page.goto(page.url.partition("#")[0] + "#group=1e9&shownTrip=x&vehicle=-1&tab=none&sort=none&zone=Mars&trip=2")
    assert settled(page).inner_text("h2") == "All routes"


def test_going_back_finds_the_row_again_and_clears_the_search(visit, harbour_routes):
    page = visit(harbour_routes)
    page.get_by_role("button", name="Show more").click()
    page.locator("tbody tr").nth(80).click()
    page.go_back()
    assert settled(page).inner_text("tr:focus td >> nth=0") == "80"
    assert search(page, "Route 6").inner_text("h2").startswith("Route 6: ")
    scale = scale_of(search(page, "nobody"))
    page.reload()
    assert scale_of(page) == pytest.approx(scale)
    page.get_by_role("searchbox").focus()
    page.go_back()
    assert settled(page).get_by_role("searchbox").input_value() == ""


def test_on_a_phone_on_its_side_the_map_and_the_card_are_both_in_sight(visit, harbour_routes):
    page = visit(harbour_routes, phone=True)
    page.set_viewport_size({"width": 667, "height": 375})
    tab(page, "legs").tap()
    page.locator("tbody tr").nth(10).tap()
    card, view = (settled(page).locator(name).bounding_box() for name in ("#card", "#map"))
    assert (view["height"] > 300, card["x"] >= view["width"], -1 < card["y"] < 100) == (True, True, True)
