import numpy as np
import pytest

from trajkit.motion import synthetic_scene
from trajkit.motion.synthetic.footage import rough_scene


def ranks(scene):
    groups = (scene.tracks[scene.labels == label] for label in range(scene.labels.max() + 1))
    return [np.linalg.matrix_rank(group.reshape(len(group), -1), tol=1e-6) for group in groups]


def test_a_seed_fixes_the_scene():
    np.testing.assert_array_equal(synthetic_scene(1, gaps=0.2).tracks, synthetic_scene(1, gaps=0.2).tracks)
    assert not np.array_equal(*(synthetic_scene(seed, n_tracks=40, n_frames=5).tracks for seed in (1, 2)))


def test_drawn_scenes_cover_the_stated_ranges():
    scenes = [synthetic_scene(seed) for seed in range(200)]
    frames, sizes = [tracks.shape[1] for tracks, _ in scenes], [np.bincount(labels) for _, labels in scenes]
    assert 5 <= min(frames) < 8
    assert 100 < max(frames) <= 120
    assert {len(size) for size in sizes} == {1, 2, 3, 4, 5, 6}
    assert max(size.max() / size.min() for size in sizes) > 15
    assert all(np.isfinite(tracks).all() for tracks, _ in scenes)


@pytest.mark.parametrize("movement", ["still", "handheld", "driving"])
@pytest.mark.parametrize("motion", ["general", "planar", "translation", "articulated"])
def test_under_an_affine_camera_each_motion_has_rank_four_at_most(movement, motion):
    for seed in range(5):
        scene = synthetic_scene(
            seed, n_motions=3, n_frames=20, camera="affine", movement=movement, motion=motion, noise=0
        )
        assert max(ranks(scene)) <= 4
        assert np.linalg.matrix_rank(scene.tracks.reshape(len(scene.tracks), -1), tol=1e-6) > 4 or motion != "general"


def test_a_translation_has_rank_three():
    assert ranks(synthetic_scene(0, n_motions=3, camera="affine", movement="still", motion="translation", noise=0))[
        1:
    ] == [3, 3]


def test_under_a_pinhole_camera_each_motion_keeps_an_epipolar_geometry():
    scene = synthetic_scene(0, n_motions=3, n_tracks=400, n_frames=20, camera="pinhole", movement="driving", noise=0)
    assert ranks(scene)[0] > 4

    def misfit(tracks):
        first, second = (np.column_stack([tracks[:, frame] / 640, np.ones(len(tracks))]) for frame in (8, 12))
        return np.linalg.svd((first[:, :, None] * second[:, None]).reshape(-1, 9), compute_uv=False)[-1]

    assert max(misfit(scene.tracks[scene.labels == label]) for label in range(3)) < 1e-10
    assert misfit(scene.tracks) > 1e-4


def test_gaps_and_outliers_come_in_the_shares_asked_for():
    tracks, labels = synthetic_scene(3, n_tracks=2000, n_frames=40, gaps=0.3, outliers=0.1)
    assert np.isnan(tracks).mean() == pytest.approx(0.3, abs=0.02)
    assert np.count_nonzero(labels == -1) == 200


def test_outliers_leave_their_subspace():
    tracks, labels = synthetic_scene(3, n_motions=1, n_frames=20, camera="affine", noise=0, outliers=0.1)
    rows = tracks.reshape(len(tracks), -1)
    basis = np.linalg.svd(rows[labels == 0], full_matrices=False)[2][:4]
    np.testing.assert_array_equal(np.linalg.norm(rows - rows @ basis.T @ basis, axis=1) > 1, labels == -1)


@pytest.mark.parametrize(
    "options",
    [{"n_motions": 0}, {"n_frames": 1}, {"n_tracks": 4}, {"camera": "fisheye"}, {"gaps": 1}, {"noise": -1}],
    ids=str,
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} is"):
        synthetic_scene(0, **options)


@pytest.mark.parametrize("setting", ["studio", "street", "walk", "crowd", "pair"])
def test_rough_scenes_repeat_and_hold_every_motion(setting):
    for seed in range(10):
        tracks, labels = rough_scene(seed, setting)
        np.testing.assert_array_equal(tracks, rough_scene(seed, setting).tracks)
        assert (np.bincount(labels[labels >= 0]) >= 7).all()
        assert (np.isfinite(tracks[..., 0]).sum(axis=1) >= min(tracks.shape[1], 3)).all()
