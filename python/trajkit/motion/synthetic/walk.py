"""What a camera sees that is carried past walls and bushes, and pans fast. Lengths are metres, as in a street."""

import numpy as np

from trajkit._common.types import Values
from trajkit.motion.synthetic import flaws, world
from trajkit.motion.synthetic.paths import Pose, direction, log_uniform, path, rotations

_SIZE = np.array([854, 480])
# The share of the walks whose first body fills much of the picture, and may have most of the tracks.
_CLOSE_UPS = 0.35


def walk(rng: np.random.Generator, count: int, frames: int) -> list[Values]:
    """The (P, F, 2) pixels of each motion, NaN outside the image."""
    focal = log_uniform(rng, 0.55, 1.1) if rng.random() < 0.55 else log_uniform(rng, 1.1, 4)
    is_carried = rng.random() < (0.7 if focal < 1.1 else 0.2)
    stride = direction(rng, (1, 0.15, 1)) * (log_uniform(rng, 0.3, 4) if is_carried else log_uniform(rng, 0.003, 0.2))
    pan = direction(rng, (0.35, 1, 0.08)) * log_uniform(rng, 0.03, 1.2) / focal
    turns = rotations(np.array([[rng.normal(-0.1, 0.12) / focal, 0, 0]]))
    turns = turns @ rotations(path(rng, frames, pan, log_uniform(rng, 0.03, 0.3)))
    camera = Pose(turns, path(rng, frames, stride, log_uniform(rng, 0.02, 0.2)))
    zoom = np.exp(path(rng, frames, np.array([rng.normal() * 0.15 * (rng.random() < 0.2), 0, 0]), 0.1)[:, :1])
    when = rng.integers(frames, size=round(log_uniform(rng, 300, 1300)))
    places = rng.uniform(-0.5, 0.5, (len(when), 2)) * (1, _SIZE[1] / _SIZE[0])
    rays = np.einsum("pij,pj->pi", turns[when], np.column_stack([places / focal, np.ones(len(when))]))
    groups = [camera.shift[when] + rays * _depths(rng, camera.shift[when], rays, focal)[:, None]]
    groups += [_body(rng, camera, focal, body == 0 and rng.random() < _CLOSE_UPS) for body in range(count - 1)]
    seen = np.concatenate([(points - camera.shift[:, None]) @ turns for points in groups], axis=1).transpose(1, 0, 2)
    pixels = _SIZE[0] * focal * zoom * seen[..., :2] / np.maximum(seen[..., 2:], 0.1)
    inside = (np.abs(pixels) < _SIZE / 2).all(axis=2) & (seen[..., 2] > 0.3)
    pixels = (pixels + _SIZE / 2).clip(-0.1 * _SIZE, 1.1 * _SIZE)
    pixels = np.where(inside[..., None], flaws.rolling_shutter(rng, pixels), np.nan)
    scenery, *bodies = np.split(pixels, np.cumsum([points.shape[-2] for points in groups[:-1]]))
    for _ in range(rng.integers(3)):
        scenery += flaws.along_a_rail(rng, scenery, rng.random(2) * _SIZE)
    return [scenery, *bodies]


def _depths(rng: np.random.Generator, eyes: Values, rays: Values, focal: float) -> Values:
    """Along each ray: to the ground, a wall or fence of any height, a bush, or what stands far off."""
    ground, far = rng.uniform(0.8, 2.5), focal * log_uniform(rng, 10, 200) * rng.uniform(0.8, 1.25, len(rays))
    depths = np.minimum(far, ground / np.maximum(rays[:, 1], 1e-3))
    for _ in range(rng.integers(5)):
        normal = direction(rng, (1, 0, 0.7))
        room = (eyes @ normal).max() + focal * log_uniform(rng, 0.5, 6) - eyes @ normal
        to_wall = room / np.maximum(rays @ normal, 1e-3)
        is_hit = ground - to_wall * rays[:, 1] < log_uniform(rng, 0.8, 5)
        depths = np.where(is_hit & (rng.random(len(rays)) < rng.uniform(0.3, 2)), np.minimum(depths, to_wall), depths)
    for middle in rng.integers(len(rays), size=rng.integers(3)):
        is_hit = np.linalg.norm(rays - rays[middle], axis=1) < log_uniform(rng, 0.04, 0.25) / focal
        to_bush = max(depths[middle] * rng.uniform(0.2, 1), 1) * np.exp(rng.normal(0, rng.uniform(0, 0.15), len(rays)))
        depths = np.where(is_hit, np.minimum(depths, to_bush), depths)
    return np.asarray(depths)


def _body(rng: np.random.Generator, camera: Pose, focal: float, is_close: bool) -> Values:
    """(F, P, 3): one that goes its own way, or that the camera follows.

    Half go straight, as vehicles do. Before a distant background, parallax looks just the same.
    """
    frames, depth = len(camera.shift), focal * log_uniform(rng, 3, 15)
    width = depth / focal
    place = np.array([rng.uniform(-0.35, 0.35) * width, rng.uniform(-0.12, 0.12) * width, depth])
    place[:2] *= 0.4 if is_close else 1
    followed = camera.move(place[None])[:, 0]
    travel = direction(rng, (1, 0.3, 1)) * width * log_uniform(rng, *((0.03, 0.3) if is_close else (0.06, 0.7)))
    way = followed if rng.random() < (0.85 if is_close else 0.6) else np.tile(followed[frames // 2], (frames, 1))
    unsteadiness, spin = log_uniform(rng, 0.02, 0.4), log_uniform(rng, 0.05, 1.2)
    if rng.random() < 0.5:
        way, unsteadiness, spin = np.linspace(way[0], way[-1], frames), unsteadiness / 10, spin / 15
    way = way + path(rng, frames, travel, unsteadiness)
    pose = Pose(rotations(path(rng, frames, direction(rng) * spin, 0.2)), way)
    radii, tracks = ((0.18, 0.42), (200, 1000)) if is_close else ((0.03, 0.25), (20, 500))
    body = world.Body(np.zeros(3), width * log_uniform(rng, *radii), pose)
    return pose.move(world.surface(rng, body, round(log_uniform(rng, *tracks))))
