"""How well labels agree with the truth."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trajkit._common.memory import as_array, as_reals
from trajkit._common.types import Indices, Values

# A Python object, and a few arrays of numbers.
_LABEL_BYTES = 64


def accuracy(truth: ArrayLike, predicted: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The share of predictions that equal the truth.

    >>> accuracy(["left", "left", "right", "right"], ["left", "unknown", "right", "right"])
    0.75
    """
    true, found = _two_lists(truth, predicted)
    return float(np.average(true == found, weights=None if weights is None else _as_weights(weights, len(true))))


def best_match_accuracy(truth: ArrayLike, labels: ArrayLike) -> float:
    """The share that is right under the best one-to-one matching of clusters to classes.

    The label -1 is no cluster, and is always wrong. So are the members of clusters that are left over.

    >>> best_match_accuracy(["a", "a", "b", "b"], [1, 1, 0, -1])
    0.75
    """
    import pandas as pd

    true, found = _two_lists(truth, labels)
    clustered = found != -1
    classes, clusters = (pd.factorize(values[clustered], use_na_sentinel=False)[0] for values in (true, found))
    return _most_shared(classes, clusters) / len(true)


def _most_shared(classes: Indices, clusters: Indices) -> int:
    """The table of all classes by all clusters is sparse, and might not fit in full."""
    from scipy.sparse import coo_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if len(classes) == 0:
        return 0
    sides = sorted((classes, clusters), key=np.max)
    shared = coo_array((np.ones(len(classes)), [side.astype(np.int32) for side in sides])).tocsr()
    # Every row must be matched, so each gets a spare column. That counts 1, and so the others count 1 more.
    shared.data += 1
    table = hstack([shared, eye_array(shared.shape[0])], format="csr")
    return int(table[min_weight_full_bipartite_matching(table, maximize=True)].sum()) - int(shared.shape[0])


def as_labels(labels: object, name: str) -> NDArray[Any]:
    """As objects, so that a list of numbers with one "unknown" does not turn into text. Masked ones are None."""
    given = as_array(labels, name, _LABEL_BYTES, dtype=object)
    return np.where(np.ma.getmaskarray(given), np.array(None), given) if np.ma.is_masked(given) else np.asarray(given)


def _two_lists(truth: ArrayLike, found: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    are_whole = all(type(side) is np.ndarray and side.dtype.kind == "i" for side in (truth, found))
    convert = partial(as_array, bytes_each=_LABEL_BYTES) if are_whole else as_labels
    a, b = convert(truth, "the truth"), convert(found, "the labels")
    if a.ndim != 1 or a.shape != b.shape or len(a) == 0:
        raise ValueError(
            f"expected two lists of labels, equally long and not empty, but got shapes {a.shape} and {b.shape}"
        )
    return a, b


def _as_weights(weights: ArrayLike, count: int) -> Values:
    """Scaled so that their sum cannot overflow."""
    given = as_reals(weights, "weights")
    if given.shape != (count,) or not (given.min() >= 0 and 0 < given.max() < np.inf):
        raise ValueError(f"weights must be {count:,} finite numbers, none negative and not all 0")
    return np.asarray(np.ldexp(given, -np.frexp(given.max())[1]))
