import gzip

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from trajkit.motion import read, read_scene

TRACKS = np.array([[[1.5, 2], [3, 4], [5, 6]], [[np.nan, np.nan], [9, 10.25], [11, 12]]])
SEEN = ~np.isnan(TRACKS[..., 0])
# As a tracker leaves them, with a likely position where the point is unseen.
STALE = np.where(np.isnan(TRACKS), (9, 10), TRACKS)
ROWS = "2,7,1.5,2\n2,8,3,4\n2,9,5,6\n10,8,9,10.25\n10,9,11,12\n"
HEADER = "track,frame,x,y\n"


def saved(tmp_path, text):
    (tmp_path / "tracks.csv").write_bytes(text.encode())
    return tmp_path / "tracks.csv"


def homogeneous(tracks):
    return np.dstack([tracks, np.ones(tracks.shape[:2])]).transpose(2, 0, 1)


def with_column(name, values, extra=""):
    rows = [f"{row},{value}\n" for row, value in zip(ROWS.split(), values, strict=True)]
    return f"track,frame,x,y,{name}\n" + "".join(rows) + extra


SPELLINGS = {
    "plain": HEADER + ROWS,
    "any order": HEADER + "\n".join(reversed(ROWS.split())),
    "spreadsheet": "\ufeffMy clip;;;\r\n\r\nTrack ID;Frame No.;X (px);Y (px)\r\n"
    + ROWS.replace(",", ";").replace(".", ",")
    + ";;;\n",
    "blank point": HEADER + ROWS + "10,7,,\n",
    "nan point": HEADER + ROWS + "10,7,NaN,NaN\n",
    "repeated row": HEADER + ROWS + "2,7,1.5,2\n",
    "every fifth frame": HEADER
    + ROWS.replace(",7,", ",100,")
    .replace(",8,", ",105,")
    .replace(",9,9", ",110,9")
    .replace("2,9,", "2,110,")
    .replace("10,9,", "10,110,"),
    "text ids": HEADER + ROWS.replace("\n10,", "\na,"),
    "visible": with_column("Visible", ["TRUE", 1, "yes", 1, 1], "10,7,0,0,False\n"),
    "occluded": with_column("occluded", [0] * 5, "10,7,0,0,1\n"),
    "likely visible": with_column("vis", [0.9] * 5, "10,7,0,0,0.2\n10,7,,,\n"),
    "milliseconds": HEADER + "2,0,1.5,2\n2,33,3,4\n2,67,5,6\n10,33,9,10.25\n10,67,11,12\n",
    "ids as floats": HEADER + "1.0e+01,9,11,12\n2.0,7,1.5,2\n2,8,3,4\n2,9,5,6\n10,8,9,10.25\n",
    "also on a map": with_column("lon,lat", ["8,50"] * 5),
    "two label columns": with_column("label,motion", ["1,2"] * 5),
    "a status that is no flag": with_column("status", "abcde"),
    "odd labels": with_column("label", "abcde"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_of_a_table(tmp_path, name):
    np.testing.assert_array_equal(read(saved(tmp_path, SPELLINGS[name])), TRACKS)


@pytest.mark.parametrize(
    ("frames", "places"),
    [
        ([0, 5, 10, 20, 25], [0, 1, 2, 4, 5]),
        ([0, 33, 67, 100, 3437, 3470], [0, 1, 2, 3, 103, 104]),
        ([0, 1, 10, 20, 30, 40, 50], [0, 1, 10, 20, 30, 40, 50]),
        ([0, 5, 10, 15, 20, 25, 27], [0, 5, 10, 15, 20, 25, 27]),
        ([0, 40, 80, 140, 200], [0, 2, 4, 7, 10]),
    ],
)
def test_frames_keep_their_spacing_in_time(tmp_path, frames, places):
    [track] = read(saved(tmp_path, HEADER + "".join(f"0,{frame},{frame},0.5\n" for frame in frames)))
    assert np.flatnonzero(~np.isnan(track[:, 0])).tolist() == places


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        *((name, 1) for name in ("is_visible", "visibs", "valids", "valid_mask", "Tracked", "found")),
        *((name, 0) for name in ("occ", "pred_occluded", "occlusion_mask", "lost", "outside", "missing")),
    ],
)
def test_flags_under_their_usual_names(tmp_path, name, seen):
    np.savez(tmp_path / "a.npz", tracks=STALE, **{name: seen == SEEN})
    savemat(tmp_path / "a.mat", {"y": homogeneous(STALE), name: seen == SEEN})
    table = saved(tmp_path, with_column(name, [seen] * 5, f"10,7,9,10,{1 - seen}\n"))
    for path in (tmp_path / "a.npz", tmp_path / "a.mat", table):
        np.testing.assert_array_equal(read(path), TRACKS)


