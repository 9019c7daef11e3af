"""The feature extractor and the subspace estimator. cpp/src/motion/network holds the same forward pass."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

# The weights file fixes all of these.
_INPUTS, _CHANNELS, _POOLS, _HIDDEN, _FEATURES = 9, 32, 8, 96, 64
_ESTIMATOR, _COSINES, _RANK = 192, 32, 4
# Slower than this, in scene units for the whole scene, a track's direction is mostly noise.
_MIN_SPEED = 0.01
_VELOCITY_STEPS = 3
# The second half of a feature is scaled by this. The estimator scales it back, so it can carry the shape of a
# track, which differs within a motion, without disturbing the grouping.
_SECOND_HALF_SCALE = 1 / 32


def run_ends(seen: Tensor) -> tuple[Tensor, Tensor]:
    """The first and the last frame of each run: from (..., F) to two of (..., 1)."""
    first = seen.argmax(dim=-1, keepdim=True)
    return first, first + seen.sum(dim=-1, keepdim=True).long() - 1


def _extrapolate(tracks: Tensor, seen: Tensor) -> Tensor:
    """Beyond its run, a track is extended linearly, at the velocity of the run's nearest steps."""
    first, last = run_ends(seen)
    frame, steps = torch.arange(seen.shape[1], device=seen.device), (last - first).clamp(max=_VELOCITY_STEPS)

    def at(frames: Tensor) -> Tensor:
        return tracks.gather(1, frames[..., None].expand(-1, -1, 2))

    before = (at(first) - at(first + steps)) * (first - frame).clamp(min=0)[..., None]
    after = (at(last) - at(last - steps)) * (frame - last).clamp(min=0)[..., None]
    return at(frame.clamp(first, last)) + (before + after) / steps[..., None]


def describe(tracks: Tensor, seen: Tensor) -> Tensor:
    """The input at each frame: from (N, F, 2) in scene units and (N, F) to (F, N, 27).

    It holds the position; the velocity and its change from the mean, each as a direction and the logarithm of a size;
    and whether the frame is in the run. These 9 come for the frame before, the frame itself and the frame after, or
    are zeros past the ends. That makes the first convolution one product, which trains faster than `Conv1d`.
    """
    positions = _extrapolate(tracks, seen).permute(2, 1, 0).contiguous()
    frames = positions.shape[1]
    steps = positions.diff(dim=1) * frames
    velocity = torch.cat([steps[:, :1], steps], dim=1)
    parts = [positions]
    for part in (velocity, velocity - velocity.mean(dim=1, keepdim=True)):
        size = (part.square().mean(dim=(0, 1)) + _MIN_SPEED**2).sqrt()
        parts += [part / size, (size.log() / 2 + 0.7).expand(1, frames, -1)]
    padded = functional.pad(torch.cat([*parts, seen.T[None]]).float(), (0, 0, 1, 1))
    return torch.cat([padded[:, tap : tap + frames] for tap in range(3)]).permute(1, 2, 0)


def _gate(values: Tensor) -> Tensor:
    """Products let a small network weigh one part of a motion by another."""
    gates, passed = values.chunk(2, dim=1)
    return gates.relu() * passed


def _scale_second_half(features: Tensor, factor: float) -> Tensor:
    first, second = features.chunk(2, dim=1)
    return torch.cat([first, second * factor], dim=1)


