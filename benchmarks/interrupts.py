"""How long Ctrl-C takes to stop large calls, and the command line, at several moments."""

import signal
import subprocess
import sys
import tempfile
import time

import route_sets

WALKS = "trips = tk.Trajectories(rng.normal(size=({}, {}, 2)).cumsum(axis=1))"
GPS_LOG = "trips = tk.Trajectories([rng.random((40_000_000, 2)) / 1000], lonlat=True)"
PAIR = "a, b = tk.Trajectories([rng.random((3_000_000, 2)), rng.random((30_000_000, 2))])"
CALLS = {
    "tk.pdist(trips, step=1)": WALKS.format(40_000, 20),
    "tk.pdist(trips, step=1, threads=1)": WALKS.format(40_000, 20),
    "tk.cdist(trips[:200], trips)": WALKS.format(3_000_000, 6),
    "tk.cluster(trips)": WALKS.format(200_000, 20),
    "tk.find_routes(trips)": WALKS.format(200_000, 20),
    "tk.find_corridors(trips, 0.5)": WALKS.format(200_000, 20),
    "tk.resample(trips, 50)": GPS_LOG,
    "tk.suggest_step(trips)": GPS_LOG,
    "tk.distance(a, b, 'cbmed', None, either_direction=True)": PAIR,
    "tk.distance(a, b, 'dtw')": PAIR,
    "tk.distance(a, b, 'sspd')": PAIR,
    "tk.match(a, b, step=None)": PAIR,
}


def seconds_to_stop(command: list[str], delay: float, wait_for_a_line: bool) -> float | None:
    """From the signal to the end of the process; None if it had finished by then."""
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        if wait_for_a_line:
            job.stdout.readline()
        time.sleep(delay)
        if job.poll() is not None:
            return None
        start = time.perf_counter()
        job.send_signal(signal.SIGINT)
        job.wait()
        return time.perf_counter() - start


def report(name: str, command: list[str], delays: list[float], wait_for_a_line: bool) -> None:
    waits = [wait for delay in delays if (wait := seconds_to_stop(command, delay, wait_for_a_line)) is not None]
    print(f"{name}: at most {max(waits):.2f} s in {len(waits)} tries", flush=True)


if __name__ == "__main__":
    for call, set_up in CALLS.items():
        code = f"import numpy as np, trajkit as tk; rng = np.random.default_rng(0); {set_up}; print(flush=True); {call}"
        report(call, [sys.executable, "-c", code], [0.2, 1.1, 2.5], wait_for_a_line=True)
    with tempfile.TemporaryDirectory() as folder:
        harbour = route_sets.routes_folder() / "ais" / "harbor_week.csv.gz"
        command = [sys.executable, "-m", "trajkit", "cluster", str(harbour), "-o", folder]
        report("trajkit cluster", command, [0.1 + 0.3 * i for i in range(18)], wait_for_a_line=False)
