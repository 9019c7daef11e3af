import re

import pytest

from manual import PAGES, ROOT, name_of


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_in(page):
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_a_file_and_a_heading(page):
    assert [
        (path, anchor)
        for path, anchor in links_in(page)
        if not path.exists() or (anchor and anchor not in anchors_in(path))
    ] == []


def test_every_page_is_at_most_two_links_from_the_readme():
    first = {path for path, _ in links_in(ROOT / "README.md") if path.suffix == ".md"}
    second = {path for page in first for path, _ in links_in(page)}
    assert set(PAGES) - first - second - {ROOT / "README.md"} == set()


def test_the_pages_that_the_source_names_exist():
    files = [ROOT / "Makefile"]
    for pattern in ("cpp/**/*.[ch]pp", "python/**/*.py", "benchmarks/*.py"):
        files += ROOT.glob(pattern)
    named = {name for file in files for name in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
