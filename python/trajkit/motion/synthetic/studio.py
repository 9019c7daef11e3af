"""Bodies in a room, before a camera that is held or stands still."""

import numpy as np

from trajkit._common.types import Values
from trajkit.motion.synthetic import flaws, world
from trajkit.motion.synthetic.paths import Pose, log_uniform


def studio(rng: np.random.Generator, count: int, frames: int, crowd: bool) -> list[Values]:
    """The (P, F, 2) pixels of each motion. A crowd is of small bodies with few tracks."""
    # Some are a part of a longer scene, so that little moves.
    longer = round(frames * log_uniform(rng, 1, 6)) if rng.random() < 0.25 and frames < 50 else frames
    start = rng.integers(longer - frames + 1)
    movement = rng.choice(["handheld", "still", "driving"], p=(0.5, 0.5, 0) if crowd else (0.8, 0.17, 0.03))
    camera = world.make_camera(rng, longer, movement, pinhole=rng.random() < 0.95)
    total = log_uniform(rng, 15, 1000) if rng.random() < 0.45 else rng.uniform(200, 600)
    with_background = crowd or rng.random() < (0.8 if count > 1 else 0.55)
    # In a close-up, bodies are large, may move little for their size, and may have most of the tracks.
    is_close = not crowd and rng.random() < 0.35
    shares = np.exp(rng.normal(size=count) * 0.6)
    shares[0] *= log_uniform(rng, *((0.4, 4) if is_close else (1, 20))) if with_background else 1
    sizes = 8 + (total * shares / shares.sum()).astype(int)
    if crowd:
        sizes = np.array([rng.integers(300, 1300), *rng.integers(8, rng.integers(12, 40), count - 1)])
    bodies: list[world.Body] = []
    groups = []
    for label, size in enumerate(sizes):
        if label == 0 and with_background:
            tracks = camera.project(_room(rng, camera, size), None)
        else:
            kind = rng.choice(["general", "planar", "translation", "articulated"], p=(0.5, 0.25, 0.15, 0.1))
            body = world.make_body(
                rng, camera, "planar" if crowd else kind, bodies, log_uniform(rng, 0.15, 1) ** is_close
            )
            if is_close:
                body = body._replace(radius=rng.uniform(0.12, 0.3))
            if rng.random() < 0.15:
                # It moves for only a part of the clip.
                span = max(round(frames * rng.uniform(0.12, 0.7)), 2)
                first = start + rng.integers(frames - span + 1)
                when = np.arange(longer).clip(first, first + span)
                body = body._replace(pose=Pose(body.pose.rotation[when], body.pose.shift[when]))
            bodies.append(body._replace(radius=log_uniform(rng, 0.015, 0.06)) if crowd else body)
            tracks = camera.project(world.surface(rng, bodies[-1], 2 * size), bodies[-1].pose)
            # Only some parts of a body have texture.
            texture = flaws.field(rng, tracks, 4).sum(axis=1) + rng.normal(size=2 * size) * log_uniform(rng, 0.2, 5)
            tracks = tracks[np.argsort(texture)[:size]]
        tracks = tracks[:, start : start + frames]
        groups.append(world.WIDTH * (0.5 + tracks[(np.abs(tracks) < 0.8).all(axis=(1, 2))]))
    return groups


def _room(rng: np.random.Generator, camera: world.Camera, count: int) -> Values:
    """Flat things of all sizes at several depths, among scattered points."""
    things = rng.integers(2, 12)
    shares = np.exp(rng.normal(size=things) * 1.2)
    thing = rng.choice(things, size=count, p=shares / shares.sum())
    offsets = rng.uniform(-0.5, 0.5, (count, 2)) * rng.uniform(0.4, 1, (things, 2))[thing]
    offsets *= 0.8 * (shares / shares.sum())[thing, None] ** 0.4
    places = (rng.uniform(-0.42, 0.42, (things, 2))[thing] + offsets) * (1, camera.height)
    relief = (rng.normal(size=things)[thing] + (offsets * rng.normal(size=(things, 2))[thing]).sum(axis=1) * 2) / 2
    depths = log_uniform(rng, 1, 2) * np.exp((relief + places @ rng.normal(size=2)) * log_uniform(rng, 0.08, 1.1))
    points = camera.lift(places, np.maximum(depths, 0.7) * camera.focal)
    scattered = rng.random((count, 1)) < rng.choice([0.03, 0.2, 1])
    return np.where(scattered, world.background(rng, camera, count), points)
