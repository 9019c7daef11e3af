"""Values such as 0 or -9999 that stand for unseen points, and positions that only look like them."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat

from commands import call
from motion_reference import hide_at_random, hide_ends, scene_units, sliding
from trajkit.motion import complete, embed, read, segment, synthetic_scene, train


@pytest.fixture(scope="module")
def scene():
    return synthetic_scene(11, n_motions=3, n_tracks=150, n_frames=20)


@pytest.fixture
def gapped(scene, rng):
    return hide_ends(rng, scene.tracks, 0.3)


def holding(value, gapped):
    return np.where(np.isnan(gapped), value, gapped)


def assert_gaps_are_those_of(gapped, given):
    np.testing.assert_array_equal(complete(given), complete(gapped))


@pytest.mark.parametrize("value", [0, -1, -999, -9999, 999, 9999, 65535, 1e6, 1e20, (0, 480), (-1, 0)])
def test_a_placeholder_gives_what_nan_gives(gapped, value):
    given = holding(value, gapped)
    found, expected = segment(given), segment(gapped)
    assert found.n_motions == 3
    for name in ("labels", "confidence", "residuals"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))
    np.testing.assert_array_equal(embed(given), embed(gapped))
    assert_gaps_are_those_of(gapped, given)
    np.testing.assert_array_equal(given, holding(value, gapped))


@pytest.mark.parametrize("value", [0, -1, 9999])
@pytest.mark.parametrize(
    "where",
    [np.s_[7, 9], np.s_[7, 0], np.s_[7, 12:], np.s_[:, 5], np.s_[:, ::2], np.s_[130:], np.s_[:100, 1:]],
    ids=["one point", "a first point", "one track's end", "a frame", "every other frame", "padding", "seen once"],
)
def test_placeholders_are_found_wherever_they_lie(scene, value, where):
    gapped = scene.tracks.copy()
    gapped[where] = np.nan
    assert_gaps_are_those_of(gapped, holding(value, gapped))


@pytest.mark.parametrize("values", [(0, -1), (0, 1e6), (np.nan, -1, -9999)])
def test_several_placeholders_in_one_scene(scene, rng, values):
    gapped = hide_at_random(rng, scene.tracks, 0.6)
    assert_gaps_are_those_of(gapped, holding(rng.choice(values, (150, 20, 1)), gapped))


def test_a_placeholder_in_one_coordinate_leaves_the_other(scene, rng):
    gapped = np.where(rng.random(scene.tracks.shape) < 0.1, np.nan, scene.tracks)
    assert_gaps_are_those_of(gapped, holding(-9999, gapped))


@pytest.mark.parametrize("change", [np.round, lambda x: x / 640, lambda x: scene_units(x)[0]])
def test_zero_is_found_in_whole_pixels_and_in_normalised_coordinates(gapped, change):
    assert_gaps_are_those_of(change(gapped), holding(0, change(gapped)))


def test_placeholders_do_not_hide_that_frames_come_first(gapped):
    filled = complete(holding(0, gapped).swapaxes(0, 1))
    np.testing.assert_array_equal(filled.swapaxes(0, 1), complete(gapped))


def grid(frames):
    return 10.0 * np.indices((12, 12)).reshape(2, -1).T[:, None].repeat(frames, axis=1)


POSITIONS = {
    "through the origin": lambda x, rng: x - x[7, 9],
    "from the origin": lambda x, rng: x - x[7, 0],
    "coming to rest there": lambda x, rng: (x - x[7, 9])[:, np.minimum(np.arange(20), 9)],
    "one track at rest there": lambda x, rng: np.concatenate([x, np.zeros((1, 20, 2))]),
    "copies through the origin": lambda x, rng: (x - x[7, 9]).repeat(6, axis=0),
    "whole pixels": lambda x, rng: (x / 4).round(),
    "a still grid": lambda x, rng: grid(20),
    "copies of a still grid": lambda x, rng: grid(20).repeat(4, axis=0),
    "a grid that jitters": lambda x, rng: grid(20) + (rng.random((144, 20, 2)) < 0.05),
    "a grid that jerks": lambda x, rng: grid(20) + (np.arange(20)[:, None] > 9) * (25, 7),
    "clamped to the border": lambda x, rng: (x - np.median(x, axis=(0, 1))).clip(0, 200),
    "clamped and normalised": lambda x, rng: scene_units(x)[0].clip(-0.5, 0.5) * 2,
    "noise": lambda x, rng: rng.integers(0, 20, (200, 20, 2)).astype(float),
}


@pytest.mark.parametrize("name", POSITIONS)
def test_positions_are_not_taken_for_placeholders(rng, name):
    tracks = POSITIONS[name](sliding(rng, [150, 100], frames=20)[0], rng)
    np.testing.assert_array_equal(complete(tracks, frames_first=False), tracks)


def test_a_lone_step_from_the_origin_is_no_jump():
    assert np.isfinite(embed(np.array([[(0, 0), (30, 0)]]), frames_first=False)).all()


def test_the_public_sets_hold_placeholders_only_where_their_masks_say(public_data, tmp_path):
    for path in (public_data / "motion/hopkins155").glob("*.mat"):
        assert not np.isnan(read(path)).any()
    for path in (public_data / "motion/kt3dmoseg").glob("*.mat"):
        fields = loadmat(path)["Data"][0, 0]
        np.save(tmp_path / "bare.npy", fields["ySparse"][:2].transpose(1, 2, 0))
        for tracks in (read(path), read(tmp_path / "bare.npy")):
            np.testing.assert_array_equal(np.isnan(tracks[..., 0]), fields["visibleSparse"] == 0)


@pytest.mark.parametrize("name", ["a.csv", "a.npy", "a.npz", "a.mat"])
def test_files_and_commands(gapped, tmp_path, name):
    given, (track, frame) = holding(-1, gapped), np.indices((150, 20)).reshape(2, -1)
    table = pd.DataFrame({"track": track, "frame": frame, "x": given[..., 0].ravel(), "y": given[..., 1].ravel()})
    table.to_csv(tmp_path / "a.csv", index=False)
    np.save(tmp_path / "a.npy", given)
    np.savez(tmp_path / "a.npz", tracks=given.swapaxes(0, 1))
    savemat(tmp_path / "a.mat", {"y": np.dstack([given, np.ones((150, 20))]).transpose(2, 0, 1)})
    np.testing.assert_array_equal(read(tmp_path / name), gapped)
    assert "30% unseen" in call("motion", "complete", tmp_path / name, "-o", tmp_path / "out.npy").stderr
    filled = np.load(tmp_path / "out.npy")
    np.testing.assert_array_equal(filled.swapaxes(0, 1) if name == "a.npz" else filled, complete(gapped))


def test_training_does_not_learn_from_placeholders(scene):
    gapped = scene.tracks.copy()
    gapped[::2, 14:] = np.nan
    models = [train([(tracks, scene.labels)], steps=2, threads=1) for tracks in (gapped, holding(0, gapped))]
    np.testing.assert_array_equal(*(embed(scene.tracks, model=model) for model in models))
