import re
import struct
import subprocess
import sys

import av
import cv2
import numpy as np
import pandas as pd
import pytest

import trajkit as tk
from clips import SIZE, as_pictures, frames_of, render
from commands import call, run
from trajkit.io.motion.clip import Clip


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return render(tmp_path_factory.mktemp("video") / "discs.avi", 100)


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
        ("song.mp4", lambda path, clip: with_sound(path, [], 1), "it holds no pictures"),
        ("frames", lambda path, clip: path.mkdir(), "it holds no pictures"),
        ("one.jpg", lambda path, clip: path.touch(), "it is one picture"),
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
def test_a_rotated_video_is_read_upright(tmp_path, quarter_turns):
    """A phone stores its sensor's frames, and a matrix in the track's header that turns them clockwise."""
    data = bytearray(render(tmp_path / "clip.mov", 6).read_bytes())
    stored = frames_of(tmp_path / "clip.mov")
    cos, sin = [(0, 1), (-1, 0), (0, -1)][quarter_turns - 1]
    matrix = [*(value << 16 for value in (cos, sin, 0, -sin, cos, 0, 0, 0)), 1 << 30]
    struct.pack_into(">9i", data, data.rindex(b"tkhd") + 44, *matrix)
    (tmp_path / "clip.mov").write_bytes(data)

    images = [frame.image for frame in Clip(tmp_path / "clip.mov")]
    np.testing.assert_allclose(images, np.rot90(stored, -quarter_turns, axes=(1, 2)), atol=3)


def test_frames_come_in_natural_order_from_a_folder_or_a_pattern(tmp_path):
    folder = as_pictures(render(tmp_path / "clip.avi", 12), tmp_path / "my [1] frames", "Take_{}.PNG")
    (folder / "._Take_3.PNG").write_bytes(b"left by macOS")
    (folder / "notes.txt").touch()
    expected = tk.motion.read(as_pictures(tmp_path / "clip.avi", tmp_path / "padded", "{:03}.png"))
    assert expected.shape[1] == 12
    for path in (folder, folder / "*.PNG"):
        np.testing.assert_array_equal(tk.motion.read(path), expected)
    (folder / "Take_3_depth.PNG").touch()
    np.testing.assert_array_equal(tk.motion.read(folder / "Take_%d.PNG"), expected)


def test_frames_may_be_named_by_seconds_and_have_ten_bits_in_sixteen(tmp_path):
    images = list(frames_of(render(tmp_path / "clip.avi", 6)))
    # It fades in.
    images[0] = images[0] // 100
    for number, image in enumerate(images):
        cv2.imwrite(str(tmp_path / f"{1 + number / 20}.png"), image.astype(np.uint16) * 4)
    np.testing.assert_allclose([frame.image for frame in Clip(tmp_path)], images, atol=2)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: cv2.imwrite(str(file), np.zeros((50, 60))), "38.jpg: frame 38 is 60 by 50 pixels"),
        (lambda file: file.write_bytes(file.read_bytes()[:3000]), "38.jpg: it is damaged"),
        (lambda file: file.write_bytes(b""), "38.jpg: it is damaged"),
        (lambda file: file.with_suffix(".png").touch(), "2 pictures are called 38"),
    ],
)
def test_a_bad_frame_gets_one_clear_line_and_leaves_no_folder(tmp_path, spoil, message):
    folder = as_pictures(render(tmp_path / "clip.avi", 40), tmp_path / "frames", "{}.jpg")
    spoil(folder / "38.jpg")
    done = run("motion", "segment", folder, "-o", tmp_path / "out", "--masks", "--window", 16)
    [line] = done.stderr.splitlines()
    assert (done.returncode, message in line, (tmp_path / "out").exists()) == (1, True, False)


def with_sound(path, frames, seconds):
    with av.open(path, "w") as file:
        sound = file.add_stream("aac", 8000, layout="mono")
        if frames:
            video = file.add_stream("h264", 24, width=SIZE[0], height=SIZE[1])
            for image in [*frames, None]:
                file.mux(video.encode(None if image is None else av.VideoFrame.from_ndarray(image, format="bgr24")))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.float32), format="fltp", layout="mono")
        silence.sample_rate = 8000
        file.mux(sound.encode(silence) + sound.encode())
    return path


@pytest.mark.parametrize("ending", ["mp4", "mkv", "ts"])
def test_sound_that_outlasts_the_pictures_does_not_make_a_clip_cut_short(clip, tmp_path, ending):
    assert tk.motion.read(with_sound(tmp_path / f"clip.{ending}", frames_of(clip)[:10], 3)).shape[1] == 10


def test_a_title_in_another_encoding_does_no_harm(tmp_path):
    data = render(tmp_path / "clip.avi", 6).read_bytes()
    assert b"Lavf" in data
    (tmp_path / "clip.avi").write_bytes(data.replace(b"Lavf", "Köln".encode("latin-1")))
    assert tk.motion.read(tmp_path / "clip.avi").shape[1] == 6


def test_without_opencv_every_name_can_be_imported():
    code = "import sys; sys.modules['cv2'] = None; from trajkit.motion import *; print(segment_video.__name__)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("segment_video\n", "")


def test_without_opencv_the_error_says_how_to_get_it(clip):
    code = f"import sys; sys.modules['cv2'] = None; import trajkit as tk; tk.motion.read({str(clip)!r})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert "pip install opencv-python-headless" in done.stderr.splitlines()[-1]
