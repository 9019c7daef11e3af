"""Slow, plain forms of the motion definitions, in NumPy and in double precision."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def scene_units(tracks):
    centre = np.nanmean(tracks, axis=(0, 1))
    scale = np.sqrt(np.nanmean(((tracks - centre) ** 2).sum(axis=2)))
    return (tracks - centre) / scale, centre, scale


def residuals(tracks, bases):
    """|x - B B^+ x| of each track, for one basis or one each."""
    rows = tracks.reshape(len(tracks), -1, 1)
    return np.linalg.norm(rows - bases @ (np.linalg.pinv(bases) @ rows), axis=(1, 2))


def dct_basis(frames):
    """Rank 4: a constant and the first cosine, for x and for y."""
    return np.kron(np.cos(np.pi * np.outer(np.arange(frames) + 0.5, [0, 1]) / frames), np.eye(2))


def straight_lines(tracks, steps):
    """Interpolates gaps, and goes on from each end at the pace of its last `steps` frames."""
    filled, frames = tracks.copy(), np.arange(tracks.shape[1])
    for track in filled:
        seen = frames[~np.isnan(track[:, 0])]
        if len(seen) < 2:
            continue
        first, last, back = seen[0], seen[-1], min(steps, seen[-1] - seen[0])
        for values in track.T:
            values[:] = np.interp(frames, seen, values[seen])
            values[:first] += (values[first + back] - values[first]) / back * (frames[:first] - first)
            values[last:] += (values[last] - values[last - back]) / back * (frames[last:] - last)
    return filled


def hide_at_random(rng, tracks, share):
    return np.where(rng.random((*tracks.shape[:2], 1)) < share, np.nan, tracks)


def hide_ends(rng, tracks, share):
    """Each track loses that share of its frames, from its start or its end."""
    count, frames, _ = tracks.shape
    hidden = np.arange(frames) < round(share * frames)
    return np.where(np.where(rng.random((count, 1)) < 0.5, hidden, hidden[::-1])[..., None], np.nan, tracks)


def filling_error(filled, gapped, truth):
    """The mean distance in pixels over the hidden points that were filled."""
    return np.nanmean(np.linalg.norm(filled - truth, axis=2)[np.isnan(gapped[..., 0])])


def sliding(rng, sizes, frames=24):
    """Patches that each move their own way."""
    time = np.linspace(0, 1, frames)[:, None]
    angles = 2 * np.pi * np.arange(len(sizes)) / len(sizes)
    groups = []
    for size, angle, pace in zip(sizes, angles, [1, 2, 0.6, 1.5], strict=False):
        way = np.array([np.cos(angle), np.sin(angle)])
        path = 60 * way * time**pace + 5 * way[::-1] * np.sin(7 * pace * time)
        groups.append(300 + 150 * way + rng.uniform(-60, 60, (size, 1, 2)) * (1 + 0.1 * pace * time) + path)
    tracks = np.concatenate(groups)
    return tracks + rng.normal(0, 0.1, tracks.shape), np.repeat(range(len(sizes)), sizes)


def hide_runs(rng, tracks, share, runs=1):
    """Each track loses that share of its frames, in runs of equal length that lie anywhere and do not overlap."""
    count, frames, _ = tracks.shape
    length = round(share * frames / runs)
    starts = np.sort(rng.integers(frames - runs * length + 1, size=(runs, count, 1)), axis=0)
    starts += length * np.arange(runs)[:, None, None]
    hidden = ((np.arange(frames) >= starts) & (np.arange(frames) < starts + length)).any(axis=0)
    return np.where(hidden[..., None], np.nan, tracks)


def keep_a_run(rng, tracks, share):
    """Each track loses that share of its frames, and keeps one run. As many are seen at the ends as in the middle."""
    count, frames, _ = tracks.shape
    length = max(round((1 - share) * frames), 3)
    start = np.clip(rng.integers(-length // 2, frames - length // 2, (count, 1)), 0, frames - length)
    return np.where(((np.arange(frames) >= start) & (np.arange(frames) < start + length))[..., None], tracks, np.nan)


def add_random_walks(rng, scene, share, pace=None):
    """They start anywhere in the scene, and have label -1. None takes the scene's own root mean square step."""
    tracks, labels = scene
    count = round(share * len(tracks))
    pace = pace or np.sqrt(np.nanmean(np.diff(tracks, axis=1) ** 2))
    starts = rng.uniform(np.nanmin(tracks, axis=(0, 1)), np.nanmax(tracks, axis=(0, 1)), (count, 1, 2))
    walks = starts + rng.normal(0, pace, (count, *tracks.shape[1:])).cumsum(axis=1)
    return type(scene)(np.concatenate([tracks, walks]), np.concatenate([labels, np.full(count, -1)]))


def is_right(labels, truth):
    """For each track, under the best one-to-one matching of the motions. -1 matches only -1."""
    table = np.zeros((labels.max() + 2, truth.max() + 2))
    np.add.at(table, (labels + 1, truth + 1), 1)
    own, true = linear_sum_assignment(table[1:, 1:], maximize=True)
    meanings = np.full(len(table), -2)
    meanings[0], meanings[own + 1] = -1, true
    return meanings[labels + 1] == truth
