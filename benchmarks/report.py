"""The size of the HTML report, and how fast it answers in Chromium with no GPU.

With `--baseline PYTHON`, an interpreter that has trajkit 0.4, it also times that version's page on a tenth of the data.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

import trajkit as tk
from browser import wait_until_drawn
from made_logs import city_logs
from route_sets import harbour_file, taxi

ROUNDS = 5
# Each click is on one of so many busiest routes or clusters.
CLICKS = 5


def harbour_weeks(count: int) -> pd.DataFrame:
    """The real week again and again, with 5 m of noise, until it has about so many legs."""
    week, rng = pd.read_csv(harbour_file(), parse_dates=["time"]).drop(columns="voyage"), np.random.default_rng(0)
    weeks = count / 6300
    log = pd.concat(week.assign(time=week["time"] + pd.Timedelta(weeks=k)) for k in range(int(weeks) + 1))
    log = log[log["time"] < log["time"].min() + pd.Timedelta(weeks=weeks)]
    return log.assign(**{axis: log[axis] + rng.normal(0, 5e-5, len(log)) for axis in ("lon", "lat")})


def buses(count: int) -> pd.DataFrame:
    return city_logs(100 * count)[["vehicle", "time", "lon", "lat"]]


def taxi_variants(count: int) -> pd.DataFrame:
    trips = taxi()
    return tk.datasets.make_variants(trips, count // len(trips) + 1)[0][:count].to_pandas()


SETS = {"harbour": ("routes", harbour_weeks), "buses": ("routes", buses), "taxis": ("cluster", taxi_variants)}


def wait_for_baseline(page: Page) -> None:
    page.evaluate(
        """async () => {
            while (!document.body.dataset.ready) await new Promise(requestAnimationFrame);
            const view = Bokeh.index.get_one(Bokeh.documents[0].get_model_by_name("map"));
            for (let quiet = 0; quiet < 2; ) {
                await new Promise(requestAnimationFrame);
                quiet = view._needs_paint === false ? quiet + 1 : 0;
            }
        }"""
    )


def answers(browser: Browser, path: Path, wait: Callable[[Page], None]) -> Iterator[float]:
    """Seconds until the map is drawn: on opening, and after a click on a row of the first screen."""
    with browser.new_page(viewport={"width": 1400, "height": 850}) as page:

        def timed(action: Callable[[], object]) -> float:
            start = time.perf_counter()
            action()
            wait(page)
            return time.perf_counter() - start

        yield timed(lambda: page.goto(path.as_uri()))
        clicks = []
        for row in range(CLICKS):
            page.locator("tbody tr").nth(row).hover()
            wait(page)
            page.mouse.down()
            clicks.append(timed(page.mouse.up))
            timed(page.go_back if wait is wait_until_drawn else page.get_by_text("Show all").click)
        yield float(np.median(clicks))


def write_page(python: str, name: str, count: int, folder: Path) -> int:
    """Returns how many legs or trips it has."""
    command, make = SETS[name]
    make(count).to_parquet(source := f"{folder}.parquet")
    subprocess.run([python, "-m", "trajkit", command, source, "-o", folder], check=True, capture_output=True)
    return len(pd.read_csv(folder / ("legs.csv" if command == "routes" else "labels.csv")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", metavar="PYTHON")
    baseline = parser.parse_args().baseline
    versions = {"this": (sys.executable, 100_000, wait_until_drawn)}
    versions |= {"0.4": (baseline, 10_000, wait_for_baseline)} if baseline else {}
    print("| set | version | legs or trips | MB | open, s | click, s |")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in SETS:
            pages = {version: Path(folder, version, "report.html") for version in versions}
            counts = {
                key: write_page(python, name, size, pages[key].parent) for key, (python, size, _) in versions.items()
            }
            # The versions take turns, so that a busy moment falls on both.
            seconds = [
                [list(answers(browser, pages[version], wait)) for version, (*_, wait) in versions.items()]
                for _ in range(ROUNDS)
            ]
            for version, (opening, click) in zip(versions, np.median(seconds, axis=0), strict=True):
                size = pages[version].stat().st_size / 1e6
                print(
                    f"| {name} | {version} | {counts[version]:,} | {size:.1f} | {opening:.2f} | {click:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
