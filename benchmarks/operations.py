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
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram, linkage
from scipy.optimize import linear_sum_assignment
from scipy.signal import correlate
from scipy.spatial.distance import squareform
from sklearn.cluster import HDBSCAN
from sklearn.metrics import accuracy_score
from sklearn.metrics.cluster import contingency_matrix

import trajkit as tk
from city import STEP
from operation_inputs import FRAMES, SEED, Inputs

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


def plain_lines(trips: tk.Trajectories, panels: int) -> None:
    figure = Figure()
    for axes in figure.subplots(panels, squeeze=False).flat:
        axes.add_collection(LineCollection(np.split(trips.points, trips.offsets[1:-1])))
    as_png(figure)


def plain_dendrogram(it: Inputs) -> None:
    figure = Figure()
    dendrogram(linkage(tk.pdist(it.routes), "average"), no_labels=True, ax=figure.add_subplot())
    as_png(figure)


def plot_matches(it: Inputs) -> None:
    as_png(tk.plot.matches(it.index, it.queries, it.index.query(it.queries, 10)))


def matched_labels(it: Inputs) -> int:
    table = contingency_matrix(*it.labels)
    return table[linear_sum_assignment(table, maximize=True)].sum()


def lines_of(kind: str, panels: int = 1) -> Baseline:
    title = "plain Matplotlib" + f", {panels} panels" * (panels > 1)
    return Baseline(title, lambda it: plain_lines(getattr(it, kind), panels))


def noise(per_item: int) -> Baseline:
    return Baseline("floor: random numbers", lambda it: np.random.default_rng(0).normal(size=per_item * it.size))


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
LINES, MATCHED = lines_of("trips"), Baseline("SciPy's assignment", matched_labels)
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
    on_logs("deviations", lambda it: tk.find_routes(it.logs).deviations, READ_LOGS, core=False),
    on_logs("plot.routes", lambda it: as_png(tk.plot.routes(it.found)), lines_of("logs"), core=False),
    on_logs("plot.report", lambda it: tk.plot.report(it.found, it.folder / "out.html"), lines_of("logs"), core=False),
    on_trips("plot.corridors", 1000, lambda it: as_png(tk.plot.corridors(it.corridors)), LINES, core=False),
    on_trips("plot.matches", 10_000, plot_matches, lines_of("queries", 6), core=False),
    on_trips(
        "plot.dendrogram",
        200,
        lambda it: as_png(tk.plot.dendrogram(it.routes)),
        Baseline("SciPy's `dendrogram`", plain_dendrogram),
        core=False,
    ),
    Operation("plot.match", 10_000, "points", lambda it: as_png(tk.plot.match(*it.pair, "bmed", 1)), lines_of("pair")),
    Operation(
        "read_places",
        1000,
        "places",
        lambda it: tk.read_places(it.places_file),
        table_of("places_file", "name"),
    ),
    Operation(
        "accuracy",
        100_000,
        "labels",
        lambda it: tk.accuracy(*it.labels),
        Baseline("scikit-learn", lambda it: accuracy_score(*it.labels)),
    ),
    Operation("best_match_accuracy", 100_000, "labels", lambda it: tk.best_match_accuracy(*it.labels), MATCHED),
    Operation("motion.error_rate", 100_000, "labels", lambda it: tk.motion.error_rate(*it.labels), MATCHED),
    on_trips(
        "make_highway", 10_000, lambda it: tk.datasets.make_highway(per_lane=it.size // 4), noise(120), core=False
    ),
    on_trips("make_variants", 1000, lambda it: tk.datasets.make_variants(it.trips), noise(1000), core=False),
    on_tracks(
        "motion.synthetic_scene",
        lambda it: tk.motion.synthetic_scene(SEED, n_tracks=it.size, n_frames=FRAMES),
        noise(2 * FRAMES),
        core=False,
    ),
    on_tracks("motion.estimate_bases", lambda it: tk.motion.estimate_bases(it.features, FRAMES), SVD, core=False),
]
