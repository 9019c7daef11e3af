from functools import partial

import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import pdist

import trajkit as tk
from trajkit.motion import embed, error_rate, segment, synthetic_scene

by_embedding = partial(segment, method="embedding")


@pytest.mark.parametrize("size", [5, 31, 32, 33, 100, 450])
def test_grouping_is_wards_method_on_the_whitened_features(instruction_set, size):
    tracks = synthetic_scene(size, n_tracks=max(size, 30), n_frames=20).tracks[:size]
    counts = [1, 2, 3, 5, size]
    loud = embed(tracks)[:, :32].astype(float)
    covariance = np.cov(loud.T)
    shrunk = covariance + (0.001 + 0.2 / size) * np.trace(covariance) * np.eye(32)
    tree = ward(pdist(loud, "mahalanobis", VI=np.linalg.inv(shrunk)))
    expected = [cut_tree(tree, count).ravel() for count in counts]
    assert [error_rate(by_embedding(tracks, k).labels, cut) for k, cut in zip(counts, expected, strict=True)] == [0] * 5


def test_the_shipped_model_beats_ward_on_raw_tracks():
    scenes = [synthetic_scene([77, seed], n_motions=2, n_tracks=100) for seed in range(150)]
    raw = [cut_tree(ward(np.diff(tracks, axis=1).reshape(100, -1)), 2).ravel() for tracks, _ in scenes]
    ours = np.mean([error_rate(by_embedding(tracks, 2).labels, truth) for tracks, truth in scenes])
    assert ours < 0.6 * np.mean([error_rate(labels, scene.labels) for labels, scene in zip(raw, scenes, strict=True)])


def test_the_error_on_hopkins155(public_data):
    scenes = [tk.motion.read_scene(path) for path in (public_data / "motion/hopkins155").glob("*.mat")]
    assert len(scenes) == 155
    errors = [error_rate(by_embedding(tracks, truth.max() + 1).labels, truth) for tracks, truth in scenes]
    # The published 6.60%, with room for rounding to tip one scene.
    assert np.mean(errors) <= 0.068


def test_a_feature_is_a_unit_vector_of_its_own_track(rng):
    tracks = synthetic_scene(5, n_tracks=100).tracks
    features = embed(tracks)
    np.testing.assert_allclose(np.linalg.norm(features, axis=1), 1, atol=1e-6)
    # Shuffling the other tracks' points keeps the scene's shift and scale, and nothing else.
    tracks[1:] = rng.permutation(tracks[1:].reshape(-1, 2)).reshape(99, -1, 2)
    np.testing.assert_allclose(embed(tracks)[0], features[0], atol=1e-6)


def test_a_model_chooses_the_method_that_groups_with_it_and_a_backend_chooses_none():
    tracks = synthetic_scene(3, n_motions=4, outliers=0.1).tracks
    default, embedded = segment(tracks, 4).labels, by_embedding(tracks, 4).labels
    assert (default != embedded).any()
    np.testing.assert_array_equal(segment(tracks, 4, backend="libtorch").labels, default)
    found = segment(tracks, 4, model=tk.motion.Model())
    np.testing.assert_array_equal(found.labels, embedded)
    assert np.isnan(found.confidence).all()
