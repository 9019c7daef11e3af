"""`find_routes` on a made city's buses: its time against reading their CSV file, its memory, and its route score.

Each run has a fresh process, so that the peak of memory is that of the imports, `read` and `find_routes` together.
"""

import argparse
import multiprocessing
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import trajkit as tk
from timing import peak_bytes


def measure(path: Path, threads: int | None) -> tuple[tuple[float, float, float, int], tuple[np.ndarray, ...]]:
    """The seconds of `read`, of `find_routes` and of copying out the legs, and the peak; and then the cutting."""
    import pandas  # noqa: F401 - no import is timed

    read, find_routes = tk.read, tk.find_routes
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        logs = read(path)
    middle = time.perf_counter()
    found = find_routes(logs, threads=threads)
    end = time.perf_counter()
    legs = found.legs
    costs = middle - start, end - middle, time.perf_counter() - end, peak_bytes()

    from log_scores import Cutting

    return costs, Cutting.of(legs, found.labels)


def compare(fixes: int, rounds: int, threads: int | None) -> float:
    # The measured processes import this file, and should not hold scikit-learn and SciPy for the sake of the scores.
    import pyarrow as pa
    import pyarrow.csv

    import log_scores
    import made_logs

    log = made_logs.city_logs(fixes)
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        path = Path(folder, "logs.csv")
        pyarrow.csv.write_csv(pa.Table.from_pandas(log.iloc[:, :4].astype({"time": "M8[s]"})), path)
        size = path.stat().st_size
        costs, cuttings = zip(*fresh.map(measure, [path] * rounds, [threads] * rounds), strict=True)
    reading, finding, copying, _ = np.min(costs, axis=0)
    peak = np.max(costs, axis=0)[3]
    print(
        f"| {fixes:,} | {size / 1e6:,.0f} | {reading:.2f} | {finding:.2f} | {copying:.2f} | "
        f"{(finding + copying) / reading:.2f} | {peak / size:.2f} | {log_scores.score(log, cuttings[0]).route:.3f} |",
        flush=True,
    )
    return finding


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fixes", type=int, default=20_000_000, help="a tenth as many are measured too")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, help="of find_routes; all cores by default, as for read")
    given = parser.parse_args()
    print("| fixes | file, MB | read, s | find_routes, s | legs, s | both over read | peak over file | route score |")
    small, large = (compare(fixes, given.rounds, given.threads) for fixes in (given.fixes // 10, given.fixes))
    print(f"Ten times the fixes cost {large / small:.1f} times as much.")