@pytest.mark.parametrize("name", ["mask", "status"])
def test_a_flag_that_may_mean_either_is_refused(tmp_path, name):
    savemat(tmp_path / "a.mat", {"y": homogeneous(STALE), name: SEEN})
    for path in (tmp_path / "a.mat", saved(tmp_path, with_column(name, [1] * 5, "10,7,9,10,0\n"))):
        with pytest.raises(ValueError, match=f'"{name}" may say which points are seen; name it "visible"'):
            read(path)


def test_named_columns_in_a_packed_file(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(("p,n,u,v\n" + ROWS).encode()))
    np.testing.assert_array_equal(read(tmp_path / "a.csv.gz", track="p", frame="n", x="u", y="v"), TRACKS)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([2, 2, 2, 1, 1], [1, 0]),
        (["car", "", "", "road", "road"], [0, 1]),
        ([3, 3, 3, -1, -1], [0, -1]),
        (["3.0e+00"] * 3 + ["-1.0e+00"] * 2, [0, -1]),
        (["a", "a", "a", "", ""], [0, -1]),
        (["a", "a", "a", "outlier", "outlier"], [0, -1]),
    ],
)
def test_labels_in_a_table(tmp_path, values, labels):
    assert read_scene(saved(tmp_path, with_column("motion", values))).labels.tolist() == labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no rows"),
        ("who,frame,x,y\n" + ROWS, 'no column is called "track"'),
        (HEADER + ROWS + "2,8,3,5\n", 'track "2" has two positions in frame 8'),
        (HEADER + ROWS + "2,8.5,3,5\n", "whole, but it has 8.5"),
        (HEADER + ROWS + "Total,,30,34\n", "blank in a row"),
        (HEADER + ROWS + ",8,3,5\n", '"track" is blank'),
        (HEADER + ROWS + "2,1700000000000,3,5\n", "check the frame numbers"),
        (HEADER + ROWS + "2,6,left,5\n", '"x" must hold numbers'),
        (with_column("visible", [1, 1, 1, 1, 7]), "true or false"),
        (with_column("label", "abcde"), 'track "2" has more than one value'),
        (HEADER + ROWS, "no labels"),
    ],
)
def test_a_bad_table_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"tracks\.csv: .*{message}"):
        read_scene(saved(tmp_path, text))


def test_numpy_files(tmp_path):
    np.save(tmp_path / "a.npy", TRACKS.astype(np.float32))
    np.savez(tmp_path / "b.npz", TRACKS)
    np.savez_compressed(tmp_path / "c.npz", tracks=np.nan_to_num(TRACKS), visible=SEEN, labels=[4, 2])
    np.savez(tmp_path / "d.npz", points=np.nan_to_num(TRACKS), occluded=~SEEN[..., None])
    for name in ("a.npy", "b.npz", "c.npz", "d.npz"):
        np.testing.assert_array_equal(read(tmp_path / name), TRACKS)
    assert read_scene(tmp_path / "c.npz").labels.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": TRACKS, "b": TRACKS}, 'name it "tracks"'),
        ({"tracks": TRACKS[0]}, "shape"),
        ({"tracks": TRACKS, "visible": SEEN.T}, "has shape"),
        ({"tracks": TRACKS, "mask": SEEN}, '"mask" may say'),
        ({"tracks": np.array([{}], dtype=object)}, "pickled objects are never loaded"),
    ],
)
def test_a_bad_archive_names_its_cause(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "a.npz")


