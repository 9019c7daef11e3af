import doctest
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = ["_trajectories", "_resample", "_distance", "_clustering._cluster", "_scores", "datasets"]
MODULES += ["_classifying._classifier", "_classifying._resampler", "_search._index"]
MODULES += ["motion._segment", "motion._score", "motion._synthetic._generate"]
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if ">>>" in page.read_text()]


@pytest.mark.parametrize("name", MODULES)
def test_examples_in_docstrings(name):
    failed, attempted = doctest.testmod(importlib.import_module(f"trajkit.{name}"))
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_in_the_manual(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = doctest.DocTestParser().get_doctest(page.read_text().replace("```", ""), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(examples).failed == 0
