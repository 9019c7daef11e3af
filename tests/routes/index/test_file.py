import gzip
import json
import pickle
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import trajkit as tk
from brute_force import as_lists, graph_rows
from shapes import streets

FIXTURE = Path(__file__).parents[2] / "fixtures/index-1.tki"
NOON = np.datetime64("2024-05-01T12:00", "us")


def town(count=150):
    """In UTM, with times and ids. Each fixture is `Index(town(40), "cbmed", 100).save(path)`."""
    routes = [(500_000, 4_000_000) + 40 * route for route in streets(np.random.default_rng(1), count)]
    times = [NOON + np.arange(len(route)) * np.timedelta64(1, "m") for route in routes]
    return tk.Trajectories(routes, [f"bus ü{i}" for i in range(count)], times, crs="EPSG:32633")


def use_all_of(index, queries):
    everything = index.take(slice(None))
    found = [as_lists(index.within(queries, np.inf, metric=metric)) for metric in ("pbmed", "bmed")]
    passes = index.find(everything[0][:2], np.inf)
    return found, passes.start_time.tolist(), everything.points.tolist(), everything.times.tolist(), index.ids.tolist()


def test_an_opened_index_is_the_one_that_was_saved(tmp_path):
    trips = town()
    built = tk.Index(trips, step=100, length_exponent=2, either_direction=True)
    built.save(tmp_path / "new/town.tki")
    opened = tk.Index.open(tmp_path / "new/town.tki")
    assert (len(opened), opened.step, opened.crs, opened.metric) == (150, 100, "EPSG:32633", "pbmed")
    assert use_all_of(opened, trips[:3]) == use_all_of(built, trips[:3])
    assert (
        graph_rows(opened.graph(3))
        == graph_rows(built.graph(3))
        == graph_rows(pickle.loads(pickle.dumps(opened)).graph(3))
    )
    opened.save(tmp_path / "copy.tki")
    assert (tmp_path / "copy.tki").read_bytes() == (tmp_path / "new/town.tki").read_bytes()


def test_a_file_of_format_1_opens():
    index, trips = tk.Index.open(FIXTURE), town(40)
    assert (index.metric, index.step, index.crs, index.ids.tolist()) == ("cbmed", 100, "EPSG:32633", trips.ids.tolist())
    for metric in ("pbmed", "cbmed"):
        expected = tk.cdist(trips, trips, metric, 100)
        np.testing.assert_allclose(index.query(trips, 5, metric=metric)[0], np.sort(expected)[:, :5], atol=1e-5)
    assert index.take([3]).times[0] == NOON


@pytest.mark.parametrize(
    "ids", [[5, -2], [2**70, 1], ["1", 1], [("a", 1), ("a", np.int32(2))], [0.5, None], ["\ud800", "=1"]]
)
def test_ids_come_back_as_they_were(tmp_path, ids):
    trips = tk.Trajectories([[(0, 0), (5, 0)]] * 2, ids)
    tk.Index(trips).save(tmp_path / "a.tki")
    back = tk.Index.open(tmp_path / "a.tki").ids
    assert (back.tolist(), back.dtype) == (ids, trips.ids.dtype)


def test_ids_that_would_not_come_back_are_refused(tmp_path):
    with pytest.raises(ValueError, match="cannot be saved"):
        tk.Index(tk.Trajectories([[(0, 0), (5, 0)]], [NOON])).save(tmp_path / "a.tki")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("times", [None, [0.5, np.nan], np.array([0, 90], "m8[s]")])
@pytest.mark.parametrize("space", [{}, {"lonlat": True}, {"lonlat": True, "elevation": True}])
def test_times_and_frames_come_back(tmp_path, times, space):
    trips = tk.Trajectories([[(0, 0, 5), (1, 0, 9)]], times=None if times is None else [times], **space)
    tk.Index(trips, step=None).save(tmp_path / "a.tki")
    back = tk.Index.open(tmp_path / "a.tki").take([0])
    assert repr(back) == repr(trips)
    np.testing.assert_array_equal(back.points, trips.points)
    np.testing.assert_array_equal(back.times, trips.times)


