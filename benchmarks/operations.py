"""Each public operation as a call and as a command, with a peer or a floor to set it against."""

import io
import itertools
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.csv
import shapely
import traj_dist_rs
from scipy.signal import correlate
from scipy.spatial.distance import squareform
from sklearn.cluster import HDBSCAN

import trajkit as tk
from city import STEP
from operation_inputs import FRAMES, Inputs

Call = Callable[[Inputs], object]


@dataclass(frozen=True)
class Baseline:
    title: str
    call: Call


@dataclass(frozen=True)
class Operation:
    """In `command`, a word in braces is a file of `Inputs`. `core` is the input of that job of bench_operations."""

    name: str
    usual: int
    unit: str
    call: Call
    baseline: Baseline
    command: str | None = None
    core: str | None = None


def lengths(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.diff(points, axis=0), axis=1)


def write_csv(it: Inputs) -> None:
    trips = it.trips
    columns = [np.repeat(trips.ids, trips.counts), trips.times, *trips.points.T]
    pyarrow.csv.write_csv(pa.table(columns, ["id", "time", "lon", "lat"]), it.folder / "out.csv")


def dis_flow(it: Inputs) -> list[int]:
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    return [search.calc(*pair, None).size for pair in itertools.pairwise(it.greys)]


def buffered_overlap(it: Inputs) -> object:
    part, whole = (shapely.LineString(route.points) for route in it.pair)
    return whole.intersection(part.buffer(2))


def interpolated(it: Inputs) -> list[np.ndarray]:
    frames = np.arange(FRAMES)
    axes = ((axis, ~np.isnan(axis)) for track in it.scene.tracks for axis in track.T)
    return [np.interp(frames, frames[seen], axis[seen]) for axis, seen in axes if seen.any()]


def as_png(figure) -> None:
    figure.savefig(io.BytesIO(), format="png")


def plain_lines(trips: tk.Trajectories) -> None:
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    figure = Figure()
    figure.add_subplot().add_collection(LineCollection(np.split(trips.points, trips.offsets[1:-1])))
    as_png(figure)


def rust(name: str) -> Baseline:
    return Baseline("traj-dist-rs", lambda it: traj_dist_rs.pdist(it.arrays, getattr(traj_dist_rs.Metric, name)()))


def table_of(file: str, *keys: str) -> Baseline:
    order = [(key, "ascending") for key in keys]
    return Baseline("pyarrow, with a sort", lambda it: pyarrow.csv.read_csv(getattr(it, file)).sort_by(order))


def segment_lengths(kind: str) -> Baseline:
    return Baseline("floor: segment lengths", lambda it: lengths(getattr(it, kind).points))


WRITE_CSV = Baseline("pyarrow", write_csv)
RESAMPLE = Baseline("floor: `resample`", lambda it: tk.resample(it.trips, STEP))
PDIST = Baseline("`pdist`", lambda it: tk.pdist(it.routes))
CDIST = Baseline("`cdist`", lambda it: tk.cdist(it.queries, it.routes))
READ_LOGS = Baseline("`read`", lambda it: tk.read(it.logs_file))
CORRELATE = Baseline("SciPy's `correlate`", lambda it: correlate(it.pair[1].points, it.pair[0].points, "valid"))
SVD = Baseline("floor: an SVD", lambda it: np.linalg.svd(np.nan_to_num(it.scene.tracks).reshape(it.size, -1), False))
LINES = Baseline("plain Matplotlib", lambda it: plain_lines(it.trips))
HDBSCAN_OF_PDIST = Baseline(
    "`pdist` and HDBSCAN",
    lambda it: HDBSCAN(metric="precomputed", copy=False).fit(squareform(tk.pdist(it.routes))),
)


def on_trips(name: str, usual: int, call: Call, baseline: Baseline, command: str = "", core: bool = True) -> Operation:
    return Operation(name, usual, "trips", call, baseline, command or None, "trips" if core else None)


def on_logs(name: str, call: Call, baseline: Baseline, command: str = "", core: bool = True) -> Operation:
    return Operation(name, 300_000, "fixes", call, baseline, command or None, "logs" if core else None)


def on_tracks(name: str, call: Call, baseline: Baseline, command: str = "", core: bool = True) -> Operation:
    return Operation(name, 5000, "tracks", call, baseline, command or None, "scene" if core else None)


