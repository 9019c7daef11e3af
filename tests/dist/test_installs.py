"""What `make dist` made, and the other ways to get trajkit, tried from outside the checkout."""

import os
import re
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import numpy as np
import pytest

from consumer import assert_same_as_python, call, configure, printed_by
from manual import ROOT

CLEAN = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "Eigen3_DIR")}


def wheel():
    (found,) = (ROOT / "dist").glob(f"*-cp{sys.version_info.major}{sys.version_info.minor}-*.whl")
    return found


def both_jobs(python, folder):
    call(python, Path(__file__).with_name("both_jobs.py"), ROOT / "examples", folder, cwd=folder, env=CLEAN)
    with np.load(folder / "results.npz") as arrays:
        results = {name: array.tobytes() for name, array in arrays.items()}
    return results | {job: (folder / job / "labels.csv").read_bytes() for job in ("routes", "motion")}


@pytest.fixture(scope="module")
def from_checkout(tmp_path_factory):
    return both_jobs(sys.executable, tmp_path_factory.mktemp("checkout"))


def test_the_wheel_is_repaired_and_has_the_stubs_and_the_notices():
    with zipfile.ZipFile(wheel()) as archive:
        names = [re.sub(r"^trajkit-.*\.dist-info/", "", name) for name in archive.namelist()]
    assert "manylinux" in wheel().name
    assert set(names) >= {
        *(f"trajkit/{name}" for name in ("_core.pyi", "py.typed", "report/page/assets/page.js")),
        *(f"licenses/{name}" for name in ("LICENSE", "third_party/eigen/README.md", "third_party/pybind11/LICENSE")),
    }
    carried = [re.match(r"trajkit\.libs/(\w+)", name) for name in names]
    assert [f"licenses/third_party/{found[1]}/LICENSE" in names for found in carried if found] == [True]
    assert [name for name in names if name.endswith((".hpp", ".cmake", ".a", ".pyc", ".weights"))] == []


def test_the_sdist_has_what_git_does_and_nothing_else():
    (sdist,) = (ROOT / "dist").glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        names = {name.split("/", 1)[1] for name in archive.getnames()}
    assert names == {"PKG-INFO", *call("git", "ls-files", cwd=ROOT).splitlines()}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_does_both_jobs_without_torch_and_gives_the_same_bits(source, from_checkout, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    python = tmp_path / "env/bin/python"
    call(python, "-m", "pip", "install", wheel() if source == "wheel" else f"git+{ROOT.as_uri()}", env=CLEAN)
    where = "import importlib.util as u; print(u.find_spec('torch'), u.find_spec('trajkit').origin)"
    assert call(python, "-c", where, cwd=tmp_path, env=CLEAN).startswith(f"None {tmp_path}")
    found = both_jobs(python, tmp_path)
    assert [name for name in from_checkout if found[name] != from_checkout[name]] == []


def test_a_parent_project_with_fast_maths_and_no_build_type_gets_the_same_results(tmp_path):
    eigen = next(Path(sys.prefix).glob("lib/*/site-packages/cmeel.prefix/share/eigen3/cmake"))
    options = [f"-DTRAJKIT_SOURCE={ROOT}", f"-DEigen3_DIR={eigen}", "-DCMAKE_CXX_FLAGS=-ffast-math"]
    configure(ROOT / "examples/cpp", tmp_path, *options)
    call("cmake", "--build", tmp_path)
    assert_same_as_python(printed_by(tmp_path / "my_tool"))
