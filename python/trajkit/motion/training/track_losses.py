"""The three losses of Lochman, Olsson and Zach."""

import torch
from torch import Tensor
from torch.nn import functional

from trajkit.motion.training.track_batches import CUT_SCENES, Batch
from trajkit.motion.training.track_network import Network, run_ends

# T is this share of the scene's mean squared distance between features. Ward's method ignores the scale of a scene's
# features, and a fixed T, which does not, grouped synthetic scenes worse.
_TEMPERATURE = 0.4
# Cut tracks are far harder to tell apart, so their loss would outweigh that of whole ones.
_CUT_WEIGHT = 0.3
# To save time, the residual takes only this many tracks of a scene that is not cut, and the feature difference only
# every so many of those.
_ESTIMATED, _COMPARED_EVERY = 4, 5
# On the diagonal of the normal equations, for columns of unit length. The core uses the same.
_RIDGE = 1e-5
# A scene that hardly moves counts as moving this much, in squared scene units.
_MIN_MOTION = 1e-3
_SMALL_RESIDUAL = 0.03


def info_nce(features: Tensor, same: Tensor, different: Tensor) -> Tensor:
    """For each scene, the mean of -log(p_ij / (p_ij + p_lk)), with p = exp(-|f_i - f_j|^2 / T).

    `features` is (S, N, D). The others are (S, M): pairs within a scene, each as i * N + j.
    """
    centred = features - features.mean(dim=1, keepdim=True)
    lengths = centred.square().sum(dim=2, keepdim=True)
    distances = (lengths + lengths.mT - 2 * centred @ centred.mT).flatten(1)
    temperature = _TEMPERATURE * (distances.mean(dim=1, keepdim=True) + 1e-3)
    return functional.softplus((distances.gather(1, same) - distances.gather(1, different)) / temperature).mean(dim=1)


def project(tracks: Tensor, bases: Tensor, seen: Tensor) -> Tensor:
    """B B^+ x, with B^+ taken over the seen frames. Shapes are (N, F, 2), (N, 2F, 4) and (N, F)."""
    visible = bases * seen.repeat_interleave(2, dim=1)[..., None]
    gram = visible.mT @ visible
    gram = gram + torch.diag_embed(_RIDGE * gram.diagonal(dim1=1, dim2=2) + 1e-12)
    weights: Tensor = torch.linalg.solve(gram, visible.mT @ tracks.reshape(len(tracks), -1, 1))
    return (bases @ weights).view_as(tracks)


def _without_end_residuals(residuals: Tensor, seen: Tensor) -> Tensor:
    """Completion carries the residual at each end of a run outwards, so beyond the run only the rest is an error."""
    nearest = torch.arange(seen.shape[-1], device=seen.device).clamp(*run_ends(seen))
    return residuals - residuals.gather(1, nearest[..., None].expand_as(residuals)) * (1 - seen[..., None])


def losses(network: Network, batch: Batch, *, with_subspaces: bool) -> dict[str, Tensor]:
    scenes, count, frames, _ = batch.tracks.shape
    features = network.features(batch.tracks.flatten(0, 1), batch.seen.flatten(0, 1)).view(scenes, count, -1)
    contrasts = info_nce(features, batch.same, batch.different)
    found = {"info_nce": (_CUT_WEIGHT * contrasts[:CUT_SCENES].sum() + contrasts[CUT_SCENES:].sum()) / scenes}
    if not with_subspaces:
        return found

    motions = (batch.tracks - batch.tracks.mean(dim=2, keepdim=True)).square().mean(dim=(1, 2, 3))
    tracks, seen, features, motions = (
        torch.cat([part[:CUT_SCENES].flatten(0, 1), part[CUT_SCENES:, :_ESTIMATED].flatten(0, 1)])
        for part in (batch.tracks, batch.seen, features, motions[:, None].expand(-1, count))
    )
    bases = network.bases(features, torch.arange(frames, device=features.device), frames, unit=False)
    fitted = project(tracks, bases, seen)
    # Relative to the scene's motion, so that slow scenes count too. The logarithm damps estimates from a few frames.
    residuals = _without_end_residuals(tracks - fitted, seen).square().mean(dim=(1, 2))
    found["residual"] = torch.log1p(residuals / (_SMALL_RESIDUAL * (motions + _MIN_MOTION))).mean()

    again = fitted[::_COMPARED_EVERY]
    moved = network.features(again, torch.ones_like(again[..., 0])) - features[::_COMPARED_EVERY]
    found["feature_difference"] = moved.square().sum(dim=1).mean()
    return found
