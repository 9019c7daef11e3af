"""Small valid inputs, and every public call that takes a set, a route or tracks."""

from functools import cache

import numpy as np
import pytest

import trajkit as tk
from trajkit.datasets import make_variants
from trajkit.motion import complete, embed, segment, synthetic_scene

LINE = np.array([(0.0, 0), (30, 1), (60, 0)])
LINES = np.array([LINE + np.array([0, y]) for y in (0, 1, 2, 50, 51, 52)])
CLASSES = np.repeat([0, 1], 3)
TRIPS = tk.Trajectories(LINES)
TRACKS = synthetic_scene(0, n_motions=2, n_tracks=40, n_frames=8, gaps=0.1).tracks.round()


def cases(name, table):
    """Parametrises a test over the values of a table, whose keys name the cases."""
    return pytest.mark.parametrize(name, table.values(), ids=table.keys())


def refused(cause):
    return pytest.raises((ValueError, TypeError, IndexError), match=cause)


def vast(*shape, fill=1.0):
    """An array that takes no memory until it is copied."""
    return np.broadcast_to(np.array(fill), shape)


def knn(**options):
    return tk.KNeighborsClassifier(**{"metric": "bmed", "step": 5} | options)


@cache
def index():
    return tk.Index(TRIPS, step=5)


@cache
def clustering():
    return tk.cluster(TRIPS, step=5)


@cache
def classifier():
    return knn().fit(TRIPS, CLASSES)


@cache
def features():
    return np.nan_to_num(embed(TRACKS))


CALLS_ON_A_SET = {
    "Trajectories": lambda given: tk.Trajectories(given).points,
    "resample": lambda given: tk.resample(given, 5).points,
    "split": lambda given: tk.split(given).trips.points,
    "suggest_step": lambda given: tk.suggest_step(given),
    "pdist": lambda given: tk.pdist(given),
    "pdist in float32": lambda given: tk.pdist(given, dtype="f4"),
    "cdist rows": lambda given: tk.cdist(given, TRIPS),
    "cdist columns": lambda given: tk.cdist(LINES, given),
    "cluster": lambda given: tk.cluster(given).labels,
    "assign": lambda given: clustering().assign(given),
    "Index": lambda given: tk.Index(given).graph(1).data,
    "query": lambda given: index().query(given, 2)[0],
    "within": lambda given: index().within(given, 9)[0],
    "find": lambda given: index().find(given, 9).start,
    "fit": lambda given: knn().fit(given, CLASSES).predict(LINES),
    "classify": lambda given: classifier().classify(given).margins,
    "Resampler": lambda given: tk.Resampler().fit_transform(given).points,
    "make_variants": lambda given: make_variants(given)[0].points,
}
CALLS_ON_A_ROUTE = {
    "distance": lambda given: tk.distance(given, LINE),
    "match": lambda given: tk.match(TRIPS[0], given).costs,
    "Trajectories": lambda given: tk.Trajectories([LINE, given]).points,
}
CALLS_ON_TRACKS = {
    "segment": lambda given: segment(given, 2).labels,
    "complete": complete,
    "embed": embed,
}
