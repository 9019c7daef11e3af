"""The map of the HTML report: its lines, few enough to draw and send, and its Bokeh plot."""

import base64
import zlib
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import numpy as np
import shapely
from bokeh import models
from bokeh.embed import json_item
from bokeh.plotting import figure
from numpy.typing import NDArray

from trajkit.report.flat import Flat
from trajkit.routes.geometry.packed import core_points
from trajkit.routes.geometry.trajectories import Trajectories

# About 4 MB of the page, and what a browser redraws in a moment.
_MAX_POINTS = 400_000
# Coordinates are sent as whole numbers of this many to the width of the map: 4 cm for the whole Earth.
_GRID = 2**30
_MERCATOR_RADIUS, _MERCATOR_LATITUDE = 6_378_137, 89


@dataclass(frozen=True)
class Tiles:
    url: str
    credit: str

    @classmethod
    def named(cls, name: str) -> Self:
        import xyzservices

        if all(f"{{{axis}}}" in name.lower() for axis in "xyz") and urlsplit(name).scheme in ("http", "https"):
            return cls(name, "")
        try:
            provider = xyzservices.providers.query_name(name)
            return cls(provider.build_url(), provider.attribution)
        except ValueError:
            raise ValueError(
                f'tiles is "{name}"; it must be a provider that needs no key, such as "CartoDB Positron", '
                "or an address with {x}, {y} and {z}"
            ) from None

    @property
    def server(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def is_mercator(trips: Trajectories) -> bool:
    return trips.crs is not None and len(trips) > 0 and not Flat.of(trips).pole


def map_points(trips: Trajectories) -> NDArray[np.float64]:
    """Web Mercator, kilometres from a pole, or the set's own planar coordinates."""
    if trips.crs is None:
        return trips.points[:, :2]
    points = Flat.of(trips).place(core_points(trips), trips.offsets)
    if is_mercator(trips):
        lon, lat = np.radians(points[:, 0]), np.radians(points[:, 1].clip(-_MERCATOR_LATITUDE, _MERCATOR_LATITUDE))
        points = _MERCATOR_RADIUS * np.column_stack([lon, np.arctanh(np.sin(lat))])
    return points


def packed_lines(points: NDArray[np.float64], counts: NDArray[np.int64]) -> dict[str, Any]:
    """For `unpack` in page.js. Each line has two points or more, as a lone one is doubled."""
    owners = np.repeat(np.arange(len(counts)), counts)
    rows = np.repeat(np.arange(len(points)), np.where(counts == 1, 2, 1)[owners])
    lines = shapely.linestrings(points[rows], indices=owners[rows])
    corner, unit = points.min(axis=0), np.ptp(points, axis=0).max() / _GRID or 1.0
    boxes = shapely.bounds(lines)
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    # Each line loses the same share of its own size, so a short walk keeps its shape beside a long voyage.
    share = 1 / 8000
    while shapely.get_num_coordinates(lines).sum() > _MAX_POINTS and share < 1:
        lines, share = shapely.simplify(lines, share * sizes, preserve_topology=False), 2 * share
    grid = np.rint((shapely.get_coordinates(lines) - corner) / unit).astype("<i4")
    moves = np.diff(grid, axis=0, prepend=np.zeros((1, 2), "<i4"))
    return {
        "corner": corner.tolist(),
        "unit": unit,
        "counts": shapely.get_num_coordinates(lines).tolist(),
        "moves": base64.b64encode(zlib.compress(moves.tobytes())).decode(),
    }


def empty_plot(axes: str | None, tiles: Tiles | None) -> Any:
    """page.js fills its sources, which it finds by name. `axes` is "mercator", "linear" or None."""
    plot: Any = figure(
        name="map",
        x_range=models.Range1d(),
        y_range=models.Range1d(),
        x_axis_type=axes,  # type: ignore[arg-type]
        y_axis_type=axes,  # type: ignore[arg-type]
        tools="pan,save",
        sizing_mode="stretch_both",
        toolbar_location="above",
        lod_factor=20,
        lod_threshold=1500,
        outline_line_color=None,
        min_border_bottom=30,
    )
    plot.toolbar.logo, plot.grid.grid_line_color = None, None if tiles else "#f0f0f0"
    wheel = models.WheelZoomTool(zoom_on_axis=False, speed=1 / 300)
    plot.add_tools(
        wheel, models.BoxZoomTool(match_aspect=True), models.ZoomInTool(factor=0.4), models.ZoomOutTool(factor=0.4)
    )
    plot.toolbar.active_scroll = wheel
    if tiles:
        # Shown once the map is framed, or it would first ask for the tiles at 0, 0.
        plot.add_tile(models.WMTSTileSource(url=tiles.url), name="tiles", visible=False)

    def source(name: str, *columns: str) -> models.ColumnDataSource:
        return models.ColumnDataSource({column: [] for column in (*columns, "colour", "id", "about")}, name=name)

    def lines(name: str, **style: Any) -> Any:
        layer = plot.multi_line("xs", "ys", source=source(name, "xs", "ys"), name=f"{name} layer", **style)
        layer.nonselection_glyph = layer.selection_glyph = None
        return layer

    everything = lines("all", line_color="colour", line_width=1)
    lines("chosen", line_color="colour", line_width=1.6)
    lines("medoids", line_color="colour", line_width=1.6, line_join="round")
    dots = plot.scatter("x", "y", source=source("dots", "x", "y"), size=6, color="colour", name="dots layer")
    tips = [("id", "@id"), ("", "@about")]
    hover = models.HoverTool(renderers=[everything, dots], tooltips=tips, line_policy="interp", limit=3, name="hover")
    hover.visible = False
    plot.add_tools(hover)
    return json_item(plot)
