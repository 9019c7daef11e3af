import re
import struct
import subprocess
import sys
import tracemalloc

import cv2
import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from clips import SIZE, bodies_at, centres, render
from commands import call, run
from trajkit.io.motion.clip import Clip
from trajkit.motion.video.linking import Linker


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return render(tmp_path_factory.mktemp("video") / "discs.avi", 100)


def points_of(windows):
    rows = []
    for window in windows:
        tracks, frames = np.nonzero(~np.isnan(window.tracks[..., 0]))
        rows.append(
            np.column_stack([frames + window.frames.start, window.tracks[tracks, frames], window.labels[tracks]])
        )
    rows = np.concatenate(rows)
    return rows[:, 0].astype(int), rows[:, 1:3], rows[:, 3].astype(int)


def frames_of(path):
    capture = cv2.VideoCapture(str(path))
    images = []
    while (image := capture.read()[1]) is not None:
        images.append(image)
    return images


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


def test_tracks_stay_on_their_points(clip):
    tracks = tk.motion.read(clip)
    whole = tracks[~np.isnan(tracks[:, :30]).any(axis=(1, 2)), :30]
    on_disc = whole[bodies_at(whole[:, 0], [0] * len(whole)) == 2]
    distances = np.linalg.norm(on_disc - [centres(frame)[1][0] for frame in range(30)], axis=2)
    assert len(on_disc) > 20
    assert np.median(np.ptp(distances, axis=1)) < 0.5


def test_a_large_frame_is_shrunk_but_tracks_are_in_its_own_pixels(tmp_path):
    frames, places, labels = points_of(tk.motion.segment_video(render(tmp_path / "large.avi", 8, scale=4), 3))
    assert tk.motion.error_rate(labels, bodies_at(places / 4, frames)) < 0.02


@pytest.mark.parametrize(("frames", "window"), [(3, None), (23, 16), (24, 16), (25, 16), (61, 17)])
def test_windows_cover_every_frame_once(tmp_path, frames, window):
    windows = list(tk.motion.segment_video(render(tmp_path / "clip.avi", frames), window=window))
    assert [frame for each in windows for frame in each.frames] == list(range(frames))
    assert all(each.tracks.shape == (len(each.ids), len(each.frames), 2) for each in windows)


def test_a_body_that_rests_and_moves_again_gets_its_label_back(tmp_path):
    pause = range(40, 90)
    frames, places, labels = points_of(tk.motion.segment_video(render(tmp_path / "pause.avi", 130, pause)))
    truth = bodies_at(places, frames, pause)
    before, resting, after = (np.median(labels[(truth == 1) & (frames == frame)]) for frame in (20, 65, 115))
    assert before == after != resting == np.median(labels[truth == 0])


def test_a_new_body_gets_a_new_label_unless_the_count_is_given():
    for count, expected in ((None, [0, 0, 2, 2]), (2, [0, 0, 1, 1])):
        linker = Linker(count)
        assert linker.link(np.arange(4), np.array([0, 0, 1, 1])).tolist() == [0, 0, 1, 1]
        assert linker.link(np.array([0, 1, 8, 9]), np.array([1, 1, 0, 0])).tolist() == expected
        assert linker.link(np.array([0, 1]), np.array([-1, -1])).tolist() == [-1, -1]


def test_memory_does_not_grow_with_the_clip(clip, tmp_path):
    def peak(path):
        tracemalloc.start()
        for _ in tk.motion.segment_video(path):
            pass
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    long = render(tmp_path / "long.avi", 200)
    assert peak(long) < 1.3 * peak(clip)


def blank(path, frames=12, size=(64, 64)):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 24, size)
    for _ in range(frames):
        writer.write(np.zeros((*size[::-1], 3), np.uint8))
    writer.release()


