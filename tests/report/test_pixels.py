"""The plane of an image, whose y runs downwards."""

import pickle
from itertools import product

import numpy as np
import pytest

import trajkit as tk
from files import assert_same, drive
from trajkit.report.motions import draw_motions

LINES = [[(100, y), (600, y + 50)] for y in (0, 1, 2, 300, 301, 302)]
IMAGE, PLANE = (tk.Trajectories(LINES, [*"abcdef"], crs=crs) for crs in ("pixels", "planar"))


def test_a_set_stays_an_image(tmp_path):
    tk.Index(IMAGE).save(tmp_path / "a.tki")
    sets = [
        IMAGE[1:],
        tk.Trajectories(list(IMAGE)),
        tk.resample(IMAGE, 10),
        pickle.loads(pickle.dumps(IMAGE)),
        tk.Index.open(tmp_path / "a.tki").take([0]),
        tk.read(drive().rename(columns={"lon": "x", "lat": "y"}), crs="Pixels"),
    ]
    assert [(trips.pixels, trips.crs) for trips in sets] == [(True, None)] * len(sets)


@pytest.mark.parametrize(("name", "per"), [("a.csv", "fix"), *product(["a.parquet", "a.gpkg"], ["fix", "trip"])])
def test_a_file_remembers_it(tmp_path, name, per):
    for trips in (IMAGE, PLANE):
        tk.write(trips, tmp_path / name, per=per)
        assert_same(found := tk.read(tmp_path / name), trips)
        assert found.pixels == (trips is IMAGE)


def test_it_mixes_with_other_planes_and_not_with_the_earth():
    assert np.array_equal(tk.cdist(IMAGE, PLANE), tk.cdist(PLANE, PLANE))
    mixed = tk.Trajectories([tk.resample(trips, 10)[0] for trips in (PLANE, IMAGE)])
    assert (mixed.pixels, mixed.step) == (True, 10)
    assert not tk.Trajectories(IMAGE, crs="planar").pixels
    with pytest.raises(ValueError, match="in lon/lat, not in pixels"):
        tk.Trajectories(tk.read(drive()), crs="pixels")


@pytest.mark.parametrize("trips", [IMAGE, PLANE])
def test_every_map_has_y_downwards_for_an_image_only(trips):
    index = tk.Index(trips)
    maps = [
        *tk.plot.trajectories(trips).axes,
        *tk.plot.clusters(trips, tk.cluster(trips)).axes,
        tk.plot.match(LINES[1], trips[0]).axes[0],
        *tk.plot.matches(index, LINES[:2], index.query(LINES[:2], 2)).axes,
    ]
    for axes in maps:
        axes.figure.figure.draw_without_rendering()
    assert [axes.yaxis_inverted() for axes in maps] == [trips is IMAGE] * 5


def test_point_tracks_have_y_downwards_in_both_panels():
    tracks = tk.motion.synthetic_scene(0, n_tracks=40).tracks
    figure = draw_motions(tracks, tk.motion.segment(tracks, 2), "scene")
    figure.draw_without_rendering()
    assert [axes.yaxis_inverted() for axes in figure.axes[:2]] == [True, True]
