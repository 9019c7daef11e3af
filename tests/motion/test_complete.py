import numpy as np
import pytest

from motion_reference import dct_basis, filling_error, hide_at_random, hide_ends, residuals, scene_units, straight_lines
from trajkit.motion import complete, embed, estimate_bases, synthetic_scene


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


def test_a_track_seen_in_two_frames_or_fewer_keeps_its_gaps():
    tracks = synthetic_scene(2, n_frames=30).tracks
    for track, seen in zip(tracks, [[], [4], [4, 5], [0, 29], [0, 1, 2], [0, 14, 29]], strict=False):
        track[np.setdiff1d(range(30), seen)] = np.nan
    filled = complete(tracks)
    np.testing.assert_array_equal(filled[:4], tracks[:4])
    assert np.isfinite(filled[4:]).all()


@pytest.mark.parametrize(("hide", "share_of_the_best_line"), [(hide_ends, 0.95), (hide_at_random, 1.05)])
def test_completion_beats_straight_lines_on_runs_and_matches_them_on_scattered_gaps(
    unseen, rng, hide, share_of_the_best_line
):
    pairs = [(hide(rng, tracks, 0.3), tracks) for tracks in unseen]

    def error(fill):
        return np.mean([filling_error(fill(gapped), gapped, tracks) for gapped, tracks in pairs])

    lines = [error(lambda gapped, steps=steps: straight_lines(gapped, steps)) for steps in (1, 3, 6)]
    assert error(complete) < share_of_the_best_line * min(lines)


def test_the_estimated_basis_fits_better_than_a_fixed_one(unseen):
    ours, fixed = [], []
    for tracks in unseen:
        units, frames = scene_units(tracks)[0], tracks.shape[1]
        ours.append(residuals(units, estimate_bases(embed(tracks), frames).astype(float)).mean())
        fixed.append(residuals(units, dct_basis(frames)).mean())
    assert np.mean(ours) < 0.6 * np.mean(fixed)


def test_a_feature_of_nan_has_a_basis_of_nan():
    bases = estimate_bases([[np.nan] * 64, [1 / 8] * 64], 5)
    assert np.isnan(bases[0]).all()
    assert np.isfinite(bases[1]).all()


@pytest.mark.parametrize(
    ("features", "times", "message"),
    [(np.ones((2, 9)), None, "must have 64"), (np.ones(64), None, "shape"), (np.ones((2, 64)), [np.inf], "finite")],
)
def test_bad_arguments_for_a_basis(features, times, message):
    with pytest.raises(ValueError, match=message):
        estimate_bases(features, 5, times)
