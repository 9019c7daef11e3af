import csv
import subprocess

import numpy as np
import pytest
from matplotlib.image import imread

import trajkit as tk
from commands import COMMAND, call, rows_of, run


@pytest.fixture
def scene():
    scene = tk.motion.synthetic_scene(0, n_motions=2, n_tracks=50, n_frames=9, gaps=0.1)
    scene.tracks[3, 1:] = np.nan
    return scene


@pytest.fixture
def table(scene, tmp_path):
    with (tmp_path / "$tracks^$.csv").open("w", newline="") as file:
        csv.writer(file).writerow(["track", "frame", "x", "y", "label"])
        for index, (track, label) in enumerate(zip(*scene, strict=True)):
            csv.writer(file).writerows(
                [f"={index}", 10 + 2 * frame, *point, label] for frame, point in enumerate(track)
            )
    return tmp_path / "$tracks^$.csv"


@pytest.mark.parametrize("count", [None, 3])
def test_segment_writes_labels_and_a_picture(scene, table, tmp_path, count):
    done = call("motion", "segment", table, "-o", tmp_path / "out", *(["-k", count] if count else []))
    assert (done.returncode, done.stderr) == (0, "")
    found = tk.motion.segment(scene.tracks, count)
    assert f"{tk.motion.error_rate(found.labels, scene.labels):.1%} differ" in done.stdout
    header, *rows = rows_of((tmp_path / "out/labels.csv").read_text())
    assert header == ["track", "motion", "residual", "confidence"]
    assert [row[:2] for row in rows] == [[f"'={index}", str(label)] for index, label in enumerate(found.labels)]
    np.testing.assert_allclose([float(row[2] or "nan") for row in rows], found.residuals, rtol=1e-3)
    np.testing.assert_allclose([float(row[3]) for row in rows], found.confidence, rtol=1e-3)
    assert np.ptp(imread(tmp_path / "out/motions.png")[..., :3], axis=2).max() > 0.5


def test_a_scene_with_no_motion_is_written_and_drawn(rng, tmp_path):
    np.save(tmp_path / "noise.npy", rng.uniform(0, 500, (200, 30, 2)))
    done = run("motion", "segment", tmp_path / "noise.npy", "-o", tmp_path)
    assert (done.returncode, done.stderr, "0 motions" in done.stdout) == (0, "", True)


def test_complete_writes_what_read_takes(scene, table, tmp_path):
    for name in ("filled.csv.gz", "filled.npy"):
        assert call("motion", "complete", table, "-o", tmp_path / name).returncode == 0
        np.testing.assert_array_equal(tk.motion.read(tmp_path / name), tk.motion.complete(scene.tracks))
    assert [row[:2] for row in rows_of(call("motion", "complete", table).stdout)[1:3]] == [["'=0", "10"], ["'=0", "12"]]


def test_complete_marks_the_points_that_it_filled(scene, table):
    header, *rows = rows_of(call("motion", "complete", table).stdout)
    expected = np.isnan(scene.tracks[..., 0])
    expected[3] = False
    assert (header[-1], expected.sum() > 20) == ("filled", True)
    assert [int(row[-1]) for row in rows] == expected.ravel().tolist()


def test_complete_quotes_ids_that_need_it(tmp_path):
    (tmp_path / "a.csv").write_text("track,frame,x,y\n" + "".join(f'"a, ""b""",{i},{i + 5},7\n' for i in range(4)))
    assert rows_of(call("motion", "complete", tmp_path / "a.csv").stdout)[1] == ['a, "b"', "0", "5", "7", "0"]


def test_the_background_is_written_alone(scene, table, tmp_path):
    assert call("motion", "segment", table, "-o", tmp_path, "--background").returncode == 0
    expected = scene.tracks[tk.motion.segment(scene.tracks).labels == 0]
    np.testing.assert_array_equal(tk.motion.read(tmp_path / "background.csv"), expected)


def test_a_killed_training_goes_on_to_the_same_weights(scene, table, tmp_path):
    output = tmp_path / "models" / "mine.weights"
    arguments = ["motion", "train", tmp_path, "--validate", table, "--steps", "40", "--threads", "1", "-o", output]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("step 4 "))
        process.kill()
    done = call(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    assert "step 0 " not in done.stdout
    assert "validation error" in done.stdout
    assert not output.with_name("mine.weights.checkpoint").exists()
    assert output.read_bytes() == tk.motion.train([scene], steps=40, threads=1)._native.bytes()


def test_errors_are_one_line_and_write_nothing(table, tmp_path):
    out = tmp_path / "out"
    for arguments, message in [
        (["segment", table, "-k", 99, "-o", out], "n_motions is 99"),
        (["segment", table, "--model", table, "-o", out], "not a trajkit weights file"),
        (["segment", table, "--window", 20, "-o", out], "--window is for a video"),
        (["segment", table, "--masks", "-o", out], "--masks is for a video"),
        (["complete", table, "-o", table], "would be overwritten"),
        (["train", "-o", out], "name some files"),
    ]:
        done = call("motion", *arguments)
        assert done.returncode == 1
        assert message in done.stderr.splitlines()[-1]
        assert not out.exists()
