"""Brox's .dat files, PyTorch's .pt files, and pickles."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import torch

from trajkit.motion import read, read_scene

TRACKS = np.array([[[1.5, 2], [3, 4], [5, 6]], [[np.nan, np.nan], [9, 10.25], [11, 12]]])
BROX = "3\n2\n4 3\n1.5 2 0\n3 4 1\n5 6 2\n1 2\n9 10.25 1\n11 12 2\n"


def saved(tmp_path, text):
    (tmp_path / "Tracks3.dat").write_bytes(text.encode())
    return tmp_path / "Tracks3.dat"


@pytest.mark.parametrize(
    "text", [BROX, "\ufeff" + BROX.replace("\n", "\r\n"), BROX.replace(" ", "\t").replace("\n", " \n\n"), BROX.strip()]
)
def test_a_brox_file_has_tracks_and_labels(tmp_path, text):
    tracks, labels = read_scene(saved(tmp_path, text))
    np.testing.assert_array_equal(tracks, TRACKS)
    assert labels.tolist() == [1, 0]


def test_the_trackers_one_label_is_none(tmp_path):
    with pytest.raises(ValueError, match="no labels"):
        read_scene(saved(tmp_path, BROX.replace("4 3", "1 3")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BROX[:-8], "cut short"),
        (BROX[:-3], "cut short"),
        (BROX[:4], "cut short"),
        (BROX.replace("12 2", "12 3"), "in frame 3"),
        (BROX.replace("3 4 1", "3 4 0"), "two positions in frame 0"),
        (BROX.replace("3 4 1", "3 4 1 7"), "x y frame"),
        (BROX.replace("1.5", "1,5"), "x y frame"),
        ("9" * 15 + BROX, "reading its"),
    ],
)
def test_a_damaged_brox_file_is_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"Tracks3.dat: .*{message}"):
        read(saved(tmp_path, text))


def test_a_table_may_be_called_dat(tmp_path):
    assert read(saved(tmp_path, "track,frame,x,y\n1,0,5,6\n1,1,7,8\n")).tolist() == [[[5, 6], [7, 8]]]


def test_a_pt_file_holds_a_tensor_or_a_dictionary(tmp_path):
    points, seen = torch.tensor(TRACKS).nan_to_num(9), torch.tensor(~np.isnan(TRACKS[..., 0]))
    for held in (
        torch.tensor(TRACKS, dtype=torch.bfloat16, requires_grad=True),
        {"pred_tracks": points[None], "pred_visibility": seen[None], "name": "clip"},
        {"points": points, "occluded": ~seen},
    ):
        torch.save(held, tmp_path / "tracks.pt")
        np.testing.assert_array_equal(read(tmp_path / "tracks.pt"), TRACKS)
    torch.save((points, seen), tmp_path / "tracks.pt")
    with pytest.raises(ValueError, match='name it "visible" or "occluded"'):
        read(tmp_path / "tracks.pt")


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(("name", "save"), [("a.pkl", pickle.dump), ("a.PICKLE", pickle.dump), ("a.pt", torch.save)])
def test_no_code_in_a_file_is_run_and_the_error_says_how_to_convert_it(tmp_path, name, save):
    with (tmp_path / name).open("wb") as file:
        save({"tracks": Touch(tmp_path / "ran")}, file)
    with pytest.raises(ValueError, match=r"numpy\.savez"):
        read(tmp_path / name)
    assert not (tmp_path / "ran").exists()