def test_one_array_of_a_long_clip_is_refused(tmp_path):
    blank(tmp_path / "long.avi", 301)
    with pytest.raises(ValueError, match="over 300 frames"):
        tk.motion.read(tmp_path / "long.avi")


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("absent.mp4", lambda path, clip: None, "no such file"),
        ("empty.mp4", lambda path, clip: path.touch(), "cannot be opened as a video"),
        ("text.MOV", lambda path, clip: path.write_text("track,frame,x,y\n"), "cannot be opened as a video"),
        ("odd.avi", lambda path, clip: path.write_bytes(clip.read_bytes().replace(b"MJPG", b"QQQQ")), "codec"),
        ("clip.mp4.gz", lambda path, clip: path.touch(), "unpack it first"),
        ("blank.avi", lambda path, clip: blank(path), "no point can be followed"),
        ("short.avi", lambda path, clip: blank(path, frames=2), "too few frames: 2"),
        ("small.avi", lambda path, clip: blank(path, size=(16, 16)), "16 by 16 pixels"),
    ],
)
def test_a_bad_video_gets_one_clear_line_and_leaves_no_file(clip, tmp_path, name, make, message):
    make(tmp_path / name, clip)
    done = run("motion", "segment", tmp_path / name, "-o", tmp_path / "new" / "out")
    [line] = done.stderr.splitlines()
    assert (done.returncode, name in line, message in line) == (1, True, True)
    assert not (tmp_path / "new").exists()


def test_a_clip_that_is_cut_short_is_refused_unless_a_part_will_do(clip, tmp_path):
    (tmp_path / "part.avi").write_bytes(clip.read_bytes()[: clip.stat().st_size // 5])
    with pytest.raises(ValueError, match=r"of the 4\.2 seconds in its header.*--partial"):
        tk.motion.read(tmp_path / "part.avi")
    assert call("motion", "segment", tmp_path / "part.avi", "-o", tmp_path, "--partial").returncode == 0
    assert 15 < pd.read_csv(tmp_path / "tracks.csv").frame.max() < 25


def test_a_frame_that_cannot_be_decoded_does_not_end_the_clip_unnoticed(tmp_path):
    data = bytearray(render(tmp_path / "clip.avi", 30).read_bytes())
    starts = [match.start() for match in re.finditer(b"\xff\xd8\xff", data)]
    data[starts[28] : starts[29] - 8] = bytes(starts[29] - 8 - starts[28])
    (tmp_path / "clip.avi").write_bytes(data)
    with pytest.raises(ValueError, match="damaged after 28 frames"):
        tk.motion.read(tmp_path / "clip.avi")
    assert list(tk.motion.segment_video(tmp_path / "clip.avi", partial=True))[-1].frames.stop == 28


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_rotated_video_is_read_upright(tmp_path, monkeypatch, quarter_turns):
    """A phone stores its sensor's frames, and a matrix in the track's header that turns them clockwise."""
    data = bytearray(render(tmp_path / "clip.mov", 6).read_bytes())
    stored = frames_of(tmp_path / "clip.mov")
    cos, sin = [(0, 1), (-1, 0), (0, -1)][quarter_turns - 1]
    matrix = [*(value << 16 for value in (cos, sin, 0, -sin, cos, 0, 0, 0)), 1 << 30]
    struct.pack_into(">9i", data, data.rindex(b"tkhd") + 44, *matrix)
    (tmp_path / "clip.mov").write_bytes(data)

    def open_as_version_4_11(*arguments, open=cv2.VideoCapture):
        capture = open(*arguments)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
        return capture

    monkeypatch.setattr(cv2, "VideoCapture", open_as_version_4_11)
    np.testing.assert_array_equal(list(Clip(tmp_path / "clip.mov")), np.rot90(stored, -quarter_turns, axes=(1, 2)))


def test_the_overlay_never_replaces_its_own_clip(clip, tmp_path):
    (tmp_path / "overlay.mp4").write_bytes(clip.read_bytes())
    assert "would be overwritten" in call("motion", "segment", tmp_path / "overlay.mp4", "-o", tmp_path).stderr


def test_without_opencv_every_name_can_be_imported():
    code = "import sys; sys.modules['cv2'] = None; from trajkit.motion import *; print(segment_video.__name__)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("segment_video\n", "")


def test_without_opencv_the_error_says_how_to_get_it(clip):
    code = f"import sys; sys.modules['cv2'] = None; import trajkit as tk; tk.motion.read({str(clip)!r})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert "pip install opencv-python-headless" in done.stderr.splitlines()[-1]
