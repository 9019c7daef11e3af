"""Cameras, backgrounds and bodies.

Coordinates are the camera's at the middle frame: x right, y down, z ahead. The unit is the width of the view at the
depth where the bodies are, which equals the focal length in image widths.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trajkit._common.types import Values
from trajkit.motion.synthetic.paths import Pose, direction, log_uniform, path, power_law_noise, rotations, turn_about

# Of the image, in pixels.
WIDTH = 640


@dataclass(frozen=True)
class Camera:
    pose: Pose  # from the world to the camera
    movement: str
    pinhole: bool
    focal: float
    height: float  # of the image, in widths
    ground: float  # its distance below the camera

    def lift(self, places: Values, depths: Values) -> Values:
        """The points that are seen at those places of the image, at those depths."""
        return np.column_stack([places * (depths[:, None] / self.focal if self.pinhole else 1), depths])

    def project(self, points: Values, pose: Pose | None) -> Values:
        """(P, F, 2) in image widths from the centre."""
        seen = (pose.then(self.pose) if pose else self.pose).move(points).transpose(1, 0, 2)
        if not self.pinhole:
            return seen[..., :2]
        return self.focal * seen[..., :2] / np.maximum(seen[..., 2:], 0.1 * self.focal)


class Body(NamedTuple):
    centre: Values
    radius: float
    pose: Pose


def make_camera(rng: np.random.Generator, frames: int, movement: str, pinhole: bool) -> Camera:
    focal = log_uniform(rng, 0.55, 1) if movement == "driving" else log_uniform(rng, 0.8, 3)
    turns, shift, pivot = np.zeros((frames, 3)), np.zeros((frames, 3)), np.zeros(3)
    if movement == "handheld":
        unsteadiness = log_uniform(rng, 0.03, 0.4)
        pan = direction(rng, (0.6, 1, 0.1)) * log_uniform(rng, 0.01, 0.4) / focal
        turns += path(rng, frames, pan, unsteadiness)
        turns += (
            power_law_noise(rng, frames, rng.uniform(0.8, 1.8)) * log_uniform(rng, 6e-4, 1e-2) / focal * (1, 1, 0.7)
        )
        if rng.random() < 0.5:
            roll = np.array([0, 0, rng.choice([-1, 1]) * log_uniform(rng, 0.15, 1.1)])
            turns += path(rng, frames, roll, unsteadiness / 2) * (0.2, 0.2, 1)
        if rng.random() < 0.6:
            shift = path(rng, frames, direction(rng) * log_uniform(rng, 0.02, 0.3), unsteadiness)
        if rng.random() < 0.25:
            pivot = np.array([0, 0, focal * rng.uniform(0.7, 1.4)])
    elif movement == "driving":
        shift = path(rng, frames, np.array([0, 0, -focal * log_uniform(rng, 0.1, 1)]), 0.02) * (0.2, 0.1, 1)
        turns += path(rng, frames, np.array([0, rng.normal() * log_uniform(rng, 0.01, 0.3), 0]), 0.05)
        turns += power_law_noise(rng, frames, rng.uniform(1, 2)) * log_uniform(rng, 3e-4, 4e-3) * (1, 0.3, 0.6)
    pose = turn_about(pivot, turns, shift)
    if not pinhole:
        # An affine camera sees a step forward as a change of scale.
        zoom = focal / np.maximum(focal + shift[:, 2], 0.3 * focal)
        pose = Pose(pose.rotation * zoom[:, None, None], pose.shift * zoom[:, None])
    height = rng.uniform(0.3, 0.6) if movement == "driving" else rng.uniform(0.55, 0.8)
    return Camera(pose, movement, pinhole, focal, height, ground=rng.uniform(0.08, 0.2))


def background(rng: np.random.Generator, camera: Camera, count: int) -> Values:
    """Points in a few patches of texture and scattered between them, on a floor, a wall or at any depth."""
    size = np.array([1, camera.height])
    places = rng.uniform(-0.5, 0.5, (count, 2))
    patches = rng.uniform(-0.4, 0.4, (rng.integers(1, 5), 2))
    patch = rng.integers(len(patches), size=count)
    textured = rng.random(count) < rng.random()
    places[textured] = patches[patch[textured]] + places[textured] * rng.uniform(0.15, 0.5, 2)
    places *= size
    if camera.movement == "driving":
        to_floor = camera.ground / np.maximum(places[:, 1], 1e-3)
        to_wall = rng.uniform(0.3, 1.5, len(patches))[patch] / np.maximum(np.abs(places[:, 0]), 1e-3)
        depths = np.minimum(np.minimum(to_floor, to_wall), rng.uniform(3, 12, count))
    else:
        relief = places @ rng.normal(size=2) + rng.random() * (rng.random(len(patches))[patch] + rng.random(count) / 2)
        depths = log_uniform(rng, 1, 2) * np.exp(relief * log_uniform(rng, 0.05, 0.7))
    return camera.lift(places, depths * camera.focal)


def make_body(rng: np.random.Generator, camera: Camera, kind: str, others: list[Body], pace: float = 1) -> Body:
    frames = len(camera.pose.shift)
    driving = camera.movement == "driving"
    radius = log_uniform(rng, 0.05, 0.15) if driving else log_uniform(rng, 0.05, 0.24)
    unsteadiness = log_uniform(rng, 0.005, 0.05) if driving else log_uniform(rng, 0.01, 0.3)
    if kind == "articulated" and others:
        parent = others[rng.integers(len(others))]
        outward = direction(rng, (1, 1, 0.3))
        joint = parent.centre + outward * parent.radius
        angles = path(rng, frames, np.array([log_uniform(rng, 0.1, 0.8), 0, 0]), unsteadiness)[:, :1]
        hinge = turn_about(joint, angles * direction(rng), np.zeros((frames, 3)))
        return Body(joint + outward * radius, radius, hinge.then(parent.pose))

    centre = _free_place(rng, camera, radius, others)
    on_floor = driving or kind == "planar"
    heading = direction(rng, (0.5, 0, 1) if driving else (1, 0, 0.7) if on_floor else (1, 0.7, 0.7))
    travel = log_uniform(rng, 0.1, 1) if driving else log_uniform(rng, 0.02, 0.5)
    spin = direction(rng) * log_uniform(rng, 0.06, 1)
    if kind == "general" and not driving and rng.random() < 0.4:
        travel, spin = travel / 10, direction(rng) * log_uniform(rng, 0.15, 1.2)
    shift, turns = (pace * path(rng, frames, way, unsteadiness) for way in (heading * travel, spin))
    if on_floor:
        tilt = rotations(np.array([[0 if driving else rng.uniform(0, 0.9), 0, 0]]))[0]
        shift, turns = (shift * (1, 0, 1)) @ tilt.T, (turns * (0, 1, 0)) @ tilt.T
    return Body(centre, radius, turn_about(centre, turns * (kind != "translation"), shift))


def _free_place(rng: np.random.Generator, camera: Camera, radius: float, others: list[Body]) -> Values:
    """Of a few places, the one that overlaps other bodies least."""
    tries = 4
    places = rng.uniform(-0.36, 0.36, (tries, 2)) * (1, camera.height)
    spread = 2.2 if camera.movement == "driving" else 1.25
    centres = camera.lift(places, np.full(tries, camera.focal * log_uniform(rng, 0.85, spread)))
    if camera.movement == "driving":
        centres[:, 1] = camera.ground - radius / 2
    room = [np.hypot(*(centres - other.centre)[:, :2].T) - other.radius - radius for other in others]
    return np.asarray(centres[np.argmax(np.min([np.zeros(tries), *room], axis=0))])


def surface(rng: np.random.Generator, body: Body, count: int) -> Values:
    """Points on one to three faces of a box, so that some bodies are flat. Some are long and thin."""
    points = rng.uniform(-1, 1, (count, 3))
    points[np.arange(count), 2 - rng.integers(rng.integers(1, 4), size=count)] = -1
    attitude = rotations(rng.normal(size=(1, 3)) * (0.5, 0.5, 0.7))[0]
    sides = rng.uniform(0.4, 1, 3) * ((2.2, 0.6, 0.6) if rng.random() < 0.25 else 1)
    return np.asarray(body.centre + (points * sides * body.radius) @ attitude.T)
