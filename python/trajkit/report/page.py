"""The HTML report of clusters or routes: one file, which loads nothing unless it is given a base map."""

from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

import jinja2
import numpy as np
from bokeh.resources import Resources
from matplotlib.colors import to_hex

from trajkit._common.positions import groups_of
from trajkit._common.types import Indices
from trajkit._common.units import amount, counted
from trajkit.report.map import Tiles, empty_plot, is_mercator, map_points, packed_lines
from trajkit.report.route_table import TEXT_COLUMNS, count_routes, route_columns
from trajkit.report.style import GREY, colour, thin
from trajkit.routes.cluster.cluster import Clustering
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.packed import origin_of
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.routes import BaseRoutes, found_of

_MAX_DRAWN = 20_000
_MAX_OUTLIERS = 100
# Web Mercator's edge, beyond which Bokeh labels no longitude.
_HALF_EQUATOR = 20_037_508
_NO_MAP = {"data": None, "count": 0, "drawn": 0, "tiles": None}


def tiles_for(trips: Trajectories, name: str | None) -> Tiles | None:
    if name is not None and not is_mercator(trips):
        raise ValueError("a base map needs places on Earth, away from the poles; give the crs, or leave out tiles")
    return None if name is None else Tiles.named(name)


def render_page(
    trips: Trajectories, found: Clustering, title: str, settings: Mapping[str, str], tiles: str | None
) -> str:
    """`settings` tells how the trajectories were read; those of the clustering are added."""
    if not len(trips):
        raise ValueError("there is no trajectory to draw")
    rest, lengths = np.flatnonzero(found.labels < 0), earth.lengths(trips)
    groups = [members for members in (*groups_of(found.labels), rest) if len(members)]
    oddest, short = found.outliers[:_MAX_OUTLIERS], found.n_too_short
    summary = f"{counted(len(trips), 'trajectory', 'trajectories')}, {counted(found.n_clusters, 'cluster')}."
    if len(rest):
        summary += f" In none: {len(rest):,}" + (f", of which {short:,} shorter than the step." if short else ".")
    return _render(
        _map(trips, found.labels, found.medoids, oddest, "cluster", tiles_for(trips, tiles)),
        _settings(trips, found),
        settings,
        title=title,
        summary=summary,
        typical="medoid",
        columns={
            "size": [f"{len(members):,}" for members in groups],
            "median length": [amount(float(np.median(lengths[rows])), "m" if trips.crs else None) for rows in groups],
            "medoid": [*map(str, trips.ids[found.medoids]), ""],
        },
        outliers=[(i, trips.ids[i], found.labels[i], found.outlier_scores[i]) for i in oddest],
    )


def render_routes_page(
    found: BaseRoutes, names: Sequence[str] | None, title: str, settings: Mapping[str, str], tiles: Tiles | None
) -> str:
    """With no leg it has no map."""
    legs, rest = found.legs, np.count_nonzero(found.labels < 0)
    columns = route_columns(found, names, np.arange(found.n_routes))
    typical = found_of(found).tables["routes"]["typical_leg"]
    return _render(
        _map(legs, found.labels, typical, np.empty(0, np.int64), "route", tiles) if len(legs) else _NO_MAP,
        {"coordinates": origin_of(legs).space.name},
        settings,
        title=title,
        summary=found.why_empty or f"{counted(len(legs), 'leg')} and {count_routes(found)}.",
        typical="typical leg",
        columns={
            name: [*cells, f"{rest:,}" if name == "legs" else ""]
            for name, cells in columns.items()
            if name in (*TEXT_COLUMNS, "legs", "length", "median")
        },
        outliers=[],
    )


def _map(
    trips: Trajectories, labels: Indices, medoids: Indices, oddest: Indices, group: str, tiles: Tiles | None
) -> dict[str, Any]:
    """The part of the template's values that is about the lines. `group` is what a label stands for.

    A label that no line has, as a model's route may be, has the medoid -1.
    """
    drawn = np.union1d(thin(len(trips), _MAX_DRAWN), np.concatenate([medoids[medoids >= 0], oddest]))
    # What is in no cluster lies underneath, and small clusters on top.
    drawn = drawn[np.argsort(labels[drawn], kind="stable")]
    places = np.zeros(len(trips), dtype=np.int64)
    places[drawn] = np.arange(len(drawn))
    shown = trips[drawn]
    points = map_points(shown)
    axes = "linear" if trips.crs is None else "mercator" if is_mercator(shown) else None
    colours = [to_hex(colour(label)) for label in range(len(medoids))]
    data = {
        "plot": empty_plot(None if axes == "mercator" and np.abs(points[:, 0]).max() > _HALF_EQUATOR else axes, tiles),
        "lines": packed_lines(points, shown.counts),
        "yDown": trips.pixels,
        "ids": [str(name) for name in shown.ids],
        "sources": None if shown.source_ids is None else [str(name) for name in shown.source_ids],
        "group": group,
        "labels": labels[drawn].tolist(),
        "medoids": np.where(medoids >= 0, places[medoids], -1).tolist(),
        "colours": colours,
        "shades": [to_hex(0.7 * np.array(colour(label)[:3])) for label in range(len(medoids))],
        "grey": GREY if len(medoids) else "#666666",
    }
    rows = [
        *((label, colours[label]) for label in np.flatnonzero(medoids >= 0).tolist()),
        *([(-1, GREY)] if (labels < 0).any() else []),
    ]
    return {
        "data": data,
        "count": len(trips),
        "drawn": len(drawn),
        "places": places,
        "clusters": [{"label": label, "colour": shade} for label, shade in rows],
        "tiles": tiles,
        "bokeh": Resources("inline", components=["bokeh"], log_level="warn").render_js(),
    }


def _render(of_map: Mapping[str, Any], method: Mapping[str, str], reading: Mapping[str, str], **values: Any) -> str:
    files = jinja2.PackageLoader("trajkit.report", "assets")
    environment = jinja2.Environment(loader=files, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    last = {
        "base map": of_map["tiles"].server if of_map["tiles"] else "none",
        "made with": f"trajkit {metadata.version('trajkit')}",
    }
    return environment.get_template("page.html").render(
        **of_map, **values, settings={**reading, **method, **last}, texts=(*TEXT_COLUMNS, "medoid")
    )


def _settings(trips: Trajectories, found: Clustering) -> dict[str, str]:
    asked = found.settings
    options = {
        name.replace("_", " "): str(value) for name, value in asked.options.items() if value not in (None, False)
    }
    return {
        "coordinates": origin_of(trips).space.name,
        "step": "none" if found.step is None else f"{found.step:.12g}{' m' if trips.crs else ''}",
        "measure": "auto (pbmed, with lanes parted and laps left aside)" if asked.metric == "auto" else asked.metric,
        **options,
        "method": found.method,
        "number of clusters": "found" if asked.n_clusters is None else "given",
        **({} if asked.min_cluster_size is None else {"least cluster size": str(asked.min_cluster_size)}),
    }
