"""What the scene network learns from one labelled scene."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trajkit import _core
from trajkit._common.types import Indices
from trajkit.motion.tracks import Scene, as_rows
from trajkit.motion.training.scene_network import Outputs, SceneNetwork

# Beside the representatives, the last round takes this many tracks, which stand for all others.
_OTHER_TRACKS = 96
# How often the count is given, and how often a body is left without a piece, as when a sample misses it.
_COUNT_GIVEN, _BODY_MISSED = 0.4, 0.04
# How often a scene with at least so many outliers is shown as those alone, so that noise does not pass for a motion.
_NOISE_ALONE, _MIN_NOISE = 0.03, 20


def scene_losses(network: SceneNetwork, rng: np.random.Generator, given: Scene) -> dict[str, Tensor]:
    """Cross-entropies, on the pieces and fits that the network's own outputs lead to."""
    tracks, labels = given
    if rng.random() < _NOISE_ALONE and (labels < 0).sum() >= _MIN_NOISE:
        tracks, labels = tracks[labels < 0], labels[labels < 0]
    scene = _core.TrainingScene(as_rows(np.asarray(tracks, dtype=np.float64)), int(rng.integers(2**32)))
    labels = labels[scene.tracks()]
    stem, outlier_logits = network.begin(scene)
    found = {"outliers": functional.binary_cross_entropy_with_logits(outlier_logits, network.tensor(labels < 0))}

    motions, logits = np.unique(labels[labels >= 0]), outlier_logits.numpy(force=True)
    if len(motions) > 1 and rng.random() < _BODY_MISSED:
        missed = min(rng.choice(motions, 2, replace=False), key=lambda motion: (labels == motion).sum())
        motions, logits = motions[motions != missed], np.where(labels == missed, np.float32(10), logits)
    pieces = scene.cut(logits)
    of_pieces = np.array([np.bincount(labels[piece] + 1).argmax() - 1 for piece in pieces])

    others = rng.permutation(np.flatnonzero(scene.represented() < 0))
    stands_for = np.ones(len(labels))
    stands_for[others[:_OTHER_TRACKS]], stands_for[others[_OTHER_TRACKS:]] = max(len(others) / _OTHER_TRACKS, 1), 0
    count = len(motions) if len(motions) and rng.random() < _COUNT_GIVEN else None
    *earlier, last = network(scene, stem, np.flatnonzero(stands_for), count)

    def moves_with(others: Indices) -> Tensor:
        return network.tensor((of_pieces[:, None] == others) & (others >= 0))

    # A mistake about large pieces costs more tracks, but one about a small piece still spoils the count.
    weights = network.tensor(np.sqrt([len(piece) for piece in pieces]))
    weights, same = torch.outer(weights, weights) / weights.sum() ** 2, moves_with(of_pieces)
    edges = [
        functional.binary_cross_entropy_with_logits(each.edges, same, weights, reduction="sum")
        for each in (*earlier, last)
    ]
    found["edges"] = edges[-1] + torch.stack(edges[:-1]).mean() / 2
    found["memberships"] = functional.binary_cross_entropy_with_logits(
        torch.stack([each.memberships for each in earlier]),
        moves_with(labels[earlier[0].tracks]).expand(len(earlier), -1, -1),
    )
    shares = network.tensor(stands_for[last.tracks] / len(labels))
    found["labels"] = _label_losses(last, moves_with(labels[last.tracks])) @ shares
    return found


def _label_losses(last: Outputs, right: Tensor) -> Tensor:
    """For each track, -log of the probability of its motion's slots together, or of no slot if it has none."""
    logits = functional.pad(last.memberships, (0, 0, 0, 1))
    right = torch.cat([right, 1 - right.amax(dim=0, keepdim=True)])
    return logits.logsumexp(dim=0) - (logits + (right - 1) * 1e4).logsumexp(dim=0)
