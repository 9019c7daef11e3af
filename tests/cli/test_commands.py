import contextlib
import csv
import json
import os
import pty
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.image import imread
from scipy.spatial.distance import squareform

import trajkit as tk
from commands import COMMAND, call, rows_of, run
from files import assert_same, drive, joined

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
    expected = map(list, zip(trips.ids, map(str, found.labels), trips.source_ids, strict=True))
    header, *rows = rows_of((tmp_path / "new/out/labels.csv").read_text())
    assert (header, [row[:3] for row in rows]) == (["id", "cluster", "source_id", "fingerprint"], list(expected))
    assert np.ptp(imread(tmp_path / "new/out/clusters.png")[..., :3], axis=2).max() > 0.5


def test_ids_stay_text_in_a_spreadsheet(lanes, tmp_path):
    assert call("cluster", lanes, "-o", tmp_path, "-k", 2).returncode == 0
    rows = rows_of((tmp_path / "labels.csv").read_text())[1:]
    assert [row[:2] for row in rows] == [[*row] for row in zip(GUARDED, "000111", strict=True)]


def test_distances_on_standard_output(lanes):
    result = run("distances", lanes, "--metric", "bmed", "--step", 7)
    header, *rows = rows_of(result.stdout)
    assert header[1:] == [row[0] for row in rows] == GUARDED
    assert np.array_equal(np.array(rows)[:, 1:].astype(float), squareform(tk.pdist(tk.read(lanes), "bmed", 7)))
    assert "step 7" in result.stderr


def test_distances_between_two_files_as_npy(lanes, tmp_path):
    queries = tmp_path / "queries.csv"
    queries.write_text("x,y\n0,0\n90,90\n")
    assert call("distances", queries, lanes, "-o", tmp_path / "d.npy").returncode == 0
    assert np.array_equal(np.load(tmp_path / "d.npy"), tk.cdist(tk.read(queries), tk.read(lanes)))


