"""Puts a scene together."""

from collections.abc import Sequence

import numpy as np

from trajkit._common.memory import require_room
from trajkit._common.scalars import as_count, as_rng, as_size, check_choice
from trajkit._common.types import Values
from trajkit.motion.synthetic import flaws, world
from trajkit.motion.synthetic.paths import Pose, draw, log_uniform
from trajkit.motion.tracks import Scene

# How often each is drawn when the caller leaves it open.
_CAMERAS = {"pinhole": 0.8, "affine": 0.2}
_MOVEMENTS = {"handheld": 0.7, "still": 0.12, "driving": 0.18}
_MOTIONS = {"general": 0.45, "planar": 0.25, "translation": 0.18, "articulated": 0.12}
_COUNTS = {1: 0.03, 2: 0.4, 3: 0.35, 4: 0.12, 5: 0.06, 6: 0.04}
# A motion has rank 4, so fewer tracks than this would fit any.
_MIN_TRACKS = 5
# Wider noise could drift past the limit on pixels.
_MAX_NOISE = 1e6
# What is held for a track in a frame while a scene is made. The paths of the camera count as so many tracks.
_POINT_BYTES, _PATHS = 160, 10


def synthetic_scene(
    seed: int | Sequence[int] | None = None,
    *,
    n_motions: int | None = None,
    n_tracks: int | None = None,
    n_frames: int | None = None,
    camera: str | None = None,
    movement: str | None = None,
    motion: str | None = None,
    noise: float | None = None,
    gaps: float = 0,
    outliers: float = 0,
) -> Scene:
    """A synthetic scene, in an image 640 pixels wide. Whatever is None is drawn at random.

    Args:
        seed: The same seed and arguments give the same scene.
        n_motions: 1 to 6 if drawn. Most scenes have a background, which is motion 0. Sizes are very unequal.
        n_tracks: 100 to 500 if drawn, outliers included.
        n_frames: 5 to 120 if drawn.
        camera: "pinhole" or "affine".
        movement: Of the camera: "still", "handheld" or "driving" (forward).
        motion: Of the bodies: "general", "planar", "translation" or "articulated". Drawn for each body.
        noise: The tracker's jitter in pixels, which also scales its drift. 0.02 to 0.3 if drawn.
        gaps: About this share of the entries is NaN.
        outliers: This share of the tracks slips off its point, and has label -1.

    >>> tracks, labels = synthetic_scene(1, n_motions=3, n_tracks=200, n_frames=30)
    >>> tracks.shape, np.unique(labels).tolist()
    ((200, 30, 2), [0, 1, 2])
    """
    rng = as_rng(seed)
    motions = _count("n_motions", n_motions, 1) or draw(rng, _COUNTS)
    frames = _count("n_frames", n_frames, 2) or _draw_frames(rng)
    gaps, outliers = as_size("gaps", gaps, 1), as_size("outliers", outliers, 1)
    noise = None if noise is None else as_size("noise", noise, _MAX_NOISE)
    least = int(np.ceil(_MIN_TRACKS * motions / (1 - outliers)))
    count = _count("n_tracks", n_tracks, least) or max(round(log_uniform(rng, 100, 500)), least)
    for name, value, known in (
        ("camera", camera, _CAMERAS),
        ("movement", movement, _MOVEMENTS),
        ("motion", motion, _MOTIONS),
    ):
        if value is not None:
            check_choice(name, value, known)
    require_room(_POINT_BYTES * (count + _PATHS) * frames, "the scene", "ask for fewer tracks or frames")

    view = world.make_camera(
        rng, frames, movement or draw(rng, _MOVEMENTS), (camera or draw(rng, _CAMERAS)) == "pinhole"
    )
    with_background = view.movement == "driving" or rng.random() < 0.75
    weights = np.exp(rng.normal(size=motions) * 0.6)
    weights[0] *= log_uniform(rng, 1, 12) if with_background else 1
    outlier_count = int(count * outliers)
    sizes = _MIN_TRACKS + rng.multinomial(count - outlier_count - _MIN_TRACKS * motions, weights / weights.sum())
    extra = rng.multinomial(outlier_count, weights / weights.sum())

    bodies: list[world.Body] = []
    groups = []
    for label, size in enumerate(sizes + extra):
        if label == 0 and with_background:
            groups.append(_in_view(view, world.background(rng, view, 2 * size), None, size))
        else:
            bodies.append(world.make_body(rng, view, motion or draw(rng, _MOTIONS), bodies))
            groups.append(_in_view(view, world.surface(rng, bodies[-1], 2 * size), bodies[-1].pose, size))
    tracks = (np.concatenate(groups) + np.array([0.5, view.height / 2])) * world.WIDTH
    labels = np.concatenate([np.repeat([label, -1], pair) for label, pair in enumerate(zip(sizes, extra, strict=True))])

    tracks = flaws.add_noise(rng, tracks, log_uniform(rng, 0.02, 0.3) if noise is None else noise)
    order = rng.permutation(count)
    if outlier_count:
        tracks[labels < 0] = flaws.drift_off(rng, tracks[labels < 0])
    if gaps:
        tracks[flaws.unseen(rng, count, frames, gaps)] = np.nan
    return Scene(tracks[order], labels[order])


def _count(name: str, value: int | None, least: int) -> int | None:
    return None if value is None else as_count(name, value, least)


def _draw_frames(rng: np.random.Generator) -> int:
    """Most clips are about a second long."""
    return round(log_uniform(rng, 5, 120) if rng.random() < 0.4 else log_uniform(rng, 15, 45))


def _in_view(view: world.Camera, points: Values, pose: Pose | None, count: int) -> Values:
    """The tracks of `count` of the points. Those that stay in the image come first."""
    tracks = view.project(points, pose)
    across, up = (np.abs(tracks[..., axis]).max(axis=1) for axis in (0, 1))
    beyond = np.maximum(np.maximum(across / 0.5, up / (view.height / 2)), 1)
    return tracks[np.argsort(beyond, kind="stable")[:count]]
