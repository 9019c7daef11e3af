"""Times each operation through Python, the command line and C++: entry_points.py BENCH_OPERATIONS [OPERATION ...].

Each has a tiny input, a usual one, and ten times that. All take every core. Rows are sorted by the gap, which is
Python's time over the baseline's on the usual input. Last come whole commands against Python's own start.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import trajkit as tk
from operation_inputs import Inputs
from operations import OPERATIONS, Operation
from route_sets import harbour_file
from timing import best_times, peak_bytes, print_row, reset_peak

TINY = {"trips": 20, "fixes": 3000, "points": 60, "tracks": 50, "frames": 3, "places": 10, "labels": 50}
# A call is repeated for about this long.
SECONDS = 0.5
TRAJKIT = Path(sys.executable).with_name("trajkit")


def best_time(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    first = time.perf_counter() - start
    rounds = min(int(SECONDS / first), 200)
    return min(first, best_times({"call": call}, rounds)["call"])


def run(folder: Path, *arguments: object) -> bytes:
    return subprocess.run(list(map(str, arguments)), cwd=folder, check=True, capture_output=True).stdout


def core_time(program: Path, operation: Operation, inputs: Inputs) -> float:
    """The program takes the job from the file's name."""
    path = inputs.folder / operation.name.replace(".", "_").replace(" ", "_")
    if operation.core == "scene":
        np.save(path := path.with_suffix(".npy"), inputs.scene.tracks)
    else:
        tk.Index(getattr(inputs, operation.core), step=None).save(path := path.with_suffix(".tki"))
        tk.Index(inputs.segments if operation.name == "find" else inputs.queries, step=None).save(
            inputs.folder / "queries.tki"
        )
    flags = "--benchmark_min_time=0.05", "--benchmark_out=times.json"
    run(inputs.folder, program, path, *flags)
    runs = json.loads((inputs.folder / "times.json").read_text())["benchmarks"]
    return min(each["real_time"] for each in runs if each["run_type"] == "iteration") / 1e3


def measure(program: Path, operation: Operation, inputs: Inputs) -> dict[str, float]:
    """The first calls make the inputs and load the libraries."""
    call, baseline = partial(operation.call, inputs), partial(operation.baseline.call, inputs)
    baseline()
    call()
    before = reset_peak()
    found = {"Python": best_time(call), "memory": peak_bytes() - before, "baseline": best_time(baseline)}
    if operation.command:
        words = [
            re.sub(r"{(\w+)}", lambda name: str(getattr(inputs, name[1])), word) for word in operation.command.split()
        ]
        found["command"] = best_time(partial(run, inputs.folder, TRAJKIT, *words))
    if operation.core:
        found["C++"] = core_time(program, operation, inputs)
    return found


def milliseconds(times: list[float]) -> str:
    return " / ".join(f"{1e3 * each:,.0f}" if each >= 0.01 else f"{1e3 * each:.2g}" for each in times)


def operations(program: Path, chosen: list[Operation], folder: Path) -> None:
    made: dict[int, Inputs] = {}
    rows = []
    for operation in chosen:
        figures = defaultdict(list)
        for size in (TINY[operation.unit], operation.usual, 10 * operation.usual):
            (folder / str(size)).mkdir(exist_ok=True)
            for name, value in measure(
                program, operation, made.setdefault(size, Inputs(size, folder / str(size)))
            ).items():
                figures[name].append(value)
        gap = figures["Python"][1] / figures["baseline"][1]
        cells = (
            f"`{operation.name}`, {operation.usual:,} {operation.unit}",
            *(milliseconds(figures[name]) for name in ("Python", "command", "C++")),
            operation.baseline.title,
            milliseconds(figures["baseline"]),
            f"{gap:.2g}" if gap < 10 else f"{gap:.0f}",
            " / ".join(f"{size / 1e6:,.0f}" for size in figures["memory"][1:]),
        )
        print(*cells, file=sys.stderr)
        rows.append((gap, cells))
    print_row("operation, usual size", "Python", "command", "C++", "baseline", "its time", "gap", "MB")
    for _, cells in sorted(rows, reverse=True):
        print_row(*cells)


def whole_commands(folder: Path) -> None:
    rows = (f"{name},2024-01-01T00:0{i}:00,-74.00{i},40.70{i}\n" for name in "ab" for i in range(4))
    (folder / "tiny.csv").write_text("id,time,lon,lat\n" + "".join(rows))
    commands = {
        "Python with NumPy and pyarrow": (sys.executable, "-c", "import numpy, pyarrow"),
        "`info` on eight rows": (TRAJKIT, "info", "tiny.csv"),
        "`cluster` on the harbour week": (TRAJKIT, "cluster", harbour_file(), "-o", "clusters"),
        "`routes` on the harbour week": (TRAJKIT, "routes", harbour_file(), "-o", "routes"),
    }
    seconds = best_times({name: partial(run, folder, *words) for name, words in commands.items()}, 7)
    for name, taken in seconds.items():
        print_row(name, f"{taken:.2f} s", f"{taken / min(seconds.values()):.1f}")


if __name__ == "__main__":
    program, *names = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        chosen = [operation for operation in OPERATIONS if operation.name in names or not names]
        operations(Path(program).resolve(), chosen, Path(scratch))
        if not names:
            whole_commands(Path(scratch))
