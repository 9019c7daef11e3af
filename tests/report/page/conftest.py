import shutil

import pytest
from playwright.sync_api import sync_playwright

import ferries
from commands import call
from reader import settled

DESK = {"viewport": {"width": 1300, "height": 820}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True, "device_scale_factor": 2}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens the report in a folder. The test fails if the page logs a fault, opens a dialog or asks for anything."""
    pages, faults = [], []

    def open_report(folder, phone=False, allowed="data:"):
        page = browser.new_page(**(PHONE if phone else DESK), permissions=["clipboard-read", "clipboard-write"])
        pages.append(page)
        page.set_default_timeout(20_000)
        address = (folder / "report.html").as_uri()

        def on_console(message):
            if message.type in ("error", "warning") and not message.location["url"].startswith(allowed + "/"):
                faults.append(message.text)

        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda asked: asked.url.startswith((address, "data:", allowed)) or faults.append(asked.url))
        page.goto(address)
        return settled(page)

    yield open_report
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="session")
def run_on(tmp_path_factory):
    """Gives the folder that a command writes for a file or a table."""

    def run(command, source, *options):
        folder = tmp_path_factory.mktemp(command)
        if hasattr(source, "to_csv"):
            source.to_csv(source := folder / "logs.csv", index=False)
        result = call(command, source, *options, "-o", folder / "out")
        assert result.returncode == 0, result.stderr
        return folder / "out"

    return run


@pytest.fixture(scope="session")
def harbour_routes(run_on, example):
    return run_on("routes", example)


@pytest.fixture(scope="session")
def harbour_corridors(run_on, example):
    return run_on("corridors", example)


@pytest.fixture(scope="session")
def harbour_clusters(run_on, example):
    return run_on("cluster", example)


@pytest.fixture(scope="session")
def ferry_routes(run_on, tmp_path_factory):
    ferries.piers().to_csv(piers := tmp_path_factory.mktemp("piers") / "piers.csv")
    return run_on("routes", ferries.logs(), "--places", piers)
