"""The C++ benchmarks on a user's file. Each checks its results first; no time is looked at."""

import subprocess

import numpy as np
import pytest

import trajkit as tk
from consumer import TRACKS, call


@pytest.fixture(scope="module")
def programs(cpp_build):
    if not (cpp_build / "bench_search").exists():
        pytest.skip("the build has no benchmarks; `make test BENCHMARKS=ON` adds them")
    return cpp_build


@pytest.fixture(scope="module")
def files(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine")
    tk.Index(tk.read(example)[:40], step=None).save(folder / "mine.tki")
    for name in ("query.tki", "queries.tki"):
        (folder / name).hardlink_to(folder / "mine.tki")
    np.save(folder / "mine.npy", tk.motion.read(TRACKS))
    return folder


@pytest.mark.parametrize(
    ("name", "file", "last_row"),
    [
        ("resampling", "mine.tki", ["mine/resample", "all_threads"]),
        ("matrices", "mine.tki", ["mine/pbmed", "floor"]),
        ("operations", "query.tki", ["query", "all_threads"]),
        ("search", "mine.tki", ["mine/cbmed", "scan"]),
        ("inference", "mine.npy", ["mine/complete", "all_threads"]),
    ],
)
def test_a_benchmark_runs_on_a_users_file(programs, files, name, file, last_row):
    printed = call(programs / f"bench_{name}", "--benchmark_min_time=0.001", files / file)
    assert printed.splitlines()[-1].split()[:2] == last_row


@pytest.mark.parametrize(
    "tracks", [np.zeros((9, 5, 2), np.float32), np.zeros((9, 5, 3)), np.zeros((9, 10)), np.zeros((2, 5, 9)).T]
)
def test_another_kind_of_array_is_refused(programs, tmp_path, tracks):
    np.save(tmp_path / "a.npy", tracks)
    done = subprocess.run([programs / "bench_inference", tmp_path / "a.npy"], capture_output=True, text=True)
    assert (done.returncode, "a.npy is not a whole .npy file of float64" in done.stderr) == (1, True)
