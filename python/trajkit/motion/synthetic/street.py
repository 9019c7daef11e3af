"""A street as a camera in a car sees it. Lengths are metres, with x right, y down and z ahead."""

import numpy as np

from trajkit._common.types import Values
from trajkit.motion.synthetic.paths import Pose, log_uniform, power_law_noise, rotations

_WIDTH = 1240
# Width, height and length of a car, a van, a lorry and a cyclist, and how often each is met.
_VEHICLES = np.array([(1.8, 1.5, 4.3), (2, 2.2, 5.5), (2.6, 3.4, 11), (0.6, 1.7, 1.6)])
_CHANCES = (0.6, 0.15, 0.1, 0.15)


def street(rng: np.random.Generator, count: int, frames: int) -> list[Values]:
    """The (P, F, 2) pixels of each motion, NaN outside the image."""
    view = _Street(rng, frames)
    scenery = view.scenery(round(log_uniform(rng, 180, 700)))
    return [scenery, *(view.vehicle(round(log_uniform(rng, 20, 250))) for _ in range(count - 1))]


class _Street:
    def __init__(self, rng: np.random.Generator, frames: int) -> None:
        self._rng, self._frames = rng, frames
        self._focal = _WIDTH * rng.uniform(0.45, 0.9)
        self._size = np.array([_WIDTH, _WIDTH * (0.3 if rng.random() < 0.6 else rng.uniform(0.3, 0.75))])
        self._ground = rng.uniform(1.2, 2)
        self._seconds = min(frames * log_uniform(rng, 0.04, 0.14), 3)
        self._speed = rng.uniform(2, 20) if rng.random() < 0.85 else rng.uniform(0, 2)
        turning = rng.normal() * log_uniform(rng, 0.005, 0.3) * min(self._speed / 3, 1, 8 / (self._speed + 1))
        self._car = self._drive(np.zeros(3), 0, self._speed, turning)

    def scenery(self, count: int) -> Values:
        """The road, a wall on each side, and things that stand between them. Points come into view at any time."""
        rng = self._rng
        places = rng.uniform(-0.5, 0.5, (count, 2))
        patches = rng.uniform(-0.45, 0.45, (12, 2))
        patch = rng.integers(rng.integers(3, 13), size=count)
        textured = rng.random(count) < rng.uniform(0, 0.7)
        places[textured] = patches[patch[textured]] + places[textured] * (0.15, 0.4)
        bare = (places[:, 1] > 0.1) & (rng.random(count) < rng.random())
        places[bare, 1] = rng.uniform(-0.5, 0.1, bare.sum())
        rays = np.column_stack([places * self._size / self._focal, np.ones(count)])
        walls = np.array([log_uniform(rng, 3.5, 25), log_uniform(rng, 3.5, 25)])[(rays[:, 0] > 0) * 1]
        depths = np.minimum(
            walls / (np.abs(rays[:, 0]) + 1e-3), log_uniform(rng, 25, 200) * rng.uniform(0.6, 1.4, count)
        )
        of_patch = np.where(textured, rng.uniform(0.4, 1.2, 12)[patch], 1)
        depths *= of_patch * np.exp(rng.normal(size=count) * rng.uniform(0, 0.3))
        depths = np.minimum(depths, self._ground / np.maximum(rays[:, 1], 1e-3))
        when = rng.integers(self._frames, size=count)
        points = np.einsum("pij,pj->pi", self._car.rotation[when], rays * depths[:, None]) + self._car.shift[when]
        return self._see(np.broadcast_to(points, (self._frames, count, 3)))

    def vehicle(self, count: int) -> Values:
        """One that goes our way, comes towards us or crosses."""
        rng = self._rng
        sides = _VEHICLES[rng.choice(len(_VEHICLES), p=_CHANCES)]
        ahead = log_uniform(rng, 7, 40)
        kind = rng.choice(3, p=(0.45, 0.3, 0.25))
        heading = (0, np.pi, rng.uniform(-np.pi, np.pi))[kind] + rng.normal() * log_uniform(rng, 0.005, 0.3)
        speed = max(self._speed * rng.uniform(0.6, 1.4), 2) if kind == 0 else rng.uniform(2, 14)
        aside = rng.uniform(-0.6, 0.6) * ahead if kind == 2 else rng.uniform(-1, 1) * min(9, 0.6 * ahead)
        place = np.array([aside, self._ground - sides[1] / 2, ahead])
        pose = self._drive(place, heading, speed, rng.normal() * log_uniform(rng, 0.005, 0.25))
        towards = -place @ pose.rotation[self._frames // 2]
        areas = np.abs(towards) / sides
        face = rng.choice(3, size=count, p=areas / areas.sum())
        points = rng.uniform(-1, 1, (count, 3))
        points[np.arange(count), face] = np.sign(towards)[face] * rng.uniform(0.75, 1, count)
        return self._see(pose.move(points * sides / 2))

    def _drive(self, place: Values, heading: float, speed: float, turning: float) -> Pose:
        """It passes that place at the middle frame, and rocks on its springs."""
        rng, frames = self._rng, self._frames
        time = (np.arange(frames) - frames // 2) / frames * self._seconds
        bend = power_law_noise(rng, frames, 3)
        yaw = heading + turning * (time + 0.15 * bend[:, 0])
        pace = speed * (1 + bend[:, 1] * log_uniform(rng, 0.005, 0.15)) * self._seconds / frames
        way = np.cumsum(pace[:, None] * np.column_stack([np.sin(yaw), 0 * yaw, np.cos(yaw)]), axis=0)
        rocking = power_law_noise(rng, frames, rng.uniform(0.7, 2)) * log_uniform(rng, 3e-4, 6e-3) * (1, 0.3, 1)
        way[:, 1] += power_law_noise(rng, frames, 1.5)[:, 0] * log_uniform(rng, 0.001, 0.02)
        return Pose(rotations(yaw[:, None] * (0, 1, 0)) @ rotations(rocking), place + way - way[frames // 2])

    def _see(self, points: Values) -> Values:
        seen = ((points - self._car.shift[:, None]) @ self._car.rotation).transpose(1, 0, 2)
        pixels = self._focal * seen[..., :2] / np.maximum(seen[..., 2:], 0.1)
        inside = (np.abs(pixels) < self._size / 2).all(axis=2) & (seen[..., 2] > 2)
        return np.where(inside[..., None], pixels + self._size / 2, np.nan)
