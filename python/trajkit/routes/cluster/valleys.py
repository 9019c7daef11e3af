"""Whether two groups have a valley between them: a dip in density, with no need for an empty gap.

The constants were chosen on the junctions of benchmarks/made_routes.py, and on the highway and taxi generators.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Indices, Values

LEAST_GROUP = 2
# In standard errors: how far both centres must stand out from their flanks.
_PEAKS = 2.2
# The pieces may not meet at the valley, so this many cuts are tried.
_CUTS = 9
# The lowest place of a valley is found with a kernel this wide, as a share of the way between the peaks.
_SMOOTHING = 0.1
# In nats, in all and for each point: how much better two bells must fit than one.
_GAIN, _GAIN_A_POINT = 1.0, 0.3
# And more if one side is only a pair, as two points are often close by chance.
_GAIN_FOR_A_PAIR = 6.0


def across_valley(squares: Values, first: int, resolution: float) -> NDArray[np.bool_] | None:
    """Which points lie on the second group's side of the valley, if there is one.

    `squares` holds squared distances, with the `first` points in one group and the rest in the other. They place each
    point on the line between the two centres. Differences of about `resolution` or less part nothing.
    """
    sizes = np.array([first, len(squares) - first])
    if sizes.min() < LEAST_GROUP:
        return None
    # Each point is left out of its own centre, which would else lean towards it and open a false gap.
    means = np.add.reduceat(squares, [0, first], axis=1) / (sizes - np.repeat(np.eye(2), sizes, axis=0))
    leans = means[:, 0] - means[:, 1]
    span = leans[first:].mean() - leans[:first].mean()
    if span <= 2 * resolution**2:
        return None
    # The centres lie at 0 and 1.
    places = (leans - leans[:first].mean()) / span
    ordered, blur = np.sort(places), resolution / np.sqrt(span / 2)
    cut = _gap(ordered, blur) or _dip(ordered, blur)
    return places >= ordered[cut] if cut and ordered[cut] > ordered[0] else None


def _between_centres(places: Values, cuts: Indices) -> Indices:
    """A cut is the number of sorted places to its left."""
    return cuts[(places[cuts] > 0) & (places[cuts - 1] < 1)]


def _gap(places: Values, blur: float) -> int | None:
    """The cut at a clear gap, even in few points: where two bells fit far better than one, with the sides paid for."""
    size = len(places)
    cuts = _between_centres(places, np.arange(LEAST_GROUP, size - LEAST_GROUP + 1))
    between = np.cumsum(places - places.mean())[cuts - 1] ** 2 / (cuts * (size - cuts))
    within, share = np.maximum(places.var() - between, 0) + blur**2, cuts / size
    gains = 0.5 * np.log1p(between / within) + share * np.log(share) + (1 - share) * np.log1p(-share)
    gains -= _GAIN_FOR_A_PAIR / size * (np.minimum(cuts, size - cuts) == 2)
    return int(cuts[gains.argmax()]) if gains.max(initial=0) > _GAIN / size + _GAIN_A_POINT else None


def _dip(places: Values, blur: float) -> int | None:
    """The cut at a shallow valley in many points.

    A wave with a crest at the median of each side sums to nothing over a slope or a plateau, so its sums show peaks.
    """
    size = len(places)
    cuts = _between_centres(places, np.linspace(LEAST_GROUP, size - LEAST_GROUP, _CUTS + 2)[1:-1].round().astype(int))
    low, high = np.interp([(cuts - 1) / 2, (cuts + size - 1) / 2], np.arange(size), places)
    periods = np.maximum(high - low, blur)
    phases = (places - low[:, None]) / periods[:, None]
    crests = np.abs(phases - np.arange(2)[:, None, None]) < 0.5
    heights = (np.cos(2 * np.pi * phases) * crests).sum(axis=2) / np.sqrt(np.maximum(crests.sum(axis=2), 1) / 2)
    peaks = heights.min(axis=0) * np.exp(-2 * (np.pi * blur / periods) ** 2)
    if peaks.max(initial=0) <= _PEAKS:
        return None
    best, trough = phases[peaks.argmax()], np.linspace(0.25, 0.75, 21)
    density = np.exp(-0.5 * ((best - trough[:, None]) / _SMOOTHING) ** 2).sum(axis=1)
    return int(np.clip(np.searchsorted(best, trough[density.argmin()]), LEAST_GROUP, size - LEAST_GROUP))
