"""Uses a report in Chromium as a person does: by what is on the screen, and by what the page exports."""

import io
import re

import numpy as np
import pandas as pd
from PIL import Image

from browser import wait_until_drawn


def settled(page):
    wait_until_drawn(page)
    return page


def counts(page):
    """The number on each tab."""
    tabs = [tab.split("\n") for tab in settled(page).get_by_role("tab").all_inner_texts()]
    return {name.lower(): int(count.replace(",", "")) for count, name in tabs}


def tab(page, name):
    return page.get_by_role("tab", name=re.compile(f"^[\\d,]+ ?{name}$", re.IGNORECASE))


def rows(page):
    return [[cell.replace("\xa0", " ") for cell in row.split("\t")] for row in row_texts(page)]


def row_texts(page):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent).join('\\t'))"
    return settled(page).locator("tbody tr").evaluate_all(script)


def saved(page, name=None):
    """The CSV file of a tab, with ids and names as text."""
    if name:
        tab(page, name).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save CSV").click()
    return read_table(download.value.path())


def read_table(path):
    return pd.read_csv(path, dtype=dict.fromkeys(("id", "vehicle", "medoid", "source_id"), str))


def search(page, text, enter=True):
    page.get_by_role("searchbox").fill(text)
    if enter:
        page.keyboard.press("Enter")
    else:
        page.get_by_role("heading", name=f"With “{text}”").wait_for()
    return settled(page)


def map_image(page):
    """In the page's pixels."""
    image = Image.open(io.BytesIO(settled(page).locator("#map").screenshot(scale="css")))
    return np.asarray(image.convert("RGB")).astype(int)


def spots(page, colour, size=1, image=None):
    """The x and y on the page of the middles of all squares of the map that have that colour throughout."""
    image, box = map_image(page) if image is None else image, page.locator("#map").bounding_box()
    is_same = np.abs(image - colour).max(axis=2) <= 3
    inside = np.lib.stride_tricks.sliding_window_view(is_same, (size, size)).all(axis=(2, 3))
    return np.argwhere(inside)[:, ::-1] + size / 2 + (round(box["x"]), round(box["y"]))


def swatches(page):
    """The colour of each row's swatch, by the number beside it."""
    script = "all => all.map(one => [one.parentNode.textContent, getComputedStyle(one).backgroundColor])"
    pairs = settled(page).locator("tbody .swatch").evaluate_all(script)
    return {int(number): tuple(map(int, re.findall(r"\d+", colour))) for number, colour in pairs}


def scale_of(page):
    """The length of a pixel by the scale bar, in metres or in the data's unit."""
    bar = settled(page).locator("#scale")
    number, _, unit = bar.inner_text().partition("\xa0")
    return float(number.replace(",", "")) * (1000 if unit == "km" else 1) / bar.bounding_box()["width"]