def test_matlab_files(tmp_path):
    points = np.dstack([np.nan_to_num(TRACKS), SEEN]).transpose(2, 0, 1)
    savemat(tmp_path / "hopkins.MAT", {"y": 2 * points, "x": points / 7, "s": [[2], [1]]})
    savemat(
        tmp_path / "kt.mat", {"Data": {"ySparse": np.where(SEEN, points, 1), "visibleSparse": SEEN, "GtLabel": [2, 1]}}
    )
    for name in ("hopkins.MAT", "kt.mat"):
        tracks, labels = read_scene(tmp_path / name)
        np.testing.assert_array_equal(tracks, TRACKS)
        assert labels.tolist() == [1, 0]
    savemat(tmp_path / "other.mat", {"z": 1})
    with pytest.raises(ValueError, match="it holds z"):
        read(tmp_path / "other.mat")


@pytest.mark.parametrize("mask", [SEEN, SEEN.astype(float), SEEN.T])
def test_the_mask_of_hopkins(tmp_path, mask):
    savemat(tmp_path / "a.mat", {"y": homogeneous(STALE), "m": mask})
    np.testing.assert_array_equal(read(tmp_path / "a.mat"), TRACKS)


def test_a_mask_of_another_shape_is_refused_and_a_number_is_no_mask(tmp_path):
    savemat(tmp_path / "a.mat", {"y": homogeneous(STALE), "m": np.ones((2, 4))})
    with pytest.raises(ValueError, match=r'"m" has shape \(2, 4\)'):
        read(tmp_path / "a.mat")
    savemat(tmp_path / "a.mat", {"y": homogeneous(STALE), "m": 2})
    np.testing.assert_array_equal(read(tmp_path / "a.mat"), STALE)


@pytest.mark.parametrize(("given", "labels"), [([2, 0, 1, 0], [1, -1, 0, -1]), ([1, 0, -1, 0], [1, 0, -1, 0])])
def test_label_zero_is_no_motion_where_they_count_from_one(tmp_path, given, labels):
    points = homogeneous(STALE.repeat(2, axis=0))
    savemat(tmp_path / "hopkins.mat", {"y": points, "s": given})
    savemat(tmp_path / "kt.mat", {"Data": {"ySparse": points, "visibleSparse": points[2], "GtLabel": given}})
    for name in ("hopkins.mat", "kt.mat"):
        assert read_scene(tmp_path / name).labels.tolist() == labels


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.mat"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    np.save(tmp_path / "a.npy", TRACKS)
    np.savez(tmp_path / "a.npz", TRACKS)
    savemat(tmp_path / "a.mat", {"y": np.ones((3, 2, 3))}, do_compression=True)
    whole = (tmp_path / name).read_bytes()
    for size in range(0, len(whole) - 8, 7):
        (tmp_path / name).write_bytes(whole[:size])
        with pytest.raises(ValueError, match=name):
            read(tmp_path / name)


def test_the_public_sets(public_data):
    path = public_data / "motion/hopkins155/cars3_truth.mat"
    tracks, labels = read_scene(path)
    np.testing.assert_array_equal(tracks[5, 7], loadmat(path)["y"][:2, 5, 7])
    assert (tracks.shape, np.bincount(labels).tolist()) == ((548, 20, 2), [37, 74, 437])
    tracks = read(public_data / "motion/kt3dmoseg/Seq059_Clip01_Tracks.mat")
    assert np.isnan(tracks).all(axis=(1, 2)).sum() == 1
    assert not (tracks == 0).all(axis=2).any()
