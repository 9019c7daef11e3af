"""Pictures of routes. All but `report` give a Matplotlib figure, to show or to save with `savefig`."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from trajkit._common.files import check_outputs, write_files
from trajkit.report.canvas import side_by_side
from trajkit.report.clusters import draw_clusters
from trajkit.report.corridors import draw_corridors, draw_speeds
from trajkit.report.flow_map import SLIDE_INCHES
from trajkit.report.matches import draw_matches
from trajkit.report.routes import draw_match, draw_routes
from trajkit.report.style import thin
from trajkit.report.traffic import draw_traffic
from trajkit.routes.cluster.cluster import Clustering
from trajkit.routes.cluster.settings import LINKAGES, ClusterSettings, cluster_distances
from trajkit.routes.corridors.corridors import Corridors, trips_of
from trajkit.routes.geometry.arguments import OneLike, SetLike, Step, as_pair, as_set
from trajkit.routes.geometry.frames import in_order_of
from trajkit.routes.geometry.packed import origin_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.index.index import BaseIndex, as_queries
from trajkit.routes.index.results import Neighbours, Passes
from trajkit.routes.legs.routes import BaseRoutes
from trajkit.routes.measures import distance
from trajkit.routes.measures.measure import Options, takes_route_options
from trajkit.routes.preprocess.resample import resample

__all__ = ["clusters", "corridors", "dendrogram", "match", "matches", "report", "routes", "trajectories"]

# More leaves than this cannot be told apart.
_MAX_LEAVES = 2000


def trajectories(
    trajectories: SetLike, labels: ArrayLike | dict[Any, Any] | None = None, *, ax: Axes | None = None
) -> Figure:
    """A map, with a dot at each start and a colour for each trajectory, or for each of `labels`; -1 is grey."""
    trips = as_set(trajectories)
    kinds = None if labels is None else np.asarray(in_order_of(trips, "labels", labels))
    if kinds is not None and kinds.shape != (len(trips),):
        raise ValueError(f"labels must have one value for each of the {len(trips):,} trajectories")
    ax = ax or _figure(8, 8).add_subplot()
    draw_routes(ax, trips, kinds)
    return cast(Figure, ax.figure)


def routes(found: BaseRoutes, ax: Axes | None = None) -> Figure:
    """A map of the busiest routes, each as wide as its traffic, with their places and a table.

    All legs are in faint grey. A route lies to the right of its line, so that two directions are side by side.
    """
    if not isinstance(found, BaseRoutes):
        raise TypeError(f"expected the result of trajkit.find_routes, not a {type(found).__name__}")
    ax = ax or _figure(*SLIDE_INCHES).add_subplot()
    draw_traffic(ax, found)
    return cast(Figure, ax.figure)


def corridors(found: Corridors, ax: Axes | None = None, *, speeds: bool = False) -> Figure:
    """A map of the corridors, each as wide as its passes, with a table of the first; or coloured by their `speeds`.

    All trips are in faint grey. A corridor lies to the right of its line, so that two directions are side by side.
    """
    if not isinstance(found, Corridors):
        raise TypeError(f"expected the result of trajkit.find_corridors, not a {type(found).__name__}")
    if speeds and found.speeds["median_speed"].isna().all():
        raise ValueError(found.why_empty or "there are no speeds, since the trips have no times")
    ax = ax or _figure(*SLIDE_INCHES).add_subplot()
    (draw_speeds if speeds else draw_corridors)(ax, found)
    return cast(Figure, ax.figure)


def clusters(trajectories: SetLike, found: Clustering, title: str | None = None) -> Figure:
    """A map of the clusters' medoids, each as wide as its cluster is large, with a table of the largest."""
    trips, figure = _clustered(trajectories, found), _figure(*SLIDE_INCHES)
    draw_clusters(figure.add_subplot(), trips, found, title)
    return figure


@takes_route_options
def match(a: OneLike, b: OneLike, metric: str = "bmed", step: Step = "auto", **options: Unpack[Options]) -> Figure:
    """Where the shorter route lies on the longer, the gaps along it, and the cost of each other place.

    The arguments are those of `trajkit.match`.
    """
    found = distance.match(a, b, metric, step, **options)
    routes = as_pair(a, b)[:: 1 if found.longer == "b" else -1]
    shorter, longer = (
        Trajectories([points], route.ids, crs=origin_of(route).space.word)
        for points, route in zip((found.shorter_points, found.longer_points), routes, strict=True)
    )
    pair = side_by_side(shorter, longer)
    figure = _figure(12, 6)
    draw_match(figure, pair, found, metric)
    return figure


