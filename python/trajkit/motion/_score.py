"""How wrong a segmentation is."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from trajkit.motion._tracks import as_labels


def error_rate(labels: ArrayLike, truth: ArrayLike) -> float:
    """The share of tracks mislabelled under the best one-to-one matching of groups.

    Tracks that are -1 in `truth` are left out. Any other that is -1 in `labels` is an error.

    >>> error_rate([1, 1, 0, 0], [0, 0, 0, 1])
    0.25
    """
    true = as_labels(truth, np.size(truth))
    found = as_labels(labels, len(true))
    if not (true >= 0).any():
        raise ValueError("no track has a true motion")
    both = (true >= 0) & (found >= 0)
    shared = np.zeros((found.max() + 1, true.max() + 1), dtype=np.int64)
    np.add.at(shared, (found[both], true[both]), 1)
    return float(1 - shared[linear_sum_assignment(shared, maximize=True)].sum() / np.count_nonzero(true >= 0))
