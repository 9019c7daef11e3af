import builtins
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit._common.types import Indices, Values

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
    points: Values
    offsets: Indices
    times: Values
    frame: Frame
    step: float | None
    def __init__(
        self,
        points: Values,
        offsets: Indices,
        times: Values | None,
        frame: Frame,
        step: float | None,
        execution: Execution,
    ) -> None: ...

_Neighbours = tuple[Indices, Indices, Values]

class RouteOptions:
    def __init__(
        self,
        places: Trajectories | None,
        min_stay: float | None,
        place_radius: float | None,
        group: bool,
        drop_jumps: bool,
        second: float | None,
        vehicles: Indices,
        /,
    ) -> None: ...

_Routes = tuple[float, dict[str, int], dict[str, NDArray[Any]], RouteModel, Indices]

class RouteModel:
    lines: Trajectories
    def assign(self, logs: Trajectories, options: RouteOptions, execution: Execution, /) -> _Routes: ...
    def update(self, logs: Trajectories, options: RouteOptions, execution: Execution, /) -> _Routes: ...
    def candidates(
        self, trips: Trajectories, k: int, options: RouteOptions, execution: Execution, /
    ) -> tuple[Indices, Values]: ...
    def to_bytes(
        self,
        routes: NDArray[Any],
        places: NDArray[Any],
        flows: NDArray[Any],
        profiles: RouteProfiles,
        attachment: str,
        /,
    ) -> bytes: ...

def with_offsets(trips: Trajectories, offsets: Indices, /) -> Trajectories: ...
def find_routes(logs: Trajectories, options: RouteOptions, execution: Execution, /) -> _Routes: ...
def open_routes(path: Path, /) -> tuple[_Routes, RouteProfiles | None, bytes]: ...
def summarise_legs(legs: NDArray[Any], routes: NDArray[Any], places: NDArray[Any], /) -> dict[str, NDArray[Any]]: ...

class RouteProfiles:
    def with_times_by(self, factor: float, /) -> RouteProfiles: ...
    def __init__(self, frame: Frame, scale: float, /) -> None: ...
    @property
    def offsets(self) -> Indices: ...
    @property
    def stations(self) -> NDArray[np.float64]: ...

def learn_profiles(
    legs: Trajectories, labels: Indices, known: RouteProfiles, execution: Execution, /
) -> RouteProfiles: ...
def find_deviations(
    legs: Trajectories,
    labels: Indices,
    profiles: RouteProfiles,
    are_learned: bool,
    sources: Indices,
    execution: Execution,
    /,
) -> NDArray[Any]: ...

class ClusterOptions:
    def __init__(
        self,
        n_clusters: int | None,
        measure: Measure,
        lanes_and_laps: bool,
        method: Callable[[Values, Indices, int | None], Indices] | None,
    ) -> None: ...

class Clustering:
    def __init__(
        self, labels: Indices, medoids: Indices, roads: Indices, outlier_scores: Values, step: float | None
    ) -> None: ...

class CorridorOptions:
    def __init__(
        self, tolerance: float | None, n_corridors: int | None, clean: bool, second: float | None, /
    ) -> None: ...

def find_corridors(
    trips: Trajectories, options: CorridorOptions, execution: Execution, /
) -> tuple[Trajectories, dict[str, NDArray[Any]], float, float, float]: ...
def pieces_of_passes(
    trips: Trajectories, passes: NDArray[Any], wild_rows: Indices, tolerance: float, execution: Execution, /
) -> Trajectories: ...
def shared_parts(a: Trajectories, b: Trajectories, tolerance: float, execution: Execution, /) -> NDArray[Any]: ...

class ClusterAssigner:
    def __init__(
        self, trips: Trajectories, options: ClusterOptions, clustering: Clustering, execution: Execution
    ) -> None: ...
    def assign(self, trips: Trajectories, execution: Execution) -> Indices: ...

