"""The library leaves the settings of its host process alone."""

import platform
import subprocess
import sys

import cv2
import pytest

import trajkit as tk
from clips import render

# The fourth field of mallinfo counts the blocks that have a mapping of their own.
MAPPED_BLOCKS = """
import ctypes, numpy as np, trajkit as tk

class Info(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_int * 10)]

libc = ctypes.CDLL(None)
libc.mallinfo.restype = Info

def is_mapped():
    before = libc.mallinfo().fields[3]
    libc.malloc(6 << 20)
    return libc.mallinfo().fields[3] > before

tracks = np.random.default_rng(0).uniform(0, 500, (60, 1, 2)) + np.arange(10)[:, None]
before = is_mapped()
tk.motion.segment(tracks)
print(before, is_mapped())
"""


def printed_by(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120, check=True).stdout


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the threshold is glibc's")
def test_segmenting_does_not_raise_the_mmap_threshold():
    assert printed_by(MAPPED_BLOCKS) == "True True\n"


def test_reading_a_video_sets_no_environment_variable(tmp_path):
    path = render(tmp_path / "clip.avi", 6)
    code = (
        "import os, cv2, trajkit as tk; os.environ.clear(); "
        f"tk.motion.read({str(path)!r}); print([name for name in os.environ if 'OPENCV' in name])"
    )
    assert printed_by(code) == "[]\n"


def test_opencv_keeps_its_threads_while_a_video_is_segmented(tmp_path):
    before = cv2.getNumThreads()
    windows = tk.motion.segment_video(render(tmp_path / "clip.avi", 30), window=16, threads=before + 1)
    assert {cv2.getNumThreads() for _ in windows} == {before}
