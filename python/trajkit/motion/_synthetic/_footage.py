"""Scenes with the flaws of real footage, on which the judge is trained."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from trajkit.motion._scene import Scene
from trajkit.motion._synthetic import _flaws, _tracker, _world
from trajkit.motion._synthetic._paths import Floats, log_uniform
from trajkit.motion._synthetic._street import Street

# The chances of 1, 2, ... motions.
_COUNTS = (0.1, 0.33, 0.3, 0.12, 0.07, 0.04, 0.02, 0.02)
_LEAST_TRACKS = 8
_WIDTH = 640


def rough_scene(seed: int | Sequence[int], street: bool | None = None) -> Scene:
    """Bodies bend and hide each other, the lens distorts, and tracks drift, hop, end and stray.

    A third of the scenes are of a street, unless `street` says which.
    """
    rng = np.random.default_rng(seed)
    on_street = rng.random() < 1 / 3 if street is None else street
    groups: list[Floats] = []
    while not groups:
        count = 1 + rng.choice(len(_COUNTS), p=_COUNTS)
        groups = _keep_seen(rng, _street(rng, count) if on_street else _studio(rng, count), on_street)
    noise = log_uniform(rng, 0.012, 0.15) if on_street else log_uniform(rng, 0.005, 0.08)
    noise *= log_uniform(rng, 0.1, 20) if rng.random() < 0.25 else 1
    rough = rng.random() < 0.8
    for label, group in enumerate(groups):
        for _ in range(3 * (label > 0 and rng.random() < 0.15)):
            group += _flaws.sway(rng, group, log_uniform(rng, 0.2, 4), log_uniform(rng, 0.5, 1.5))
        group += _flaws.shared_error(rng, group, rough * min(noise, 0.1) * log_uniform(rng, 0.15, 1.5))
        # Tracks on one patch of texture, a reflection or a tree go wrong together.
        for _ in range(rough * rng.integers(6 if label == 0 else 3)):
            reach = log_uniform(rng, 0.1, 0.8)
            group += _flaws.sway(rng, group, log_uniform(rng, 0.03, 0.6 / reach), reach)
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    tracks = _flaws.through_lens(rng, np.concatenate(groups))
    if not np.isnan(tracks).any() and rng.random() < 0.3:
        tracks = _flaws.rolling_shutter(rng, tracks)
    factors = np.exp(np.abs(rng.normal(size=len(groups))) * 0.7)
    factors[0] **= 0.4
    tracks += _flaws.tracking_error(rng, tracks, noise * factors[labels])
    if rng.random() < 0.35:
        added = _flaws.strays(rng, tracks, int(len(tracks) * log_uniform(rng, 0.01, 0.3)), max(0.25, 10 * noise))
        tracks, labels = np.concatenate([tracks, added]), np.concatenate([labels, np.full(len(added), -1)])
    order = rng.permutation(len(tracks))
    return Scene((tracks.round() if rng.random() < 0.02 else tracks)[order], labels[order])


def _studio(rng: np.random.Generator, count: int) -> list[Floats]:
    """Some are a part of a longer scene, so that little moves."""
    frames = round(log_uniform(rng, 5, 120) if rng.random() < 0.45 else log_uniform(rng, 15, 45))
    longer = round(frames * log_uniform(rng, 1, 6)) if rng.random() < 0.25 and frames < 50 else frames
    start = rng.integers(longer - frames + 1)
    movement = rng.choice(["handheld", "still", "driving"], p=(0.8, 0.17, 0.03))
    camera = _world.make_camera(rng, longer, movement, pinhole=rng.random() < 0.95)
    total = log_uniform(rng, 40, 1000) if rng.random() < 0.5 else rng.uniform(200, 600)
    with_background = rng.random() < 0.8
    shares = np.exp(rng.normal(size=count) * 0.6)
    shares[0] *= log_uniform(rng, 1, 20) if with_background else 1
    bodies: list[_world.Body] = []
    groups = []
    for label, size in enumerate(12 + (total * shares / shares.sum()).astype(int)):
        if label == 0 and with_background:
            tracks = camera.project(_room(rng, camera, size), None)
        else:
            kind = rng.choice(["general", "planar", "translation", "articulated"], p=(0.5, 0.25, 0.15, 0.1))
            bodies.append(_world.make_body(rng, camera, kind, bodies))
            tracks = camera.project(_world.surface(rng, bodies[-1], 2 * size), bodies[-1].pose)
            # Only some parts of a body have texture.
            texture = _flaws.field(rng, tracks, 4).sum(axis=1) + rng.normal(size=2 * size) * log_uniform(rng, 0.2, 5)
            tracks = tracks[np.argsort(texture)[:size]]
        tracks = tracks[:, start : start + frames]
        groups.append(_WIDTH * (0.5 + tracks[(np.abs(tracks) < 0.8).all(axis=(1, 2))]))
    return groups


def _room(rng: np.random.Generator, camera: _world.Camera, count: int) -> Floats:
    """Flat things of all sizes at several depths, among scattered points."""
    things = rng.integers(2, 12)
    shares = np.exp(rng.normal(size=things) * 1.2)
    thing = rng.choice(things, size=count, p=shares / shares.sum())
    offsets = rng.uniform(-0.5, 0.5, (count, 2)) * rng.uniform(0.4, 1, (things, 2))[thing]
    offsets *= 0.8 * (shares / shares.sum())[thing, None] ** 0.4
    places = (rng.uniform(-0.42, 0.42, (things, 2))[thing] + offsets) * (1, camera.height)
    relief = (rng.normal(size=things)[thing] + (offsets * rng.normal(size=(things, 2))[thing]).sum(axis=1) * 2) / 2
    depths = log_uniform(rng, 1, 2) * np.exp((relief + places @ rng.normal(size=2)) * log_uniform(rng, 0.08, 0.8))
    points = camera.lift(places, np.maximum(depths, 0.7) * camera.focal)
    scattered = rng.random((count, 1)) < rng.choice([0.03, 0.2, 1])
    return np.where(scattered, _world.background(rng, camera, count), points)


def _street(rng: np.random.Generator, count: int) -> list[Floats]:
    street = Street(rng, int(rng.integers(8, 22)) if rng.random() < 0.75 else round(log_uniform(rng, 5, 60)))
    scenery = street.scenery(round(log_uniform(rng, 180, 700)))
    return [scenery, *(street.vehicle(round(log_uniform(rng, 20, 250))) for _ in range(count - 1))]


def _keep_seen(rng: np.random.Generator, groups: list[Floats], on_street: bool) -> list[Floats]:
    """Hides points, and drops the tracks and then the groups of which too little is left."""
    frames = groups[0].shape[1]
    kind = rng.choice(["whole", "lives", "runs", "mixed"], p=(0.05, 0.9, 0, 0.05) if on_street else (0.55, 0.15, 0.15, 0.15))
    least = frames if kind == "whole" else min(frames, 5) if on_street else 3
    life, share, solid = frames * log_uniform(rng, 0.25, 4), rng.uniform(0.1, 0.7), rng.random() < 0.8
    kept = []
    for label, group in enumerate(groups):
        unseen = np.isnan(group[..., 0])
        for body in groups[1:] if solid and label == 0 else []:
            unseen |= _flaws.cover(rng, group, body)
        if kind == "lives":
            unseen |= _flaws.lifetimes(rng, len(group), frames, life)
            unseen |= np.cumsum(np.diff(~unseen * 1, prepend=0) > 0, axis=1) > 1
        elif kind == "runs":
            unseen |= _flaws.hidden_runs(rng, len(group), frames, share)
        elif kind == "mixed":
            unseen |= _tracker.unseen(rng, len(group), frames, share)
        kept.append(np.where(unseen[..., None], np.nan, group)[(~unseen).sum(axis=1) >= least])
    return [group for group in kept if len(group) >= _LEAST_TRACKS]