def cluster(
    trips: Trajectories, options: ClusterOptions, execution: Execution
) -> tuple[Indices, Indices, float | None, Values, int, Indices]: ...
def cluster_distances(trips: Trajectories, options: ClusterOptions, execution: Execution) -> Values: ...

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
        groups: Indices,
        avoided: Indices,
        measure: Measure,
        execution: Execution,
        /,
    ) -> _Neighbours: ...
    def graph(self, k: int | None, radii: list[float], measure: Measure, execution: Execution, /) -> _Neighbours: ...
    def find(
        self, segments: Trajectories, tolerance: float, measure: Measure, execution: Execution, /
    ) -> NDArray[np.void]: ...
    def take(self, indices: Indices, execution: Execution, /) -> tuple[Trajectories, Trajectories | None]: ...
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
    times: Values,
    points: Values,
    degrees: bool,
    least_detour: float,
    wraps: list[Wrap],
    execution: Execution,
    /,
) -> tuple[Indices, Indices, Values, list[int]]: ...
def split(
    trajectories: Trajectories,
    options: SplitOptions,
    split_on: ArrayLike | None,
    id_levels: ArrayLike,
    contradicted: ArrayLike,
    execution: Execution,
    /,
) -> tuple[Trajectories, Indices, Indices, Indices, NDArray[np.bool_], dict[str, int]]: ...
def second_of(times: Values, /) -> float | None: ...
def to_cartesian(trajectories: Trajectories, execution: Execution, /) -> Trajectories: ...
def to_degrees(points: Values, /) -> Values: ...
def step_lengths(trajectories: Trajectories, execution: Execution, /) -> Values: ...
def degree_of_latitude(latitude: float, /) -> float: ...
def longitude_scale(latitude: ArrayLike, /) -> Any: ...
def instruction_sets() -> list[str]: ...
def suggest_step(trajectories: Trajectories, execution: Execution, /) -> float: ...
def resample(trajectories: Trajectories, step: float, execution: Execution, /) -> Trajectories: ...
def distance(a: Trajectories, b: Trajectories, measure: Measure, execution: Execution, /) -> float: ...
def small_distance_of(as_measure: Callable[..., Measure], are_members: bool, /) -> Callable[..., float | None]: ...
def match(a: Trajectories, b: Trajectories, measure: Measure, execution: Execution, /) -> dict[str, Any]: ...
def pdist(trajectories: Trajectories, measure: Measure, execution: Execution, /) -> Values: ...
def cdist(queries: Trajectories, references: Trajectories, measure: Measure, execution: Execution, /) -> Values: ...

class Model:
    def __init__(self, tensors: dict[str, NDArray[np.float32]], /) -> None: ...
    @staticmethod
    def shipped() -> Model: ...
    @staticmethod
    def load(path: Path, /) -> Model: ...
    def on_libtorch(self, library: Path, /) -> Model: ...
    def tensors(self) -> dict[str, NDArray[np.float32]]: ...
    def has_scene_network(self) -> bool: ...
    def bytes(self) -> builtins.bytes: ...

def step_ratio(tracks: Values, /) -> float: ...
def mask_placeholders(tracks: Values, execution: Execution, /) -> Values | None: ...
def scene_units(tracks: Values, execution: Execution, /) -> Values: ...
def embed(tracks: Values, model: Model, execution: Execution, /) -> NDArray[np.float32]: ...
def estimate_bases(
    features: NDArray[np.float32], frames: int, times: Values, model: Model, execution: Execution, /
) -> NDArray[np.float32]: ...
def complete(tracks: Values, labels: Indices, model: Model, execution: Execution, /) -> Values: ...

class Method:
    hybrid: Method
    geometry: Method
    embedding: Method

class SegmentOptions:
    method: Method
    model: Model
    def __init__(self, n_motions: int | None, seed: int, method: Method, model: Model, /) -> None: ...

def segment(tracks: Values, options: SegmentOptions, execution: Execution, /) -> tuple[Indices, Values]: ...

# The first frame, and the ids, tracks, labels and confidence.
_Window = tuple[int, Indices, Values, Indices, Values]

class WindowSegmenter:
    def __init__(self, length: int, options: SegmentOptions, /) -> None: ...
    def push(self, ids: Indices, points: Values, execution: Execution, /) -> _Window | None: ...
    def finish(self, execution: Execution, /) -> _Window: ...

class TrainingScene:
    def __init__(self, tracks: Values, seed: int, /) -> None: ...
    def tracks(self) -> Indices: ...
    def track_inputs(self) -> NDArray[np.float32]: ...
    def cut(self, outlier_logits: NDArray[np.float32], /) -> list[list[int]]: ...
    def represented(self) -> Indices: ...
    def nearest(self) -> tuple[Indices, NDArray[np.float32]]: ...
    def refit(self, logits: NDArray[np.float32], /) -> None: ...
    def inputs(self, tracks: Indices, n_motions: int | None, /) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...
    def infer(
        self, model: Model, n_motions: int | None, execution: Execution, /
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...

def fit_subspaces(
    tracks: Values, labels: Indices, model: Model, execution: Execution, /
) -> tuple[list[Values], Values]: ...
