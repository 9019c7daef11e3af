"""How wrong a segmentation is."""

from numpy.typing import ArrayLike

from trajkit._common.scores import best_match_accuracy
from trajkit.motion.tracks import as_labels


def error_rate(labels: ArrayLike, truth: ArrayLike) -> float:
    """The share of tracks mislabelled under the best one-to-one matching of groups.

    Tracks that are -1 in `truth` are left out. Any other that is -1 in `labels` is an error.

    >>> error_rate([1, 1, 0, 0], [0, 0, 0, 1])
    0.25
    """
    true = as_labels(truth)
    found = as_labels(labels, len(true))
    if not (true >= 0).any():
        raise ValueError("no track has a true motion")
    return 1 - best_match_accuracy(true[true >= 0], found[true >= 0])
