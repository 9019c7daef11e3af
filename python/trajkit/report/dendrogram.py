"""A picture of the order in which routes merge."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list

from trajkit.report.style import GREY, colour

_MAX_NAMED = 80
_MIXED = -2


def draw_dendrogram(axes: Axes, tree: NDArray[np.float64], names: list[str], labels: NDArray[np.int64]) -> None:
    """A branch has the colour of its leaves if they all have one label.

    SciPy's own drawing recurses, and fails on a chain of a thousand merges.
    """
    size, leaves = len(names), leaves_list(tree)
    places, heights = np.empty(2 * size - 1), np.concatenate([np.zeros(size), tree[:, 2]])
    places[leaves] = np.arange(size)
    kinds = np.concatenate([labels, np.full(size - 1, _MIXED)])
    lines, colours = [], []
    for node, pair in enumerate(tree[:, :2].astype(np.int64), size):
        places[node] = places[pair].mean()
        kinds[node] = kinds[pair[0]] if kinds[pair[0]] == kinds[pair[1]] else _MIXED
        for child in pair:
            lines.append(
                [(places[child], heights[child]), (places[child], heights[node]), (places[node], heights[node])]
            )
            colours.append({_MIXED: "#333333", -1: GREY}.get(kinds[child]) or colour(kinds[child]))
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=0.9))
    # A few strays merge a thousand times higher than the rest.
    usual = np.median(tree[:, 2])
    if heights[-1] > 30 * usual > 0:
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(usual)))
    axes.set(xlim=(-1, size), ylim=(0, 1.05 * heights.max() or 1))
    named = leaves if size <= _MAX_NAMED else leaves[:0]
    axes.set_xticks(range(len(named)), [names[leaf] for leaf in named], rotation=90, fontsize=8, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
