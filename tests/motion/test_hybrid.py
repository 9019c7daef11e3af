"""The default method: geometry, with the scene network."""

import numpy as np
import pytest

import trajkit as tk
from motion_reference import add_random_walks, hide_at_random, hide_ends, hide_runs, is_right, keep_a_run, sliding
from trajkit.motion import Scene, error_rate, segment, synthetic_scene
from trajkit.motion.synthetic.footage import rough_scene


def mean_error(scenes, counted=True, **options):
    found = [segment(tracks, truth.max() + 1 if counted else None, **options).labels for tracks, truth in scenes]
    return 100 * np.mean([error_rate(labels, scene.labels) for labels, scene in zip(found, scenes, strict=True)])


@pytest.fixture(scope="module")
def hopkins(public_data):
    scenes = [tk.motion.read_scene(path) for path in sorted((public_data / "motion/hopkins155").glob("*.mat"))]
    assert len(scenes) == 155
    return scenes


@pytest.fixture(scope="module")
def unseen():
    return [
        synthetic_scene([88, seed], n_motions=2 + seed % 2, n_tracks=300, n_frames=30, noise=0.1) for seed in range(40)
    ]


def test_hopkins155(hopkins):
    # One scene that goes wrong adds 0.2, and which do depends on the samples.
    assert np.mean([mean_error(hopkins, seed=seed) for seed in range(8)]) <= 0.35


def test_hopkins155_on_each_instruction_set(hopkins, instruction_set):
    # The upper ends of the published ranges over seeds, since rounding tips scenes as a seed does.
    assert mean_error(hopkins) <= 0.65
    assert mean_error(hopkins, counted=False) <= 1.8


def test_kt3dmoseg_on_each_instruction_set(public_data, instruction_set):
    scenes = [tk.motion.read_scene(path) for path in (public_data / "motion/kt3dmoseg").glob("*.mat")]
    assert len(scenes) == 22
    assert mean_error(scenes) <= 0.5
    assert mean_error(scenes, counted=False) <= 2.9


@pytest.mark.parametrize("hide", [hide_runs, hide_ends])
def test_hopkins155_with_gaps(hopkins, rng, hide):
    assert mean_error([Scene(hide(rng, tracks, 0.3), truth) for tracks, truth in hopkins]) <= 0.7


def test_hopkins155_with_random_walks(hopkins, rng):
    scenes = [add_random_walks(rng, scene, 0.1) for scene in hopkins * 4]
    assert mean_error(scenes) <= 0.45
    rejected = [(segment(tracks, truth.max() + 1).labels[truth < 0] == -1).mean() for tracks, truth in scenes]
    assert np.mean(rejected) >= 0.97


def test_the_network_beats_geometry_alone_where_perspective_is_strong():
    scenes = [rough_scene([89, seed], "street") for seed in range(200)]
    assert mean_error(scenes) < min(1.6, mean_error(scenes, method="geometry") / 5)


@pytest.mark.parametrize(
    ("hide", "share", "most"), [(hide_runs, 0.3, 0.3), (keep_a_run, 0.7, 1.6), (hide_at_random, 0.7, 1.4)]
)
def test_gaps_are_taken_as_they_are(unseen, rng, hide, share, most):
    # Which scene goes wrong depends on the draw, and one adds 0.7 to the mean of 40.
    assert mean_error([Scene(hide(rng, tracks, share), truth) for tracks, truth in unseen * 4]) < most


