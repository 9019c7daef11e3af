import os
import pty
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import trajkit as tk

# Noise defeats all pruning, so each of these would run for minutes or hours.
SET_UP = """
import numpy as np, trajkit as tk
rng = np.random.default_rng(0)
short, long = tk.Trajectories([rng.random((400_000, 2)), rng.random((2_000_000, 2))])
many = tk.Trajectories([rng.random((size, 2)) for size in rng.integers(2000, 9000, 600)])
"""
ENDLESS = [
    "tk.distance(short, long, step=None)",
    "tk.match(short, long, step=None)",
    "tk.distance(short, long, 'dtw')",
    "tk.pdist(many, 'sspd', threads=2)",
    "tk.pdist(many, step=None, threads=1)",
    "tk.pdist(many, step=None, threads=2)",
    "tk.cdist([short, short], [long, long], 'cbmed', step=None, threads=2)",
]
INTERRUPT_SOON = """
import signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
try:
    {call}
except KeyboardInterrupt:
    print("stopped {call}, and", tk.distance([(0, 0)], [(3, 4)]))
"""
# These take a second or more. An interrupt that is heeded only afterwards leaves no trace of being
# late, so the test asks the core how far it had got.
INTERRUPT_AT_FIRST_REPORT = """
import os, signal
from trajkit._common import execution
signal.signal(signal.SIGINT, signal.default_int_handler)
reports = []
def interrupt(self, stage, done):
    reports.append(stage)
    os.kill(os.getpid(), signal.SIGINT)
execution.ProgressBar.__call__ = interrupt
try:
    {call}
except KeyboardInterrupt:
    print("stopped {call} after", len(reports))
"""
LONG = [
    "tk.resample(tk.Trajectories([[(0, 0), (90, 0)]], lonlat=True), 0.5)",
    "tk.resample([[(0, 0), (1, 0)]], 1e-8)",
    "tk.suggest_step(tk.Trajectories([np.tile(long.points, (3, 1))], lonlat=True))",
]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


def test_ctrl_c_stops_a_call_that_would_not_end():
    attempts = "".join(INTERRUPT_SOON.format(call=call) for call in ENDLESS)
    assert python(SET_UP + attempts).stdout.splitlines() == [f"stopped {call}, and 5.0" for call in ENDLESS]


def test_ctrl_c_is_heeded_inside_one_long_trajectory():
    attempts = "".join(INTERRUPT_AT_FIRST_REPORT.format(call=call) for call in LONG)
    assert python(SET_UP + attempts).stdout.splitlines() == [f"stopped {call} after 1" for call in LONG]


def test_ctrl_c_is_heeded_between_the_short_batches_of_find_corridors():
    code = """
import signal, time, numpy as np, trajkit as tk
trips = tk.Trajectories(np.random.default_rng(0).normal(size=(200_000, 20, 2)).cumsum(axis=1))
signal.signal(signal.SIGPROF, signal.default_int_handler)
signal.setitimer(signal.ITIMER_PROF, 1)
start = time.process_time()
try:
    tk.find_corridors(trips, 0.5, threads=1)
except KeyboardInterrupt:
    print(time.process_time() - start - 1)
"""
    assert float(python(code).stdout) < 0.6


def test_a_fork_after_a_threaded_call_can_use_threads():
    code = """
import multiprocessing, numpy as np, trajkit as tk
trips = tk.Trajectories(np.random.default_rng(0).normal(size=(400, 60, 2)).cumsum(axis=1))
def total(_):
    return tk.pdist(trips, step=1, threads=2).sum()
expected = total(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(total, range(4)) == [expected] * 4)
"""
    assert python(code).stdout == "True\n"


def test_calls_from_many_threads_at_once_do_not_disturb_each_other(rng):
    trips = tk.resample(rng.normal(size=(200, 60, 2)).cumsum(axis=1), 1)
    with ThreadPoolExecutor(5) as pool:
        found = list(pool.map(lambda weight: tk.pdist(trips, alignment_weight=weight, threads=3), range(20)))
    assert all(
        np.array_equal(found[weight], tk.pdist(trips, alignment_weight=weight, threads=1)) for weight in range(20)
    )


def test_the_gil_is_released(rng, monkeypatch):
    """With switching off and no report, another thread gets to run only if the core lets go."""
    trips = tk.Trajectories(rng.normal(size=(600, 60, 2)).cumsum(axis=1))
    monkeypatch.setattr("trajkit._common.execution.ProgressBar.__call__", lambda *_: None)
    events, go = [], threading.Lock()
    go.acquire()
    other = threading.Thread(target=lambda: go.acquire() and events.append("other thread"))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        go.release()
        tk.pdist(trips, step=0.5, threads=1)
        events.append("call returned")
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert events == ["other thread", "call returned"]


def test_a_long_job_shows_progress_on_a_terminal():
    ours, theirs = pty.openpty()
    code = f"{SET_UP}\nimport signal; signal.alarm(60)\n{ENDLESS[3]}"
    with subprocess.Popen([sys.executable, "-c", code], stderr=theirs, env=os.environ | {"TERM": "xterm"}) as job:
        os.close(theirs)
        shown = b""
        while b"%" not in shown:
            shown += os.read(ours, 4096)
        job.send_signal(signal.SIGKILL)
    os.close(ours)
    assert b"distances" in shown


def test_progress_stays_out_of_a_log():
    code = f"{SET_UP}\ntk._common.progress._QUIET_SECONDS = 0\nimport signal; signal.alarm(1)\n{ENDLESS[3]}"
    result = python(code)
    assert (result.returncode, result.stderr) == (-signal.SIGALRM, "")


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_a_step_that_leaves_no_room_to_compare_is_refused_before_resampling():
    code = """
import re, resource, trajkit as tk
tk.pdist([])
status = lambda key: 1024 * int(re.search(key + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + 3 * 10**9, -1))
try:
    tk.distance([(0, 0), (1e4, 0)], [(0, 0), (1, 0)], step=1e-4)
except tk.TooLargeError:
    print(status("VmHWM") < 3e8)
"""
    assert python(code).stdout == "True\n"


def test_bad_settings_are_refused(monkeypatch):
    lines = np.zeros((2, 4, 2))
    with pytest.raises(ValueError, match="threads is 0"):
        tk.pdist(lines, threads=0)
    monkeypatch.setenv("TRAJKIT_ISA", "mmx")
    with pytest.raises(ValueError, match='"mmx" does not run here; use one of baseline'):
        tk.pdist(lines)


def test_distances_load_no_heavy_library():
    heavy = "{'scipy', 'pandas', 'pyarrow', 'matplotlib', 'rich', 'typer'}"
    assert python(f"import sys, trajkit; trajkit.pdist([]); print({heavy} & set(sys.modules))").stdout == "set()\n"
