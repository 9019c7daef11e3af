import itertools
import os

import numpy as np
import pytest
import torch

import trajkit as tk
from motion_reference import residuals
from trajkit.motion import synthetic_scene, train
from trajkit.motion.training import track_batches as batches
from trajkit.motion.training import track_losses as losses
from trajkit.motion.training.track_network import fresh_network


@pytest.fixture(scope="module")
def scenes():
    return [synthetic_scene(seed, n_motions=3, n_tracks=60, n_frames=6 + seed % 2) for seed in range(4)]


def weights(model, prefix=""):
    return np.concatenate([each.ravel() for name, each in model._native.tensors().items() if name.startswith(prefix)])


def test_info_nce_is_its_definition(rng):
    features, labels = rng.normal(size=(7, 5)), [0, 0, 0, 1, 1, 2, 2]
    squares = ((features[:, None] - features) ** 2).sum(axis=2)
    p = np.exp(-squares / (losses._TEMPERATURE * (squares.mean() + 1e-3))).ravel()
    same = [7 * i + j for i, j in itertools.permutations(range(7), 2) if labels[i] == labels[j]]
    different = [7 * i + j for i, j in itertools.permutations(range(7), 2) if labels[i] != labels[j]]
    ij, lk = np.array(list(itertools.product(same, different))).T
    found = losses.info_nce(*(torch.tensor(part[None]) for part in (features, ij, lk)))
    assert found.item() == pytest.approx(np.mean(-np.log(p[ij] / (p[ij] + p[lk]))))


def test_the_projection_is_that_of_the_pseudo_inverse(rng):
    tracks, bases = rng.normal(size=(6, 9, 2)), rng.normal(size=(6, 18, 4))
    fitted = losses.project(torch.tensor(tracks), torch.tensor(bases), torch.ones(6, 9)).numpy()
    np.testing.assert_allclose(np.linalg.norm(tracks - fitted, axis=(1, 2)), residuals(tracks, bases), rtol=1e-6)


def test_a_batch_pairs_tracks_by_their_motion():
    labels = np.array([0] * 200 + [1] + [-1] * 50)
    tracks = np.broadcast_to(labels[:, None, None] * 1.0, (251, 5, 2))
    batch = batches.Batches([(tracks, labels)], seed=0, augment=False).at(1, torch.device("cpu"))
    places = batch.tracks[:, :, 0, 0]
    apart = (places[:, :, None] != places[:, None]).flatten(1)
    assert len(places.unique()) == 2
    assert not apart.gather(1, batch.same).any()
    assert apart.gather(1, batch.different).all()


def test_both_stages_learn_and_every_parameter_moves(scenes):
    reports = []
    options = {"steps": 200, "from_scratch": True, "only": "track", "augment": False, "threads": 1}
    model = train(scenes, validation=scenes, on_report=reports.append, **options)
    assert [report.step for report in reports] == list(range(0, 201, 10))
    assert [(report.stage, len(report.losses)) for report in reports[:5]] == [(1, 0), (1, 1), (1, 1), (1, 1), (2, 3)]
    assert all(reports[-1].losses[name] < 0.7 * loss for name, loss in reports[4].losses.items())
    assert reports[-1].validation_error < reports[0].validation_error / 2
    tensors, start = model._native.tensors(), fresh_network(0).state_dict()
    assert tensors.keys() == start.keys()
    assert all(np.mean(tensors[name] != values.numpy()) > 0.8 for name, values in start.items())


def test_a_new_scene_network_learns_and_the_track_network_is_kept(scenes):
    reports, options = [], {"steps": 100, "from_scratch": True, "only": "scene", "threads": 1}
    model = train(scenes, validation=scenes, on_report=reports.append, **options)
    assert all(reports[-1].losses[name] < 0.7 * loss for name, loss in reports[1].losses.items())
    assert reports[-1].validation_error < reports[0].validation_error / 2
    np.testing.assert_array_equal(weights(model, "estimator"), weights(tk.motion.Model(), "estimator"))


def test_fine_tuning_learns_from_tracks_with_gaps_and_not_from_unlabelled_ones(rng):
    tracks, labels = synthetic_scene(0, n_motions=2, n_tracks=60, n_frames=9)
    tracks[np.arange(60), rng.integers(9, size=60)], labels[:10] = np.nan, -1
    # Their points are the same in another order, so that the scene keeps its scale.
    others = np.concatenate([tracks[:10, ::-1], tracks[10:]])
    first, second = (weights(train([(each, labels)], steps=1, threads=1), "scene") for each in (tracks, others))
    assert (first != weights(tk.motion.Model(), "scene")).mean() > 0.9
    np.testing.assert_array_equal(first, second)


def test_fine_tuning_starts_from_the_shipped_model(scenes):
    model = train(scenes, steps=3)
    for prefix in ("scene", "feature"):
        assert 0 < np.abs(weights(model, prefix) - weights(tk.motion.Model(), prefix)).max() < 0.01


def test_a_point_with_one_coordinate_counts_as_unseen(scenes):
    half, none = scenes[0].tracks.copy(), scenes[0].tracks.copy()
    half[0, 3, 1] = none[0, 3] = np.nan
    np.testing.assert_array_equal(*(weights(train([(tracks, scenes[0].labels)], steps=2)) for tracks in (half, none)))


