"""Matches between two photographs, as a detector such as SIFT gives them."""

import numpy as np

from trajkit._common.types import Values
from trajkit.motion.synthetic import flaws, world
from trajkit.motion.synthetic.paths import direction, draw, log_uniform, turn_about
from trajkit.motion.tracks import Scene

_COUNTS = {1: 0.22, 2: 0.3, 3: 0.25, 4: 0.15, 5: 0.08}
_MAX_MISMATCHED = 0.78


def image_pair(rng: np.random.Generator) -> Scene:
    """Things are put elsewhere and turned between the two, and most matches may be wrong."""
    count, camera = draw(rng, _COUNTS), world.make_camera(rng, 2, rng.choice(["handheld", "still"]), pinhole=True)
    with_background, bodies = rng.random() < 0.35, list[world.Body]()
    sizes = 12 + log_uniform(rng, 15, 200) * np.exp(rng.normal(size=count) * 0.5)
    groups = []
    for label, size in enumerate(sizes.astype(int)):
        if label == 0 and with_background:
            groups.append(camera.project(world.background(rng, camera, 2 * size), None))
            continue
        body = world.make_body(rng, camera, "general", bodies)
        turn = direction(rng, (0.6, 1, 0.8)) * log_uniform(rng, 0.05, 0.7)
        shift = direction(rng, (1, 0.5, 0.6)) * log_uniform(rng, 0.04, 0.6)
        # The second picture is the one in which nothing has moved.
        pose = turn_about(body.centre, np.outer([1, 0], turn), np.outer([1, 0], shift))
        bodies.append(body._replace(pose=pose, radius=min(body.radius, 0.2)))
        tracks = camera.project(world.surface(rng, bodies[-1], 2 * size), pose)
        texture = flaws.field(rng, tracks, 4).sum(axis=1) + rng.normal(size=2 * size) * log_uniform(rng, 0.2, 5)
        groups.append(tracks[np.argsort(texture)[:size]])
    labels = np.repeat(np.arange(count), [len(group) for group in groups])
    tracks = flaws.through_lens(rng, world.WIDTH * (0.5 + np.concatenate(groups)))[:, :: rng.choice([1, -1])]
    spread = log_uniform(rng, 0.1, 0.7) * np.exp(rng.normal(size=(len(tracks), 1, 1)) * rng.uniform(0.3, 0.7))
    tracks = tracks + spread * rng.normal(size=tracks.shape)
    share = rng.uniform(0, _MAX_MISMATCHED) * (rng.random() < 0.9)
    wrong = _mismatches(rng, tracks, round(len(tracks) * share / (1 - share)))
    tracks, labels = np.concatenate([tracks, wrong]), np.append(labels, np.full(len(wrong), -1))
    # A detector gives some points twice, with two orientations.
    rows = np.append(np.arange(len(tracks)), rng.choice(len(tracks), int(len(tracks) * rng.uniform(0, 0.12))))
    rows = rng.permutation(rows)
    return Scene(tracks[rows], labels[rows])


def _mismatches(rng: np.random.Generator, tracks: Values, count: int) -> Values:
    """Each end lies on a thing or anywhere. Some points attract several wrong matches."""
    near = np.stack([rng.choice(tracks[:, side], count) for side in (0, 1)], axis=1)
    near += rng.normal(size=near.shape) * log_uniform(rng, 3, 25)
    anywhere = world.WIDTH * (0.5 + rng.uniform(-0.5, 0.5, near.shape) * (1, 0.75))
    wrong = np.where(rng.random((count, 2, 1)) < rng.uniform(0.1, 0.9), near, anywhere)
    shares = rng.random(count) < rng.uniform(0, 0.3)
    side = rng.integers(2)
    wrong[shares, side] = wrong[rng.integers(1 + count // 5, size=shares.sum()) % max(count, 1), side]
    return wrong
