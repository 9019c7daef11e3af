"""Clips that are far longer than their tracks last."""

import numpy as np
import pytest

from trajkit.motion import complete, error_rate, segment


def circling(rng, frames, sizes, life=20):
    """A background all over the picture, and bodies that circle before it. Also where each point is seen."""
    time, groups = np.arange(frames)[:, None], []
    for label, size in enumerate(sizes):
        way = np.hstack([np.cos(time / (9 + 4 * label) + 2 * label), np.sin(time / (14 - 3 * label))]) * 30
        places = rng.uniform(-1, 1, (size, 1, 2)) * (50 if label else 300) + np.array([[0, -130, 120][label], 0])
        groups.append(400 + places + way)
    whole = rng.normal(np.concatenate(groups), 0.05)
    start = rng.integers(4 - life, frames - 4, (len(whole), 1))
    return whole, (start <= time.T) & (start + life > time.T), np.repeat(np.arange(len(sizes)), sizes)


@pytest.mark.parametrize("count", [None, 3])
def test_labels_carry_through_a_long_clip(rng, count):
    whole, seen, truth = circling(rng, 600, [4000, 2000, 1400])
    found = segment(whole, count, visible=seen)
    assert (found.n_motions, np.mean(found.labels == truth) > 0.99) == (3, True)
    assert np.mean(found.confidence > 0.9) > 0.95
    order = rng.permutation(len(truth))
    np.testing.assert_array_equal(segment(whole[order], count, occluded=~seen[order]).labels, found.labels[order])


def test_the_background_gets_0_though_a_body_has_more_tracks(rng):
    whole, seen, truth = circling(rng, 200, [1000, 4000])
    assert np.mean(segment(whole, visible=seen).labels == truth) > 0.99
    assert np.mean(segment(whole[::10, :20]).labels == truth[::10]) > 0.99


def test_a_body_that_comes_after_another_has_gone_gets_a_new_label_unless_the_count_is_given(rng):
    whole, seen, truth = circling(rng, 200, [1500, 1000, 700])
    seen[truth == 1, 70:] = seen[truth == 2, :130] = False
    kept = seen.sum(axis=1) > 3
    assert error_rate(segment(whole[kept], visible=seen[kept]).labels, truth[kept]) < 0.01
    labels = segment(whole[kept], 2, visible=seen[kept]).labels
    assert (labels[truth[kept] > 0] == 1).all()
    # The count holds in every window, so those between the bodies split the background.
    assert np.mean(labels[truth[kept] == 0] == 0) > 0.9


def test_gaps_are_filled_all_through_a_long_clip(rng):
    whole, alive, _ = circling(rng, 400, [3000, 1500], life=30)
    gaps = alive & np.roll(alive, 8, axis=1) & np.roll(alive, -8, axis=1) & (rng.random(alive.shape) < 0.5)
    filled = complete(whole, visible=alive & ~gaps)
    assert np.quantile(np.linalg.norm(filled - whole, axis=2)[gaps], 0.99) < 0.5