def test_a_seed_fixes_the_model_and_global_state_is_left_alone(scenes):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (
        weights(train(scenes, steps=4, from_scratch=True, seed=seed, threads=1)) for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize("stop", [0, 2, 9])
def test_a_resumed_training_ends_as_an_unbroken_one(scenes, tmp_path, stop):
    def interrupt(report):
        if report.step == stop:
            raise KeyboardInterrupt

    options, reports = {"steps": 20, "from_scratch": True, "threads": 1}, []
    with pytest.raises(KeyboardInterrupt):
        train(scenes, checkpoint=tmp_path / "state", on_report=interrupt, **options)
    resumed = train(scenes, checkpoint=tmp_path / "state", on_report=reports.append, **options)
    assert reports[0].step == stop
    np.testing.assert_array_equal(weights(resumed), weights(train(scenes, **options)))


def test_another_trainings_checkpoint_or_another_file_is_refused_and_kept(scenes, tmp_path):
    path = tmp_path / "state"
    train(scenes, steps=2, checkpoint=path)
    whole = path.read_bytes()
    with pytest.raises(ValueError, match="differs in scenes and steps"):
        train(scenes[1:], steps=3, checkpoint=path)
    assert path.read_bytes() == whole
    for content in (b"", b"my notes", whole[:5000]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="state: it is not a trajkit checkpoint"):
            train(scenes, steps=2, checkpoint=path)
        assert path.read_bytes() == content


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays: {"exp_avg.1.0": arrays["exp_avg.1.0"][:1]},
        lambda arrays: {"momentum_buffer.1.1": arrays["momentum_buffer.1.1"][:1]},
        lambda arrays: {"cosines": arrays["cosines"][:1]},
        lambda arrays: {"trajkit_checkpoint": str(arrays["trajkit_checkpoint"]).replace('"step": 2', '"step": 3')},
        lambda _: {"trajkit_checkpoint": "[]"},
    ],
    ids=["a short moment", "a short momentum", "few parameters", "past the last step", "no settings"],
)
def test_a_checkpoint_whose_parts_do_not_fit_is_refused(scenes, tmp_path, damage):
    path = tmp_path / "state.npz"
    train(scenes, steps=2, checkpoint=path)
    with np.load(path) as archive:
        arrays = dict(archive)
    np.savez(path, **arrays | damage(arrays))
    with pytest.raises(ValueError, match="or it is damaged"):
        train(scenes, steps=2, checkpoint=path)


def test_training_takes_no_more_threads_than_there_are_cores(scenes):
    counts = []
    train(scenes, steps=1, threads=10**6, on_report=lambda _: counts.append(torch.get_num_threads()))
    assert counts == [os.cpu_count()] * 2


def test_scenes_that_teach_nothing_are_counted(scenes):
    single = synthetic_scene(0, n_motions=1)
    with pytest.warns(UserWarning, match="left out 1 of 5 scenes"):
        train([*scenes, single], steps=1, only="track")
    with pytest.raises(ValueError, match="none of the 1 scenes"):
        train([single], steps=1, only="track")
    with pytest.raises(ValueError, match="none of the 1 scenes has two labelled tracks"):
        train([(single.tracks, single.labels - 1)], steps=1)


def test_a_step_that_cannot_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(batches, "_FRAME_BYTES", 10**6)
    with pytest.raises(tk.TooLargeError, match="a step on 100,000 frames needs"):
        train([(np.ones((3, 10**5, 2)), [0, 0, 1])])


def test_bad_arguments_name_their_cause(scenes):
    tracks, labels = scenes[0]
    for given, options, message in [
        (scenes[0], {}, "scene 0 must be a pair"),
        ([scenes[0], (tracks, labels[1:])], {}, "scene 1: labels has shape"),
        ([(tracks, labels + 0.5)], {}, "whole numbers"),
        ([(tracks * np.inf, labels)], {}, "scene 0: track 0: frame 0 is infinite"),
        ([(tracks * 1e300, labels)], {}, "scene 0: track 0: frame 0 is beyond"),
        ([(np.broadcast_to(1.0, (10**12, 5, 2)), labels)], {}, "a copy of tracks needs"),
        ([(np.ones((3, 2 * 10**6, 2)), [0, 0, 1])], {}, "2000000 frames, and the limit is 100000"),
        (scenes, {"only": "both"}, "only is 'both'"),
        (scenes, {"steps": 0}, "steps is 0"),
        (scenes, {"device": "gpu"}, "device is 'gpu'"),
        (scenes, {"device": "cuda:99"}, "CUDA devices"),
        (scenes, {"model": tk.motion.Model(), "from_scratch": True}, "not both"),
    ]:
        with pytest.raises(ValueError, match=message):
            train(given, **options)


def test_the_losses_make_no_tensor_on_another_device(scenes):
    """The "meta" device holds no numbers, but like CUDA it refuses to be mixed with the CPU."""
    meta = torch.device("meta")
    batch = batches.Batches(scenes, seed=0, augment=True).at(1, meta)
    found = losses.losses(fresh_network(0).to(meta), batch, with_subspaces=True)
    assert [loss.device for loss in found.values()] == [meta] * 3


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_cuda_trains_as_the_cpu_does(scenes):
    reports = {"cpu": [], "cuda": []}
    for device, kept in reports.items():
        train(scenes, steps=20, device=device, on_report=kept.append)
    assert reports["cuda"][-1].losses == pytest.approx(reports["cpu"][-1].losses, rel=0.05)
