"""The size of the HTML report for 10,000 trajectories, and how fast it answers in Chromium with no GPU."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import trajkit as tk
from browser import wait_until_drawn
from route_sets import harbour, taxi

COUNT = 10_000


def answers(page: Page, path: Path) -> list[float]:
    """Seconds until the map is drawn again: on opening, a hover, a step of a drag, and a click on a cluster."""

    def timed(action, *arguments) -> float:
        start = time.perf_counter()
        action(*arguments)
        wait_until_drawn(page)
        return time.perf_counter() - start

    opening = timed(page.goto, path.as_uri())
    hover = np.median([timed(page.mouse.move, 900 + 5 * i, 420) for i in range(9)])
    page.mouse.down()
    drag = np.median([timed(page.mouse.move, 950 + 10 * i, 420) for i in range(9)])
    page.mouse.up()
    click = np.median([timed(page.click, f"[data-cluster='{i}']") for i in range(5)])
    return [opening, hover, drag, click]


def main() -> None:
    print("| set | fixes | MB | write, s | open, s | hover, s | drag, s | click, s |")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, originals in (("taxi", taxi()), ("harbour", harbour())):
            trips = tk.datasets.make_variants(originals, COUNT // len(originals) + 1)[0][:COUNT]
            found, path = tk.cluster(trips), Path(folder) / f"{name}.html"
            start = time.perf_counter()
            tk.plot.report(trips, found, path)
            seconds = [time.perf_counter() - start]
            with browser.new_page(viewport={"width": 1400, "height": 850}) as page:
                seconds += answers(page, path)
            times = " | ".join(f"{value:.2f}" for value in seconds)
            print(f"| {name} | {len(trips.points):,} | {path.stat().st_size / 1e6:.1f} | {times} |", flush=True)


if __name__ == "__main__":
    main()
