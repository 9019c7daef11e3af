"""Carries the labels of motions from one window of a clip to the next."""

import itertools
from collections import Counter

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

# A group takes an old label if at least this share of its older tracks has had it.
_MIN_SHARE = 0.3
# A track forgets its rarest labels beyond this many, so that the time for a window does not grow with the clip.
_REMEMBERED = 6


class Linker:
    """A track remembers its labels, so a body that stops and moves again gets its own back.

    With a count of motions there are never more labels than that.
    """

    def __init__(self, n_motions: int | None) -> None:
        self._limit, self._made = n_motions, 0
        self._history: dict[int, Counter[int]] = {}

    def link(self, ids: NDArray[np.int64], groups: NDArray[np.int64]) -> NDArray[np.int64]:
        """The label of each track, from its group in this window."""
        self._history = {track: self._history.get(track, Counter()) for track in ids.tolist()}
        pasts = list(self._history.values())
        remembered = [(row, label, count) for row, past in enumerate(pasts) for label, count in past.items()]
        entries = np.array(remembered, int).reshape(-1, 3)
        old, columns = np.unique(entries[:, 1], return_inverse=True)
        times = np.zeros((len(pasts), len(old)))
        times[entries[:, 0], columns] = entries[:, 2]
        members = (groups == np.arange(groups.max() + 1)[:, None]).astype(float)
        votes = members @ (times / np.maximum(times.sum(axis=1, keepdims=True), 1))
        if self._limit is None:
            votes *= members @ (times > 0) >= _MIN_SHARE * (members @ times.any(axis=1))[:, None]
        pairs = zip(*linear_sum_assignment(votes, maximize=True), strict=True)
        matched = {group: int(old[column]) for group, column in pairs if votes[group, column] > 0}
        free = itertools.count(self._made if self._limit is None else 0)
        unused = (label for label in free if label not in matched.values())
        names = [matched[group] if group in matched else next(unused) for group in range(len(members))]
        self._made = max([self._made, *(name + 1 for name in names)])
        labels = np.array([*names, -1])[groups]
        for past, label in zip(pasts, labels.tolist(), strict=True):
            if label >= 0:
                if label not in past and len(past) == _REMEMBERED:
                    del past[min(past, key=past.__getitem__)]
                past[label] += 1
        return labels
