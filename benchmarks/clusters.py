"""`cluster` with no argument on the labelled sets."""

from sklearn.metrics import adjusted_rand_score

import route_sets
import trajkit as tk

if __name__ == "__main__":
    for name in route_sets.LABELLED:
        trips, classes = route_sets.labelled(name)
        found = tk.cluster(trips)
        print(
            f"{name}: step {found.step:g}, {found.n_clusters} clusters for {len(set(classes))} classes, "
            f"{(found.labels < 0).sum()} in none, adjusted Rand {adjusted_rand_score(classes, found.labels):.2f}"
        )
