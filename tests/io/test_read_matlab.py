import struct

import numpy as np
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat

from trajkit.io.motion.mat5 import variables_in
from trajkit.motion import read, read_scene

POINTS = np.arange(1.0, 25).reshape(3, 4, 2)


def assert_like_scipy(path):
    expected, found = loadmat(path), variables_in(path)
    assert list(found) == [name for name in expected if not name.startswith("__")]
    if "Data" in found:
        expected, found = expected["Data"][0, 0], found["Data"].fields()
        assert tuple(found) == expected.dtype.names
    for name, variable in found.items():
        np.testing.assert_array_equal(variable.numbers(name), expected[name], strict=True)


@pytest.mark.parametrize("packed", [False, True])
def test_every_type_of_number_is_read_as_scipy_reads_it(tmp_path, rng, packed):
    arrays = {
        f"{kind}_{len(shape)}": rng.uniform(0, 99, shape).astype(kind)
        for kind in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "bool")
        for shape in ((1, 1), (3, 5, 7), (2, 0, 1, 4))
    }
    for content in (arrays, {"Data": arrays}):
        savemat(tmp_path / "a.mat", content, do_compression=packed)
        assert_like_scipy(tmp_path / "a.mat")


def test_the_public_files_are_read_as_scipy_reads_them(public_data):
    paths = sorted(public_data.glob("motion/*/*.mat"))
    assert paths
    for path in paths:
        assert_like_scipy(path)


def test_a_big_endian_file(tmp_path):
    array = struct.pack(">4I 6I HH4s II", 6, 8, 6, 0, 5, 12, 3, 4, 2, 0, 1, 1, b"y", 9, POINTS.nbytes)
    array += POINTS.astype(">f8").tobytes("F")
    (tmp_path / "a.mat").write_bytes(b"MATLAB".ljust(124) + b"\1\0MI" + struct.pack(">II", 14, len(array)) + array)
    np.testing.assert_array_equal(loadmat(tmp_path / "a.mat")["y"], POINTS)
    np.testing.assert_array_equal(read(tmp_path / "a.mat"), (POINTS[:2] / POINTS[2]).transpose(1, 2, 0))


@pytest.mark.parametrize("other", ["text", np.array([1, "a"], object), sparse.eye(3), 1j * POINTS, {"a": 1}])
def test_other_classes_matter_only_where_numbers_are_needed(tmp_path, other):
    savemat(tmp_path / "a.mat", {"s": other, "Data": other, "y": POINTS})
    assert read(tmp_path / "a.mat").shape == (4, 2, 2)
    with pytest.raises(ValueError, match="no variable s of numbers"):
        read_scene(tmp_path / "a.mat")
    savemat(tmp_path / "a.mat", {"y": other})
    with pytest.raises(ValueError, match="y must be a full array of real numbers"):
        read(tmp_path / "a.mat")


def test_version_7_3_is_named(tmp_path):
    (tmp_path / "a.mat").write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM")
    with pytest.raises(ValueError, match="option -v7"):
        read(tmp_path / "a.mat")


def test_an_unknown_type_which_crashes_loadmat_is_refused(tmp_path):
    path = tmp_path / "a.mat"
    savemat(path, {"y": POINTS})
    path.write_bytes(path.read_bytes().replace(*(struct.pack("=II", kind, POINTS.nbytes) for kind in (9, 0))))
    with pytest.raises(ValueError, match=r"a\.mat: it is not a whole MATLAB file"):
        read(path)


@pytest.mark.parametrize("packed", [False, True])
def test_damage_to_any_byte_gives_tracks_or_a_message(tmp_path, packed):
    path = tmp_path / "a.mat"
    savemat(path, {"Data": {"ySparse": POINTS, "visibleSparse": POINTS[0] > 0}}, do_compression=packed)
    whole, refused = path.read_bytes(), 0
    for place in range(124, len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x7F]) + whole[place + 1 :])
        try:
            assert read(path).shape == (4, 2, 2)
        except ValueError:
            refused += 1
    assert refused > 50
