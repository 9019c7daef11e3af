"""Resamples the public sets and writes them for the C++ benchmark: export_sets.py FOLDER."""

import sys
from pathlib import Path

import numpy as np
from pyproj import Transformer

import route_sets
import trajkit as tk


def export(routes: tk.Trajectories, path: Path) -> None:
    points = routes.points
    if routes.lonlat:
        to_earth_centred = Transformer.from_crs("EPSG:4326", "EPSG:4978", always_xy=True)
        points = np.column_stack(to_earth_centred.transform(*points.T, np.zeros(len(points))))
    sizes = np.array([len(routes), points.shape[1], *routes.counts], dtype=np.int64)
    path.write_bytes(sizes.tobytes() + points.tobytes())
    print(f"{path}: {routes}")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    export(tk.resample(route_sets.labelled("VMT")[0], 3), folder / "vmt.bin")
    export(tk.resample(route_sets.taxi(), 100), folder / "taxi.bin")
    export(tk.resample(route_sets.harbour(), 100), folder / "harbour.bin")
