"""How real footage departs from rigid bodies before a perfect camera. Tracks are (P, F, 2) pixels, NaN where unseen."""

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Values
from trajkit.motion.synthetic.paths import log_uniform, power_law_noise


def sway(rng: np.random.Generator, body: Values, amount: float, reach: float) -> Values:
    """How far tracks are off if one part of the body sways by about `amount`. `reach` is a share of the body's size."""
    place = np.nan_to_num(body).sum(axis=1) / np.isfinite(body).sum(axis=1)
    squares = ((place - place[rng.integers(len(place))]) ** 2).sum(axis=1) / (place.var(axis=0).sum() * reach**2 + 1e-9)
    part = np.exp(-squares) if rng.random() < 0.6 else (squares < 1) * rng.uniform(rng.random(), 1, len(body))
    return np.asarray(part[:, None, None] * power_law_noise(rng, body.shape[1], rng.uniform(1.5, 3.5))[:, :2] * amount)


def field(rng: np.random.Generator, tracks: Values, waves: int) -> Values:
    """(P, waves): smooth functions of where each track is, that rise and fall a few times across them all."""
    place = np.nan_to_num(tracks).sum(axis=1) / np.maximum(np.isfinite(tracks).sum(axis=1), 1)
    rates = rng.normal(size=(2, waves)) * log_uniform(rng, 1, 5) / np.sqrt(place.var(axis=0).sum() + 1e-9)
    return np.asarray(np.cos(place @ rates + rng.uniform(0, 2 * np.pi, waves)) * np.sqrt(2 / waves))


def shared_error(rng: np.random.Generator, tracks: Values) -> Values:
    """A drift that neighbours have in common, as in optical flow or on a regular pattern. Its steps are near 1."""
    waves, frames = 8, tracks.shape[1]
    steps = rng.normal(size=(waves, frames, 2)) + rng.normal(size=(waves, 1, 2)) * log_uniform(rng, 0.2, 2)
    with_motion = rng.normal(size=(waves, 1, 1)) * np.nan_to_num(np.gradient(tracks[0], axis=0))
    steps += with_motion * log_uniform(rng, 0.01, 0.2)
    return np.tensordot(field(rng, tracks, waves), steps.cumsum(axis=1), axes=1)


def along_a_rail(rng: np.random.Generator, tracks: Values, place: Values) -> Values:
    """How far the tracks near a line through that place slide along it, since a straight edge does not hold them."""
    along, frame = rng.normal(size=2), rng.integers(tracks.shape[1])
    along /= np.hypot(*along)
    offsets = tracks[:, frame] - place
    on_rail = (np.abs(offsets @ (along[1], -along[0])) < rng.uniform(4, 15)) & (np.abs(offsets @ along) < 250)
    shares = on_rail * rng.uniform(rng.random(), 1, len(tracks)) * log_uniform(rng, 0.02, 0.5)
    return np.asarray((shares[:, None] * np.nan_to_num((tracks[:, [frame]] - tracks) @ along))[..., None] * along)


def rolling_shutter(rng: np.random.Generator, tracks: Values) -> Values:
    """The lower rows of a frame are taken up to most of a frame later."""
    late = tracks[..., 1:] / (np.nanmax(tracks[..., 1]) - np.nanmin(tracks[..., 1]) + 1) * rng.uniform(0, 0.7)
    steps = np.gradient(tracks, axis=1)
    return np.asarray(tracks + late * steps)


def through_lens(rng: np.random.Generator, tracks: Values) -> Values:
    """Barrel or pincushion distortion of up to a few per cent."""
    low, high = np.nanmin(tracks, axis=(0, 1)), np.nanmax(tracks, axis=(0, 1))
    offsets = tracks - (low + high) / 2
    squares = (offsets**2).sum(axis=2, keepdims=True) / (((high - low) ** 2).sum() / 4 + 1e-9)
    return np.asarray(tracks + offsets * squares * rng.normal(-0.5) * log_uniform(rng, 0.001, 0.04))


def cover(rng: np.random.Generator, behind: Values, body: Values) -> NDArray[np.bool_]:
    """(P, F): where a body hides other points. It fills the box around its own."""
    low, high = np.fmin.reduce(body, initial=np.nan), np.fmax.reduce(body, initial=np.nan)
    offsets = (behind - (low + high) / 2) / ((high - low) / 2 + 1e-9)
    return np.asarray((offsets**2).sum(axis=2) < rng.uniform(0.6, 1.6))


