import pickle

import numpy as np
import pytest

from motion_reference import hide_ends, residuals, sliding
from trajkit.motion import complete, embed, error_rate, segment, synthetic_scene

every_method = pytest.mark.parametrize("method", ["hybrid", "geometry", "embedding"])


@every_method
@pytest.mark.parametrize("sizes", [[90], [90, 30], [80, 50, 20], [60, 50, 40, 30]])
def test_plain_motions_are_found_and_counted(rng, sizes, method):
    tracks, truth = sliding(rng, sizes)
    for count in (len(sizes), None):
        found = segment(tracks, count, method=method)
        assert (error_rate(found.labels, truth), found.n_motions) == (0, len(sizes))
        assert (np.diff(np.bincount(found.labels)[1:]) < 0).all()


@every_method
def test_a_large_scene_follows_its_sample(rng, method):
    tracks, truth = sliding(rng, [6000, 900, 300], frames=10)
    assert error_rate(segment(tracks, 3, method=method).labels, truth) == 0


@pytest.mark.parametrize(("scale", "shift"), [(1 / 640, -0.5), (12, 0), (1, 1e7)])
def test_the_size_and_origin_of_the_image_do_not_matter(scale, shift):
    tracks = synthetic_scene(4, gaps=0.2).tracks
    np.testing.assert_array_equal(segment(tracks * scale + shift).labels, segment(tracks).labels)
    np.testing.assert_allclose(embed(tracks * scale + shift), embed(tracks), atol=1e-5)
    np.testing.assert_allclose((complete(tracks * scale + shift) - shift) / scale, complete(tracks), atol=0.01)


@every_method
def test_no_result_depends_on_threads(method):
    tracks = synthetic_scene(6, n_tracks=3500, n_frames=12, gaps=0.2, outliers=0.05).tracks
    one, two = (segment(tracks, method=method, threads=threads) for threads in (1, 2))
    for name in ("labels", "confidence", "subspaces", "residuals"):
        np.testing.assert_array_equal(getattr(one, name), getattr(two, name))
    np.testing.assert_array_equal(*(complete(tracks, method=method, threads=threads) for threads in (1, 2)))


@pytest.mark.parametrize(("seed", "shift"), [(0, 0), (1, 0), (2, 0), (3, 0), (4, 1e6)])
def test_subspaces_are_those_of_the_singular_value_decomposition(seed, shift):
    tracks = synthetic_scene(seed, n_motions=2, n_frames=20).tracks + shift
    found = segment(tracks, 2)
    for label, basis in enumerate(found.subspaces):
        members = tracks[found.labels == label]
        np.testing.assert_allclose(basis.T @ basis, np.eye(4), atol=1e-12)
        ours = found.residuals[found.labels == label]
        np.testing.assert_allclose(ours, residuals(members, basis) / np.sqrt(20), atol=1e-7)
        rows, kept = members.reshape(len(members), -1), np.arange(len(members))
        while len(kept) >= 20 and (wild := (np.linalg.svd(rows[kept])[0][:, :4] ** 2).sum(axis=1) > 0.7).any():
            kept = kept[~wild]
        least = np.linalg.norm(np.linalg.svd(rows[kept], compute_uv=False)[4:])
        assert np.linalg.norm(ours[kept]) * np.sqrt(20) == pytest.approx(least, rel=0.01)


def test_subspaces_rest_on_the_seen_entries(rng):
    tracks, _ = synthetic_scene(8, n_motions=1, n_frames=20, camera="affine", movement="handheld", noise=0)
    found = segment(hide_ends(rng, tracks, 0.3), 1)
    assert found.residuals.max() < 0.02
    assert np.median(residuals(tracks, found.subspaces[0])) / np.sqrt(20) < 0.1


@pytest.mark.parametrize("wild", [(0, 1), (-9999, -5000)])
def test_a_track_with_a_wild_point_fits_worst_and_leaves_the_others_alone(rng, wild):
    tracks, _ = sliding(rng, [80])
    clean = segment(tracks, 1, method="embedding").residuals
    tracks[0, 5] = tracks[1, 9] = wild
    found = segment(tracks, 1, method="embedding").residuals
    assert found[:2].min() > 100 * clean.max()
    np.testing.assert_allclose(found[2:], clean[2:], rtol=0.2)


@pytest.mark.parametrize("wild", [-9999, 1e6, 1e12])
@pytest.mark.parametrize("track", [0, 50])
def test_a_wild_point_does_not_rescale_the_scene(rng, wild, track):
    tracks, truth = sliding(rng, [80, 50])
    clean, others = embed(tracks), np.arange(130) != track
    tracks[track, 0] = wild, wild / 2
    # A track's own features are scaled by 1/64.
    np.testing.assert_allclose(embed(tracks)[others, 32:], clean[others, 32:], atol=0.002 / 64)
    np.testing.assert_array_equal(segment(tracks, 2).labels[others], truth[others])


