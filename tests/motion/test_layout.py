"""Tracks as learned point trackers give them."""

import numpy as np
import pytest
import torch

import trajkit as tk
from commands import run
from motion_reference import sliding
from trajkit.motion import complete, embed, segment, synthetic_scene


@pytest.fixture
def tracks():
    return synthetic_scene(11, n_motions=3, n_tracks=150, n_frames=20, gaps=0.2).tracks.astype(np.float32)


def as_tracker_gives(tracks):
    frames_first = tracks.swapaxes(0, 1)
    return np.nan_to_num(frames_first), ~np.isnan(frames_first[..., 0])


@pytest.mark.parametrize("frames_first", [None, True])
@pytest.mark.parametrize("wrap", [np.asarray, lambda array: torch.tensor(array)[None]])
def test_frames_first_with_a_mask_gives_the_same(tracks, frames_first, wrap):
    points, visible = map(wrap, as_tracker_gives(tracks))
    for mask in (visible, 0.1 + 0.8 * visible[..., None]):
        found = segment(points, visible=mask, frames_first=frames_first)
        np.testing.assert_array_equal(found.labels, segment(tracks).labels)
    filled = complete(points, visible=visible, frames_first=frames_first)
    assert filled.shape == points.shape
    np.testing.assert_array_equal(filled.squeeze().swapaxes(0, 1), complete(tracks))


@pytest.mark.parametrize("names", [("tracks", "visibility"), ("pred_tracks", "pred_visibility")])
def test_a_file_of_a_tracker_is_read_as_tracks_by_frames(tracks, tmp_path, names):
    np.savez(
        tmp_path / "clip.npz",
        **{name: array[None] for name, array in zip(names, as_tracker_gives(tracks), strict=True)},
    )
    np.testing.assert_array_equal(tk.motion.read(tmp_path / "clip.npz"), tracks)
    assert tk.motion.read(tmp_path / "clip.npz", frames_first=False).shape == (20, 150, 2)


def test_a_dense_grid_that_moves_faster_than_its_spacing_keeps_its_order():
    grid = np.indices((60, 100)).reshape(2, -1).T
    tracks = grid[:, None] + 4.0 * np.arange(12)[:, None]
    assert segment(tracks).labels.shape == segment(tracks.swapaxes(0, 1)).labels.shape == (6000,)


def test_wild_points_do_not_pass_for_another_order(rng):
    tracks, _ = sliding(rng, [20, 10], frames=300)
    tracks[rng.random((30, 300)) < 0.01] *= -30
    assert segment(tracks).labels.shape == (30,)


def test_wild_points_and_empty_frames_do_not_hide_that_frames_come_first(rng):
    tracks, _ = sliding(rng, [70, 30])
    wild, sparse = tracks.swapaxes(0, 1).copy(), tracks.swapaxes(0, 1).copy()
    wild[5, 0], sparse[1::2] = (-9999, -5000), np.nan
    assert segment(wild).labels.shape == segment(sparse).labels.shape == (100,)


@pytest.mark.parametrize(("count", "frames"), [(8, 100), (3, 40), (9, 6), (50, 2)])
def test_a_short_axis_does_not_settle_the_order(rng, count, frames):
    tracks = sliding(rng, [count], 100)[0][:, :frames]
    with pytest.raises(ValueError, match="say so with frames_first"):
        segment(tracks.swapaxes(0, 1))
    assert len(embed(tracks)) == len(embed(tracks.swapaxes(0, 1), frames_first=True)) == count


def test_two_long_tracks_keep_their_order(rng):
    assert len(embed(sliding(rng, [2], 300)[0])) == 2


def test_embed_takes_what_segment_takes(tracks):
    points, visible = as_tracker_gives(tracks)
    np.testing.assert_array_equal(embed(points, visible=visible), embed(tracks))


def test_tensors_with_gradients_are_taken_and_a_mask_in_the_wrong_place_is_named(tracks):
    points, visible = (torch.tensor(array) for array in as_tracker_gives(tracks))
    assert segment(points.bfloat16().requires_grad_(), visible=visible).labels.shape == (150,)
    with pytest.raises(ValueError, match="give a mask as visible="):
        segment(points, visible)


def test_the_command_completes_an_array_in_its_own_shape(tracks, tmp_path):
    points, visible = as_tracker_gives(tracks)
    np.savez(tmp_path / "clip.npz", tracks=points[None], visibility=visible[None], confidence=visible[None] / 2)
    assert run("motion", "complete", tmp_path / "clip.npz", "-o", tmp_path / "filled.npy").returncode == 0
    np.testing.assert_array_equal(np.load(tmp_path / "filled.npy"), complete(points[None], visible=visible))


def test_an_order_in_doubt_is_refused_until_it_is_given(rng):
    tracks = rng.normal(size=(40, 1, 2)) + rng.normal(size=(30, 2)) * 2
    with pytest.raises(ValueError, match="not clear which of the first two counts the frames"):
        segment(tracks)
    assert segment(tracks, frames_first=False).labels.shape == (40,)


@pytest.mark.parametrize(
    ("mask", "message"), [(np.ones((20, 150)), "has shape"), (np.full((150, 20), 2), "from 0 to 1")]
)
def test_a_bad_mask_is_refused(tracks, mask, message):
    with pytest.raises(ValueError, match=message):
        segment(tracks, visible=mask)
