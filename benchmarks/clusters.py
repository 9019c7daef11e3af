"""`cluster`: its scores on the labelled sets and on made scenes, and its time against `pdist`."""

from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score

import made_routes
import route_sets
import trajkit as tk
from timing import best_times

# The constants were chosen on the seeds below 420 of the junctions, and below 40 of the handwriting.
SCENES = {
    made_routes.junction: (range(140), range(1000, 1140)),
    made_routes.handwriting: (range(40), range(1000, 1030)),
}
OTHER_METHODS = ["hdbscan", "single", "complete", "average", "weighted", "ward"]


def score_labelled_sets() -> None:
    for name in route_sets.LABELLED:
        trips, classes = route_sets.labelled(name)
        found, count = tk.cluster(trips), len(set(classes))
        print(
            f"{name}: step {found.step:g}, {found.n_clusters} clusters for {count} classes, "
            f"{(found.labels < 0).sum()} in none, adjusted Rand {adjusted_rand_score(classes, found.labels):.3f}"
        )
        samples = (np.random.default_rng(seed).permutation(len(trips))[: len(trips) * 4 // 5] for seed in range(10))
        scores = [adjusted_rand_score(classes[i], tk.cluster(trips[i]).labels) for i in samples]
        print(f"  on ten samples of 80%: {min(scores):.2f} to {max(scores):.2f}")
        for method in OTHER_METHODS:
            print(f"  {method}: {adjusted_rand_score(classes, tk.cluster(trips, method=method).labels):.2f}")
        for metric in ("auto", "bmed"):
            accuracy = tk.best_match_accuracy(classes, tk.cluster(trips, count, metric=metric).labels)
            print(f"  count given, {metric}: best-match accuracy {100 * accuracy:.1f}")


def score_made_scenes() -> None:
    for make, ranges in SCENES.items():
        for seeds in ranges:
            scores = [
                adjusted_rand_score(classes[classes >= 0], tk.cluster(trips).labels[classes >= 0])
                for trips, classes in map(make, seeds)
            ]
            print(f"{make.__name__}, seeds in {seeds}, odd tracks aside: mean adjusted Rand {np.mean(scores):.3f}")


def time_against_pdist() -> None:
    cabs = route_sets.taxi()
    sets = {"VMT": route_sets.labelled("VMT")[0], "harbour": route_sets.harbour()}
    sets |= {f"{size:,} taxi trips": cabs[:size] for size in (300, 1000, 3000, len(cabs))}
    for name, trips in sets.items():
        times = best_times({call: partial(call, trips, threads=1) for call in (tk.pdist, tk.cluster)}, 7)
        print(f"{name}: {1e3 * times[tk.cluster]:.0f} ms, {times[tk.cluster] / times[tk.pdist]:.2f}x pdist")


if __name__ == "__main__":
    score_labelled_sets()
    score_made_scenes()
    time_against_pdist()
