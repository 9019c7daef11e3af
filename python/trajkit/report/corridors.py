"""Pictures of corridors: as wide as their traffic, and coloured by speed."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize

from trajkit.report.corridor_table import corridor_columns, coverage_text, speed_unit
from trajkit.report.flow_map import add_table, draw_base, draw_flows, widths_of
from trajkit.report.marks import LineLabels, SideLines
from trajkit.report.style import SPEED_COLOURS
from trajkit.routes.corridors.corridors import Corridors, trips_of

# The colours span the speeds between these percentiles.
_SPEED_RANGE = (3, 97)


def draw_corridors(axes: Axes, found: Corridors, title: str | None = None) -> None:
    """The first have colours, numbers and a table on the right of the axes. The others are dark grey."""
    passes = found.summary["passes"].to_numpy()
    _, flows = draw_flows(axes, trips_of(found), found.lines, widths_of(passes), title, coverage_text(found))
    if flows:
        axes.add_artist(LineLabels(flows))
        add_table(axes, corridor_columns(found), flows)


def draw_speeds(axes: Axes, found: Corridors, title: str | None = None) -> None:
    """Some speed must be known. Where corridors share a road, the one with the most passes lies on top."""
    factor, unit = speed_unit(found)
    canvas, _ = draw_base(axes, trips_of(found), found.lines, title, "the median speed along each corridor")
    rows = found.speeds.assign(passes=found.summary["passes"].to_numpy()[found.speeds["corridor"]])
    rows = rows.dropna(subset="median_speed").sort_values("passes", kind="stable")
    speeds = factor * rows["median_speed"].to_numpy()
    sections = SideLines(
        [canvas.line(section.points) for section in found.sections[rows.index.to_numpy()]],
        array=speeds,
        cmap=LinearSegmentedColormap.from_list("speed", SPEED_COLOURS),
        norm=Normalize(*np.percentile(speeds, _SPEED_RANGE)),
        linewidths=np.maximum(0.8 * widths_of(rows["passes"].to_numpy()), 2),
    )
    axes.add_collection(sections, autolim=False)
    axes.figure.colorbar(sections, ax=axes, label=unit, extend="both", shrink=0.6, pad=0.01).outline.set_visible(False)
