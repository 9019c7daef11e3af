import pickle
import struct
from pathlib import Path

import numpy as np
import pytest

import trajkit as tk
from trajkit import _core

SHIPPED = Path(__file__).parents[2] / "models/shipped.weights"
WHOLE = SHIPPED.read_bytes()


def fnv1a(content):
    value = 0xCBF29CE484222325
    for byte in content:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def file_of(parameters):
    """The format as docs/reference/stored-formats.md gives it."""
    content = b"trajkit.net\n" + struct.pack("<I", 1) + parameters.astype("<f4").tobytes()
    return content + struct.pack("<Q", fnv1a(content))


def test_the_shipped_file_is_small_and_has_the_documented_format(tmp_path):
    tk.motion.Model().save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == WHOLE == file_of(tk.motion.Model()._native.parameters())
    assert len(WHOLE) < 5e6


def test_a_saved_or_pickled_model_gives_the_same_features(tmp_path, rng):
    tracks = tk.motion.synthetic_scene(0).tracks
    shipped = tk.motion.Model()._native.parameters()
    other = tk.motion.Model._from_core(_core.Model(shipped * rng.uniform(0.9, 1.1, len(shipped)).astype(np.float32)))
    other.save(tmp_path / "é.gz")
    expected = tk.motion.embed(tracks, model=other)
    assert np.abs(expected - tk.motion.embed(tracks)).max() > 1e-3
    for model in (tmp_path / "é.gz", str(tmp_path / "é.gz"), pickle.loads(pickle.dumps(other))):
        np.testing.assert_array_equal(tk.motion.embed(tracks, model=model), expected)


BAD = {
    "empty": (b"", "truncated"),
    "in the signature": (WHOLE[:5], "truncated"),
    "in the version": (WHOLE[:14], "truncated"),
    "in the middle": (WHOLE[:5000], "truncated"),
    "last byte": (WHOLE[:-1], "truncated"),
    "longer": (WHOLE + b"\0", "damaged"),
    "one bit": (WHOLE[:999] + bytes([WHOLE[999] ^ 1]) + WHOLE[1000:], "damaged"),
    "newer": (WHOLE[:12] + struct.pack("<I", 2) + b"whatever", "version 2, which is newer.*upgrade"),
    "pickle": (pickle.dumps({"weights": [1.0]}), "not a trajkit weights file"),
    "zip": (b"PK\3\4" + bytes(100), "not a trajkit weights file"),
    "nan": (file_of(np.full((len(WHOLE) - 24) // 4, np.nan)), "not finite"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_is_refused_by_name(tmp_path, case):
    content, cause = BAD[case]
    (tmp_path / "mine.weights").write_bytes(content)
    with pytest.raises(ValueError, match=rf"mine\.weights: .*{cause}"):
        tk.motion.Model(tmp_path / "mine.weights")


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(ValueError, match="absent: No such file"):
        tk.motion.Model(tmp_path / "absent")
    with pytest.raises(ValueError, match="it is a folder"):
        tk.motion.Model(tmp_path)


def test_weights_that_overflow_are_an_error():
    huge = tk.motion.Model._from_core(_core.Model(np.full((len(WHOLE) - 24) // 4, 1e30, dtype=np.float32)))
    with pytest.raises(ValueError, match="features that are not finite"):
        tk.motion.segment(tk.motion.synthetic_scene(0).tracks, 2, model=huge)