@pytest.mark.parametrize("name", ["even.csv", "even.csv.gz"])
def test_resampled_points_read_back_whole(lanes, tmp_path, name):
    assert call("resample", lanes, "--step", 7, "-o", tmp_path / name).returncode == 0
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
        (["resample", "FILE", "-o", "even.npy"], "writes .csv, .parquet, .geojson or .gpkg files"),
        (["resample", "FILE", "--step", "5m"], "their unit is unknown"),
        (["resample", "FILE", "--json"], "name a file for the result"),
        (["cluster", "FILE", "-o", "out", "--format", "shp"], "one of csv, parquet"),
        (["cluster", "FILE", "-o", "out", "--format", "geojson"], "are planar"),
        (["cluster", "FILE", "-o", "out", "--tiles", "Esri WorldImagery"], "needs places on Earth"),
        (["cluster", "FILE", "-o", "FILE"], "is a file"),
        (["distances", "FILE", "--metric", "bmd"], "one of pbmed"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(lanes, arguments, message):
    before = lanes.read_bytes()
    result = call(*(lanes if argument == "FILE" else argument for argument in arguments))
    assert result.returncode == 1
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


@pytest.fixture
def fleet(tmp_path):
    """Three cars that each drive north, and hours later south on another road."""
    (tmp_path / "logs").mkdir()
    for i, name in enumerate(["=1+1", "b", "c"]):
        out, back = drive(name=name, lon=-74 + i * 1e-4), drive(name=name, lon=-73.9 + i * 1e-4, start=9000, speed=-10)
        joined(out, back).to_csv(tmp_path / "logs" / f"{i}.csv")
    return tmp_path / "logs"


def test_a_folder_of_logs_goes_to_clusters_in_one_command_and_again_the_same(fleet):
    first, second = (call("cluster", fleet, "-o", fleet / "out", "--format", "gpkg", "--json") for _ in range(2))
    facts = json.loads(first.stdout)
    assert (first.stderr, first.stdout) == ("", second.stdout)
    assert (facts["input"]["files"], [cluster["size"] for cluster in facts["clusters"]]) == (3, [3, 3])
    assert sorted(facts["outputs"]) == sorted(map(str, (fleet / "out").iterdir()))
    header, *rows = (row[:3] for row in rows_of((fleet / "out/labels.csv").read_text()))
    assert [header, *rows[:2]] == [["id", "cluster", "source_id"], ["'=1+1#1", "0", "'=1+1"], ["'=1+1#2", "1", "'=1+1"]]

    answers = call("classify", fleet / "1.csv", fleet, "--labels", fleet / "out/clusters.gpkg", "--json")
    assert [(row["id"], row["label"]) for row in json.loads(answers.stdout)["labels"]] == [("b#1", "0"), ("b#2", "1")]


def test_info(fleet):
    facts = json.loads(call("info", *fleet.iterdir(), "--json").stdout)
    assert (facts["trajectories"], facts["fixes"], facts["columns"]["id"]) == (6, 360, "vehicle")
    assert (facts["lengths"]["median"], facts["spacing"]["max"]) == pytest.approx((5900, 100), rel=1e-3)
    assert (facts["intervals"]["median"], facts["interval_unit"]) == (10, "s")
    text = call("info", fleet, "--split-gaps", "none").stdout
    assert all(part in text for part in ("3 trajectories", "id: vehicle", "median 10 s", "suggested step"))


@pytest.mark.parametrize("step", ["500", "500m", "0.5km", "0.5 KM"])
def test_a_step_takes_a_unit(fleet, step):
    facts = json.loads(call("distances", fleet / "1.csv", "--step", step, "--json").stdout)
    assert (facts["step"], facts["rows"], facts["distances"][0][0]) == (500, ["b#1", "b#2"], 0)


def test_convert_keeps_everything_and_spares_the_files_of_a_folder(fleet, tmp_path):
    assert call("convert", fleet, "-o", tmp_path / "all.gpkg").returncode == 0
    assert_same(tk.read(tmp_path / "all.gpkg"), tk.info(fleet).trajectories)
    assert "is an input" in call("convert", fleet, "-o", fleet / "1.csv").stderr


@pytest.mark.parametrize("arguments", [["cluster", "a.csv"], ["info", "a.csv", "--colour"], ["clutser"]])
def test_a_fault_in_the_command_is_one_line(arguments):
    result = run(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    "command",
    [
        *("info", "cluster", "classify", "index", "search", "distances", "resample", "convert"),
        *("motion segment", "motion complete", "motion train"),
    ],
)
def test_help_has_an_example(command):
    result = call(*command.split(), "--help")
    assert (result.returncode, f"Example: trajkit {command}" in result.stdout) == (0, True)


def on_terminal(code):
    screen, terminal = pty.openpty()
    settings = {"stdout": terminal, "stderr": terminal, "env": os.environ | {"TERM": "xterm"}}
    with subprocess.Popen([sys.executable, "-c", code], **settings) as job:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while part := os.read(screen, 4096):
                shown += part
    os.close(screen)
    assert job.returncode == 0
    return shown.decode()


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(fleet):
    code = f"import trajkit._common.progress as p, trajkit; p._QUIET_SECONDS = 0; trajkit.info({str(fleet)!r})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr == b""
    assert "reading" in on_terminal(code)


def test_a_command_shows_that_it_works_and_keeps_that_out_of_its_output(fleet):
    code = f"""
import sys, trajkit._common.progress as p, trajkit.cli
p._QUIET_SECONDS, p._TICK_SECONDS = 0, 0.001
sys.argv = ["trajkit", "distances", {str(fleet)!r}]
trajkit.cli.main()
"""
    shown = on_terminal(code)
    # What is left of a line once it has been erased for the last time.
    left = [re.sub(r"\x1b\[[\d;?]*\w|\r", "", line.rpartition("\x1b[2K")[2]) for line in shown.split("\n")]
    plain = call("distances", fleet)
    assert "working" in shown
    assert {line for line in left if line and "━" not in line} == {*(plain.stderr + plain.stdout).splitlines()}


def test_importing_loads_no_heavy_library():
    code = "import sys, trajkit; trajkit.pdist; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded
    assert not {"pandas", "pyarrow", "scipy", "matplotlib", "pyproj", "shapely", "pyogrio", "jinja2"} & set(loaded)


@pytest.mark.parametrize("command", [[], ["info"], ["motion"], ["motion", "segment"]])
def test_help_shows_no_value_beside_a_flag(command):
    text = call(*command, "--help").stdout
    assert ("--help" in text, "<bool>" in text) == (True, False)
