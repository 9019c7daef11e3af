"""One Dask worker against two, each a process on a core of its own; and a matrix that is killed and resumed."""

import filecmp
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
from distributed import Client, LocalCluster

import city
import trajkit as tk
from timing import best_times

FILES = 8
MATRIX, GRAPH, QUERIES = 20_000, 80_000, 20_000


def write_partitions(trips: tk.Trajectories, folder: Path) -> Path:
    folder.mkdir()
    for number, part in enumerate(np.array_split(np.arange(len(trips)), FILES)):
        trips[part].to_pandas().to_parquet(folder / f"part-{number}.parquet")
    return folder


def pin(core: int) -> None:
    for thread in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(thread.name), [core])


def start_cluster(stack: ExitStack, workers: int) -> Client:
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    client = stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False, direct_to_workers=True))
    for core, worker in zip(sorted(os.sched_getaffinity(0)), client.nthreads(), strict=False):
        client.run(pin, core, workers=[worker])
    return client


def compare(name: str, calls: dict[object, partial], fingerprint) -> None:
    assert len({fingerprint(call()) for call in calls.values()}) == 1
    seconds = best_times(calls, 2)
    print(
        f"{name}: one worker {seconds[1]:.1f} s, two {seconds[2]:.1f} s, {seconds[1] / seconds[2]:.2f}x; "
        f"one thread with no Dask {seconds[None]:.1f} s",
        flush=True,
    )


def time_workers(small: Path, large: Path, queries: tk.Trajectories, out: Path) -> None:
    def matrix(client):
        source = small if client else tk.read(small)
        return tk.pdist(source, step=city.STEP, out=out, dtype="f4", client=client, threads=1)

    def index(client):
        return tk.Index(large if client else tk.read(large), step=city.STEP, client=client, threads=1)

    with ExitStack() as stack:
        clients = {None: None, 1: start_cluster(stack, 1), 2: start_cluster(stack, 2)}
        calls = {count: partial(matrix, client) for count, client in clients.items()}
        compare(f"pdist of {MATRIX:,} to a file", calls, lambda values: hash(values.tobytes()))
        calls = {count: partial(lambda own: index(own).graph(10), client) for count, client in clients.items()}
        compare(f"graph of {GRAPH:,}", calls, lambda graph: (graph.data.tobytes(), graph.indices.tobytes()))
        calls = {count: partial(index(client).query, queries) for count, client in clients.items()}
        compare(f"{QUERIES:,} queries among them", calls, lambda found: (found[0].tobytes(), found[1].tobytes()))


def kill_and_resume(source: Path, folder: Path) -> None:
    def command(name):
        return [sys.executable, "-m", "trajkit", "distances", source, "--step", "100", "--float32", "-o", folder / name]

    subprocess.run(command("whole.npy"), check=True, capture_output=True)
    journal, noted = folder / "broken.npy.partial.json", []
    for tiles in (3, 8):
        with subprocess.Popen(command("broken.npy"), stderr=subprocess.DEVNULL) as process:
            while not journal.exists() or json.loads(journal.read_text())["tiles_done"] < tiles:
                time.sleep(0.7)
            process.kill()
        noted.append(json.loads(journal.read_text())["tiles_done"])
    subprocess.run(command("broken.npy"), check=True, capture_output=True)
    assert filecmp.cmp(folder / "whole.npy", folder / "broken.npy", shallow=False)
    size = (folder / "whole.npy").stat().st_size
    print(f"killed after {noted[0]} and {noted[1]} tiles and resumed: the same {size:,} bytes")


if __name__ == "__main__":
    streets = city.streets_and_strangers()[0]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = write_partitions(streets.drive(MATRIX, seed=0), folder / "small")
        large = write_partitions(streets.drive(GRAPH, seed=0), folder / "large")
        time_workers(small, large, streets.drive(QUERIES, seed=1), folder / "d.npy")
        kill_and_resume(small, folder)