def tracking_error(rng: np.random.Generator, tracks: Values, noise: Values) -> Values:
    """Jitter, a walk and a steady drift, by each track's `noise`. They are worse along an edge and at speed."""
    count, frames, _ = tracks.shape
    speed = np.nan_to_num(np.linalg.norm(np.diff(tracks, axis=1, prepend=tracks[:, :1]), axis=2, keepdims=True))
    spread = noise[:, None, None] * np.exp(rng.normal(size=(count, 1, 1)) * rng.uniform(0.3, 0.9))
    spread = spread * (1 + speed * log_uniform(rng, 0.003, 0.15))
    jitter, walk = rng.normal(size=(2, count, frames, 2))
    steps = walk * log_uniform(rng, 0.1, 1.2) + rng.normal(size=(count, 1, 2)) * log_uniform(rng, 0.03, 0.6)
    error = spread * jitter * log_uniform(rng, 0.3, 1) + (spread * steps).cumsum(axis=1)
    edge = rng.normal(size=(count, 1, 2)) * rng.uniform(0, 0.8)
    error += edge * (error * edge).sum(axis=2, keepdims=True)
    # A few tracks hop to a spot beside their own.
    hops = rng.random((count, 1)) < log_uniform(rng, 0.002, 0.06)
    hops = hops & (np.arange(frames) > rng.integers(frames, size=(count, 1)))
    # And a few slide along an edge, or are dragged at the rim of a body.
    slides = (rng.random((count, 1, 1)) < log_uniform(rng, 0.002, 0.04)) * rng.normal(size=(count, 1, 2))
    since = np.maximum(np.arange(frames)[:, None] / frames - rng.uniform(-0.5, 0.9, (count, 1, 1)), 0)
    dragged = slides * since * log_uniform(rng, 1, 10)
    return np.asarray(error + hops[..., None] * rng.normal(size=(count, 1, 2)) * log_uniform(rng, 0.3, 4) + dragged)


def lifetimes(rng: np.random.Generator, count: int, frames: int, life: float) -> NDArray[np.bool_]:
    """(P, F): where points are unseen to a tracker that keeps each for about that many frames."""
    length = 4 + rng.exponential(life, (count, 1))
    start = rng.uniform(4 - length, frames - 4) * (rng.random((count, 1)) < rng.uniform(0.4, 1))
    return np.asarray((np.arange(frames) < start) | (np.arange(frames) > start + length))


def hidden_runs(rng: np.random.Generator, count: int, frames: int, share: float) -> NDArray[np.bool_]:
    """(P, F): one to three runs in each track, as when points pass behind things."""
    runs = rng.integers(1, 4)
    length = np.rint(share * frames / runs * (1 + rng.random() * rng.uniform(-1, 1, (runs, count, 1))))
    start = np.floor(rng.random((runs, count, 1)) * (frames + 1 - length))
    return np.asarray(((np.arange(frames) >= start) & (np.arange(frames) < start + length)).any(axis=0))


def outlier_tracks(rng: np.random.Generator, tracks: Values, count: int, least_pace: float) -> Values:
    """Tracks of no body: they walk at random, take the steps of others at random, slip off a point, or jump about."""
    like = tracks[rng.integers(len(tracks), size=count)]
    steps = np.diff(tracks, axis=1).reshape(-1, 2)
    steps = np.vstack([steps[~np.isnan(steps[:, 0])], np.zeros(2)])
    pace = max(np.sqrt(np.mean(steps**2)) * log_uniform(rng, 0.1, 3), least_pace)
    walk = rng.normal(size=like.shape) * pace
    kind = rng.integers(4)
    if kind == 0:
        slipped = np.arange(like.shape[1])[:, None] > rng.integers(like.shape[1] // 2, size=(count, 1, 1))
        return np.asarray(like + (walk * slipped).cumsum(axis=1))
    if kind == 1:
        walk = steps[rng.integers(len(steps), size=like.shape[:2])] + walk * least_pace / pace
    start = rng.uniform(np.nanmin(tracks, axis=(0, 1)), np.nanmax(tracks, axis=(0, 1)), (count, 1, 2))
    offsets = walk.cumsum(axis=1) if rng.random() < 0.9 else walk * log_uniform(rng, 3, 100)
    return np.asarray(start + offsets + 0 * like)


def add_noise(rng: np.random.Generator, tracks: Values, noise: float) -> Values:
    """Adds jitter and a slow drift. Some tracks get several times as much as others."""
    spread = noise * np.exp(rng.normal(size=(len(tracks), 1, 1)) * 0.5)
    jitter, steps = rng.normal(size=(2, *tracks.shape))
    return np.asarray(tracks + spread * (jitter + steps.cumsum(axis=1) * log_uniform(rng, 0.3, 2)))


def drift_off(rng: np.random.Generator, tracks: Values) -> Values:
    """Each track slips off its point somewhere in its first half, and walks at random from there."""
    count, frames, _ = tracks.shape
    lost = np.arange(frames)[:, None] > rng.integers((frames + 1) // 2, size=(count, 1, 1))
    pace = np.sqrt(np.mean(np.diff(tracks, axis=1) ** 2, axis=(1, 2), keepdims=True)) + 1
    steps = np.where(lost, rng.normal(size=tracks.shape) * pace, np.diff(tracks, axis=1, prepend=tracks[:, :1]))
    return np.asarray(tracks[:, :1] + steps.cumsum(axis=1))


def unseen(rng: np.random.Generator, count: int, frames: int, share: float) -> NDArray[np.bool_]:
    """(P, F) with about that share set. A track starts late, ends early, is covered for a while, or flickers."""
    length = np.minimum(np.rint(rng.beta(4 * share, 4 * (1 - share), (count, 1)) * frames), frames - 2)
    kind = rng.integers(4, size=(count, 1))
    start = np.choose(kind % 3, [0, frames - length, np.floor(rng.random((count, 1)) * (frames - length))])
    order = np.where(kind == 3, rng.random((count, frames)).argsort(axis=1), np.arange(frames))
    return np.asarray((order >= start) & (order < start + length))