@pytest.mark.parametrize(("frames", "most"), [(5, 1.2), (110, 2.8)])
def test_short_and_long_clips(frames, most):
    # One scene that goes wrong adds a point to the mean of 30, so there are more of those that are quick.
    assert mean_error([synthetic_scene([90, seed], n_frames=frames) for seed in range(30 + 1000 // frames)]) < most


def test_the_count_is_estimated_one_motion_included():
    counts = [1, 2, 3, 4] * 15
    found = [
        segment(synthetic_scene([91, i], n_motions=k, n_tracks=400).tracks).n_motions for i, k in enumerate(counts)
    ]
    right = np.equal(found, counts)
    assert right[::4].mean() > 0.9
    assert right.mean() > 0.86


def test_random_walks_get_minus_one_and_little_else_does(unseen, rng):
    scenes = [add_random_walks(rng, scene, 0.1, pace=3) for scene in unseen]
    rejected = np.concatenate([segment(tracks).labels < 0 for tracks, _ in scenes])
    added = np.concatenate([scene.labels < 0 for scene in scenes])
    assert rejected[added].mean() > 0.94
    assert rejected[~added].mean() < 0.001


@pytest.mark.parametrize("start", [0, 1])
def test_strays_are_found_whichever_frames_are_empty(unseen, rng, start):
    caught = []
    for scene in unseen[:10]:
        tracks, truth = add_random_walks(rng, scene, 0.1, pace=3)
        spread = np.full((len(tracks), 60, 2), np.nan)
        spread[:, start::2] = tracks
        caught.append(segment(spread).labels[truth < 0] == -1)
    assert np.mean(caught) > 0.97


def test_pure_noise_holds_no_motion(rng):
    found = segment(rng.uniform(0, 500, (200, 30, 2)))
    assert (found.n_motions, found.subspaces.shape) == (0, (0, 60, 4))


@pytest.mark.parametrize("way", [np.minimum(np.arange(30), 5), np.arange(30) // 3 * 3], ids=["briefly", "in jerks"])
def test_a_body_that_is_mostly_at_rest_is_a_motion(rng, way):
    places = rng.uniform(0, 400, (600, 1, 2))
    inside = (np.abs(places - 200) < 70).all(axis=2, keepdims=True)
    tracks = rng.normal(places + inside * way[:, None] * (5, 2), 0.05)
    np.testing.assert_array_equal(segment(tracks).labels, inside.ravel())


def test_wrong_labels_have_less_confidence():
    wrong, confidence = [], []
    for seed in range(200):
        tracks, truth = rough_scene([92, seed])
        found = segment(tracks, truth.max() + 1)
        usual = [np.bincount(truth[found.labels == label] + 1).argmax() - 1 for label in range(found.n_motions)]
        wrong.append(np.array([*usual, -1])[found.labels] != truth)
        confidence.append(found.confidence)
    wrong, confidence = np.concatenate(wrong), np.concatenate(confidence)
    assert 0 <= confidence.min() < confidence.max() <= 1
    assert wrong[confidence < 0.7].mean() > 0.2
    assert wrong[confidence > 0.99].mean() < 0.01


def test_the_seed_fixes_the_result():
    tracks = synthetic_scene(6).tracks
    first, again, other = (segment(tracks, seed=seed).confidence for seed in (5, 5, 6))
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()


def test_a_body_too_small_for_the_first_sample_is_found(rng):
    tracks, truth = sliding(rng, [20_000, 40], frames=12)
    assert error_rate(segment(tracks).labels, truth) == 0


def test_tracks_that_the_first_frame_pairs_miss_get_a_label(rng):
    tracks, truth = sliding(rng, [200, 100], frames=100)
    for number, track in enumerate(tracks[::5]):
        track[: number + 20] = track[number + 23 :] = np.nan
    np.testing.assert_array_equal(segment(tracks).labels, truth)


def test_a_track_that_is_seen_only_when_no_other_is_cannot_be_tested(rng):
    tracks, truth = sliding(rng, [60, 40])
    tracks[0, 4:] = tracks[1:, :4] = np.nan
    found = segment(tracks)
    assert (found.labels[0], found.confidence[0]) == (-1, 0)
    np.testing.assert_array_equal(found.labels[1:], truth[1:])


def test_frames_that_see_nothing_change_no_label(rng):
    tracks, truth = sliding(rng, [60, 40], frames=60)
    tracks[:, np.arange(60) % 3 > 0] = np.nan
    np.testing.assert_array_equal(segment(tracks).labels, truth)


@pytest.mark.parametrize("count", [1, 2, 6, 30])
def test_any_given_count_is_kept_and_loses_no_tracks(rng, count):
    tracks, _ = sliding(rng, [80, 50, 30])
    assert np.unique(segment(tracks, count).labels).tolist() == list(range(count))


@pytest.mark.parametrize("method", ["hybrid", "geometry"])
def test_odd_scenes_give_a_sound_result(rng, instruction_set, method):
    for _ in range(150):
        count, frames = rng.choice([1, 2, 3, 5, 16, 17, 70]), rng.choice([3, 4, 9, 40])
        tracks = rng.normal(size=(count, 1, 2)) * rng.choice([0, 100], 2) + rng.choice([0, 1e9])
        tracks = tracks + rng.normal(size=(count, frames, 2)) * rng.choice([0, 1e-9, 1, 1e4])
        tracks[1:] = hide_at_random(rng, tracks[1:], rng.choice([0, 0.5, 0.9]))
        usable = (~np.isnan(tracks[..., 0])).sum(axis=1) > 1
        wanted = rng.choice([None, 1, min(usable.sum(), 3), min(usable.sum(), 17)])
        found = segment(tracks, wanted, frames_first=False, method=method)
        assert set(found.labels) - {-1} == set(range(found.n_motions if wanted is None else wanted))
        assert (found.labels[~usable] == -1).all()
        assert ((found.confidence >= 0) & (found.confidence <= 1)).all()
        assert np.isfinite(found.subspaces).all()
        assert not np.isinf(tk.motion.complete(tracks, found.labels, frames_first=False)).any()


@pytest.mark.parametrize("method", ["hybrid", "geometry", "embedding"])
def test_the_order_of_the_tracks_changes_nothing(rng, method):
    scenes = [rough_scene([94, seed], setting) for seed in range(6) for setting in ("studio", "street")]
    for tracks, _ in [*scenes, synthetic_scene(3, n_tracks=3500, n_frames=10, gaps=0.2, outliers=0.05)]:
        order = rng.permutation(len(tracks))
        given, shuffled = segment(tracks, method=method), segment(tracks[order], method=method)
        np.testing.assert_array_equal(shuffled.labels, given.labels[order])
        # Two tracks that are the same may change places.
        np.testing.assert_array_equal(np.sort(shuffled.confidence), np.sort(given.confidence))


def test_confident_tracks_are_right_with_no_count(hopkins):
    found = [(segment(tracks), truth) for tracks, truth in hopkins]
    right = np.concatenate([is_right(each.labels, truth)[each.confidence > 0.9] for each, truth in found])
    assert len(right) > 0.95 * sum(len(truth) for _, truth in found)
    assert right.mean() > 0.99
