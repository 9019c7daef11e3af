"""Slow, plain forms of the motion definitions, in NumPy and in double precision."""

import numpy as np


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
