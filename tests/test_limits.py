"""The limits of the core, in a process with 2 GB to spare and 30 s of processor time.

Memory runs out here before a billion points or 100 million tracks, so the tests in cpp have those two.
"""

import subprocess
import sys

import pytest

CAPPED = r"""
import os, re, resource, sys, numpy as np, trajkit as tk

def cap(spare):
    mapped = 1024 * int(re.search(r"VmSize:\s*(\d+)", open("/proc/self/status").read())[1])
    resource.setrlimit(resource.RLIMIT_AS, (mapped + spare, resource.RLIM_INFINITY))

def holes(name, start, size):
    with open(name, "wb") as file:
        file.write(start)
        file.truncate(size)
    return name

line = [(0, 0), (100, 0)]
tk.Index([line]).save("small.tki")
tk.motion.Model().save("small.weights")
index, weights = open("small.tki", "rb").read(), open("small.weights", "rb").read()
os.mkfifo("pipe")
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
cap(2 * 10**9)
for code in sys.argv[1:]:
    try:
        print("gave", eval(code))
    except (ValueError, OSError) as error:
        print(type(error).__name__, error)
"""

CASES = {
    "tk.distance([(1e50, 0)], [(-1e50, 0)], step=None)": "gave 2e+50",
    "tk.Trajectories([[(1.1e50, 0)]])": "ValueError .*larger than the limit of 1e+50",
    "tk.resample([line], 1e-51)": "ValueError .*below the limit of 1e-50",
    "tk.resample([line], 1e-8)": "TooLargeError .*use a larger step",
    "tk.Trajectories([np.broadcast_to(0.0, (10**9, 2))])": "TooLargeError .*of memory is free",
    "tk.pdist(np.zeros((10**5, 1, 2)))": "TooLargeError .*needs 40 GB",
    "tk.motion.embed(np.zeros((1, 10**5, 2))).shape": "gave (1, 96)",
    "tk.motion.embed(np.zeros((1, 10**5 + 1, 2)))": "TooLargeError .*100001 frames, and the limit is 100000",
    "tk.motion.estimate_bases(np.zeros((1, 64)), 8, np.zeros(10**5 + 1))": "TooLargeError .*up to 100000 frames",
    "tk.motion.segment(np.broadcast_to(0.0, (10**8, 3, 2)))": "TooLargeError .*of memory is free",
    "tk.motion.segment(np.full((20, 5, 2), 2e12))": "ValueError .*beyond 1e+12",
    "tk.motion.Model(holes('vast', weights, 10**11))": "ValueError vast: it is damaged",
    "tk.motion.Model('pipe')": "ValueError pipe: it is a pipe",
    "tk.Index.open('pipe')": "ValueError pipe is not a file",
    "tk.Index.open(holes('vast', index, 10**12 + 1))": "TooLargeError vast is over the limit of 1 TB",
}


def run_capped(folder, *codes):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *codes], cwd=folder, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    lines = run_capped(folder, *CASES)
    (folder / "vast").unlink()
    return dict(zip(CASES, lines, strict=True))


@pytest.mark.parametrize("code", CASES)
def test_a_limit_holds_and_is_named(outcomes, code):
    start, *words = CASES[code].split(" .*")
    assert outcomes[code].startswith(start)
    assert all(word in outcomes[code] for word in words)
