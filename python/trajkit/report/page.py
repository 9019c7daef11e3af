"""The HTML report of a clustering: one file, which loads nothing unless it is given a base map."""

from collections.abc import Mapping
from importlib import metadata
from typing import Any

import jinja2
import numpy as np
from bokeh.resources import Resources
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from trajkit._common.positions import groups_of
from trajkit._common.units import amount
from trajkit.report.map import Tiles, empty_plot, is_mercator, map_points, packed_lines
from trajkit.report.style import GREY, colour, thin
from trajkit.routes.cluster.cluster import Clustering
from trajkit.routes.geometry import earth
from trajkit.routes.geometry.packed import origin_of
from trajkit.routes.geometry.trajectories import Trajectories

_MAX_DRAWN = 20_000
_MAX_OUTLIERS = 100
# Web Mercator's edge, beyond which Bokeh labels no longitude.
_HALF_EQUATOR = 20_037_508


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
    base_map, unit = tiles_for(trips, tiles), "m" if trips.crs else None
    oddest = found.outliers[:_MAX_OUTLIERS]
    drawn = np.union1d(thin(len(trips), _MAX_DRAWN), np.concatenate([found.medoids, oddest]))
    # What is in no cluster lies underneath, and small clusters on top.
    drawn = drawn[np.argsort(found.labels[drawn], kind="stable")]
    places = np.zeros(len(trips), dtype=np.int64)
    places[drawn] = np.arange(len(drawn))
    shown, lengths = trips[drawn], earth.lengths(trips)
    points = map_points(shown)
    axes = "linear" if trips.crs is None else "mercator" if is_mercator(shown) else None
    colours = [to_hex(colour(label)) for label in range(found.n_clusters)]

    def row(label: int, members: NDArray[np.int64]) -> dict[str, Any]:
        medoid = str(trips.ids[found.medoids[label]]) if label >= 0 else ""
        length = amount(float(np.median(lengths[members])), unit)
        return {
            "label": label,
            "colour": [*colours, GREY][label],
            "size": len(members),
            "length": length,
            "medoid": medoid,
        }

    rest = np.flatnonzero(found.labels < 0)
    data = {
        "plot": empty_plot(
            None if axes == "mercator" and np.abs(points[:, 0]).max() > _HALF_EQUATOR else axes, base_map
        ),
        "lines": packed_lines(points, shown.counts),
        "yDown": trips.pixels,
        "ids": [str(name) for name in shown.ids],
        "sources": None if shown.source_ids is None else [str(name) for name in shown.source_ids],
        "labels": found.labels[drawn].tolist(),
        "medoids": places[found.medoids].tolist(),
        "colours": colours,
        "shades": [to_hex(0.7 * np.array(colour(label)[:3])) for label in range(found.n_clusters)],
        "grey": GREY if found.n_clusters else "#666666",
    }
    files = jinja2.PackageLoader("trajkit.report", "assets")
    environment = jinja2.Environment(loader=files, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        title=title,
        found=found,
        count=len(trips),
        drawn=len(drawn),
        rest=len(rest),
        clusters=[row(*group) for group in (*enumerate(groups_of(found.labels)), (-1, rest)) if len(group[1])],
        outliers=[(places[i], trips.ids[i], found.labels[i], found.outlier_scores[i]) for i in oddest],
        settings={**settings, **_settings(trips, found, base_map)},
        tiles=base_map,
        data=data,
        bokeh=Resources("inline", components=["bokeh"], log_level="warn").render_js(),
    )


def _settings(trips: Trajectories, found: Clustering, tiles: Tiles | None) -> dict[str, str]:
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
        "base map": tiles.server if tiles else "none",
        "made with": f"trajkit {metadata.version('trajkit')}",
    }
