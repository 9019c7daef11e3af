import struct
import zlib

import numpy as np
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat

from trajkit.motion import read, read_scene

POINTS = np.arange(1.0, 25).reshape(3, 4, 2)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u4", "i8", "f4", "f8"])
def test_points_may_be_any_type_of_number(tmp_path, packed, kind):
    savemat(tmp_path / "a.mat", {"y": POINTS.astype(kind)}, do_compression=packed)
    np.testing.assert_allclose(read(tmp_path / "a.mat"), (POINTS[:2] / POINTS[2]).transpose(1, 2, 0), rtol=1e-6)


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
@pytest.mark.parametrize("flags", [0x806, 5], ids=["complex", "sparse"])
def test_an_array_that_lacks_the_parts_of_its_class_is_refused(tmp_path, packed, flags):
    """loadmat would take the next field for numbers, and crash."""
    path = tmp_path / "a.mat"
    savemat(path, {"Data": {"ySparse": POINTS, "visibleSparse": POINTS[0] > 0}})
    whole = path.read_bytes().replace(*(struct.pack("=3I", 6, 8, bits) for bits in (6, flags)))
    body = zlib.compress(whole[128:])
    path.write_bytes(whole[:128] + struct.pack("=II", 15, len(body)) + body if packed else whole)
    with pytest.raises(ValueError, match="not a whole MATLAB file"):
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