def test_a_small_motion_has_a_subspace_of_its_own_rank():
    found = segment(synthetic_scene(0, n_frames=10).tracks[:2], 1)
    np.testing.assert_allclose(np.linalg.norm(found.subspaces[0], axis=0), [1, 1, 0, 0], atol=1e-12)
    np.testing.assert_allclose(found.residuals, 0, atol=1e-9)


def test_a_result_is_safe_from_later_changes_to_the_tracks_and_can_be_pickled(rng):
    tracks, _ = sliding(rng, [40, 30])
    expected, found = segment(tracks, 2).residuals, segment(tracks, 2)
    tracks[:] = 0
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(found)).residuals, expected)


@every_method
def test_tracks_seen_in_under_two_frames_get_minus_one(rng, method):
    tracks, truth = sliding(rng, [60, 40])
    tracks[0], tracks[1, 1:], tracks[2, 2:], tracks[3, 1:-1] = np.nan, np.nan, np.nan, np.nan
    found = segment(tracks, 2, method=method)
    assert (found.labels[:4] >= 0).tolist() == [False, False, True, True]
    np.testing.assert_array_equal(found.labels[4:], truth[4:])
    np.testing.assert_array_equal(np.isnan(found.residuals), found.labels < 0)
    np.testing.assert_array_equal(np.isnan(embed(tracks)).any(axis=1), found.labels < 0)


@every_method
@pytest.mark.parametrize("tracks", [np.zeros((40, 5, 2)), np.arange(80.0).reshape(40, 1, 2).repeat(5, axis=1)])
def test_a_still_scene_is_one_motion(tracks, method):
    assert not segment(tracks, method=method).labels.any()
    assert np.nanmax(segment(tracks, 3, method=method).residuals) < 1e-9


def test_lists_integers_masks_and_strides_are_taken():
    tracks = synthetic_scene(9, n_tracks=40, n_frames=8).tracks.round()
    expected = embed(tracks)
    for form in (tracks.tolist(), tracks.astype(np.int16), tracks.astype(">f4"), np.asfortranarray(tracks)):
        np.testing.assert_array_equal(embed(form), expected)
    masked = np.ma.masked_greater(tracks, np.median(tracks))
    np.testing.assert_array_equal(embed(masked), embed(masked.filled(np.nan)))


def with_value(value):
    tracks = np.ones((6, 5, 2))
    tracks[4, 3, 1] = value
    return tracks


@pytest.mark.parametrize(
    ("tracks", "count", "message"),
    [
        (np.ones((6, 1, 2)), 2, "too few frames: the tracks have 1"),
        (np.ones((6, 0, 2)), 2, "too few frames"),
        (np.ones((0, 5, 2)), 1, "no tracks"),
        (np.ones((6, 5, 2)), 7, "n_motions is 7, but only 6 tracks"),
        (np.ones((200, 5, 2)), 101, "the limit is 100"),
        (np.ones((6, 5, 2)), 0, "n_motions is 0"),
        (np.ones((6, 5, 2)), 2.5, "whole number"),
        (np.ones((6, 5, 3)), 2, r"shape \(6, 5, 3\)"),
        (np.ones((6, 10)), 2, r"shape \(6, 10\)"),
        ([[(0, 0)] * 3, [(0, 0)] * 4], 1, "differ in length"),
        (np.ones((6, 5, 2), dtype=complex), 2, "real numbers"),
        ("tracks.csv", 2, "tk.motion.read"),
        (np.full((6, 5, 2), np.nan), None, "no track is seen"),
        (with_value(-np.inf), 2, "track 4: frame 3 is infinite"),
        (with_value(1e300), 2, "track 4: frame 3 is beyond"),
    ],
)
def test_bad_input_names_its_cause(tracks, count, message):
    with pytest.raises(ValueError, match=message):
        segment(tracks, count)


@pytest.mark.parametrize("option", ["method", "backend"])
def test_an_unknown_option_is_refused(option):
    with pytest.raises(ValueError, match=f"{option} is 'other'"):
        segment(np.ones((6, 5, 2)), 2, **{option: "other"})


def test_the_error_rate_matches_groups_one_to_one():
    assert error_rate([5, 5, 5, 2, 2, 9], [0, 0, 0, 1, 1, 1]) == pytest.approx(1 / 6)
    assert error_rate([-1, -1, 0, 0], [0, 0, 1, 1]) == 0.5
    assert error_rate([-1, -1], [0, 0]) == 1
    assert error_rate([0, 0, 1, 0], ["car", "car", "road", "road"]) == 0.25
    assert error_rate([0, 1, 1], [0, 1, -1]) == 0


@pytest.mark.parametrize(
    "truth",
    [np.array([0, 1, -1]).astype(np.uint8), ["a", "b", ""], ["0", "1", "-1"], ["a", "b", "Outlier"], [b"a", b"b", b""]],
)
def test_a_label_that_marks_no_motion_is_left_out(truth):
    assert error_rate([0, 1, 1], truth) == 0
