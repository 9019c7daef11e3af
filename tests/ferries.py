"""Made logs of ferries, whose legs are known."""

import numpy as np
import pandas as pd

from files import METRES_A_DEGREE, START, joined

# In metres.
PIERS = {"Town": (0, 0), "Island": (3000, 0), "Cape": (0, 4000)}
# Each has its kind, the pier to which it goes from Town, and the number of its round trips.
FERRIES = {"Ada": ("car", "Island", 5), "Bea": ("foot", "Island", 3), "Cy": ("foot", "Cape", 4)}
STEPS, WAIT, INTERVAL = 20, 10, 30


def degrees(x, y, lon=8.0, lat=40.7):
    east = lon + x / (METRES_A_DEGREE * np.cos(np.radians(lat)))
    return (east + 180) % 360 - 180, lat + y / METRES_A_DEGREE


def planar_logs():
    """A crossing takes STEPS intervals. `swell` changes at every fix, and is mostly "high" for Ada alone."""
    way = np.concatenate([np.zeros(WAIT), np.arange(STEPS) / STEPS, np.ones(WAIT), 1 - np.arange(STEPS) / STEPS])
    tables = []
    for name, (kind, pier, trips) in FERRIES.items():
        x, y = np.outer(PIERS[pier], np.append(np.tile(way, trips), np.zeros(WAIT)))
        rows = np.arange(len(x))
        swell = np.where(rows % 2, "high" if name == "Ada" else "low", rows.astype(str))
        times = START + (INTERVAL * rows).astype("m8[s]")
        tables.append(pd.DataFrame({"vessel": name, "time": times, "x": x, "y": y, "kind": kind, "swell": swell}))
    return joined(*tables)


def logs(lon=8.0):
    table = planar_logs()
    table["x"], table["y"] = degrees(table["x"], table["y"], lon)
    return table.rename(columns={"x": "lon", "y": "lat"})


def piers():
    return pd.DataFrame([(name, *degrees(*at)) for name, at in PIERS.items()], columns=["name", "lon", "lat"])
