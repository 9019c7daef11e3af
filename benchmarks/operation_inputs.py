"""The inputs of operations.py at one size, in memory and as files. Their seeds are used nowhere else."""

import functools
import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

import city
import made_logs
import trajkit as tk
from route_sets import data_folder

SEED = 2718
FRAMES = 60


@functools.cache
def streets() -> city.Streets:
    return city.streets_and_strangers()[0]


@dataclass
class Inputs:
    """`size` counts trips, fixes, points, tracks, frames, places or labels, according to what is asked for."""

    size: int
    folder: Path

    def written(self, name: str, trips: tk.Trajectories) -> Path:
        tk.write(trips, path := self.folder / name)
        return path

    @cached_property
    def trips(self) -> tk.Trajectories:
        return streets().drive(self.size, SEED)

    @cached_property
    def arrays(self) -> list[np.ndarray]:
        """The trips in metres, for libraries that take the Earth to be flat."""
        return [trip.points * city.METRES_A_DEGREE for trip in self.trips]

    @cached_property
    def queries(self) -> tk.Trajectories:
        return streets().drive(100, SEED + 1)

    @cached_property
    def segments(self) -> tk.Trajectories:
        return tk.Trajectories([route.points[:11] for route in tk.resample(self.queries, city.STEP)], lonlat=True)

    @cached_property
    def classes(self) -> np.ndarray:
        latitudes = self.trips.points[self.trips.offsets[:-1], 1]
        return (latitudes > np.median(latitudes)).astype(int)

    @cached_property
    def index(self) -> tk.Index:
        return tk.Index(self.trips, step=city.STEP)

    @cached_property
    def routes(self) -> tk.Trajectories:
        return tk.resample(self.trips, city.STEP)

    @cached_property
    def clustering(self) -> tk.Clustering:
        return tk.cluster(self.trips)

    @cached_property
    def corridors(self) -> tk.Corridors:
        return tk.find_corridors(self.trips)

    @cached_property
    def labels(self) -> np.ndarray:
        """Two rows."""
        return np.random.default_rng(SEED).integers(20, size=(2, self.size))

    @cached_property
    def logs(self) -> tk.Trajectories:
        return tk.read(self.logs_file)

    @cached_property
    def found(self) -> tk.Routes:
        return tk.find_routes(self.logs)

    @cached_property
    def pair(self) -> tk.Trajectories:
        """A winding route of steps of 1, and a sixth of it."""
        headings = np.random.default_rng(SEED).normal(0, 0.2, self.size).cumsum()
        route = np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(axis=0)
        return tk.Trajectories([route[self.size // 3 : self.size // 2] + 0.5, route])

    @cached_property
    def scene(self) -> tk.motion.Scene:
        return tk.motion.synthetic_scene(SEED, n_motions=3, n_tracks=self.size, n_frames=FRAMES, gaps=0.3)

    @cached_property
    def features(self) -> np.ndarray:
        return tk.motion.embed(self.scene.tracks)

    @cached_property
    def places_file(self) -> Path:
        rows = np.column_stack([np.arange(self.size), np.random.default_rng(SEED).uniform(40, 41, (self.size, 2))])
        np.savetxt(path := self.folder / "places.csv", rows, "stop %d,%.6f,%.6f", header="name,lon,lat", comments="")
        return path

    @cached_property
    def trips_file(self) -> Path:
        return self.written("trips.csv", self.trips)

    @cached_property
    def queries_file(self) -> Path:
        return self.written("queries.csv", self.queries)

    @cached_property
    def classes_file(self) -> Path:
        np.savetxt(path := self.folder / "classes.csv", np.column_stack([self.trips.ids, self.classes]), "%d", ",")
        path.write_text("id,label\n" + path.read_text())
        return path

    @cached_property
    def index_file(self) -> Path:
        self.index.save(path := self.folder / "trips.tki")
        return path

    @cached_property
    def logs_file(self) -> Path:
        log = made_logs.city_logs(self.size, SEED)[["vehicle", "time", "lon", "lat"]]
        log.round({"lon": 6, "lat": 6}).to_csv(path := self.folder / "logs.csv", index=False)
        return path

    @cached_property
    def model_file(self) -> Path:
        self.found.save(path := self.folder / "logs.routes")
        return path

    @cached_property
    def tracks_file(self) -> Path:
        seen = np.nonzero(~np.isnan(self.scene.tracks[..., 0]))
        rows, path = np.column_stack([*seen, self.scene.tracks[seen]]), self.folder / "tracks.csv"
        np.savetxt(path, rows, "%d,%d,%.2f,%.2f", header="track,frame,x,y", comments="")
        return path

    @cached_property
    def clip(self) -> Path:
        """A folder of frames: a clip of DAVIS, played back and forth."""
        files = sorted((data_folder() / "video/davis/frames/car-roundabout").iterdir())
        (path := self.folder / "clip").mkdir()
        for number, file in zip(range(self.size), itertools.cycle(files + files[-2:0:-1]), strict=False):
            (path / f"{number}{file.suffix}").symlink_to(file.resolve())
        return path

    @cached_property
    def greys(self) -> list[np.ndarray]:
        files = sorted(self.clip.iterdir(), key=lambda file: int(file.stem))
        return [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files]
