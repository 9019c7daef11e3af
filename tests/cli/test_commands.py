import csv
import signal
import subprocess

import numpy as np
import pytest
from matplotlib.image import imread
from scipy.spatial.distance import squareform

import trajkit as tk
from commands import COMMAND, rows_of, run

IDS = ["007", "=1+1", "-5", 'a,"b"', "'@x", "$é$"]
GUARDED = ["007", "'=1+1", "-5", 'a,"b"', "''@x", "$é$"]


@pytest.fixture
def lanes(tmp_path):
    path = tmp_path / "$lanes^$.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerow(["id", "time", "x", "y"])
        for name, y in zip(GUARDED, (0, 1, 2, 80, 81, 82), strict=True):
            csv.writer(file).writerows([(name, "2021-01-01 00:00", 0, y), (name, "2021-01-01 00:07", 500 + y, y)])
    return path


def test_cluster_runs_on_the_example_with_no_other_flag(example, tmp_path):
    result = run("cluster", example, "-o", tmp_path / "new" / "out")
    assert (result.returncode, result.stderr) == (0, "")
    trips = tk.read(example)
    found = tk.cluster(trips)
    assert f"step {found.step:g} m" in result.stdout
    expected = [["id", "cluster"], *([name, str(label)] for name, label in zip(trips.ids, found.labels, strict=True))]
    assert rows_of((tmp_path / "new/out/labels.csv").read_text()) == expected
    assert np.ptp(imread(tmp_path / "new/out/clusters.png")[..., :3], axis=2).max() > 0.5


def test_ids_stay_text_in_a_spreadsheet(lanes, tmp_path):
    assert run("cluster", lanes, "-o", tmp_path, "-k", 2).returncode == 0
    assert rows_of((tmp_path / "labels.csv").read_text())[1:] == [[*row] for row in zip(GUARDED, "000111", strict=True)]


def test_distances_on_standard_output(lanes):
    result = run("distances", lanes, "--metric", "bmed", "--step", 7)
    header, *rows = rows_of(result.stdout)
    assert header[1:] == [row[0] for row in rows] == GUARDED
    assert np.array_equal(np.array(rows)[:, 1:].astype(float), squareform(tk.pdist(tk.read(lanes), "bmed", 7)))
    assert "step 7" in result.stderr


def test_distances_between_two_files_as_npy(lanes, tmp_path):
    queries = tmp_path / "queries.csv"
    queries.write_text("x,y\n0,0\n90,90\n")
    assert run("distances", queries, lanes, "-o", tmp_path / "d.npy").returncode == 0
    assert np.array_equal(np.load(tmp_path / "d.npy"), tk.cdist(tk.read(queries), tk.read(lanes)))


@pytest.mark.parametrize("name", ["even.csv", "even.csv.gz"])
def test_resampled_points_read_back_whole(lanes, tmp_path, name):
    assert run("resample", lanes, "--step", 7, "-o", tmp_path / name).returncode == 0
    found, expected = tk.read(tmp_path / name), tk.resample(tk.read(lanes), 7)
    assert found.ids.tolist() == IDS
    assert np.array_equal(found.points, expected.points)
    assert np.array_equal(found.times, expected.times)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["resample", "missing.csv"], "no such file"),
        (["resample", "FILE", "--step", "0"], "step is 0"),
        (["resample", "FILE", "--step", "far"], '--step is "far"'),
        (["resample", "FILE", "--step", "1e-11"], "use a larger step"),
        (["resample", "FILE", "-o", "FILE"], "is an input"),
        (["resample", "FILE", "-o", "even.npy"], "writes .csv files"),
        (["cluster", "FILE", "-o", "FILE"], "is a file"),
        (["distances", "FILE", "--metric", "bmd"], "one of pbmed"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(lanes, arguments, message):
    before = lanes.read_bytes()
    result = run(*(lanes if argument == "FILE" else argument for argument in arguments))
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert message in result.stderr.splitlines()[-1]
    assert [(path, path.read_bytes()) for path in lanes.parent.iterdir()] == [(lanes, before)]


def test_ctrl_c_while_writing_leaves_the_old_file(lanes, tmp_path):
    output = tmp_path / "even.csv"
    output.write_text("old")
    with subprocess.Popen(
        [*COMMAND, "resample", lanes, "--step", "0.0005", "-o", output],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        while job.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".*")):
            pass
        job.send_signal(signal.SIGINT)
        assert b"Traceback" not in job.communicate(timeout=60)[1]
    assert job.returncode == -signal.SIGINT
    assert sorted(tmp_path.iterdir()) == sorted([lanes, output])
    assert output.read_text() == "old"