TRIPS_TABLE, DTW = table_of("trips_file", "id", "time"), rust("dtw")
OPERATIONS = [
    on_trips("read", 10_000, lambda it: tk.read(it.trips_file), TRIPS_TABLE, core=False),
    on_trips("info", 10_000, lambda it: str(tk.info(it.trips_file)), TRIPS_TABLE, "info {trips_file}", core=False),
    on_trips(
        "write",
        10_000,
        lambda it: tk.write(it.trips, it.folder / "out.csv"),
        WRITE_CSV,
        "convert {trips_file} -o out.csv",
        core=False,
    ),
    on_trips(
        "Trajectories",
        10_000,
        lambda it: tk.Trajectories(it.arrays),
        Baseline("floor: `concatenate`", lambda it: np.concatenate(it.arrays)),
    ),
    on_trips("split", 10_000, lambda it: tk.split(it.trips), segment_lengths("trips")),
    on_trips("suggest_step", 10_000, lambda it: tk.suggest_step(it.trips), segment_lengths("trips")),
    on_trips(
        "resample", 10_000, RESAMPLE.call, segment_lengths("trips"), "resample {trips_file} --step 100 -o out.csv"
    ),
    on_trips("pdist", 200, lambda it: tk.pdist(it.trips, step=STEP), DTW, "distances {trips_file} --step 100 -o d.npy"),
    on_trips(
        "pdist dtw", 200, lambda it: tk.pdist(it.trips, "dtw"), DTW, "distances {trips_file} --metric dtw -o d.npy"
    ),
    on_trips(
        "cdist",
        1000,
        lambda it: tk.cdist(it.queries, it.trips, step=STEP),
        Baseline("traj-dist-rs", lambda it: traj_dist_rs.cdist(it.arrays[:100], it.arrays, traj_dist_rs.Metric.dtw())),
    ),
    on_trips(
        "Index", 10_000, lambda it: tk.Index(it.trips, step=STEP), RESAMPLE, "index {trips_file} --step 100 -o i.tki"
    ),
    on_trips(
        "query", 10_000, lambda it: it.index.query(it.queries, 10), CDIST, "search {index_file} {queries_file} -k 10"
    ),
    on_trips("within", 10_000, lambda it: it.index.within(it.queries, 100), CDIST),
    on_trips(
        "find",
        10_000,
        lambda it: it.index.find(it.segments, 30),
        Baseline("`cdist`", lambda it: tk.cdist(it.segments, it.routes, "cbmed")),
    ),
    on_trips("graph", 1000, lambda it: it.index.graph(10), PDIST, "search {index_file} -k 10 -o graph.csv"),
    on_trips(
        "KNeighborsClassifier",
        10_000,
        lambda it: tk.KNeighborsClassifier().fit(it.trips, it.classes).predict(it.queries),
        CDIST,
        "classify {queries_file} {trips_file} --labels {classes_file}",
        core=False,
    ),
    on_trips("cluster", 1000, lambda it: tk.cluster(it.trips), HDBSCAN_OF_PDIST, "cluster {trips_file} -o out"),
    on_trips("find_corridors", 1000, lambda it: tk.find_corridors(it.trips), PDIST, "corridors {trips_file} -o out"),
    on_trips("plot.trajectories", 1000, lambda it: as_png(tk.plot.trajectories(it.trips)), LINES, core=False),
    on_trips("plot.clusters", 1000, lambda it: as_png(tk.plot.clusters(it.trips, it.clustering)), LINES, core=False),
    Operation("distance", 10_000, "points", lambda it: tk.distance(*it.pair, "bmed", 1), CORRELATE, core="pair"),
    Operation("match", 10_000, "points", lambda it: tk.match(*it.pair, "bmed", 1), CORRELATE, core="pair"),
    Operation(
        "shared_parts",
        10_000,
        "points",
        lambda it: tk.shared_parts(*it.pair, 2),
        Baseline("Shapely's `buffer`", buffered_overlap),
        core="pair",
    ),
    on_logs("find_routes", lambda it: tk.find_routes(it.logs).summary, READ_LOGS, "routes {logs_file} -o out"),
    on_logs("assign", lambda it: it.found.assign(it.logs), READ_LOGS, "routes {logs_file} --model {model_file}"),
    on_logs("update", lambda it: it.found.update(it.logs), READ_LOGS),
    on_logs("candidates", lambda it: it.found.candidates(it.found.legs), READ_LOGS),
    on_tracks("motion.read", lambda it: tk.motion.read(it.tracks_file), table_of("tracks_file", "track"), core=False),
    on_tracks(
        "motion.segment", lambda it: tk.motion.segment(it.scene.tracks), SVD, "motion segment {tracks_file} -o m"
    ),
    on_tracks("motion.embed", lambda it: tk.motion.embed(it.scene.tracks), SVD),
    on_tracks(
        "motion.complete",
        lambda it: tk.motion.complete(it.scene.tracks),
        Baseline("floor: `interp`", interpolated),
        "motion complete {tracks_file} -o out.csv",
    ),
    Operation(
        "motion.segment_video",
        30,
        "frames",
        lambda it: list(tk.motion.segment_video(it.clip)),
        Baseline("OpenCV's DIS flow", dis_flow),
        "motion segment {clip} -o v",
    ),
]
