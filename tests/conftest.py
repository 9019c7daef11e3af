import os
import sys
from pathlib import Path

import numpy as np
import pytest

import trajkit as tk


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(params=["baseline", "avx2", "avx512"])
def instruction_set(request, monkeypatch):
    if request.param not in tk.instruction_sets():
        pytest.skip(f"this processor cannot run {request.param}")
    monkeypatch.setenv("TRAJKIT_ISA", request.param)


@pytest.fixture(scope="session")
def public_data():
    if "TRAJKIT_DATA" not in os.environ:
        pytest.skip("TRAJKIT_DATA does not name the folder of public data")
    return Path(os.environ["TRAJKIT_DATA"])


@pytest.fixture(scope="session")
def harbour(public_data):
    return tk.read(public_data / "routes/ais/harbor_week.csv.gz")


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parents[1] / "examples/harbour/voyages.csv.gz"
