"""The network that sees the whole scene. cpp/src/motion/network/scene_network.cpp holds the same forward pass.

Shapes count S slots and N tracks. The geometry comes from the core, and no gradient goes through it.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from trajkit import _core
from trajkit._common.types import Indices

_TRACK_INPUTS, _SLOT_INPUTS, _MEMBERSHIP_INPUTS = 32, 24, 15
_STATE, _HIDDEN, _ROUNDS = 32, 64, 3


class Outputs(NamedTuple):
    """Of one round. All but `tracks` are logits."""

    tracks: Indices  # (N,) in the sample
    edges: Tensor  # (S, S): that two pieces have one motion
    memberships: Tensor  # (S, N): that a track moves with a slot. In the last round, against all others and none


def _normalised(states: Tensor) -> Tensor:
    return states * (states.square().mean(dim=-1, keepdim=True) + 1e-4).rsqrt()


class _Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.evidence, self.slot = nn.Linear(_MEMBERSHIP_INPUTS, _STATE), nn.Linear(_SLOT_INPUTS, _STATE)
        self.hidden, self.update = nn.Linear(4 * _STATE, _HIDDEN), nn.Linear(_HIDDEN, _STATE)
        self.row, self.column = (nn.Linear(2 * _STATE, _HIDDEN) for _ in range(2))
        self.pooled, self.mix, self.back, self.best = (nn.Linear(_STATE, _STATE) for _ in range(4))
        self.attention, self.edge, self.track = (nn.Linear(_STATE, 1) for _ in range(3))

    def attend(self, edges: Tensor) -> Tensor:
        """An edge sees its reverse, and the edges that it would be with either end moved to similar slots."""
        states = _normalised(edges)
        attention = self.attention(states)[..., 0].softmax(dim=1)
        from_similar = (attention @ states.flatten(1)).view_as(states)
        to_similar = torch.bmm(attention.expand(len(states), -1, -1), states)
        seen = torch.cat([states, states.transpose(0, 1), from_similar, to_similar], dim=2)
        summary = torch.cat([states.diagonal().T, states.mean(dim=1)], dim=1)
        hidden = self.hidden(seen) + self.row(summary)[:, None] + self.column(summary)
        return edges + torch.as_tensor(self.update(hidden.relu_()))

    def track_logits(self, evidence: Tensor, states: Tensor, nearest: Tensor) -> Tensor:
        """Each track sees its best evidence, and the edge to its nearest piece, which is one-hot in (N, S)."""
        hidden = torch.baddbmm(self.mix(evidence), nearest.expand(len(states), -1, -1), self.back(states))
        hidden = hidden.add_(self.best(evidence.amax(dim=0))).relu_()
        return torch.as_tensor(self.track(hidden)[..., 0])


class SceneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.ModuleList([nn.Linear(_TRACK_INPUTS, _STATE), nn.Linear(_STATE, _STATE)])
        self.outlier, self.context = nn.Linear(_STATE, 1), nn.Linear(_STATE, _STATE)
        self.nearest = nn.Linear(_MEMBERSHIP_INPUTS, _STATE)
        self._rounds = [_Round() for _ in range(_ROUNDS)]
        self.rounds = nn.ModuleList(self._rounds)

    def tensor(self, values: NDArray[np.generic]) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.outlier.weight.device)

    def begin(self, scene: _core.TrainingScene) -> tuple[Tensor, Tensor]:
        """The state of each track of the sample, and the logit that it is an outlier."""
        states = self.tensor(scene.track_inputs())
        for layer in self.stem:
            states = layer(states).relu()
        return states, self.outlier(states)[:, 0]

    def forward(
        self, scene: _core.TrainingScene, stem: Tensor, last_tracks: Indices, count: int | None
    ) -> list[Outputs]:
        """For a scene that is cut into pieces. The last round takes `last_tracks`, with all the representatives."""
        represented, (nearest, inputs) = scene.represented(), scene.nearest()
        slots = np.arange(represented.max() + 1)
        context = self.context(stem) + self.nearest(self.tensor(inputs))
        edges, found = stem.new_zeros(len(slots), len(slots), _STATE), list[Outputs]()
        for layers in self._rounds:
            if found:
                scene.refit(found[-1].memberships.numpy(force=True))
            tracks = last_tracks if layers is self._rounds[-1] else np.flatnonzero(represented >= 0)
            slot_inputs, inputs = scene.inputs(tracks, count)
            evidence = layers.evidence(self.tensor(inputs).view(len(slots), len(tracks), -1))
            evidence = (evidence + context[torch.as_tensor(tracks)]).relu_()
            members = represented[tracks] == slots[:, None]
            pooling = self.tensor(members / members.sum(axis=1, keepdims=True)).expand(len(slots), -1, -1)
            edges = edges + layers.pooled(torch.bmm(pooling, evidence))
            edges = edges + layers.slot(self.tensor(slot_inputs)).relu()[:, None]
            edges = layers.attend(edges)
            states = _normalised(edges)
            directed = layers.edge(states)[..., 0]
            logits = layers.track_logits(evidence, states, self.tensor(nearest[tracks, None] == slots))
            found.append(Outputs(tracks, directed + directed.T, logits))
        return found
