import pickle
import struct
from pathlib import Path

import numpy as np
import pytest

import trajkit as tk
from trajkit import _core
from trajkit.motion.training.track_network import Network

SHIPPED = Path(__file__).parents[2] / "models/shipped.weights"
WHOLE = SHIPPED.read_bytes()
TENSORS = tk.motion.Model()._native.tensors()


def fnv1a(content):
    value = 0xCBF29CE484222325
    for byte in content:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def file_of(tensors):
    """The format as docs/reference/stored-formats.md gives it."""
    content = b"trajkit.net\n" + struct.pack("<II", 2, len(tensors))
    for name, values in sorted(tensors.items()):
        content += struct.pack("<I", len(name)) + name.encode() + struct.pack("<II", *values.shape)
        content += values.astype("<f4").tobytes()
    return content + struct.pack("<Q", fnv1a(content))


def changed(change, prefix=""):
    return {name: change(values) if name.startswith(prefix) else values for name, values in TENSORS.items()}


def test_the_shipped_file_is_small_and_has_the_documented_format(tmp_path):
    tk.motion.Model().save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == WHOLE == file_of(TENSORS)
    assert len(WHOLE) < 5e6


def test_a_saved_or_pickled_model_gives_the_same_features(tmp_path, rng):
    tracks = tk.motion.synthetic_scene(0).tracks
    other = tk.motion.Model._from_core(_core.Model(changed(lambda values: values * rng.uniform(0.9, 1.1))))
    other.save(tmp_path / "é.gz")
    expected = tk.motion.embed(tracks, model=other)
    assert np.abs(expected - tk.motion.embed(tracks)).max() > 1e-3
    for model in (tmp_path / "é.gz", str(tmp_path / "é.gz"), pickle.loads(pickle.dumps(other))):
        np.testing.assert_array_equal(tk.motion.embed(tracks, model=model), expected)


def test_a_file_of_version_1_keeps_every_weight_when_it_is_saved_again(tmp_path):
    path = Path(__file__).parents[1] / "fixtures/model-1.weights"
    tk.motion.Model(path).save(tmp_path / "again")
    tensors = tk.motion.Model(tmp_path / "again")._native.tensors()
    stored = np.frombuffer(path.read_bytes()[16:-8], "<f4")
    np.testing.assert_array_equal(np.concatenate([tensors[name].ravel() for name in Network().state_dict()]), stored)
    assert sum(values.size for values in tensors.values()) == len(stored)


BAD = {
    "empty": (b"", "truncated"),
    "in the signature": (WHOLE[:5], "truncated"),
    "in the version": (WHOLE[:14], "truncated"),
    "in the middle": (WHOLE[:5000], "truncated"),
    "last byte": (WHOLE[:-1], "truncated"),
    "longer": (WHOLE + b"\0", "damaged"),
    "one bit": (WHOLE[:999] + bytes([WHOLE[999] ^ 1]) + WHOLE[1000:], "damaged"),
    "newer": (WHOLE[:12] + struct.pack("<I", 3) + b"whatever", "version 3, which is newer.*upgrade"),
    "pickle": (pickle.dumps({"weights": [1.0]}), "not a trajkit weights file"),
    "zip": (b"PK\3\4" + bytes(100), "not a trajkit weights file"),
    "nan": (file_of(changed(lambda values: values * np.nan, "scene.rounds.2.mix")), "mix.bias are not finite"),
    "a shape": (file_of(changed(np.transpose, "cosines")), "lacks the tensor cosines of 4 by 32"),
    "no tensors": (file_of({}), "lacks the tensor"),
    "a vast tensor": (WHOLE[:16] + struct.pack("<IIcII", 1, 1, b"a", 2**32 - 1, 2**32 - 1), "damaged"),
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


@pytest.mark.parametrize("prefix", ["hidden", "scene.stem", "scene.rounds.0", "scene.rounds.1.mix", "scene.rounds.2"])
def test_weights_that_overflow_are_an_error(prefix):
    huge = tk.motion.Model._from_core(_core.Model(changed(lambda values: np.full_like(values, 1e30), prefix)))
    with pytest.raises(ValueError, match="that are not finite"):
        tk.motion.embed(tk.motion.synthetic_scene(0).tracks, model=huge)
