"""What the pictures share."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray

GREY = "#b8b8b8"
# For the routes, corridors or clusters that are too many to have a colour each.
OTHERS = "#8a98ad"
# From slow to fast. None is pale, so that a thin line shows on white.
SPEED_COLOURS = ["#a50026", "#f2762e", "#d9b800", "#3fa7a0", "#24388f"]
# Grey is kept for what is in no group.
_COLOURS = [colormaps["tab10"](i) for i in range(10) if i != 7]
_COLOURS += [colormaps["tab20b"](i) for shade in (1, 2) for i in range(shade, 20, 4)]


def colour(label: int) -> Any:
    return _COLOURS[label % len(_COLOURS)]


def thin(count: int, limit: int) -> NDArray[np.int64]:
    """At most `limit` evenly spread indices below `count`."""
    return np.linspace(0, count - 1, min(count, limit)).round().astype(np.int64)
