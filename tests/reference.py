"""The definitions, slowly, with nothing shared with the core."""

import itertools

import numpy as np
from pyproj import Transformer

_TO_EARTH_CENTRED = Transformer.from_crs("EPSG:4979", "EPSG:4978", always_xy=True)


def earth_centred(points, elevation=False):
    points = np.asarray(points)
    heights = points[:, 2] if elevation else np.zeros(len(points))
    return np.column_stack(_TO_EARTH_CENTRED.transform(points[:, 0].tolist(), points[:, 1].tolist(), heights.tolist()))


def sit(points, step):
    """The points, and where each lies as a vertex number plus a fraction. Found by bisection."""
    points = np.asarray(points, dtype=np.longdouble)
    found, places = [points[0]], [0.0]
    for index, (start, end) in enumerate(itertools.pairwise(points)):
        low = np.longdouble(0)
        while np.sum((end - found[-1]) ** 2) >= np.longdouble(step) ** 2:
            high = np.longdouble(1)
            for _ in range(62):
                middle = (low + high) / 2
                inside = np.sum((start + middle * (end - start) - found[-1]) ** 2) < np.longdouble(step) ** 2
                low, high = (middle, high) if inside else (low, middle)
            found.append(start + high * (end - start))
            places.append(index + high)
    return np.array(found, dtype=float), np.array(places, dtype=float)


def _gaps(p, q):
    """P less each window of Q: (offsets, m, dimensions)."""
    return p - np.lib.stride_tricks.sliding_window_view(q, len(p), axis=0).transpose(0, 2, 1)


def costs(p, q, metric, alignment_weight=1.0, length_exponent=1.0):
    """The measure at each whole offset of the shorter p on q."""
    m, n = len(p), len(q)
    errors = np.sum(_gaps(p, q) ** 2, axis=(1, 2))
    if metric != "pbmed":
        return np.sqrt(errors / m)
    to_first, to_last = np.sum((q - p[0]) ** 2, axis=1), np.sum((q - p[-1]) ** 2, axis=1)
    penalties = np.array([to_first[:s].sum() + to_last[s + m :].sum() for s in range(n - m + 1)])
    return np.sqrt((errors + alignment_weight * penalties) / n) * (n / m) ** length_exponent


def _between_offsets(p, q):
    gaps = _gaps(p.astype(np.longdouble), q.astype(np.longdouble))
    start, change = gaps[:-1], np.diff(gaps, axis=0)
    size = np.sum(change**2, axis=(1, 2))
    fraction = np.clip(-np.sum(start * change, axis=(1, 2)) / np.where(size > 0, size, 1), 0, 1)
    return np.sqrt(np.sum((start + fraction[:, None, None] * change) ** 2, axis=(1, 2)) / len(p)).astype(float)


def distance(a, b, metric, either_direction=False, **penalties):
    p, q = sorted((np.asarray(a, dtype=float), np.asarray(b, dtype=float)), key=len)
    values = []
    for part in (p, p[::-1]) if either_direction else (p,):
        values.append(costs(part, q, metric, **penalties))
        if metric == "cbmed":
            values.append(_between_offsets(part, q))
    return np.concatenate(values).min()


def pdist(routes, metric, **options):
    return np.array([distance(a, b, metric, **options) for a, b in itertools.combinations(routes, 2)])
