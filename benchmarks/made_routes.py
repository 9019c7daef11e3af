"""Seeded scenes with known routes. The constants of `cluster` are chosen on these."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

import trajkit as tk

PLACES = 200


def centre_line(rng: np.random.Generator, start: np.ndarray, end: np.ndarray, sharp: bool) -> np.ndarray:
    """From one gate through the middle to another, in a curve or round a corner. Some stop short, or turn back."""
    middle = rng.normal(0, 25, 2)
    if (start == end).all():
        end, middle, sharp = end + end[::-1] * (-0.4, 0.4), middle - start, False
    share = np.linspace(0, 1 if rng.random() < 0.85 else rng.uniform(0.6, 0.75), PLACES)
    if sharp:
        legs = np.column_stack([np.interp(share, [0, 0.5, 1], axis) for axis in zip(start, middle, end, strict=True)])
        return gaussian_filter1d(legs, 2, axis=0, mode="nearest")
    return np.outer((1 - share) ** 2, start) + np.outer(2 * share * (1 - share), middle) + np.outer(share**2, end)


def drive(rng: np.random.Generator, line: np.ndarray, offset: float, style: dict) -> np.ndarray:
    heading = np.gradient(line, axis=0)
    across = heading[:, ::-1] * (1, -1) / np.linalg.norm(heading, axis=1, keepdims=True)
    wander = gaussian_filter1d(rng.normal(size=3 * PLACES), 40)[PLACES:-PLACES] / 0.084
    habit = rng.uniform(-1.73, 1.73) if style["even"] else rng.standard_t(8) * 0.87
    sideways = offset + style["spread"] * (np.sqrt(1 - style["wander"]) * habit + np.sqrt(style["wander"]) * wander)
    path = line + across * (sideways * np.geomspace(1, style["perspective"], PLACES))[:, None]
    first, last = np.minimum(rng.exponential(style["ragged"], 2), 0.3) * PLACES
    last = rng.uniform(0.1, 0.4) * PLACES if rng.random() < style["lost"] else last
    count = max(4, int(style["fixes"] * rng.lognormal(0, 0.3)))
    places = np.sort([first, PLACES - 1 - last, *rng.uniform(first, PLACES - 1 - last, count)])
    points = np.column_stack([np.interp(places, np.arange(PLACES), axis) for axis in path.T])
    return points + rng.normal(0, style["noise"], points.shape)


def junction(seed: int) -> tuple[tk.Trajectories, np.ndarray]:
    """1 to 12 roads across 400 units, with up to three lanes each. Odd tracks have the class -1.

    Scenes differ in traffic, in how far lanes lie apart (3 to 10 standard deviations), in jitter, and in how
    ragged the ends of tracks are.
    """
    rng = np.random.default_rng(seed)
    angles = (np.arange(5) + rng.uniform(0, 0.5, 5)) * 2 * np.pi / 5
    gates = 200 * np.column_stack([np.cos(angles), np.sin(angles)])
    pairs = rng.permutation(np.argwhere(np.ones((5, 5))))[: rng.integers(1, 13)]
    style = {
        "spread": rng.uniform(1, 4),
        "sharp": rng.random() < 0.3,
        "even": rng.random() < 0.3,
        "wander": rng.uniform(0.1, 0.7),
        "perspective": rng.uniform(0.5, 1),
        "ragged": rng.choice([0.003, 0.015, 0.04]),
        "lost": rng.choice([0, 0, 0.08]),
        "fixes": rng.choice([12, 30, 80]),
        "noise": rng.choice([0.1, 0.5, 1.5]),
    }
    traffic, most_lanes = rng.choice([6, 15, 40, 90]), rng.integers(1, 4)
    apart = style["spread"] * np.exp(rng.uniform(np.log(3), np.log(10)))
    tracks, classes = [], []
    for pair in pairs:
        line = centre_line(rng, *gates[pair], style["sharp"])
        for lane in range(rng.integers(1, most_lanes + 1)):
            count = max(3, int(traffic * rng.lognormal(0, 0.6)))
            tracks += [drive(rng, line, apart * (lane + 0.5), style) for _ in range(count)]
            classes += [max(classes, default=-1) + 1] * count
    for _ in range(int(len(tracks) * rng.choice([0, 0.02, 0.08]))):
        tracks.append(rng.uniform(-200, 200, (rng.integers(2, 6), 2)))
        classes.append(-1)
    return tk.Trajectories(tracks), np.array(classes)


def handwriting(seed: int) -> tuple[tk.Trajectories, np.ndarray]:
    """4 to 24 letters, all written in one box. Half of them are another letter with one or two strokes changed."""
    rng = np.random.default_rng(seed)
    shapes = []
    for _ in range(rng.integers(4, 25)):
        if shapes and rng.random() < 0.5:
            shape = shapes[rng.integers(len(shapes))].copy()
            moved = rng.choice(len(shape), rng.integers(1, 3), replace=False)
            angles = rng.uniform(0, 2 * np.pi, len(moved))
            shape[moved] += rng.uniform(40, 80, (len(moved), 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
        else:
            shape = rng.uniform(-50, 50, (rng.integers(3, 8), 2))
        shapes.append(shape)
    each, unsteadiness, centred = rng.choice([8, 25, 100]), rng.uniform(2, 6), rng.random() < 0.5
    letters, classes = [], []
    for label, shape in enumerate(shapes):
        for _ in range(max(4, int(each * rng.lognormal(0, 0.25)))):
            distortion = rng.lognormal(0, 0.1) * (np.eye(2) + rng.normal(0, 0.015 * unsteadiness, (2, 2)))
            knots = (shape + rng.standard_t(6, shape.shape) * 0.8 * unsteadiness) @ distortion
            times = np.linspace(rng.normal(0, 0.08), len(shape) - 1 + rng.normal(0, 0.08), 60)
            points = CubicSpline(np.arange(len(shape)), knots, bc_type="natural")(times)
            letters.append(points - (points.mean(axis=0) if centred else points[0]))
            classes.append(label)
    return tk.Trajectories(letters), np.array(classes)
