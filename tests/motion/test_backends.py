import subprocess
import sys

import numpy as np
import pytest
import torch

import trajkit as tk
from motion_reference import scene_units
from trajkit.motion.tracks import scene_units as for_training
from trajkit.motion.training.loop import load
from trajkit.motion.training.track_network import Network

SIZES = [(1, 2), (5, 3), (7, 5), (24, 8), (25, 31), (49, 32), (300, 33), (1100, 120), (3, 700)]


@pytest.fixture(scope="module")
def network():
    network = Network().requires_grad_(False)
    load(network, "", tk.motion.Model()._native.tensors())
    return network


def own_part(features):
    return features[:, 32:] / np.linalg.norm(features[:, 32:], axis=1, keepdims=True)


def tracks_of(count, frames):
    return tk.motion.synthetic_scene([count, frames], n_tracks=max(count, 30), n_frames=frames).tracks[:count]


def assert_agrees(network, tracks, backend):
    frames = tracks.shape[1]
    units, seen = torch.tensor(scene_units(tracks)[0]), torch.tensor(~np.isnan(tracks[..., 0])).double()
    expected = network.features(units.nan_to_num(), seen)
    features = tk.motion.embed(tracks, backend=backend)
    np.testing.assert_allclose(own_part(features), expected, rtol=0, atol=1e-5)
    for times in (np.arange(frames), np.array([-0.5, 0.25, frames - 0.7])):
        bases = tk.motion.estimate_bases(features, frames, times, backend=backend)
        np.testing.assert_allclose(bases, network.bases(expected, torch.tensor(times), frames), rtol=0, atol=1e-5)


@pytest.mark.parametrize(("count", "frames"), SIZES)
def test_native_agrees_with_pytorch(network, instruction_set, count, frames):
    assert_agrees(network, tracks_of(count, frames), "native")


@pytest.mark.parametrize(("count", "frames"), SIZES)
def test_libtorch_agrees_with_pytorch(network, count, frames):
    assert_agrees(network, tracks_of(count, frames), "libtorch")


@pytest.mark.parametrize("backend", ["native", "libtorch"])
def test_a_run_of_a_track_agrees_with_pytorch(network, backend):
    tracks = tracks_of(40, 20)
    for track, (start, end) in zip(tracks, [(0, 2), (18, 20), (5, 8), (0, 13), (6, 20), (3, 7)], strict=False):
        track[:start] = track[end:] = np.nan
    assert_agrees(network, tracks, backend)


def test_training_and_inference_scale_a_scene_with_a_wild_point_alike(network):
    tracks = tracks_of(60, 20)
    tracks[0, 4] = -99999, -50000
    expected = network.features(torch.tensor(for_training(tracks)), torch.ones(60, 20))
    np.testing.assert_allclose(own_part(tk.motion.embed(tracks)), expected, atol=1e-4)


@pytest.mark.parametrize("method", ["hybrid", "embedding"])
@pytest.mark.parametrize("count", [300, 2000])
def test_both_backends_segment_and_complete_alike(method, count):
    tracks, _ = tk.motion.synthetic_scene(3, n_motions=3, n_tracks=count, n_frames=25, gaps=0.2)
    choices = [{"method": method, "backend": name} for name in ("native", "libtorch")]
    np.testing.assert_array_equal(*(tk.motion.segment(tracks, 3, **choice).labels for choice in choices))
    np.testing.assert_allclose(*(tk.motion.complete(tracks, **choice) for choice in choices), atol=0.01)


def run(code):
    start = "import sys, trajkit as tk; scene = tk.motion.synthetic_scene(0)\n"
    return subprocess.run([sys.executable, "-c", start + code], capture_output=True, text=True, timeout=120)


def test_inference_never_imports_torch():
    done = run(
        "[tk.motion.embed(scene.tracks, backend=b) for b in ('native', 'libtorch')]; print('torch' in sys.modules)"
    )
    assert (done.stdout, done.stderr) == ("False\n", "")


@pytest.mark.parametrize("backend", ["native", "libtorch"])
def test_a_forked_child_can_embed(backend):
    done = run(f"""
import multiprocessing, torch
torch.set_num_threads(2)
def total(_):
    return float(tk.motion.embed(scene.tracks.repeat(9, axis=0), backend="{backend}", threads=2).sum())
expected = total(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(total, [0]).get(30) == [expected])
""")
    assert done.stdout == "True\n"


@pytest.mark.parametrize("call", ["embed(scene.tracks, backend='libtorch')", "train([scene])"])
def test_without_torch_the_error_says_how_to_get_it(call):
    done = run(f"sys.modules['torch'] = None; print(tk.motion.segment(scene.tracks, 2).n_motions); tk.motion.{call}")
    assert done.stdout == "2\n"
    assert 'pip install "torch>=2.10"' in done.stderr.splitlines()[-1]


def test_another_library_is_refused():
    with pytest.raises(ValueError, match=r"has no torch_call_dispatcher.*PyTorch 2\.10"):
        tk.motion.Model()._native.on_libtorch(tk._core.__file__)
