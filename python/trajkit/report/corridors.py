"""Pictures of corridors: as wide as their traffic, and coloured by speed."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize

from trajkit.report.corridor_table import corridor_columns, coverage_text, speed_unit
from trajkit.report.flow_map import add_flows, add_table, draw_base, widths_of
from trajkit.report.marks import LineLabels, SideLines
from trajkit.report.route_table import MAX_BUSIEST
from trajkit.report.style import colour
from trajkit.routes.corridors.corridors import Corridors, trips_of

_OTHERS = "#6b7a90"
# From slow to fast. None is pale, so that a thin line shows on white.
_SPEED_COLOURS = LinearSegmentedColormap.from_list("speed", ["#a50026", "#f2762e", "#d9b800", "#3fa7a0", "#24388f"])
# The colours span the speeds between these percentiles.
_SPEED_RANGE = (3, 97)


def draw_corridors(axes: Axes, found: Corridors, title: str | None = None) -> None:
    """The first have colours, numbers and a table on the right of the axes. The others are dark grey."""
    count = min(found.n_corridors, MAX_BUSIEST)
    outcome = coverage_text(found) + (f"; the first {count} in colour" if count < found.n_corridors else "")
    canvas, lines = draw_base(axes, trips_of(found), found.lines[:count], _titled(title, outcome))
    if not count:
        return
    passes = found.summary["passes"].to_numpy()
    others = [canvas.line(line.points) for line in found.lines[count:]]
    axes.add_collection(SideLines(others, colors=_OTHERS, linewidths=0.6 * widths_of(passes)[count:]), autolim=False)
    flows = add_flows(axes, lines, passes[:count], list(map(colour, range(count))))
    axes.add_artist(LineLabels(flows))
    add_table(axes, corridor_columns(found), flows)


def draw_speeds(axes: Axes, found: Corridors, title: str | None = None) -> None:
    """Some speed must be known. Where corridors share a road, the one with the most passes lies on top."""
    factor, unit = speed_unit(found)
    canvas, _ = draw_base(axes, trips_of(found), found.lines, _titled(title, "the median speed along each corridor"))
    rows = found.speeds.assign(passes=found.summary["passes"].to_numpy()[found.speeds["corridor"]])
    rows = rows.dropna(subset="median_speed").sort_values("passes", kind="stable")
    speeds = factor * rows["median_speed"].to_numpy()
    sections = SideLines(
        [canvas.line(section.points) for section in found.sections[rows.index.to_numpy()]],
        array=speeds,
        cmap=_SPEED_COLOURS,
        norm=Normalize(*np.percentile(speeds, _SPEED_RANGE)),
        linewidths=np.maximum(0.8 * widths_of(rows["passes"].to_numpy()), 2),
    )
    axes.add_collection(sections, autolim=False)
    axes.figure.colorbar(sections, ax=axes, label=unit, extend="both", shrink=0.6, pad=0.01).outline.set_visible(False)


def _titled(title: str | None, outcome: str) -> str:
    return f"{title}: {outcome}" if title else outcome
