"""Tracks with their true motions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Scene(NamedTuple):
    """A labelled scene. Wherever one is taken, a plain pair will do.

    Attributes:
        tracks: (P, F, 2) pixels, NaN where unseen.
        labels: (P,) the motion of each track, from 0, or -1 for an outlier.
    """

    tracks: NDArray[np.float64]
    labels: NDArray[np.int64]
