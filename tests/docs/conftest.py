"""The files that the examples in the manual name."""

import json
import shutil

import numpy as np
import pytest

import trajkit as tk
from clips import render
from manual import ROOT, blocks


def write_route_files(folder, example):
    voyages = tk.read(example)
    trips = tk.Trajectories([voyage.points for voyage in voyages[:40]], map(str, range(1020, 1060)), lonlat=True)
    shutil.copy(example, folder / "voyages.csv.gz")
    for name in ("trips.csv", "trips.parquet"):
        tk.write(trips, folder / name)
    for name, part in {"trips/0.parquet": trips[:20], "trips/1.parquet": trips[20:], "new.csv": voyages[50:55]}.items():
        tk.write(part, folder / name)
    tk.write(trips, folder / "known.csv", {"label": np.arange(40) % 2})
    (folder / "out").mkdir()
    (folder / "out/labels.csv").write_text("id,cluster\n" + "".join(f"{name},{int(name) % 2}\n" for name in trips.ids))
    fixes = "".join(f'<trkpt lon="{lon}" lat="{lat}"/>' for lon, lat in trips[0].points)
    (folder / "rides").mkdir()
    for name in ("mine.gpx", "rides/monday.gpx"):
        (folder / name).write_text(f"<gpx><trk><trkseg>{fixes}</trkseg></trk></gpx>")
    (folder / "terminals.csv").write_text(*blocks((ROOT / "docs/how-to/routes.md").read_text(), "csv"))
    bridge = {"type": "LineString", "coordinates": [[-74.013, 40.700], [-74.022, 40.694]]}
    (folder / "bridge.geojson").write_text(json.dumps(bridge))


def write_motion_files(folder):
    render(folder / "clip.avi", 20)
    (folder / "clip.avi").rename(folder / "clip.mp4")
    shutil.copy(ROOT / "examples/motion/tracks.csv", folder / "clip.csv")
    for seed, name in enumerate(("my_scenes", "other_scenes")):
        (folder / name).mkdir()
        np.savez(folder / name / "scene.npz", **tk.motion.synthetic_scene(seed, n_motions=2)._asdict())


@pytest.fixture(scope="session")
def users_files(tmp_path_factory, example):
    folder = tmp_path_factory.mktemp("user")
    write_route_files(folder, example)
    write_motion_files(folder)
    return folder


@pytest.fixture
def users_folder(users_files, tmp_path, monkeypatch):
    """The working folder has a copy of those, and the examples of a checkout."""
    shutil.copytree(users_files, tmp_path, dirs_exist_ok=True)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
