"""Random paths and turns, as hands and vehicles make them."""

from __future__ import annotations

import math
from typing import NamedTuple, TypeVar

import numpy as np

from trajkit._common.types import Values

T = TypeVar("T")


class Pose(NamedTuple):
    """A rigid motion. It moves nothing at the middle frame."""

    rotation: Values  # (F, 3, 3)
    shift: Values  # (F, 3)

    def move(self, points: Values) -> Values:
        """From (P, 3) to (F, P, 3)."""
        return points @ self.rotation.transpose(0, 2, 1) + self.shift[:, None]

    def then(self, outer: Pose) -> Pose:
        return Pose(outer.rotation @ self.rotation, (outer.rotation @ self.shift[..., None])[..., 0] + outer.shift)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * math.exp(rng.random() * math.log(high / low))


def draw(rng: np.random.Generator, chances: dict[T, float]) -> T:
    return list(chances)[np.searchsorted(np.cumsum(list(chances.values()))[:-1], rng.random())]


def direction(rng: np.random.Generator, weights: tuple[float, float, float] = (1, 1, 1)) -> Values:
    vector = rng.normal(size=3) * weights
    return vector / math.sqrt(vector @ vector)


def power_law_noise(rng: np.random.Generator, frames: int, slope: float) -> Values:
    """(F, 3) noise whose amplitude falls as frequency ** -slope, with a spread of about 1."""
    # Cut from a longer period, so that it does not come back to where it began.
    period = 4 * frames
    frequencies = np.arange(period // 2 + 1)[:, None] / 4
    amplitudes = (frequencies**2 + log_uniform(rng, 0.25, 1.2) ** 2) ** (-slope / 2)
    spectrum = rng.normal(size=(len(frequencies), 6)).view(np.complex128) * amplitudes
    values = np.fft.irfft(spectrum, period, axis=0)[:frames]
    values -= values[frames // 2]
    return values / math.sqrt(np.vdot(values, values) / values.size)


def path(rng: np.random.Generator, frames: int, heading: Values, unsteadiness: float) -> Values:
    """(F, 3): about `heading` from end to end, at an uneven pace and with a sway to all sides."""
    time = (np.arange(frames) - frames // 2) / frames
    pace = time + power_law_noise(rng, frames, rng.uniform(2, 3.5))[:, 0] * unsteadiness * log_uniform(rng, 0.3, 2)
    sway = power_law_noise(rng, frames, rng.uniform(1.4, 3)) * unsteadiness * log_uniform(rng, 0.1, 1)
    return np.asarray(pace[:, None] * heading + sway * math.sqrt(heading @ heading))


def rotations(vectors: Values) -> Values:
    """From (F, 3) axes times angles to (F, 3, 3), by Rodrigues' formula."""
    cross = np.zeros((len(vectors), 3, 3))
    cross[:, (2, 0, 1), (1, 2, 0)] = vectors
    cross -= cross.transpose(0, 2, 1)
    angle = np.sqrt((vectors**2).sum(axis=1))[:, None, None] + 1e-12
    return np.asarray(np.eye(3) + np.sin(angle) / angle * cross + (1 - np.cos(angle)) / angle**2 * (cross @ cross))


def turn_about(centre: Values, turns: Values, shift: Values) -> Pose:
    rotation = rotations(turns)
    return Pose(rotation, centre - rotation @ centre + shift)