def test_source_ids_and_an_empty_index_come_back(tmp_path, example):
    voyages = tk.read(example)
    for trips in (voyages, voyages[:0]):
        tk.Index(trips, step=500).save(tmp_path / "a.tki")
        assert tk.Index.open(tmp_path / "a.tki").source_ids.tolist() == trips.source_ids.tolist()


def test_damage_anywhere_gives_an_error_and_never_another_result(tmp_path, rng):
    whole, queries = FIXTURE.read_bytes(), town(2)
    expected, harmless = use_all_of(tk.Index.open(FIXTURE), queries), 0
    for number, place in enumerate([*range(256), *rng.integers(len(whole), size=300), len(whole) - 1]):
        damaged, path = bytearray(whole), tmp_path / f"{number}.tki"
        damaged[place] ^= 1 << rng.integers(8)
        path.write_bytes(damaged)
        try:
            found = use_all_of(tk.Index.open(path), queries)
        except ValueError as error:
            message = str(error)
        else:
            assert found == expected
            harmless, message = harmless + 1, f"{path} is damaged"
        assert message.startswith(
            (f"{path} is damaged", f"{path} is not a trajkit index", f"{path} has format version")
        )
    # Padding, and boxes that no search looks at.
    assert harmless < 25


@pytest.mark.parametrize("later", [[63], [63, 31], [63, 34]])
def test_two_changes_do_not_cancel(tmp_path, later):
    words = np.frombuffer(FIXTURE.read_bytes(), np.uint64).copy()
    words[[1000, 1008]] ^= np.array([2**63, sum(2**bit for bit in later)], np.uint64)
    words.tofile(tmp_path / "a.tki")
    with pytest.raises(ValueError, match="checksum"):
        tk.Index.open(tmp_path / "a.tki").take(slice(None))


def test_a_damaged_index_is_not_copied_under_new_checksums(tmp_path):
    damaged = bytearray(FIXTURE.read_bytes())
    damaged[9000:13000] = bytes(4000)
    (tmp_path / "a.tki").write_bytes(damaged)
    # Opening does not read that far.
    index = tk.Index.open(tmp_path / "a.tki")
    with pytest.raises(ValueError, match=r"a\.tki is damaged"):
        index.save(tmp_path / "b.tki")
    assert not (tmp_path / "b.tki").exists()


@pytest.mark.parametrize("size", [0, 5, 100, 256, 5000, -1])
def test_a_truncated_file_is_refused_at_once(tmp_path, size):
    (tmp_path / "a.tki").write_bytes(FIXTURE.read_bytes()[:size])
    with pytest.raises(ValueError, match=r"a\.tki is damaged: it is cut short"):
        tk.Index.open(tmp_path / "a.tki")


def test_other_files_are_named_for_what_they_are(tmp_path, example):
    (tmp_path / "new.tki").write_bytes(b"trajkit index\n\x03\x00" + FIXTURE.read_bytes()[16:])
    for path, words in {
        tmp_path / "new.tki": "version 3.*upgrade",
        example: "not a trajkit index",
        tmp_path: "not a file",
    }.items():
        with pytest.raises(ValueError, match=words):
            tk.Index.open(path)
    with pytest.raises(FileNotFoundError, match=r"none\.tki"):
        tk.Index.open(tmp_path / "none.tki")


def test_an_open_index_outlives_its_file(tmp_path):
    tk.Index(town(), step=100).save(tmp_path / "a.tki")
    index = tk.Index.open(tmp_path / "a.tki")
    index.save(tmp_path / "a.tki")
    tk.Index([[(0, 0)]]).save(tmp_path / "a.tki")
    assert index.query(town()[[7]], 1)[1].tolist() == [[7]]


def test_saving_never_replaces_the_input(tmp_path, example):
    (path := tmp_path / "a.log").write_bytes(gzip.decompress(example.read_bytes()))
    with pytest.raises(ValueError, match="is an input"):
        tk.Index(tk.read(path), step=500).save(path)


def test_a_write_that_fails_midway_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.tki").write_bytes(b"old")
    code = f"import trajkit as tk; tk.Index([[(0, 0), (9e4, 0)]], step=1).save({json.dumps(str(path))})"

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    done = subprocess.run([sys.executable, "-c", code], preexec_fn=limit, capture_output=True, text=True)
    assert done.stderr.endswith(f"File too large: '{path}'\n")
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]
