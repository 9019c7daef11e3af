"""Which trajectories belong together."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trajkit import datasets as datasets
    from trajkit import motion as motion
    from trajkit import plot as plot
    from trajkit._common.scores import accuracy as accuracy
    from trajkit._common.scores import best_match_accuracy as best_match_accuracy
    from trajkit._core import TooLargeError as TooLargeError
    from trajkit._core import instruction_sets as instruction_sets
    from trajkit.distributed.partitions import Partitions as Partitions
    from trajkit.io.info import Info as Info
    from trajkit.io.read import info as info
    from trajkit.io.read import read as read
    from trajkit.io.write_routes import write as write
    from trajkit.routes.classify.classifier import Classification as Classification
    from trajkit.routes.classify.classifier import KNeighborsClassifier as KNeighborsClassifier
    from trajkit.routes.classify.resampler import Resampler as Resampler
    from trajkit.routes.cluster.cluster import Clustering as Clustering
    from trajkit.routes.cluster.cluster import cluster as cluster
    from trajkit.routes.geometry.trajectories import Trajectories as Trajectories
    from trajkit.routes.geometry.trajectory import Trajectory as Trajectory
    from trajkit.routes.index.index import Index as Index
    from trajkit.routes.index.results import Passes as Passes
    from trajkit.routes.measures.distance import Match as Match
    from trajkit.routes.measures.distance import cdist as cdist
    from trajkit.routes.measures.distance import distance as distance
    from trajkit.routes.measures.distance import match as match
    from trajkit.routes.measures.distance import pdist as pdist
    from trajkit.routes.preprocess.resample import resample as resample
    from trajkit.routes.preprocess.resample import suggest_step as suggest_step

    __version__: str
else:
    from trajkit._common.lazy import lazy_names

    __all__, _find = lazy_names(
        globals(),
        {
            "trajkit.routes.classify.classifier": ["Classification", "KNeighborsClassifier"],
            "trajkit.routes.classify.resampler": ["Resampler"],
            "trajkit.routes.cluster.cluster": ["Clustering", "cluster"],
            "trajkit._core": ["TooLargeError", "instruction_sets"],
            "trajkit.routes.measures.distance": ["Match", "cdist", "distance", "match", "pdist"],
            "trajkit.distributed.partitions": ["Partitions"],
            "trajkit.routes.preprocess.resample": ["resample", "suggest_step"],
            "trajkit._common.scores": ["accuracy", "best_match_accuracy"],
            "trajkit.routes.index.index": ["Index"],
            "trajkit.routes.index.results": ["Passes"],
            "trajkit.routes.geometry.trajectories": ["Trajectories"],
            "trajkit.routes.geometry.trajectory": ["Trajectory"],
            "trajkit.datasets": ["datasets"],
            "trajkit.io.info": ["Info"],
            "trajkit.io.read": ["info", "read"],
            "trajkit.io.write_routes": ["write"],
            "trajkit.motion": ["motion"],
            "trajkit.plot": ["plot"],
        },
    )

    def __getattr__(name: str) -> object:
        return import_module("importlib.metadata").version("trajkit") if name == "__version__" else _find(name)
