"""The scene network in the core, against the one that is trained in PyTorch."""

import numpy as np
import pytest
import torch

import trajkit as tk
from trajkit import _core
from trajkit._common.execution import execution
from trajkit.motion.model import core_model
from trajkit.motion.synthetic.footage import rough_scene
from trajkit.motion.tracks import as_rows
from trajkit.motion.training.loop import load
from trajkit.motion.training.scene_losses import _label_losses
from trajkit.motion.training.scene_network import Outputs, SceneNetwork


@pytest.fixture(scope="module")
def network():
    network = SceneNetwork().requires_grad_(False)
    load(network, "scene.", tk.motion.Model()._native.tensors())
    return network


def cut_scene(network, seed):
    scene = _core.TrainingScene(as_rows(rough_scene([93, seed]).tracks), seed)
    stem, outlier_logits = network.begin(scene)
    scene.cut(outlier_logits.numpy())
    return scene, stem


@pytest.mark.parametrize("backend", ["native", "libtorch"])
@pytest.mark.parametrize("count", [None, 2])
def test_the_core_gives_the_logits_of_pytorch(network, backend, count):
    differences = []
    for seed in range(60):
        scene, stem = cut_scene(network, seed)
        expected = network(scene, stem, np.arange(len(stem)), count)[-1]
        with execution(1) as settings:
            edges, tracks = scene.infer(core_model(None, backend), count, settings)
        tested = np.isfinite(tracks[:, 0])
        apart = [edges - expected.edges.numpy(), (tracks - expected.memberships.numpy().T)[tested]]
        differences.append([np.abs(each).max() for each in apart])
    # Rounding may tip the weight of a track in a fit, in about one scene of a hundred.
    assert (np.max(differences, axis=1) > 1e-3).sum() <= 4


def test_every_input_is_filled_and_varies(network):
    kinds = []
    for seed in range(40):
        scene, stem = cut_scene(network, seed)
        slots, memberships = scene.inputs(np.arange(len(stem)), seed % 3 or None)
        kinds.append([scene.track_inputs(), slots, memberships])
    for inputs in map(np.concatenate, zip(*kinds, strict=True)):
        assert np.abs(inputs).max() < 100
        assert inputs.std(axis=0).min() > 0.005


def test_a_label_costs_the_log_probability_of_its_slots_together_or_of_none():
    odds = torch.tensor([[2.0, 1.0], [3.0, 0.5], [4.0, 2.5]])
    right = torch.tensor([[1.0, 0.0], [1.0, 0.0], [0.0, 0.0]])
    found = _label_losses(Outputs(np.arange(2), torch.zeros(3, 3), odds.log()), right)
    np.testing.assert_allclose(found, -np.log([5 / 10, 1 / 5]), rtol=1e-5)
