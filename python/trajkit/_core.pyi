import builtins
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

CLASSICAL_METRICS: list[str]
METRICS_BY_OPTION: dict[str, list[str]]

class TooLargeError(MemoryError, ValueError): ...
class InvalidTrajectory(ValueError): ...

class Frame:
    planar: ClassVar[Frame]
    lonlat: ClassVar[Frame]
    lonlat_elevation: ClassVar[Frame]

class Execution:
    def __init__(self, threads: int, instruction_set: str, progress: Callable[[str, float], None], /) -> None: ...

class Measure:
    classical: bool
    needs_equal_counts: bool
    either_direction: bool
    alignment_weight: float
    length_exponent: float
    window: float | None
    normalize: bool
    epsilon: float | None
    per_axis: bool
    gap: list[float] | None
    def __init__(self, metric: str, automatic: bool, step: float | None, /) -> None: ...
    def check_for_index(self) -> None: ...

class Trajectories:
    points: NDArray[np.float64]
    offsets: NDArray[np.int64]
    times: NDArray[np.float64]
    frame: Frame
    step: float | None
    def __init__(
        self,
        points: NDArray[np.float64],
        offsets: NDArray[np.int64],
        times: NDArray[np.float64] | None,
        frame: Frame,
        step: float | None,
        execution: Execution,
    ) -> None: ...

class Match:
    distance: float
    step: float | None
    swapped: bool
    reversed: bool
    offset: float
    start: float
    end: float
    start_time: float | None
    end_time: float | None
    deviations: NDArray[np.float64]
    costs: NDArray[np.float64]
    shorter_points: NDArray[np.float64]
    longer_points: NDArray[np.float64]

_Neighbours = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]

class ClusterOptions:
    def __init__(
        self,
        n_clusters: int | None,
        measure: Measure,
        lanes_and_laps: bool,
        method: Callable[[NDArray[np.float64], NDArray[np.int64], int | None], NDArray[np.int64]] | None,
    ) -> None: ...

class Clustering:
    labels: NDArray[np.int64]
    medoids: NDArray[np.int64]
    outlier_scores: NDArray[np.float64]
    step: float | None
    too_short: int

class ClusterAssigner:
    def __init__(
        self, trips: Trajectories, options: ClusterOptions, clustering: Clustering, execution: Execution
    ) -> None: ...
    def assign(self, trips: Trajectories, execution: Execution) -> NDArray[np.int64]: ...

def cluster(trips: Trajectories, options: ClusterOptions, execution: Execution) -> Clustering: ...
def cluster_distances(trips: Trajectories, options: ClusterOptions, execution: Execution) -> NDArray[np.float64]: ...

max_method_routes: int

class Index:
    size: int
    too_short: int
    has_times: bool
    from_version_1: bool
    def __init__(
        self, trajectories: Trajectories, given: Trajectories | None, from_version_1: bool, execution: Execution, /
    ) -> None: ...
    @staticmethod
    def open(path: Path, /) -> Index: ...
    def write(
        self, sink: Callable[[bytes], object], description: bytes, ids: bytes, execution: Execution, /
    ) -> None: ...
    def search(
        self,
        queries: Trajectories,
        k: int | None,
        radii: list[float],
        groups: NDArray[np.int64],
        avoided: NDArray[np.int64],
        measure: Measure,
        execution: Execution,
        /,
    ) -> _Neighbours: ...
    def graph(self, k: int | None, radii: list[float], measure: Measure, execution: Execution, /) -> _Neighbours: ...
    def find(
        self, segments: Trajectories, tolerance: float, measure: Measure, execution: Execution, /
    ) -> NDArray[np.void]: ...
    def take(self, indices: NDArray[np.int64], execution: Execution, /) -> tuple[Trajectories, Trajectories | None]: ...
    def description(self) -> bytes: ...
    def ids(self) -> bytes: ...

class IdLevel(IntEnum):
    WHOLE = 0
    TRIP = 1
    LOG = 2

class Wrap:
    def __init__(self, period: float, cycle: float, earliest: float, latest: float, /) -> None: ...

class SplitOptions:
    def __init__(self, drop_jumps: bool, split_gaps: bool, /, *gap_stops_radius_second: float | None) -> None: ...

