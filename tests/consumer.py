"""Builds and runs examples/cpp, and says what the Python package gives for the same input."""

import gzip
import os
import subprocess

import numpy as np

import trajkit as tk
from manual import ROOT

VOYAGES, TRACKS = ROOT / "examples/harbour/voyages.csv.gz", ROOT / "examples/motion/tracks.csv"


def call(*command, **options):
    """What the command printed. It must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def configure(source, build, *options):
    environment = {name: value for name, value in os.environ.items() if name != "Eigen3_DIR"}
    call("cmake", "-G", "Ninja", "-S", source, "-B", build, *options, env=environment)


def printed_by(tool, *libtorch):
    fixes = gzip.decompress(VOYAGES.read_bytes()).decode()
    text = call(tool, "routes", input=fixes) + call(tool, "clusters", input=fixes)
    text += call(tool, "motion", *libtorch, input=TRACKS.read_text())
    lines = (line.split(":") for line in text.splitlines())
    return {name: np.array(numbers.split(), float) for name, numbers in lines}


def assert_same_as_python(found, backend="native"):
    voyages, tracks = tk.read(VOYAGES), tk.motion.read(TRACKS)
    step, labels = tk.suggest_step(voyages), tk.motion.segment(tracks).labels
    distances, nearest = tk.Index(voyages).query(voyages[:1], 5)
    trips = tk.info(VOYAGES, id="mmsi").trajectories
    clusters, routes = tk.cluster(trips), tk.find_routes(trips)
    assert routes.n_routes > 50
    assert len(trips) > len(set(trips.source_ids)) > clusters.n_clusters > 10
    metrics = ("pbmed", "bmed", "cbmed", "dtw", "frechet", "hausdorff", "sspd")
    to_the_bit = {
        "step": [step],
        **{metric: tk.pdist(voyages[:4], metric, step) for metric in metrics},
        "nearest": nearest[0],
        "their distances": distances[0],
        "route of each leg": routes.labels,
        "median duration of each route": routes.summary["median_duration"],
        "fixes of each trip": trips.counts,
        "clusters": clusters.labels,
        "medoids": clusters.medoids,
        "outlier scores": clusters.outlier_scores,
        "labels": labels,
        "labels by the embedding": tk.motion.segment(tracks, 3, method="embedding", backend=backend).labels,
        "first feature": tk.motion.embed(tracks, backend=backend)[0],
    }
    # The caller sums these in its own order.
    means = {
        "mean of all pairs": tk.pdist(voyages).mean(),
        "mean of the completed tracks": tk.motion.complete(tracks, labels).mean(),
    }
    assert found.keys() == to_the_bit.keys() | means.keys()
    for name, expected in to_the_bit.items():
        np.testing.assert_array_equal(found[name], expected, name)
    for name, expected in means.items():
        np.testing.assert_allclose(found[name], [expected], 1e-12, err_msg=name)
