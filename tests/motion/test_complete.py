import numpy as np
import pytest

from motion_reference import (
    dct_basis,
    filling_error,
    hide_at_random,
    hide_ends,
    hide_runs,
    keep_a_run,
    residuals,
    scene_units,
    sliding,
    straight_lines,
)
from trajkit.motion import complete, embed, estimate_bases, synthetic_scene
from trajkit.motion.synthetic.footage import rough_scene


@pytest.fixture(scope="module")
def unseen():
    return [synthetic_scene([55, seed], n_tracks=40, n_frames=15 + seed % 30).tracks for seed in range(100)]


def test_seen_entries_never_change_and_the_input_is_left_alone():
    tracks = synthetic_scene(1, n_frames=20, gaps=0.3).tracks
    tracks[0] = synthetic_scene(1, n_frames=20).tracks[0]
    tracks[0, 7, 1] = np.nan
    before = tracks.copy()
    filled = complete(tracks)
    np.testing.assert_array_equal(tracks, before)
    np.testing.assert_array_equal(filled[~np.isnan(tracks)], tracks[~np.isnan(tracks)])
    enough = (~np.isnan(tracks).any(axis=2)).sum(axis=1) >= 3
    assert np.isfinite(filled[enough]).all()


def test_a_track_seen_in_two_frames_or_fewer_keeps_its_gaps_unless_its_group_helps():
    tracks = synthetic_scene(2, n_frames=30).tracks
    for track, seen in zip(tracks, [[], [4], [4, 5], [0, 29], [0, 1, 2], [0, 14, 29]], strict=False):
        track[np.setdiff1d(range(30), seen)] = np.nan
    for method, left in (("embedding", 4), ("hybrid", 2)):
        filled = complete(tracks, method=method)
        np.testing.assert_array_equal(filled[:left], tracks[:left])
        assert np.isfinite(filled[left:]).all()


@pytest.mark.parametrize(("hide", "share_of_the_best_line"), [(hide_ends, 0.95), (hide_at_random, 1.05)])
def test_completion_beats_straight_lines_on_runs_and_matches_them_on_scattered_gaps(
    unseen, rng, hide, share_of_the_best_line
):
    pairs = [(hide(rng, tracks, 0.3), tracks) for tracks in unseen]

    def error(fill):
        return np.mean([filling_error(fill(gapped), gapped, tracks) for gapped, tracks in pairs])

    lines = [error(lambda gapped, steps=steps: straight_lines(gapped, steps)) for steps in (1, 3, 6)]
    assert error(lambda gapped: complete(gapped, method="embedding")) < share_of_the_best_line * min(lines)


@pytest.mark.parametrize(("hide", "share"), [(hide_ends, 0.06), (hide_at_random, 0.25), (hide_runs, 0.1)])
def test_the_group_fills_gaps_far_better_than_a_track_alone(rng, hide, share):
    wholes = [synthetic_scene([56, seed], n_frames=30).tracks for seed in range(20)]
    pairs = [(hide(rng, tracks, 0.3), tracks) for tracks in wholes]
    helped, alone = (
        np.mean([filling_error(complete(gapped, method=method), gapped, tracks) for gapped, tracks in pairs])
        for method in (None, "embedding")
    )
    assert helped < share * alone


def test_without_noise_an_affine_camera_is_followed_even_by_short_tracks(rng):
    tracks, truth = synthetic_scene(8, n_motions=2, n_tracks=600, n_frames=60, camera="affine", noise=0)
    gapped = keep_a_run(rng, tracks, 0.7)
    assert np.ptp(tracks, axis=1).mean() > 25
    assert np.linalg.norm(complete(gapped, truth) - tracks, axis=2).mean() < 0.06


def test_frames_that_nobody_sees_and_tracks_with_no_motion_are_filled_from_their_own_paths(rng):
    tracks, truth = sliding(rng, [60, 40])
    gapped, labels = hide_ends(rng, tracks, 0.2), np.where(np.arange(100) < 3, -1, truth)
    gapped[:, 12] = np.nan
    filled = complete(gapped, labels)
    np.testing.assert_allclose(filled[3:], tracks[3:], atol=1.5)
    np.testing.assert_allclose(filled[:3], complete(gapped, method="embedding")[:3], atol=1e-3)


@pytest.mark.parametrize("wild", [(0, 1), (-9999, -5000)])
def test_a_wild_point_does_not_spoil_the_filling_of_other_tracks(wild):
    tracks, truth = synthetic_scene(0, n_motions=2, n_tracks=200, n_frames=30)
    tracks[100:, 15:] = np.nan
    clean = complete(tracks, truth)
    tracks[3, 18] = tracks[0, 14] = wild
    np.testing.assert_allclose(complete(tracks, truth)[100:], clean[100:], atol=1)


def test_labels_may_be_text_and_must_match_the_tracks(rng):
    tracks, truth = sliding(rng, [30, 20])
    gapped = hide_ends(rng, tracks, 0.2)
    np.testing.assert_array_equal(complete(gapped, np.array(["road", "car"])[truth]), complete(gapped, truth))
    with pytest.raises(ValueError, match="one for each of the 50 tracks"):
        complete(gapped, truth[1:])


def test_tracks_that_leave_a_street_stay_finite():
    for seed in range(10):
        tracks, truth = rough_scene([57, seed], "street")
        assert np.abs(complete(tracks, truth)[truth >= 0]).max(initial=0) < 1e5


def test_the_estimated_basis_fits_better_than_a_fixed_one(unseen):
    ours, fixed = [], []
    for tracks in unseen:
        units, frames = scene_units(tracks)[0], tracks.shape[1]
        ours.append(residuals(units, estimate_bases(embed(tracks), frames).astype(float)).mean())
        fixed.append(residuals(units, dct_basis(frames)).mean())
    assert np.mean(ours) < 0.15 * np.mean(fixed)


def test_a_feature_of_nan_has_a_basis_of_nan():
    bases = estimate_bases([[np.nan] * 64, [1 / 8] * 64], 5)
    assert np.isnan(bases[0]).all()
    assert np.isfinite(bases[1]).all()


@pytest.mark.parametrize(
    ("features", "times", "message"),
    [(np.ones((2, 9)), None, "must have 96"), (np.ones(64), None, "shape"), (np.ones((2, 64)), [np.inf], "finite")],
)
def test_bad_arguments_for_a_basis(features, times, message):
    with pytest.raises(ValueError, match=message):
        estimate_bases(features, 5, times)
