import errno
import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

import trajkit as tk
from shapes import streets
from trajkit.routes.measures import resumable, tiles


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr("trajkit.routes.measures.fill._EDGE", 16)


@pytest.fixture
def trips(rng):
    return tk.Trajectories(streets(rng, 70))


@pytest.fixture
def cut_off(monkeypatch, trips, tmp_path):
    """A run whose disk filled up within its sixth tile."""
    put, calls = resumable.Draft.put, iter(range(10**6))

    def failing(draft, place, values):
        if next(calls) == 5 * 14 + 3:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        put(draft, place, values)

    (tmp_path / "d.npy").write_bytes(b"old")
    with monkeypatch.context() as patch:
        patch.setattr(resumable.Draft, "put", failing)
        with pytest.raises(OSError, match=r"No space left on device: .*d\.npy"):
            tk.pdist(trips, step=2, out=tmp_path / "d.npy")
    return tmp_path / "d.npy"


@pytest.mark.parametrize("size", [0, 1, 2, 16, 17, 70])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("metric", "options"), [("pbmed", {}), ("cbmed", {"either_direction": True}), ("dtw", {})])
def test_tiles_give_the_bits_of_one_call(trips, tmp_path, size, dtype, metric, options):
    some = trips[:size]
    for call, sets in ((tk.pdist, [some]), (tk.cdist, [some, some]), (tk.cdist, [trips[-37:], some])):
        expected = call(*sets, metric, **options).astype(dtype)
        for out in (None, tmp_path / "d.npy"):
            np.testing.assert_array_equal(call(*sets, metric, out=out, dtype=dtype, **options), expected, strict=True)
        np.save(tmp_path / "plain.npy", expected)
        assert (tmp_path / "d.npy").read_bytes() == (tmp_path / "plain.npy").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["d.npy", "plain.npy"]


def test_the_result_is_the_file_mapped_read_only(trips, tmp_path):
    values = tk.pdist(trips, out=tmp_path / "new/d.npy")
    assert (type(values), values.flags.writeable) == (np.memmap, False)


def test_queries_that_have_a_step_give_it_to_the_rest(trips, tmp_path):
    queries = tk.resample(trips[:3], 7)
    np.testing.assert_array_equal(tk.cdist(queries, trips, out=tmp_path / "d.npy"), tk.cdist(queries, trips))


def test_a_full_disk_loses_nothing_and_the_same_call_goes_on(trips, cut_off, monkeypatch):
    assert cut_off.read_bytes() == b"old"
    with pytest.raises(ValueError, match="pickled"):
        np.load(f"{cut_off}.partial")
    run, jobs = tiles.Job.run, []
    monkeypatch.setattr(tiles.Job, "run", lambda job, progress: jobs.append(job) or run(job, progress))
    np.testing.assert_array_equal(tk.pdist(trips, step=2, out=cut_off, threads=1), tk.pdist(trips, step=2))
    assert len(jobs) == 15 - 5


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"metric": "bmed"}, "metric pbmed, not bmed"),
        ({"step": 3}, "step 2.0, not 3.0"),
        ({"dtype": "f4"}, "dtype float64, not float32"),
        ({"either_direction": True}, "options {}, not {'either_direction': True}"),
        ({"nudge": 1e-9}, "other trajectories"),
    ],
)
def test_a_resume_with_anything_else_is_refused(trips, cut_off, change, words):
    before, options = {path: path.read_bytes() for path in cut_off.parent.iterdir()}, {"step": 2} | change
    routes = [*(trip.points for trip in trips[:-1]), trips[-1].points + options.pop("nudge", 0)]
    with pytest.raises(ValueError, match=f"unfinished run for this output had {words}.*delete"):
        tk.pdist(routes, out=cut_off, **options)
    assert {path: path.read_bytes() for path in cut_off.parent.iterdir()} == before
    os.remove(f"{cut_off}.partial")  # noqa: PTH107
    np.testing.assert_array_equal(tk.pdist(routes, out=cut_off, **options), tk.pdist(routes, **options))


@pytest.mark.parametrize("ending", [".partial", ".partial.json"])
def test_a_damaged_draft_is_not_resumed(trips, cut_off, ending):
    os.truncate(f"{cut_off}{ending}", 20)
    with pytest.raises(ValueError, match="is damaged, so the run cannot be resumed"):
        tk.pdist(trips, step=2, out=cut_off)


def test_two_runs_cannot_write_one_file(trips, tmp_path):
    with (
        resumable.resumable(tmp_path / "d.npy", (0,), np.dtype("f8"), {}),
        pytest.raises(ValueError, match="another process"),
    ):
        tk.pdist(trips, out=tmp_path / "d.npy")


def test_a_matrix_that_cannot_fit_is_refused_before_the_work(tmp_path):
    count = int((shutil.disk_usage(tmp_path).free / 2) ** 0.5)
    with pytest.raises(OSError, match=r"the matrix needs .* MB, but the disk has"):
        tk.pdist(np.zeros((count, 1, 2)), out=tmp_path / "d.npy")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"dtype": int}, "float64 or float32"),
        ({"out": "d.csv"}, r"ends in \.npy"),
        ({"out": "d.npy", "metric": "lcss"}, "need epsilon"),
    ],
)
def test_bad_requests_leave_no_files(trips, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=words):
        tk.pdist(trips, **options)
    assert list(tmp_path.iterdir()) == []


def test_float32_does_not_overflow_in_silence():
    with pytest.raises(ValueError, match="too large for float32"):
        tk.pdist([[(0, 0)], [(1e45, 0)]], dtype=np.float32)


KILLED_MIDWAY = """
import itertools, os, sys, numpy as np, trajkit as tk
from trajkit.routes.measures import fill
from trajkit.routes.measures import resumable
fill._EDGE, resumable._SECONDS_BETWEEN_NOTES = 16, 0
put, calls = resumable.Draft.put, itertools.count()
resumable.Draft.put = lambda *given: os.kill(os.getpid(), 9) if next(calls) == int(sys.argv[2]) else put(*given)
trips = tk.Trajectories(np.random.default_rng(0).normal(size=(100, 9, 2)).cumsum(axis=1))
tk.cdist(trips, trips, out=sys.argv[1], dtype="f4")
"""


def test_kill_9_and_resume_give_the_bytes_of_an_unbroken_run(tmp_path):
    def run(name, dies_at):
        return subprocess.run([sys.executable, "-c", KILLED_MIDWAY, tmp_path / name, str(dies_at)]).returncode

    assert run("whole.npy", -1) == 0
    done = []
    for dies_at in (3, 200, 150):
        assert run("broken.npy", dies_at) == -signal.SIGKILL
        assert not (tmp_path / "broken.npy").exists()
        done += [json.loads(path.read_text())["tiles_done"] for path in tmp_path.glob("*.json")]
    assert 0 < done[0] < done[1]
    assert run("broken.npy", -1) == 0
    assert (tmp_path / "broken.npy").read_bytes() == (tmp_path / "whole.npy").read_bytes()