def matches(index: BaseIndex, queries: SetLike | OneLike, found: tuple[Any, Any] | Passes) -> Figure:
    """A panel for each of the first six queries, with what `Index.query`, `within` or `find` gave for them."""
    trips = as_queries(queries, index)
    rows: Neighbours | Passes
    if isinstance(found, Passes):
        rows, fits = found, found.segments.max(initial=-1) < len(trips)
    else:
        distances, indices = (np.concatenate([np.empty(0, np.int64), *side]) for side in found)
        rows, fits = Neighbours(np.cumsum([0, *map(len, found[1])]), indices, distances), len(found[1]) == len(trips)
    if not fits:
        raise ValueError(f"this is not the result of a search for these {len(trips):,} queries")
    figure = _figure(9, 9)
    draw_matches(figure, index, trips, len(trips), rows, "passes" if isinstance(found, Passes) else "matches")
    return figure


def dendrogram(
    trajectories: SetLike, found: Clustering | None = None, *, method: str | None = None, ax: Axes | None = None
) -> Figure:
    """The order in which routes merge. Those shorter than the step are left out, and over 2,000 are sampled.

    Args:
        found: Gives the measure, the step and the colours. Without it, they are the defaults of `cluster`.
        method: The linkage. By default it is the one that `found` was made with, or else "average".
    """
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    from trajkit.report.dendrogram import draw_dendrogram

    method = method or (found.method if found and found.method in LINKAGES else "average")
    if method not in LINKAGES:
        raise ValueError(f'method is "{method}"; it must be one of {", ".join(LINKAGES)}')
    settings = found.settings if found else ClusterSettings()
    trips = _clustered(trajectories, found) if found else as_set(trajectories)
    trips = resample(trips, found.step if found else "auto")
    usable = np.flatnonzero(trips.counts > 1)
    if len(usable) < 2:
        raise ValueError("a dendrogram needs two trajectories that are a step long")
    chosen = usable[thin(len(usable), _MAX_LEAVES)]
    tree = linkage(squareform(cluster_distances(trips[chosen], settings), checks=False), method)
    ax = ax or _figure(12, 5).add_subplot()
    labels = found.labels[chosen] if found else np.zeros(len(chosen), dtype=np.int64)
    draw_dendrogram(ax, tree, [str(name) for name in trips.ids[chosen]], labels)
    shown = f"{len(chosen):,}" + (f" of {len(trips):,}" if len(chosen) < len(trips) else "")
    ax.set(ylabel=settings.base_metric, title=f"{shown} trajectories, {method} linkage")
    return cast(Figure, ax.figure)


def report(
    trajectories: SetLike | BaseRoutes | Corridors,
    found: Clustering | str | PathLike[str] | None = None,
    path: str | PathLike[str] | None = None,
    *,
    title: str | None = None,
    tiles: str | None = None,
) -> None:
    """Writes one HTML file with a map and tables to explore, which works offline.

    Call it as `report(routes, path)`, `report(corridors, path)` or `report(trajectories, clustering, path)`.

    Args:
        tiles: The base map that the reader may turn on: the name of a provider, such as "Esri WorldImagery", or an
            address with {x}, {y} and {z}.
    """
    from trajkit.report.page.content import of_clusters, of_corridors, of_routes
    from trajkit.report.page.render import page_writer
    from trajkit.report.page.tiles import tiles_for

    target = found if path is None else path
    if not isinstance(target, str | PathLike):
        raise TypeError('report needs the path to write to, as in report(routes, "report.html")')
    if isinstance(trajectories, BaseRoutes):
        trips, describe = trajectories.logs, partial(of_routes, trajectories)
    elif isinstance(trajectories, Corridors):
        trips, describe = trips_of(trajectories), partial(of_corridors, trajectories)
    else:
        trips = _clustered(trajectories, cast(Clustering, found))
        describe = partial(of_clusters, trips, cast(Clustering, found))
    if not len(trips):
        raise ValueError("there is no trajectory to draw")
    file, base_map = Path(target).expanduser(), tiles_for(trips, tiles)
    check_outputs([file], origin_of(trips).files)
    content = describe()
    write_files({file: page_writer(content, title or content.data["kind"].capitalize(), {}, base_map)})


def _figure(width: float, height: float) -> Figure:
    """Through pyplot, so that a notebook or `pyplot.show` displays it."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def _clustered(trajectories: SetLike, found: Clustering) -> Trajectories:
    if not isinstance(found, Clustering):
        raise TypeError(f"expected the result of trajkit.cluster, not a {type(found).__name__}")
    trips = as_set(trajectories)
    if len(trips) != len(found.labels):
        raise ValueError(f"there are {len(trips):,} trajectories, but {len(found.labels):,} were clustered")
    return trips
