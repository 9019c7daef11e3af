"""Which trajectories belong together."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trajkit._clustering._cluster import Clustering as Clustering
    from trajkit._clustering._cluster import cluster as cluster
    from trajkit._core import TooLargeError as TooLargeError
    from trajkit._core import instruction_sets as instruction_sets
    from trajkit._distance import Match as Match
    from trajkit._distance import cdist as cdist
    from trajkit._distance import distance as distance
    from trajkit._distance import match as match
    from trajkit._distance import pdist as pdist
    from trajkit._resample import resample as resample
    from trajkit._resample import suggest_step as suggest_step
    from trajkit._trajectories import Trajectories as Trajectories
    from trajkit._trajectories import Trajectory as Trajectory
    from trajkit.io._read import read as read

    __version__: str
else:
    # Each name is imported on first use. A program then loads only the libraries that it needs, and
    # the command line is ready for Ctrl-C before it loads any.
    _NAMES = {
        "_clustering._cluster": ["Clustering", "cluster"],
        "_core": ["TooLargeError", "instruction_sets"],
        "_distance": ["Match", "cdist", "distance", "match", "pdist"],
        "_resample": ["resample", "suggest_step"],
        "_trajectories": ["Trajectories", "Trajectory"],
        "io._read": ["read"],
    }
    _MODULES = {name: module for module, names in _NAMES.items() for name in names}
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("trajkit")
        if name not in _MODULES:
            raise AttributeError(f"module 'trajkit' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"trajkit.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
