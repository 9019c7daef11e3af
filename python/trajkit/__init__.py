"""Which trajectories belong together."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from trajkit._clustering._cluster import Clustering, cluster
from trajkit._core import TooLargeError, instruction_sets
from trajkit._distance import Match, cdist, distance, match, pdist
from trajkit._resample import resample, suggest_step
from trajkit._trajectories import Trajectories, Trajectory

if TYPE_CHECKING:
    from trajkit.io._read import read

__all__ = [
    "Clustering",
    "Match",
    "TooLargeError",
    "Trajectories",
    "Trajectory",
    "cdist",
    "cluster",
    "distance",
    "instruction_sets",
    "match",
    "pdist",
    "read",
    "resample",
    "suggest_step",
]


def __getattr__(name: str) -> Any:
    """What needs a heavy library is imported on first use."""
    if name == "read":
        return import_module("trajkit.io._read").read
    if name == "__version__":
        return import_module("importlib.metadata").version("trajkit")
    raise AttributeError(f"module 'trajkit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
