"""The training of the built-in classifiers."""

from pathlib import Path

import numpy as np
import pytest

from trajkit import _core
from trajkit._common.execution import execution
from trajkit.motion.synthetic.footage import rough_scene
from trajkit.motion.tracks import as_rows
from trajkit.motion.training.classifiers import train_classifiers
from trajkit.motion.training.device import torch_threads

SHIPPED = np.fromfile(Path(__file__).parents[2] / "models/classifiers.weights", "<f4")


def samples_of(parameters, seed):
    tracks, labels = rough_scene([93, seed])
    with execution(1) as settings:
        return _core.collect_training_samples(
            as_rows(tracks), labels, _core.ClassifierWeights(parameters), seed, settings
        )


def test_the_core_runs_the_same_perceptrons_as_numpy(instruction_set):
    rest = SHIPPED.astype(float)
    for samples, layers in zip(samples_of(SHIPPED, 0), _core.classifier_layers(), strict=True):
        values = samples.inputs
        for inputs, outputs in zip(layers, [*layers[1:], 1], strict=True):
            weights, biases, rest = np.split(rest, [inputs * outputs, (inputs + 1) * outputs])
            logits = values @ weights.reshape(outputs, inputs).T + biases
            values = np.maximum(logits, 0)
        np.testing.assert_allclose(samples.logits, logits[:, 0], atol=1e-3)
    assert len(rest) == 0


def test_every_input_is_filled_and_varies():
    for task in zip(*(samples_of(SHIPPED, seed) for seed in range(30)), strict=True):
        inputs = np.concatenate([samples.inputs for samples in task])
        assert np.abs(inputs).max() < 1000
        assert inputs.std(axis=0).min() > 0.01


def test_a_short_training_learns_which_groups_are_one_and_repeats():
    with torch_threads(1):
        parameters = train_classifiers(150, report=lambda line: None)
        np.testing.assert_array_equal(*(train_classifiers(20, report=lambda line: None) for _ in range(2)))
    merges = [samples_of(parameters, seed)[1] for seed in range(20)]
    same = np.concatenate([each.track_sets[:, 0] == each.track_sets[:, 3] for each in merges])
    said = np.concatenate([each.logits > 0 for each in merges])
    assert said[same].mean() > 0.7
    assert said[~same].mean() < 0.3


@pytest.mark.parametrize("size", [0, len(SHIPPED) - 1, len(SHIPPED) + 1])
def test_parameters_must_fit_the_layers(size):
    with pytest.raises(ValueError, match="do not fit"):
        _core.ClassifierWeights(np.zeros(size, np.float32))


@pytest.mark.parametrize("setting", ["studio", "street", "crowd", "pair"])
def test_rough_scenes_repeat_and_hold_every_motion(setting):
    for seed in range(10):
        tracks, labels = rough_scene(seed, setting)
        np.testing.assert_array_equal(tracks, rough_scene(seed, setting).tracks)
        assert (np.bincount(labels[labels >= 0]) >= 7).all()
        assert (np.isfinite(tracks[..., 0]).sum(axis=1) >= min(tracks.shape[1], 3)).all()
