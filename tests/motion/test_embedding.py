from functools import partial

import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import pdist

import trajkit as tk
from motion_sets import PER_TRACK
from trajkit.motion import embed, error_rate, segment, synthetic_scene

by_embedding = partial(segment, method="embedding")


@pytest.mark.parametrize("size", [5, 31, 32, 33, 100, 450])
def test_with_no_scene_network_grouping_is_wards_method_on_the_whitened_features(instruction_set, size):
    tracks = synthetic_scene(size, n_tracks=max(size, 30), n_frames=20).tracks[:size]
    counts = [1, 2, 3, 5, size]
    loud = embed(tracks, model=PER_TRACK)[:, :32].astype(float)
    covariance = np.cov(loud.T)
    shrunk = covariance + (0.001 + 0.2 / size) * np.trace(covariance) * np.eye(32)
    tree = ward(pdist(loud, "mahalanobis", VI=np.linalg.inv(shrunk)))
    expected = [cut_tree(tree, count).ravel() for count in counts]
    found = [segment(tracks, count, model=PER_TRACK).labels for count in counts]
    assert list(map(error_rate, found, expected)) == [0] * 5


@pytest.mark.parametrize("seed", range(8))
def test_grouping_is_wards_method_on_the_features(seed):
    tracks, truth = synthetic_scene(seed, gaps=0.1)
    expected = cut_tree(ward(pdist(embed(tracks)[:, :32])), truth.max() + 1).ravel()
    assert error_rate(by_embedding(tracks, truth.max() + 1).labels, expected) == 0


def test_the_shipped_model_beats_ward_on_raw_tracks():
    scenes = [synthetic_scene([77, seed], n_motions=2, n_tracks=100) for seed in range(150)]
    raw = [cut_tree(ward(np.diff(tracks, axis=1).reshape(100, -1)), 2).ravel() for tracks, _ in scenes]
    ours = np.mean([error_rate(by_embedding(tracks, 2).labels, truth) for tracks, truth in scenes])
    assert ours < 0.1 * np.mean([error_rate(labels, scene.labels) for labels, scene in zip(raw, scenes, strict=True)])


@pytest.mark.parametrize(("name", "count", "most"), [("hopkins155", 155, 0.006), ("kt3dmoseg", 22, 0.03)])
def test_the_error_on_the_public_sets(public_data, name, count, most):
    scenes = [tk.motion.read_scene(path) for path in (public_data / "motion" / name).glob("*.mat")]
    assert len(scenes) == count
    errors = [error_rate(by_embedding(tracks, truth.max() + 1).labels, truth) for tracks, truth in scenes]
    assert np.mean(errors) <= most


def test_features_are_unit_vectors_that_follow_their_tracks_when_shuffled(rng):
    tracks = synthetic_scene(5, n_tracks=1500, gaps=0.2, outliers=0.1).tracks
    features, order = embed(tracks), rng.permutation(1500)
    np.testing.assert_allclose(np.linalg.norm(features, axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(embed(tracks[order]), features[order], atol=1e-6)


def test_with_no_scene_network_a_feature_is_that_of_its_own_track(rng):
    tracks = synthetic_scene(5, n_tracks=100).tracks
    features = embed(tracks, model=PER_TRACK)
    assert features.shape == (100, 64)
    # Shuffling the other tracks' points keeps the scene's shift and scale, and nothing else.
    tracks[1:] = rng.permutation(tracks[1:].reshape(-1, 2)).reshape(99, -1, 2)
    np.testing.assert_allclose(embed(tracks, model=PER_TRACK)[0], features[0], atol=1e-6)


def test_features_that_were_made_with_no_scene_network_give_the_same_bases():
    tracks = synthetic_scene(5, n_frames=20).tracks
    bases = [tk.motion.estimate_bases(embed(tracks, model=model), 20) for model in (None, PER_TRACK)]
    np.testing.assert_allclose(*bases, atol=1e-5)


def test_a_model_chooses_a_method_that_groups_with_it_and_a_backend_chooses_none():
    tracks = synthetic_scene(3, n_motions=4, outliers=0.1).tracks
    default = segment(tracks, 4).labels
    assert (default < 0).any()
    for options in ({"backend": "libtorch"}, {"model": tk.motion.Model()}, {"model": PER_TRACK, "method": "hybrid"}):
        np.testing.assert_array_equal(segment(tracks, 4, **options).labels, default)
    found = segment(tracks, 4, model=PER_TRACK)
    assert (found.labels >= 0).all()
    assert np.isnan(found.confidence).all()
