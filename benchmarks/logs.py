"""`find_routes` on real logs against `cluster` and two peers, on made logs, and on the Staten Island ferry."""

import argparse
from functools import partial

import numpy as np
import pandas as pd

import ferry
import log_peers
import log_scores
import made_logs
import route_sets
import trajkit as tk
from log_scores import Cutting
from timing import best_times, print_row

VARIANTS = {"base": {}, "space x100": {"space": 100}, "time x100": {"time": 100}, "thinned x10": {"thinning": 10}}
# The constants were chosen on seeds up to 21.
FRESH_SEEDS = range(100, 105)


def routes_in(logs: tk.Trajectories) -> Cutting:
    found = tk.find_routes(logs)
    return Cutting.of(found.legs, found.labels)


def compare_on_real_logs() -> None:
    print_row("route score, leg F1", "find_routes", "cluster", *log_peers.PEERS)
    times = {}
    for name in log_scores.LOGS:
        log = log_scores.load(name)
        logs = log_scores.unlabelled(log)
        cuttings = [routes_in(logs), Cutting.of(logs, tk.cluster(logs).labels)]
        calls = {f"group={group}": partial(tk.find_routes, logs, group=group, threads=1) for group in (True, False)}
        for peer, best in log_peers.BEST.items():
            calls[peer] = partial(log_peers.PEERS[peer](logs), best.stay_metres, best.stay_minutes)
            legs = log_peers.legs_of(logs, calls[peer](), best.gap_minutes, best.min_length)
            cuttings.append(log_peers.grouped(legs, best.place_radius))
        print_row(name, *("{:.3f}, {:.3f}".format(*log_scores.score(log, cutting)) for cutting in cuttings))
        times[name] = best_times(calls, rounds=3)

    print()
    print_row("ms on one thread", "all of find_routes", "its stays and legs", *log_peers.BEST, "ratio")
    table = pd.DataFrame(times)
    for name, (whole, own, *theirs) in table.assign(all=table.sum(axis=1)).items():
        ours = f"{1e3 * whole:,.1f}", f"{1e3 * own:,.1f}"
        print_row(name, *ours, *(f"{1e3 * t:,.0f}" for t in theirs), f"{min(theirs) / own:.0f}")


def score_made_logs(seeds: range) -> None:
    print_row(f"mean and least route score of {len(seeds)} seeds", *VARIANTS)
    for scene in made_logs.SCENES:
        for lonlat in (False, True):
            cells = []
            for options in VARIANTS.values():
                min_move = made_logs.MIN_MOVE * options.get("space", 1)
                logs = (made_logs.make(scene, seed, lonlat=lonlat, **options) for seed in seeds)
                scores = [log_scores.score(log, routes_in(log_scores.unlabelled(log)), min_move).route for log in logs]
                cells.append(f"{np.mean(scores):.3f}, {min(scores):.3f}")
            print_row(f"{scene.__name__}, {'lon/lat' if lonlat else 'planar'}", *cells)


def count_ferry_crossings() -> None:
    cutting = routes_in(tk.info(route_sets.harbour_file()).trajectories)
    print_row("Staten Island ferry", "crossings", "of those in the main route", "legs of that route")
    for terminal, counts in ferry.count(cutting).items():
        print_row(f"to {terminal}", *counts)


def search_settings() -> None:
    for peer in log_peers.PEERS:
        table = log_peers.search(peer).round(3)
        shown = [table.head(5), table.drop_duplicates("place_radius"), table.loc[table[list(log_scores.LOGS)].idxmax()]]
        for title, rows in zip(("overall", "for each grouping", "for each log"), shown, strict=True):
            print(f"\n{peer}, the best {title}:\n{rows.to_string(index=False, na_rep='cluster')}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", action="store_true", help="try the settings of each peer instead, in 11 minutes")
    if parser.parse_args().search:
        search_settings()
    else:
        compare_on_real_logs()
        print()
        score_made_logs(FRESH_SEEDS)
        print()
        count_ferry_crossings()
