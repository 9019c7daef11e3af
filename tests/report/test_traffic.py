"""The picture of the busiest routes, by its pixels."""

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import ferries
import trajkit as tk
from files import quietly
from trajkit.report.marks import INK, PlaceLabels
from trajkit.report.style import colour


def drawn(found):
    """The axes, and a function for the pixels of a colour within them, as x and y from the lower left."""
    canvas = FigureCanvasAgg(Figure((10, 6), dpi=144, layout="constrained"))
    axes = canvas.figure.add_subplot()
    assert tk.plot.routes(found, axes) is canvas.figure
    canvas.draw()
    image = np.asarray(canvas.buffer_rgba())[::-1, : int(axes.bbox.x1), :3] / 255
    return axes, lambda shade: np.argwhere(np.abs(image - to_rgb(shade)).max(axis=2) < 0.02)[:, ::-1]


def route_of(found, start, end):
    return int(found.summary.query(f"from_name == '{start}' and to_name == '{end}'")["route"].item())


def planar(crs="planar"):
    return tk.find_routes(quietly(ferries.planar_logs(), crs=crs), places=ferries.PIERS)


def test_directions_lie_side_by_side_and_are_as_wide_as_their_traffic():
    found = planar()
    axes, pixels = drawn(found)
    out, back, north = (
        pixels(colour(route_of(found, *ends))) for ends in [("Town", "Island"), ("Island", "Town"), ("Town", "Cape")]
    )
    level = axes.transData.transform((0, 0))[1]
    assert out[:, 1].max() < level <= back[:, 1].min()
    busy, quiet = (np.median(np.unique(along, return_counts=True)[1]) + 1 for along in (out[:, 0], north[:, 1]))
    assert busy / quiet == pytest.approx(8 / 4, rel=0.15)
    (labels,) = axes.findobj(PlaceLabels)
    assert labels.labels == list(ferries.PIERS)


@pytest.mark.parametrize(("crs", "is_above"), [("planar", True), ("pixels", False)])
def test_the_y_of_an_image_runs_downwards(crs, is_above):
    found = planar(crs)
    _, pixels = drawn(found)
    cape, island = (pixels(colour(route_of(found, "Town", pier)))[:, 1].mean() for pier in ("Cape", "Island"))
    assert (cape > island) == is_above


@pytest.mark.parametrize("lon", [8, 179.99])
def test_the_frame_and_the_scale_bar_are_true_on_both_sides_of_the_date_line(lon):
    found = tk.find_routes(quietly(ferries.logs(lon)))
    axes, pixels = drawn(found)
    assert abs(axes.viewLim.width) < 0.1
    ink = pixels(INK)
    bar = ink[(ink < np.add(axes.bbox.min, (axes.bbox.width / 4, 27))).all(axis=1) & (ink[:, 1] > axes.bbox.y0 + 20)]
    crossing = np.ptp(pixels(colour(0))[:, 0]) / found.summary["length"][0]
    assert np.ptp(bar[:, 0]) / crossing == pytest.approx(500, rel=0.05)
    places = axes.collections[-1].get_offsets()
    assert len(places) == 3
    assert all(axes.viewLim.contains(*place) for place in places)


def test_with_no_route_the_title_says_why():
    found = tk.find_routes([[(0, 0)] * 5])
    figure = tk.plot.routes(found)
    figure.canvas.draw()
    assert figure.axes[0].get_title("left") == found.why_empty
    pyplot.close(figure)


def test_another_result_is_refused():
    with pytest.raises(TypeError, match="find_routes"):
        tk.plot.routes([[(0, 0), (1, 1)]])
