"""A picture of the busiest routes, as wide as their traffic."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from trajkit._common.types import Indices
from trajkit.report.canvas import Canvas
from trajkit.report.flow_map import MAX_LETTERS, add_table, draw_flows, widths_of
from trajkit.report.marks import INK, FlowLine, PlaceLabels
from trajkit.report.route_table import count_taken, place_labels, route_columns, route_outcome, shortened
from trajkit.routes.legs.routes import BaseRoutes


def draw_traffic(axes: Axes, found: BaseRoutes, names: Sequence[str] | None = None, title: str | None = None) -> None:
    """`names` has one for each route. The table stands on the right of the axes."""
    legs = found.summary["legs"].to_numpy()
    ranked = np.argsort(-legs, kind="stable")[: count_taken(found)]
    canvas, flows = draw_flows(
        axes, found.legs, found.lines[ranked], widths_of(legs[ranked]), title, route_outcome(found)
    )
    if flows:
        _mark_places(axes, found, ranked[: len(flows)], canvas, flows)
        add_table(axes, route_columns(found, names, ranked[: len(flows)]), flows)


def _mark_places(axes: Axes, found: BaseRoutes, numbers: Indices, canvas: Canvas, flows: list[FlowLine]) -> None:
    """Those at which the drawn routes begin or end."""
    ends = found.summary[["from", "to"]].to_numpy()[numbers].ravel()
    tips = np.concatenate([np.asarray(flow.get_xydata())[[0, -1]] for flow in flows])
    places, first = np.unique(ends[ends >= 0], return_index=True)
    if not len(places):
        return
    centres = found.places[["lon", "lat"] if found.legs.lonlat else ["x", "y"]].to_numpy()[places]
    points = canvas.beside(centres, tips[ends >= 0][first])
    axes.scatter(points[:, 0], points[:, 1], s=38, facecolors="white", edgecolors=INK, linewidths=1.3, zorder=5)
    labels = place_labels(found)
    axes.add_artist(PlaceLabels(points, [shortened(labels[place], MAX_LETTERS) for place in places], flows))
