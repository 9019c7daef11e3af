"""The crossings of the Staten Island ferry in the harbour week, found from the positions of its terminals alone."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from log_scores import Cutting, great_circle, legs_at
from route_sets import harbour_file

TERMINALS = {"Whitehall": (-74.0131, 40.7007), "St. George": (-74.0718, 40.6440)}
# Within this many metres only the two ferries call at both. At 250 m, other vessels that pass by count too.
BERTH_RADIUS = 150


class Counts(NamedTuple):
    crossings: int
    found: int  # how many of them are a leg of their own in the route that holds most
    legs: int  # all legs of that route


def crossings() -> pd.DataFrame:
    """For each: the vehicle, the time half way, and the terminal that it reaches."""
    fixes = pd.read_csv(harbour_file(), parse_dates=["time"]).rename(columns={"mmsi": "vehicle"})
    points = fixes[["lon", "lat"]].to_numpy()
    near = [great_circle(points, np.array(terminal)) < BERTH_RADIUS for terminal in TERMINALS.values()]
    calls = fixes.assign(to=np.select(near, list(TERMINALS), None)).dropna().sort_values("time")
    before = calls.groupby("vehicle")[["time", "to"]].shift()
    calls["time"] -= (calls["time"] - before["time"]) / 2
    return calls.loc[before["to"].notna() & (calls["to"] != before["to"]), ["vehicle", "time", "to"]]


def count(cutting: Cutting) -> dict[str, Counts]:
    """For the way to each terminal. The cutting's vehicles are MMSIs."""
    labels, counts = np.append(cutting.labels, -1), {}
    for terminal, rows in crossings().groupby("to"):
        routes = labels[np.unique(legs_at(rows, cutting))]
        sizes = np.bincount(routes[routes >= 0], minlength=1)
        counts[terminal] = Counts(len(rows), int(sizes.max()), int((labels == sizes.argmax()).sum()))
    return counts
