import shutil
import signal
import subprocess
import time
from fractions import Fraction

import av
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import trajkit as tk
from clips import SIZE, as_pictures, bodies_at, centres, frames_of, render
from commands import COMMAND, call
from trajkit.report.masks import write_labels


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return render(tmp_path_factory.mktemp("video") / "discs.avi", 100)


@pytest.mark.parametrize("count", [None, 3])
def test_from_a_clip_to_tracks_labels_and_an_overlay(clip, tmp_path, count):
    done = call("motion", "segment", clip, "-o", tmp_path, *(["-k", count] if count else []))
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labels.csv", "overlay.mp4", "tracks.csv"]
    points, labels = pd.read_csv(tmp_path / "tracks.csv"), pd.read_csv(tmp_path / "labels.csv", index_col="track")
    assert sorted(labels.index) == sorted(set(points.track))
    assert labels.confidence.between(0, 1).all()
    truth = bodies_at(points[["x", "y"]].to_numpy(), points.frame)
    assert np.bincount(truth + 1).min() > 1500
    # One matching for all frames, so the labels must carry from window to window.
    assert tk.motion.error_rate(points.moves_with, truth) < 0.01
    assert tk.motion.error_rate(labels.motion[points.track], truth) < 0.02
    assert tk.motion.read(tmp_path / "tracks.csv").shape == (len(labels), 100, 2)

    overlay = frames_of(tmp_path / "overlay.mp4")
    assert (len(overlay), overlay[0].shape) == (100, (*SIZE[::-1], 3))
    tints = []
    for frame in (10, 90):
        for x, y in [*(centre.astype(int) for centre, _ in centres(frame)), (200, 270)]:
            mean = overlay[frame][y - 25 : y + 25, x - 25 : x + 25].mean(axis=(0, 1))
            tints.append((mean - mean.mean()) / np.linalg.norm(mean - mean.mean()))
    np.testing.assert_array_equal(np.array(tints[:3]) @ np.transpose(tints[3:]) > 0.9, np.eye(3))


def test_the_overlay_never_replaces_its_own_clip(clip, tmp_path):
    (tmp_path / "overlay.mp4").write_bytes(clip.read_bytes())
    assert "would be overwritten" in call("motion", "segment", tmp_path / "overlay.mp4", "-o", tmp_path).stderr


def test_the_overlay_is_h264_with_even_sides_and_the_times_and_pixel_shape_of_the_clip(clip, tmp_path):
    times = np.cumsum([500, *[40, 25, 70] * 4]).tolist()
    with av.open(tmp_path / "uneven.mkv", "w") as file:
        video = file.add_stream("ffv1", width=301, height=201, pix_fmt="bgr0", time_base=Fraction(1, 1000))
        video.codec_context.sample_aspect_ratio = Fraction(4, 3)
        for milliseconds, image in zip(times, frames_of(clip), strict=False):
            frame = av.VideoFrame.from_ndarray(image[:201, :301], format="bgr24")
            frame.pts = milliseconds
            file.mux(video.encode(frame))
        file.mux(video.encode())
    assert call("motion", "segment", tmp_path / "uneven.mkv", "-o", tmp_path).returncode == 0
    with av.open(tmp_path / "overlay.mp4") as file:
        video = file.streams.video[0].codec_context
        assert (video.name, video.pix_fmt, video.width, video.height) == ("h264", "yuv420p", 300, 200)
        assert file.streams.video[0].sample_aspect_ratio == Fraction(4, 3)
        np.testing.assert_allclose([frame.time for frame in file.decode()], np.subtract(times, 500) / 1000)


def test_masks_are_named_after_their_frames_and_go_with_their_run(tmp_path):
    out, clip = tmp_path / "out", render(tmp_path / "clip.avi", 12)
    folder = as_pictures(clip, tmp_path / "frames", "take{}.jpg")
    assert call("motion", "segment", folder, "-o", out, "--masks").returncode == 0
    [window] = tk.motion.segment_video(folder)
    assert np.unique(window.masks()).tolist() == [0, 1, 2]
    for frame, mask in enumerate(window.masks()):
        with Image.open(out / f"masks/take{frame}.png") as indexed:
            assert (indexed.mode, np.array_equal(indexed, mask)) == ("P", True)
        with Image.open(out / f"colmap_masks/take{frame}.jpg.png") as binary:
            np.testing.assert_array_equal(binary, np.where(mask, 0, 255))

    (out / "masks/notes.txt").touch()
    for _ in range(2):
        assert call("motion", "segment", clip, "-o", out, "--masks").returncode == 0
        assert {path.name for path in (out / "colmap_masks").iterdir()} == {f"{n:06}.png.png" for n in range(12)}
    assert call("motion", "segment", clip, "-o", out).returncode == 0
    assert {path.name for path in out.rglob("*")} == {"labels.csv", "tracks.csv", "overlay.mp4", "masks", "notes.txt"}


def test_a_label_beyond_the_palette_is_kept(tmp_path):
    write_labels(np.array([[0, 255, 256, 40_000]], np.uint16), tmp_path / "mask.png")
    with Image.open(tmp_path / "mask.png") as image:
        assert np.asarray(image).tolist() == [[0, 255, 256, 40_000]]


@pytest.mark.parametrize("name", ["masks/000000.png", "background.csv", "tracks.csv", "labels.csv"])
def test_a_users_own_masks_and_tables_are_not_overwritten(tmp_path, name):
    own, clip = tmp_path / name, render(tmp_path / "clip.avi", 6)
    own.parent.mkdir(exist_ok=True)
    own.write_text("mine")
    assert "would be overwritten" in call("motion", "segment", clip, "-o", tmp_path, "--masks", "--background").stderr
    assert own.read_text() == "mine"


def test_copies_of_masks_and_the_results_beside_an_input_stay(tmp_path):
    clip, out = render(tmp_path / "clip.avi", 6), tmp_path / "new/../out"
    assert call("motion", "segment", clip, "-o", out, "--masks", "--background").returncode == 0
    out = out.resolve()
    shutil.copy(out / "masks/000002.png", out / "masks/best.png")
    before = set(out.rglob("*"))
    assert "is an input" in call("motion", "segment", out / "masks", "-o", out, "--masks").stderr
    assert call("motion", "segment", out / "background.csv", "-o", out).returncode == 0
    assert set(out.rglob("*")) == before | {out / "motions.png"}
    assert call("motion", "segment", clip, "-o", out).returncode == 0
    assert [path.name for path in out.rglob("*.png")] == ["best.png"]


def test_an_interrupted_run_leaves_no_folder(clip, tmp_path):
    with subprocess.Popen([*COMMAND, "motion", "segment", clip, "-o", tmp_path / "out", "--masks"]) as process:
        while process.poll() is None and not any(tmp_path.rglob("*.png")):
            time.sleep(0.01)
        process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])


def test_the_background_has_no_track_of_a_body_even_while_that_rests(tmp_path):
    pause = range(30, 80)
    clip = render(tmp_path / "pause.avi", 80, pause)
    assert call("motion", "segment", clip, "-o", tmp_path, "--background").returncode == 0
    points, still = (pd.read_csv(tmp_path / name) for name in ("tracks.csv", "background.csv"))
    truth = bodies_at(points[["x", "y"]].to_numpy(), points.frame, pause)
    moved = points.track[(truth > 0) & (points.frame < 20)]
    assert points.track[points.moves_with == 0].isin(moved).sum() > 500
    assert still.track.isin(moved).sum() < 50
    assert len(still.merge(points)) == len(still) > 0.95 * (truth == 0).sum()
