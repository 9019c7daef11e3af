"""Matches between two pictures, of which most may be wrong."""

import numpy as np
import pandas as pd
import pytest

from commands import call
from motion_reference import is_right
from motion_sets import image_pairs
from trajkit.motion import complete, segment


def moved_things(rng, mismatches):
    """Three flat things of 60 points, each under a homography of its own, and that many wrong matches."""
    things = []
    for centre in ((120, 150), (330, 320), (520, 140)):
        points = np.column_stack([rng.uniform(-70, 70, (60, 2)), np.ones(60)])
        mapped = points @ (np.eye(3) + rng.normal(size=(3, 3)) * [[0.1, 0.1, 60], [0.1, 0.1, 60], [3e-4, 3e-4, 0]]).T
        things.append(np.stack([points[:, :2], mapped[:, :2] / mapped[:, 2:]], axis=1) + centre)
    tracks = np.concatenate([*things, rng.uniform(0, (640, 480), (mismatches, 2, 2))])
    return rng.normal(tracks, 0.3), np.repeat([0, 1, 2, -1], [60, 60, 60, mismatches])


@pytest.mark.parametrize("count", [None, 3])
@pytest.mark.parametrize("mismatches", [0, 100, 540])
def test_motions_are_found_and_mismatches_rejected(rng, count, mismatches):
    scenes = [moved_things(rng, mismatches) for _ in range(10)]
    assert np.mean([is_right(segment(tracks, count).labels, truth) for tracks, truth in scenes]) > 0.97


@pytest.mark.usefixtures("public_data")
@pytest.mark.parametrize("counted", [False, True])
def test_adelaide(counted):
    pairs = image_pairs().values()
    right = [is_right(segment(tracks, truth.max() + 1 if counted else None).labels, truth) for tracks, truth in pairs]
    assert len(right) == 10
    assert np.mean([each.mean() for each in right]) > 0.99


def test_the_rest_of_the_result_and_the_other_layout(rng):
    tracks, _ = moved_things(rng, 50)
    found = segment(tracks)
    assert found.subspaces.shape == (3, 4, 4)
    np.testing.assert_array_equal(np.isnan(found.residuals), found.labels < 0)
    np.testing.assert_array_equal(segment(tracks.swapaxes(0, 1), frames_first=True).labels, found.labels)
    with pytest.raises(ValueError, match="too few frames: the tracks have 2"):
        complete(tracks)


def test_the_embedding_takes_two_frames(rng):
    tracks, truth = moved_things(rng, 0)
    assert is_right(segment(tracks, method="embedding").labels, truth).all()


def test_the_command_takes_a_table_of_matches(rng, tmp_path):
    tracks, truth = moved_things(rng, 100)
    track, frame = np.indices(tracks.shape[:2]).reshape(2, -1)
    x, y = tracks.reshape(-1, 2).T
    pd.DataFrame({"track": track, "frame": frame, "x": x, "y": y}).to_csv(tmp_path / "matches.csv", index=False)
    result = call("motion", "segment", tmp_path / "matches.csv", "-o", tmp_path / "out")
    assert (result.returncode, result.stderr) == (0, "")
    assert is_right(pd.read_csv(tmp_path / "out/labels.csv")["motion"].to_numpy(), truth).mean() > 0.97