def require_memory(size: float, what: str, advice: str, /) -> None: ...
def order_fixes(
    owners: NDArray[np.int32],
    size: int,
    times: NDArray[np.float64],
    points: NDArray[np.float64],
    degrees: bool,
    least_detour: float,
    wraps: list[Wrap],
    execution: Execution,
    /,
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64], list[int]]: ...
def split(
    trajectories: Trajectories,
    options: SplitOptions,
    split_on: ArrayLike | None,
    id_levels: ArrayLike,
    contradicted: ArrayLike,
    execution: Execution,
    /,
) -> tuple[
    Trajectories, NDArray[np.int64], NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_], dict[str, int]
]: ...
def second_of(times: NDArray[np.float64], /) -> float | None: ...
def to_cartesian(trajectories: Trajectories, execution: Execution, /) -> Trajectories: ...
def to_degrees(points: NDArray[np.float64], /) -> NDArray[np.float64]: ...
def step_lengths(trajectories: Trajectories, execution: Execution, /) -> NDArray[np.float64]: ...
def degree_of_latitude(latitude: float, /) -> float: ...
def longitude_scale(latitude: ArrayLike, /) -> Any: ...
def instruction_sets() -> list[str]: ...
def suggest_step(trajectories: Trajectories, execution: Execution, /) -> float: ...
def resample(trajectories: Trajectories, step: float, execution: Execution, /) -> Trajectories: ...
def distance(a: Trajectories, b: Trajectories, measure: Measure, execution: Execution, /) -> float: ...
def match(a: Trajectories, b: Trajectories, measure: Measure, execution: Execution, /) -> Match: ...
def pdist(trajectories: Trajectories, measure: Measure, execution: Execution, /) -> NDArray[np.float64]: ...
def cdist(
    queries: Trajectories, references: Trajectories, measure: Measure, execution: Execution, /
) -> NDArray[np.float64]: ...

class Model:
    def __init__(self, parameters: NDArray[np.float32], /) -> None: ...
    @staticmethod
    def shipped() -> Model: ...
    @staticmethod
    def load(path: Path, /) -> Model: ...
    def on_libtorch(self, library: Path, /) -> Model: ...
    def parameters(self) -> NDArray[np.float32]: ...
    def bytes(self) -> builtins.bytes: ...

def step_ratio(tracks: NDArray[np.float64], /) -> float: ...
def mask_placeholders(tracks: NDArray[np.float64], execution: Execution, /) -> NDArray[np.float64] | None: ...
def scene_units(tracks: NDArray[np.float64], execution: Execution, /) -> NDArray[np.float64]: ...
def embed(tracks: NDArray[np.float64], model: Model, execution: Execution, /) -> NDArray[np.float32]: ...
def estimate_bases(
    features: NDArray[np.float32], frames: int, times: NDArray[np.float64], model: Model, execution: Execution, /
) -> NDArray[np.float32]: ...
def complete(
    tracks: NDArray[np.float64], labels: NDArray[np.int64], model: Model, execution: Execution, /
) -> NDArray[np.float64]: ...

class Method:
    hybrid: Method
    geometry: Method

def segment(
    tracks: NDArray[np.float64], n_motions: int | None, seed: int, method: Method, execution: Execution, /
) -> tuple[NDArray[np.int64], NDArray[np.float64]]: ...
def segment_by_embedding(
    tracks: NDArray[np.float64], n_motions: int | None, model: Model, execution: Execution, /
) -> NDArray[np.int64]: ...

class ClassifierWeights:
    def __init__(self, parameters: NDArray[np.float32], /) -> None: ...

class TrainingSamples:
    inputs: NDArray[np.float32]
    logits: NDArray[np.float32]
    track_sets: NDArray[np.int64]

def classifier_layers() -> list[list[int]]: ...
def collect_training_samples(
    tracks: NDArray[np.float64],
    truth: NDArray[np.int64],
    weights: ClassifierWeights | None,
    seed: int,
    execution: Execution,
    /,
) -> list[TrainingSamples]: ...
def fit_subspaces(
    tracks: NDArray[np.float64], labels: NDArray[np.int64], model: Model, execution: Execution, /
) -> tuple[list[NDArray[np.float64]], NDArray[np.float64]]: ...
