"""The classical measures from their definitions: whole tables, a cell at a time, with nothing shared with the core."""

import math
from fractions import Fraction

import numpy as np
from scipy.spatial.distance import cdist, directed_hausdorff


def _reach(window, m, n):
    if window is None:
        return math.inf
    return window if window >= 1 else math.floor(Fraction(str(window)) * max(m, n))


def _table(m, n, border, cell):
    """The last entry. `cell` gets the zero-based points, and the entries diagonally before, above and to the left."""
    table = {}
    for i, j in np.ndindex(m + 1, n + 1):
        inner = i and j
        table[i, j] = (
            cell(i - 1, j - 1, table[i - 1, j - 1], table[i - 1, j], table[i, j - 1]) if inner else border(i, j)
        )
    return table[m, n]


def euclidean(a, b):
    return np.linalg.norm(a - b)


def dtw(a, b, window=None, normalize=False):
    gaps, reach = cdist(a, b), max(_reach(window, len(a), len(b)), abs(len(a) - len(b)))

    def cell(i, j, *before):
        cost, pairs = min(before)
        return (cost + gaps[i, j] if abs(i - j) <= reach else math.inf), pairs + 1

    cost, pairs = _table(len(a), len(b), lambda i, j: (math.inf if i or j else 0, 0), cell)
    return cost / pairs if normalize else cost


def frechet(a, b):
    gaps = cdist(a, b)
    return _table(len(a), len(b), lambda i, j: math.inf if i or j else 0, lambda i, j, *c: max(gaps[i, j], min(c)))


def _free(point, start, end, radius):
    """The shares of a segment between which it is within the radius of the point. The first is larger if none is."""
    along, away = end - start, start - point
    a, b, c = along @ along, along @ away, away @ away - radius**2
    if a == 0 or b * b < a * c:
        return (0, 1) if a == 0 and c <= 0 else (1, 0)
    root = math.sqrt(b * b - a * c)
    return max((-b - root) / a, 0), min((-b + root) / a, 1)


def _can_walk(a, b, radius):
    """Alt and Godau's test. An entry is the first place on that edge of a cell that a monotone path reaches."""
    below, beside = {(0, 0): 0}, {(0, 0): 0}
    for i, j in np.ndindex(len(a) - 1, len(b) - 1):
        for own, other, place, (low, high) in (
            (below, beside, (i + 1, j), _free(a[i + 1], b[j], b[j + 1], radius)),
            (beside, below, (i, j + 1), _free(b[j + 1], a[i], a[i + 1], radius)),
        ):
            if (first := low if (i, j) in other else max(low, own.get((i, j), math.inf))) <= high:
                own[place] = first
    return (i, j) in below or (i, j) in beside


def continuous_frechet(a, b):
    a, b = (np.vstack([points, points[-1]]) - a[0] for points in (a, b))
    low, high = max(math.dist(a[0], b[0]), math.dist(a[-1], b[-1])), frechet(a, b)
    if _can_walk(a, b, low):
        return low
    while high - low > 1e-11 * high:
        middle = (low + high) / 2
        low, high = (low, middle) if _can_walk(a, b, middle) else (middle, high)
    return high


def lcss(a, b, epsilon, window=None, per_axis=False):
    close, reach = cdist(a, b, "chebyshev" if per_axis else "euclidean") < epsilon, _reach(window, len(a), len(b))

    def cell(i, j, diagonal, up, left):
        return diagonal + 1 if close[i, j] and abs(i - j) <= reach else max(up, left)

    return 1 - _table(len(a), len(b), lambda i, j: 0, cell) / min(len(a), len(b))


def edr(a, b, epsilon, per_axis=False, normalize=False):
    far = cdist(a, b, "chebyshev" if per_axis else "euclidean") > epsilon

    def cell(i, j, diagonal, up, left):
        return min(diagonal + int(far[i, j]), up + 1, left + 1)

    return _table(len(a), len(b), lambda i, j: i + j, cell) / (max(len(a), len(b)) if normalize else 1)


def erp(a, b, gap=0):
    gaps, from_a, from_b = cdist(a, b), np.linalg.norm(a - gap, axis=1), np.linalg.norm(b - gap, axis=1)

    def cell(i, j, diagonal, up, left):
        return min(diagonal + gaps[i, j], up + from_a[i], left + from_b[j])

    return _table(len(a), len(b), lambda i, j: from_a[:i].sum() + from_b[:j].sum(), cell)


def hausdorff(a, b):
    return max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0])


def _to_polyline(point, line):
    """The nearest place is a vertex, or the foot of a perpendicular that lands within a segment."""
    starts, segments = line[:-1] - point, np.diff(line, axis=0)
    within = ((starts * segments).sum(axis=1) < 0) & (((starts + segments) * segments).sum(axis=1) > 0)
    starts, segments = (np.pad(vectors[within], ((0, 0), (0, 3 - len(point)))) for vectors in (starts, segments))
    heights = np.linalg.norm(np.cross(starts, segments), axis=1) / np.linalg.norm(segments, axis=1)
    return heights.min(initial=np.linalg.norm(line - point, axis=1).min())


def sspd(a, b):
    return (np.mean([_to_polyline(point, b) for point in a]) + np.mean([_to_polyline(point, a) for point in b])) / 2


def distance(a, b, metric, either_direction=False, **options):
    p, q = sorted(
        (np.asarray(a, dtype=float), np.asarray(b, dtype=float)), key=lambda points: (len(points), points.tolist())
    )
    return min(globals()[metric](part, q, **options) for part in ((p, p[::-1]) if either_direction else (p,)))