def _scene_time(frame: Tensor, frames: int) -> Tensor:
    return (frame.double() + 0.5) / frames


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # The rows are alpha, mu, beta and gamma.
        self.cosines = nn.Parameter(_first_cosines())
        self.convolutions = nn.ModuleList([nn.Linear(3 * _INPUTS, _CHANNELS), nn.Linear(_CHANNELS, _CHANNELS)])
        self.hidden = nn.ModuleList([nn.Linear(_POOLS * _CHANNELS, 2 * _HIDDEN), nn.Linear(_HIDDEN, 2 * _HIDDEN)])
        self.feature = nn.Linear(_HIDDEN, _FEATURES)
        self.estimator = nn.ModuleList([nn.Linear(_FEATURES, _ESTIMATOR), nn.Linear(_ESTIMATOR, _ESTIMATOR)])
        self.coefficients = nn.Linear(_ESTIMATOR, _RANK * 2 * _COSINES)

    def features(self, tracks: Tensor, seen: Tensor) -> Tensor:
        """f: from (N, F, 2) in scene units, of which the run `seen` (N, F) is shown, to (N, 64) unit vectors."""
        values = describe(tracks, seen).flatten(0, 1)
        for layer in self.convolutions:
            values = layer(values).relu_()
        # Means under the first cosines of time keep when something happened, which a maximum would forget.
        frames, order = tracks.shape[1], torch.arange(_POOLS, device=values.device)[:, None]
        time = _scene_time(torch.arange(frames, device=values.device), frames)
        pooling = (torch.cos(math.pi * order.double() * time) * (1 + order / 2) / frames).float()
        pooled = (pooling @ values.view(frames, -1)).view(_POOLS, -1, _CHANNELS).transpose(0, 1).flatten(1)
        first = _gate(self.hidden[0](pooled))
        features = self.feature(first + _gate(self.hidden[1](first)))
        return functional.normalize(_scale_second_half(features, _SECOND_HALF_SCALE), dim=1)

    def bases(self, features: Tensor, times: Tensor, frames: int, *, unit: bool = True) -> Tensor:
        """g: from (N, 64) to (N, 2T, 4), at T times that count the frames of a scene.

        With `unit`, the coefficients of each column have length 1. That leaves B B^+ as it is, so training skips it.
        """
        values = _scale_second_half(features, 1 / _SECOND_HALF_SCALE)
        for layer in self.estimator:
            values = layer(values).relu()
        alpha, mu, beta, gamma = self.cosines.double()[..., None]
        time = _scene_time(times, frames)
        cosines = (torch.exp(-((alpha * (time - mu)) ** 2)) * torch.cos(beta * time + gamma)).float()
        columns = self.coefficients(values).view(-1, _RANK, 2 * _COSINES)
        curves = (functional.normalize(columns, dim=2) if unit else columns).view(-1, _RANK, 2, _COSINES) @ cosines
        return curves.permute(0, 3, 2, 1).flatten(1, 2)


def _first_cosines() -> Tensor:
    """A cosine transform, whose first term is constant, and a few bumps."""
    bumps = 8
    cosines = torch.zeros(4, _COSINES)
    cosines[0, 1:], cosines[1] = 0.3, 0.5
    cosines[2, :-bumps] = math.pi * torch.arange(_COSINES - bumps)
    cosines[0, -bumps:], cosines[1, -bumps:] = 4, torch.linspace(0, 1, bumps)
    return cosines


def fresh_network(seed: int) -> Network:
    """It starts with the two shifts as its first columns, and leaves the global random state alone."""
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.default_generator.manual_seed(seed)
        network = Network()
        weights = dict(network.named_parameters())
        for name, values in weights.items():
            if not name.startswith(("convolutions", "hidden", "estimator")):
                continue
            if name.endswith("weight"):
                nn.init.kaiming_normal_(values)
            else:
                values.mul_(0.1)
        # The gates start open, so that the first layers pass the shape of a track on.
        for layer in ("hidden.0", "hidden.1"):
            weights[f"{layer}.weight"].mul_(0.5)
            weights[f"{layer}.bias"][:_HIDDEN] = 1
        weights["estimator.0.weight"].mul_(4)
        network.coefficients.weight.mul_(0.02)
        start = network.coefficients.bias.zero_().view(_RANK, 2, _COSINES)
        start[0, 0, 0] = start[1, 1, 0] = 30
        start[2, 0, 1] = start[3, 1, 1] = 1
    return network
