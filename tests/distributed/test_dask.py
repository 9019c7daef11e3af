"""On a real cluster of two worker processes, over loopback."""

import json
import logging
import os
import signal
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from distributed import Client, WorkerPlugin

import made_logs
import trajkit as tk
from brute_force import as_lists, graph_rows
from commands import call, rows_of, run
from shapes import streets
from two_workers import two_workers


@pytest.fixture(scope="module")
def client():
    with two_workers() as cluster, Client(cluster, set_as_default=False) as connection:
        yield connection


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Files of uneven sizes, with copies across them so that there are ties, and a trip of one point."""
    made = [(13, 52) + route / 2000 for route in streets(np.random.default_rng(3), 420)]
    routes = [*made[:200], made[5][:1], *made[:10], *made[200:]]
    times = [np.datetime64("2024-05-01") + np.arange(len(route)) * np.timedelta64(1, "m") for route in routes]
    trips = tk.Trajectories(routes, [f"t{i}" for i in range(len(routes))], times, lonlat=True)
    path = tmp_path_factory.mktemp("trips")
    for number, part in enumerate(np.split(np.arange(len(trips)), [140, 141, 205, 300])):
        trips[part].to_pandas().to_parquet(path / f"part-{number}.parquet")
    (path / "_SUCCESS").touch()
    return path


@pytest.fixture(scope="module")
def trips(folder):
    return tk.read(folder)


def test_matrices_are_those_of_one_process_with_one_step(client, folder, trips, tmp_path):
    assert len({tk.suggest_step(tk.read(file)) for file in folder.glob("*.parquet")}) > 1
    np.testing.assert_array_equal(tk.pdist(folder, client=client), tk.pdist(trips))
    np.testing.assert_array_equal(tk.pdist(trips, "dtw", client=client), tk.pdist(trips, "dtw"))
    queries = [trip.points for trip in trips[:5]]
    np.testing.assert_array_equal(
        tk.cdist(queries, str(folder), "bmed", client=client), tk.cdist(queries, trips, "bmed")
    )
    np.testing.assert_array_equal(tk.cdist(folder, queries, client=client), tk.cdist(trips, queries))
    parts = tk.Partitions(folder)
    tk.cdist(parts, parts, step=50, client=client, out=tmp_path / "there.npy", dtype="f4")
    tk.cdist(trips, trips, step=50, out=tmp_path / "here.npy", dtype="f4")
    assert (tmp_path / "there.npy").read_bytes() == (tmp_path / "here.npy").read_bytes()


@pytest.mark.parametrize("metric", ["pbmed", "cbmed"])
def test_searches_are_those_of_one_process(client, folder, trips, monkeypatch, metric):
    monkeypatch.setattr("trajkit.distributed.summary._POINTS_PER_BATCH", 700)
    here, there = tk.Index(trips, metric), tk.Index(folder, metric, client=client)
    assert (len(there), there.step, there.n_too_short, there.ids.tolist()) == (431, here.step, 1, here.ids.tolist())
    assert as_lists(there.query(trips[:30], 5)) == as_lists(here.query(trips[:30], 5))
    assert as_lists(there.within(trips[:30], 200)) == as_lists(here.within(trips[:30], 200))
    assert there.query([], 3)[0].shape == (0, 3)
    for reach in ((3, None), (None, 150), (2, 100)):
        assert graph_rows(there.graph(*reach)) == graph_rows(here.graph(*reach))
    segments = [trip[1:3] for trip in trips[trips.counts > 4][:100]]
    pd.testing.assert_frame_equal(there.find(segments, 30).to_pandas(), here.find(segments, 30).to_pandas())
    pd.testing.assert_frame_equal(there.take([400, 3, 140]).to_pandas(), here.take([400, 3, 140]).to_pandas())


def test_no_process_holds_all_of_the_data(client, folder, trips, monkeypatch):
    monkeypatch.setattr("trajkit.distributed.summary._SAMPLE", 20)
    monkeypatch.delattr("trajkit.io.read.assemble")
    index = tk.Index(folder, client=client)
    index.query(trips[:3], 1)
    holders = client.who_has(index._engine._indexes).values()
    assert len(holders) == 2  # of five files
    assert all(sum(worker in own for own in holders) < len(holders) for worker in client.nthreads())


class DiesOnce(WorkerPlugin):
    """The first worker to finish its third task of this name is killed."""

    def __init__(self, task, mark):
        self.task, self.mark, self.count = task, str(mark), 0

    def transition(self, key, start, finish, **_):
        self.count += finish == "memory" and start == "executing" and key.startswith(self.task)
        if self.count >= 3 and not os.path.exists(self.mark):  # noqa: PTH110
            os.close(os.open(self.mark, os.O_CREAT | os.O_EXCL))
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("task", ["run", "_improve", "search"])
def test_killing_a_worker_midway_changes_no_result(client, folder, trips, tmp_path, monkeypatch, task):
    import cloudpickle

    monkeypatch.setattr("trajkit.distributed.shards._MAX_POINTS", 1)

    def work(source, **where):
        if task == "run":
            return tk.pdist(source, **where).tolist()
        index = tk.Index(source, **where)
        return graph_rows(index.graph(4)) if task == "_improve" else as_lists(index.query(trips[:50], 4))

    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    before = set(client.nthreads())
    client.register_plugin(DiesOnce(task, tmp_path / "died"), name="killer")
    assert work(folder, client=client) == work(trips)
    client.wait_for_workers(2)
    client.unregister_worker_plugin("killer")
    assert len(before - set(client.nthreads())) == 1


def test_an_id_in_two_files_is_refused_unless_it_is_two_trajectories(client, trips, tmp_path):
    for name, part in (("a", trips[:4]), ("b", trips[3:8])):
        part.to_pandas().to_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(ValueError, match=r'"t3" is in both .*a\.parquet and .*b\.parquet'):
        tk.Index(tmp_path, client=client)
    index = tk.Index(tk.Partitions(tmp_path, join_files=False), client=client)
    assert index.ids.tolist() == tk.read(tmp_path, join_files=False).ids.tolist()


def test_trip_numbers_may_start_again_for_each_vehicle(client, trips, tmp_path):
    table = trips[:3].to_pandas()
    table = table.assign(
        vehicle_id=table["id"].map({"t0": "A", "t1": "B", "t2": "B"}), trip_id=1 + (table["id"] == "t2")
    )
    for vehicle, rows in table.drop(columns="id").groupby("vehicle_id"):
        rows.to_parquet(tmp_path / f"{vehicle}.parquet")
    files = sorted(tmp_path.iterdir())
    assert tk.Index(files, client=client).ids.tolist() == tk.read(files).ids.tolist() == ["A/1", "B/1", "B/2"]
    table.drop(columns="id")[1:].to_parquet(tmp_path / "B.parquet")
    with pytest.raises(ValueError, match='"A/1" is in both'):
        tk.Index(files, client=client)


def test_a_step_of_zero_is_refused(client, folder):
    with pytest.raises(ValueError, match="step is 0"):
        tk.pdist(folder, step=0, client=client)


def test_odd_partitions(client, trips, tmp_path):
    with pytest.raises(ValueError, match="built from files"):
        tk.Index(trips, client=client)
    table = trips[:9].to_pandas()
    table.to_parquet(tmp_path / "a.parquet")
    table[:0].to_parquet(tmp_path / "empty.parquet")
    with pytest.warns(UserWarning, match=r"empty\.parquet"):
        index = tk.Index(tmp_path, client=client)
    table[3:].to_parquet(tmp_path / "a.parquet")
    with pytest.raises(ValueError, match=r"a\.parquet has changed"):
        index.query(trips[:1], 1)
    with pytest.raises(ValueError, match="cannot be saved"):
        index.save(tmp_path / "a.tki")
    tk.write(tk.Trajectories([[(0, 0), (900, 0)]]), tmp_path / "empty.parquet")
    with pytest.raises(ValueError, match=r"a\.parquet is lon/lat .*, but .*empty\.parquet is planar"):
        tk.pdist(tmp_path, client=client)
    (tmp_path / "empty.parquet").write_bytes(b"PAR1")
    with pytest.raises(ValueError, match=r"empty\.parquet: "):
        tk.pdist(tmp_path, client=client)


def test_the_commands(client, folder, trips, tmp_path):
    on_cluster = ["--scheduler", client.scheduler.address]
    said = json.loads(run("distances", folder, "-o", tmp_path / "d.npy", "--float32", "--json", *on_cluster).stdout)
    assert said["rows"] == said["columns"] == trips.ids.tolist()
    np.testing.assert_array_equal(np.load(tmp_path / "d.npy"), tk.cdist(trips, trips).astype("f4"))
    for arguments in (["-k", 2], [folder / "part-1.parquet", "--radius", "300m"]):
        there = rows_of(run("search", folder, *arguments, *on_cluster).stdout)
        assert len(there) > 1
        assert there == rows_of(run("search", folder, *arguments).stdout)


def test_a_command_leaves_logging_as_it_was(client, folder):
    assert call("search", folder, "-k", 1, "--scheduler", client.scheduler.address).returncode == 0
    assert logging.root.manager.disable == logging.NOTSET


def test_without_dask_the_command_says_what_to_install(folder):
    code = "import sys; sys.modules['distributed'] = None; from trajkit.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "search", folder, "--scheduler", "127.0.0.1:1"], capture_output=True, text=True
    )
    assert "the extra `dask`" in done.stderr


@pytest.mark.parametrize("is_in_files", [True, False])
def test_a_model_assigns_as_on_one_machine(client, tmp_path, is_in_files):
    log = made_logs.city_logs(200_000)[["vehicle", "time", "lon", "lat", "route"]].rename(columns={"route": "line"})
    for number, part in log.groupby(log["vehicle"] // 17):
        part.to_parquet(tmp_path / f"part-{number}.parquet", index=False)
    logs = tk.info(tmp_path).trajectories
    model = tk.find_routes(logs[: len(logs) // 2])
    here = model.assign(logs)
    with warnings.catch_warnings(action="ignore"):
        there = model.assign(tmp_path if is_in_files else logs, client=client)
    assert -1 in here.labels
    for name in ("summary", "places", "stays", "origin_destination", "deviations"):
        pd.testing.assert_frame_equal(getattr(there, name), getattr(here, name), check_exact=True)
    pd.testing.assert_frame_equal(there.to_pandas(), here.to_pandas(), check_exact=True)
    np.testing.assert_array_equal(there.legs.points, here.legs.points)
