"""A model of the first 70% of each bus log, saved, opened and used on the rest."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import log_scores
import trajkit as tk
from log_scores import Cutting
from timing import best_times

BUS_LOGS = ("washington", "austin", "buffalo")
SURE = 0.9


class Figures(NamedTuple):
    # Route scores on the last 30% of the fixes.
    assigned: float
    fitted_on_all: float
    # With half of each whole leg seen that has a route: the share whose route is among three candidates, how many
    # first choices are SURE, and the share of those that are right. The last counts the legs with no route too.
    among_three: float
    sure: float
    right_when_sure: float
    # Of `candidates` over `Index.query`, for one trip and for all at once.
    time_of_one: float
    time_of_all: float


def first_halves(legs: tk.Trajectories) -> tk.Trajectories:
    """By time."""
    counts = [
        max(np.searchsorted(leg.times, leg.times[0] + (leg.times[-1] - leg.times[0]) / 2, "right"), 2) for leg in legs
    ]
    halves = [(leg.points[:count], leg.times[:count]) for leg, count in zip(legs, counts, strict=True)]
    return tk.Trajectories([half[0] for half in halves], times=[half[1] for half in halves], lonlat=True)


def measure(name: str, rounds: int = 20) -> Figures:
    log = log_scores.load(name)
    is_early = log["time"] <= log["time"].quantile(0.7)
    early, late = log[is_early], log[~is_early].reset_index(drop=True)
    fitted = tk.find_routes(log_scores.unlabelled(early))
    with tempfile.TemporaryDirectory() as folder:
        fitted.save(Path(folder, "early.routes"))
        model = tk.Routes.open(Path(folder, "early.routes"))
    assigned, whole = model.assign(log_scores.unlabelled(late)), tk.find_routes(log_scores.unlabelled(log))
    scores = (log_scores.score(late, Cutting.of(found.legs, found.labels)).route for found in (assigned, whole))

    is_whole = ~assigned.to_pandas()["cut_short"].to_numpy()
    halves, truth = first_halves(assigned.legs[is_whole]), assigned.labels[is_whole]
    labels, chances = model.candidates(halves, k=3)
    is_sure = chances[:, 0] > SURE
    index, one = tk.Index(fitted.legs), halves[len(halves) // 2 : len(halves) // 2 + 1]
    ratios = []
    for trips in (one, halves):
        calls = {
            "ours": lambda trips=trips: model.candidates(trips, k=3),
            "index": lambda trips=trips: index.query(trips, k=3),
        }
        times = best_times(calls, rounds)
        ratios.append(times["ours"] / times["index"])
    among = (labels == truth[:, None]).any(axis=1)[truth >= 0].mean()
    return Figures(*scores, among, is_sure.mean(), (labels[:, 0] == truth)[is_sure].mean(), *ratios)


if __name__ == "__main__":
    print("| log |", " | ".join(Figures._fields).replace("_", " "), "|")
    for name in BUS_LOGS:
        print(f"| {name} |", " | ".join(f"{value:.3f}" for value in measure(name)), "|", flush=True)
