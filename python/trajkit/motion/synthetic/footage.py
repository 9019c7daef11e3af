"""Scenes with the flaws of real footage, on which the scene network is trained."""

from collections.abc import Sequence

import numpy as np

from trajkit._common.types import Values
from trajkit.motion.synthetic import flaws
from trajkit.motion.synthetic.pairs import image_pair
from trajkit.motion.synthetic.paths import draw, log_uniform
from trajkit.motion.synthetic.street import street
from trajkit.motion.synthetic.studio import studio
from trajkit.motion.synthetic.walk import walk
from trajkit.motion.tracks import Scene

# How often each is drawn.
_SETTINGS = {"studio": 0.5, "street": 0.22, "walk": 0.13, "crowd": 0.04, "pair": 0.11}
_COUNTS = {1: 0.15, 2: 0.31, 3: 0.28, 4: 0.11, 5: 0.07, 6: 0.04, 7: 0.02, 8: 0.02}
_GAPS = {"whole": 0.44, "lives": 0.23, "runs": 0.11, "ends": 0.05, "mixed": 0.1, "scattered": 0.07}
_OUTDOOR_GAPS = {"whole": 0.05, "lives": 0.9, "mixed": 0.05}
_BENDING = {"crowd": 0.6, "walk": 0.4}
_MIN_TRACKS = 7


def rough_scene(seed: int | Sequence[int], setting: str | None = None) -> Scene:
    """Bodies bend and hide each other, the lens distorts, and tracks drift, hop, end and drift off.

    The `setting` is "studio", "street", "walk", "crowd", or "pair" for two photographs. None draws one.
    """
    rng = np.random.default_rng(seed)
    setting = setting or draw(rng, _SETTINGS)
    if setting == "pair":
        return image_pair(rng)
    outdoors, on_street, groups = {"street": street, "walk": walk}.get(setting), setting == "street", list[Values]()
    while not groups:
        count = int(rng.integers(2, 13)) if setting == "crowd" else draw(rng, _COUNTS)
        gaps = draw(rng, _OUTDOOR_GAPS if outdoors else _GAPS)
        usual = (8, 22) if on_street else (20, 120) if gaps == "lives" and not outdoors else (15, 45)
        frames = round(log_uniform(rng, *(usual if rng.random() < 0.6 else (5, 60 if outdoors else 120))))
        whole = outdoors(rng, count, frames) if outdoors else studio(rng, count, frames, crowd=setting == "crowd")
        groups = _keep_seen(rng, whole, gaps, on_street)
    noise = log_uniform(rng, 0.012, 0.15) if on_street else log_uniform(rng, 0.005, 0.08)
    noise *= log_uniform(rng, 0.15, 30) if rng.random() < 0.25 else 1
    rough = rng.random() < 0.8
    # Some things have better texture than others. It is more often the bodies that are tracked worse.
    factors = np.exp(np.abs(rng.normal(size=len(groups))) * 0.7)
    factors[0] = factors[0] ** 0.4 if rng.random() < 0.6 else log_uniform(rng, 1, 8)
    unevenness, levels = rng.uniform(0, 0.9), []
    for label, group in enumerate(groups):
        levels.append(factors[label] * np.exp(unevenness * flaws.field(rng, group, 4).sum(axis=1).clip(-2, 2)))
        for _ in range(3 * (label > 0 and rng.random() < _BENDING.get(setting, 0.15))):
            group += flaws.sway(rng, group, log_uniform(rng, 0.2, 6), log_uniform(rng, 0.5, 1.5))
        drift = rough * np.minimum(noise * levels[-1], 0.12) * log_uniform(rng, 0.15, 1.2)
        group += flaws.shared_error(rng, group) * drift[:, None, None]
        # Tracks on one patch of texture, a reflection or a tree go wrong together.
        for _ in range(rough * rng.integers(6 if label == 0 else 3)):
            reach = log_uniform(rng, 0.1, 0.8)
            group += flaws.sway(rng, group, log_uniform(rng, 0.03, 0.6 / reach), reach)
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    tracks = flaws.through_lens(rng, np.concatenate(groups))
    if not np.isnan(tracks).any() and rng.random() < 0.3:
        tracks = flaws.rolling_shutter(rng, tracks)
    tracks += flaws.tracking_error(rng, tracks, noise * np.concatenate(levels))
    if rng.random() < 0.35:
        added = flaws.outlier_tracks(rng, tracks, int(len(tracks) * log_uniform(rng, 0.01, 0.5)), max(0.25, 8 * noise))
        tracks, labels = np.concatenate([tracks, added]), np.concatenate([labels, np.full(len(added), -1)])
    if rng.random() < 0.05:
        # Converting the frame rate shows frames again, which only the codec changes.
        when = np.arange(frames).repeat(rng.integers(2, 4))[rng.integers(2) :][: max(frames, 12)]
        seen = np.isfinite(tracks[:, when, 0]).sum(axis=1) >= 3
        if seen.mean() > 0.9:
            tracks, labels = rng.normal(tracks[seen][:, when], noise * rng.choice([0, 0.3])), labels[seen]
    if rng.random() < 0.03 and not np.isnan(tracks).any():
        tracks = tracks[:, [0, -1]]
    order = rng.permutation(len(tracks))
    return Scene((tracks.round() if rng.random() < 0.02 else tracks)[order], labels[order])


def _keep_seen(rng: np.random.Generator, groups: list[Values], kind: str, on_street: bool) -> list[Values]:
    """Hides points, and drops the tracks and then the groups of which too little is left."""
    frames = groups[0].shape[1]
    least = frames if kind == "whole" else min(frames, 5) if on_street else 3
    life = frames * log_uniform(rng, 0.25 if on_street else 0.07, 4)
    share, solid = rng.uniform(0.1, 0.7), rng.random() < 0.8
    kept = []
    for label, group in enumerate(groups):
        unseen = np.isnan(group[..., 0])
        for body in groups[1:] if solid and label == 0 else []:
            unseen |= flaws.cover(rng, group, body)
        if kind == "lives":
            unseen |= flaws.lifetimes(rng, len(group), frames, life)
            unseen |= np.cumsum(np.diff(~unseen * 1, prepend=0) > 0, axis=1) > 1
        elif kind == "runs":
            unseen |= flaws.hidden_runs(rng, len(group), frames, share)
        elif kind == "ends":
            early = np.arange(frames) < share * 0.65 * frames
            unseen |= np.where(rng.random((len(group), 1)) < 0.5, early, early[::-1])
        elif kind == "mixed":
            unseen |= flaws.unseen(rng, len(group), frames, share)
        elif kind == "scattered":
            unseen |= rng.random(unseen.shape) < 0.3 + 0.7 * share
        kept.append(np.where(unseen[..., None], np.nan, group)[(~unseen).sum(axis=1) >= least])
    return [group for group in kept if len(group) >= _MIN_TRACKS]
