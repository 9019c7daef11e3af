"""The public route data sets, from the folder that TRAJKIT_DATA names. docs/reference/benchmarks.md lists them."""

import os
from pathlib import Path

import numpy as np
from scipy.io import loadmat

import trajkit as tk

LABELLED = {"CROSS": "cvrr/cross.mat", "VMT": "vmt/CASIA_tjc.mat", "i5": "cvrr/i5.mat", "labomni": "cvrr/labomni.mat"}


def data_folder() -> Path:
    if "TRAJKIT_DATA" not in os.environ:
        raise SystemExit("set TRAJKIT_DATA to the folder of public data; see docs/reference/benchmarks.md")
    return Path(os.environ["TRAJKIT_DATA"])


def routes_folder() -> Path:
    return data_folder() / "routes"


def labelled(name: str) -> tuple[tk.Trajectories, np.ndarray]:
    """One of LABELLED, in pixels, with its classes."""
    content = loadmat(routes_folder() / LABELLED[name])
    if name == "VMT":
        return tk.Trajectories(content["tjc"].ravel()), content["labels"].ravel()
    return tk.Trajectories([track.T for track in content["tracks"].ravel()]), content["truth"].ravel()


def taxi() -> tk.Trajectories:
    """The occupied Cabspotting trips of 10 fixes or more."""
    trips = []
    for path in sorted((routes_folder() / "cabspotting").glob("*.txt")):
        fixes = np.loadtxt(path)
        fixes = fixes[np.argsort(fixes[:, 3], kind="stable")]
        runs = np.split(fixes, np.flatnonzero(np.diff(fixes[:, 2])) + 1)
        trips += [run[:, [1, 0]] for run in runs if run[0, 2] == 1 and len(run) >= 10]
    return tk.Trajectories(trips, lonlat=True)


def harbour_file() -> Path:
    return routes_folder() / "ais" / "harbor_week.csv.gz"


def harbour() -> tk.Trajectories:
    return tk.read(harbour_file())
