"""Search results by looking at everything."""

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


def gaps_along(segment, route, spacing):
    """Starts along the route that far apart, and for each the root mean square gap at equal distances along both."""

    def evenly(points):
        ways = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
        places = np.arange(0, ways[-1] + 1e-9, spacing)
        return np.column_stack([np.interp(places, ways, axis) for axis in np.transpose(points)])

    part, whole = evenly(segment), evenly(route)
    if len(whole) < len(part):
        return np.empty(0), np.empty(0)
    windows = np.lib.stride_tricks.sliding_window_view(whole, len(part), axis=0)
    return spacing * np.arange(len(windows)), np.sqrt(np.square(windows - part.T).sum(axis=1).mean(axis=1))
