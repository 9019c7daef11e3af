"""Search results by looking at everything."""

import itertools

import numpy as np

import trajkit as tk


def candidates(queries, routes, metric, **options):
    """`cdist`, with infinity for what is no candidate."""
    distances = tk.cdist(queries, routes, metric, routes.step, **options)
    distances[:, (routes.counts == 1) & (metric != "pbmed")] = np.inf
    return distances


def nearest(distances, k=None, radius=np.inf):
    """The distances and the columns for each row."""
    orders = [np.flatnonzero((row <= radius) & np.isfinite(row)) for row in distances]
    orders = [order[np.argsort(row[order], kind="stable")][:k] for row, order in zip(distances, orders, strict=True)]
    return [row[order].tolist() for row, order in zip(distances, orders, strict=True)], [o.tolist() for o in orders]


def as_lists(found):
    return tuple([row.tolist() for row in rows] for rows in found)


def graph_rows(graph):
    return as_lists(np.split(values, graph.indptr[1:-1]) for values in (graph.data, graph.indices))


def passes(segment, route, tolerance, continuous, either_direction=False):
    """(distance, offset, reversed) for each pass, from measured points and nothing of the core."""
    if len(route) < max(len(segment), 2):
        return []
    windows = np.lib.stride_tricks.sliding_window_view(route, len(segment), axis=0).transpose(0, 2, 1)
    # Every whole offset, and after each the best place before the next.
    places = np.full((2 * len(windows) - 1, 3), np.inf)
    for backwards in range(1 + either_direction):
        gaps = (segment[::-1] if backwards else segment) - windows
        change = np.diff(gaps, axis=0)
        size = np.sum(change**2, axis=(1, 2))
        share = -np.sum(gaps[:-1] * change, axis=(1, 2)) / np.where(size > 0, size, 1)
        own = np.full_like(places, backwards)
        own[::2, 0], own[::2, 1] = np.sum(gaps**2, axis=(1, 2)), np.arange(len(gaps))
        dips = np.sum((gaps[:-1] + share[:, None, None] * change) ** 2, axis=(1, 2))
        own[1::2, 0] = np.where(continuous & (share > 0) & (share < 1), dips, np.inf)
        own[1::2, 1] = np.arange(len(share)) + share
        places = np.where(own[:, :1] < places[:, :1], own, places)
    places[:, 0] = np.sqrt(places[:, 0] / len(segment))
    near = places[:, 0] <= tolerance
    near[1::2] |= near[:-1:2] & near[2::2]
    runs = [list(rows) for is_near, rows in itertools.groupby(range(len(near)), near.__getitem__) if is_near]
    return [tuple(places[min(rows, key=lambda row: places[row, 0])]) for rows in runs]
