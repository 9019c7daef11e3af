"""What happens to a file that is replaced, and to writers who share a path."""

import os
import stat
import struct
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import trajkit as tk
from files import assert_same
from trajkit._common.files import write_files
from trajkit.routes.measures.resumable import resumable

LANES = tk.Trajectories([[(-74, 40 + y / 1000), (-73.99, 40 + y / 1000)] for y in (0, 1, 2, 80, 81, 82)], lonlat=True)
WRITERS = {
    **{f"a.{ending}": lambda path: tk.write(LANES, path) for ending in ("csv", "csv.gz", "parquet", "geojson", "gpkg")},
    "a.tki": lambda path: tk.Index(LANES).save(path),
    "a.npy": lambda path: tk.pdist(LANES, out=path),
    "a.weights": lambda path: tk.motion.Model().save(path),
    "a.html": lambda path: tk.plot.report(LANES, tk.cluster(LANES), path),
}


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("name", WRITERS)
def test_a_replaced_file_keeps_its_mode_and_a_read_only_one_is_refused(tmp_path, name):
    path, plain = tmp_path / name, tmp_path / "plain"
    plain.touch()
    WRITERS[name](path)
    assert mode_of(path) == mode_of(plain)
    for mode in (0o600, 0o664):
        path.chmod(mode)
        os.utime(path, (0, 0))
        WRITERS[name](path)
        assert (mode_of(path), path.stat().st_mtime > 0) == (mode, True)
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="is read-only"):
        WRITERS[name](path)
    assert set(tmp_path.iterdir()) == {path, plain}


@pytest.mark.skipif(os.geteuid() != 0, reason="only the superuser can give a file away")
@pytest.mark.parametrize("name", ["a.csv", "a.npy"])
def test_a_replaced_file_keeps_its_owner_and_group(tmp_path, name):
    (path := tmp_path / name).touch()
    os.chown(path, 1234, 5678)
    WRITERS[name](path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_a_replaced_file_keeps_its_access_list(tmp_path):
    (path := tmp_path / "a.csv").touch()
    # The owner, the user 1234, the group, the mask and all others.
    entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(path, "system.posix_acl_access", access)
    except OSError:
        pytest.skip("this file system has no access lists")
    tk.write(LANES, path)
    assert os.getxattr(path, "system.posix_acl_access") == access


def test_no_draft_is_more_readable_than_its_target(tmp_path):
    (path := tmp_path / "a.npy").touch(0o600)
    modes = []
    write_files({path: lambda _: modes.extend(map(mode_of, tmp_path.iterdir()))})
    with resumable(path, (1,), np.dtype("f8"), {}) as draft:
        draft.count_tile()
        modes.extend(map(mode_of, tmp_path.iterdir()))
    assert modes == [0o600] * 5


def test_writers_that_overlap_leave_one_whole_file(tmp_path):
    all_writing = Barrier(4)

    def write_as(letter):
        def write(file):
            file.write(letter * 100_000)
            all_writing.wait(60)
            file.write(letter)

        write_files({tmp_path / "new/a.txt": write})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_as, [b"a", b"b", b"c", b"d"]))
    (path,) = (tmp_path / "new").iterdir()
    assert (len(set(path.read_bytes())), path.stat().st_size) == (1, 100_001)


@pytest.mark.parametrize("ending", ["csv", "parquet", "geojson", "gpkg"])
def test_threads_may_write_one_path(tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda count: tk.write(LANES[:count], path), [1, 2, 3, 4, 5, 6] * 3))
    found = tk.read(path)
    assert_same(found, tk.Trajectories(LANES[: len(found)], map(str, range(len(found)))), atol=1e-13)
    assert list(tmp_path.iterdir()) == [path]


def test_the_longest_name_can_be_written(tmp_path):
    tk.write(LANES, path := tmp_path / ("a" * 251 + ".csv"))
    assert len(tk.read(path)) == len(LANES)
