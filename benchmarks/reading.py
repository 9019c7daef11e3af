"""The time and memory of `read` on a CSV file of 20 million fixes, and the time of `import trajkit`.

Each reader runs in a process of its own, so that its peak memory is its own. Imports are not timed, but their
memory counts.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.dataset

from timing import best_times

FIXES_EACH = 1000
LAYOUTS = (
    "by id",
    "by time",
    "shuffled",
    "short rows",
    "dirty",
    "row numbers",
    "day-first dates",
    "date apart",
    "decimal commas",
    "hemispheres",
    "gzipped",
)


def make(path: Path, layout: str, fixes: int) -> None:
    """Ships that report about every 15 s. The dirty file is by time, with blank rows, jumps and gaps."""
    rng, ships = np.random.default_rng(0), fixes // FIXES_EACH
    ids = np.repeat(np.arange(ships), FIXES_EACH)
    intervals = rng.integers(10, 20, (ships, FIXES_EACH))
    moves = rng.normal(0, 2e-4, (ships, FIXES_EACH, 2)) + rng.normal(0, 3e-4, (ships, 1, 2))
    if layout == "dirty":
        intervals[:, 400] += 7200
        moves[:, 400] += 0.1
    starts = 1_600_000_000 + rng.integers(0, 30 * 86400 if layout == "day-first dates" else 60, (ships, 1))
    seconds = (starts + intervals.cumsum(axis=1)).ravel()
    lon, lat = (moves.cumsum(axis=1).reshape(-1, 2) + np.array([-74, 40.7])).round(5).T
    if layout == "dirty":
        lat[rng.random(len(lat)) < 0.001] += 3
        lon[rng.random(len(lon)) < 0.001] = np.nan
    columns = {"mmsi": ids + 367_000_000, "time": seconds.astype("M8[s]"), "lon": lon, "lat": lat}
    if layout == "short rows":
        columns |= {"mmsi": ids, "time": seconds}
    table = pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})
    if layout == "day-first dates":
        times = table["time"].combine_chunks().dictionary_encode()
        table = table.set_column(1, "time", pc.strftime(times.dictionary, "%d/%m/%Y %H:%M:%S").take(times.indices))
    if layout == "date apart":
        table = table.set_column(1, "time", table["time"].cast(pa.time32("s")))
        table = table.add_column(1, "date", pa.array(seconds.astype("M8[s]").astype("M8[D]")))
    if layout == "decimal commas":
        for i in (2, 3):
            text = pc.replace_substring(table.column(i).cast(pa.string()), ".", ",")
            table = table.set_column(i, table.column_names[i], text)
    if layout == "hemispheres":
        for i, letter in ((2, "W"), (3, "N")):
            text = pc.binary_join_element_wise(pc.abs(table.column(i)).cast(pa.string()), letter, "")
            table = table.set_column(i, table.column_names[i], text)
    if layout != "by id":
        table = table.take(rng.permutation(len(ids)) if layout == "shuffled" else np.argsort(seconds, kind="stable"))
    if layout == "row numbers":
        table = table.add_column(0, "id", pa.array(np.arange(len(ids))))
    separator = ";" if layout == "decimal commas" else ","
    with pa.output_stream(path) as file:
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(delimiter=separator, quoting_style="none"))


def with_arrow(path: Path, layout: str) -> int:
    """It is told the spelling, and sorts one chunk, which is faster than many."""
    commas = layout == "decimal commas"
    conversion = pyarrow.csv.ConvertOptions(
        decimal_point="," if commas else ".",
        timestamp_parsers=["%d/%m/%Y %H:%M:%S"] if layout == "day-first dates" else None,
    )
    table = pyarrow.csv.read_csv(path, None, pyarrow.csv.ParseOptions(delimiter=";" if commas else ","), conversion)
    if layout == "hemispheres":
        columns = {name: pc.field(name) for name in table.column_names}
        for name, letter in zip(table.column_names[2:4], "WS", strict=True):
            sizes = pc.binary_slice(columns[name].cast(pa.binary()), 0, -1).cast(pa.float64())
            columns[name] = pc.if_else(pc.ends_with(columns[name], letter), pc.negate(sizes), sizes)
        # As a data set, so that all cores work on it.
        table = pyarrow.dataset.dataset(table).to_table(columns)
    keys = [(name, "ascending") for name in ("mmsi", "date", "time") if name in table.column_names]
    return len(table.combine_chunks().sort_by(keys))


def measure(reader: str, path: Path, layout: str) -> None:
    import pandas  # noqa: F401 - both readers load it on first use

    import trajkit as tk

    info = tk.info

    def run() -> int:
        if reader == "arrow":
            return with_arrow(path, layout)
        found = info(path)
        return len(found.trajectories.points) + sum(found.left_out.values())

    start = time.perf_counter()
    rows = run()
    cold, peak = time.perf_counter() - start, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # The second run reuses memory, which spares Arrow its page faults.
    print(json.dumps([min(cold, best_times({"warm": run}, rounds=1)["warm"]), peak, rows]))


def child(*arguments: object) -> str:
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(layout: str, fixes: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ("fixes.csv.gz" if layout == "gzipped" else "fixes.csv")
        child(__file__, "--fixes", fixes, "--task", "make", "--file", path, layout)
        runs = {"arrow": [], "trajkit": []}
        for _ in range(rounds):
            for reader, results in runs.items():
                results.append(json.loads(child(__file__, "--task", reader, "--file", path, layout)))
        with pa.input_stream(path) as text:
            size = sum(map(len, iter(lambda: text.read(1 << 24), b"")))
    theirs, ours = (np.array(results) for results in runs.values())
    assert {*theirs[:, 2], *ours[:, 2]} == {fixes}, "a reader has lost rows"
    arrow, own = theirs[:, 0].min(), ours[:, 0].min()
    memory = ours[:, 1].max() / size
    print(f"| {layout} | {size / 1e6:,.0f} | {arrow:.2f} | {own:.2f} | {own / arrow:.2f} | {memory:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="*", default=LAYOUTS)
    parser.add_argument("--fixes", type=int, default=20_000_000)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--task", help=argparse.SUPPRESS)
    parser.add_argument("--file", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.task == "make":
        make(given.file, given.layouts[0], given.fixes)
    elif given.task:
        measure(given.task, given.file, given.layouts[0])
    else:
        programs = ("import numpy", "import trajkit", "import trajkit; trajkit.pdist", "import trajkit; trajkit.read")
        times = best_times({code: lambda code=code: child("-c", code) for code in programs}, rounds=10)
        for code, seconds in times.items():
            print(f"{code}: {1000 * seconds:.0f} ms, {seconds / times['import numpy']:.2f} times NumPy")
        print("\n| rows | file, MB | pyarrow, s | trajkit, s | ratio | peak memory over file size |")
        for layout in given.layouts:
            compare(layout, given.fixes, given.rounds)


if __name__ == "__main__":
    main()
