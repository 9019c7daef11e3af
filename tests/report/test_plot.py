import numpy as np
import pytest
from matplotlib.colors import to_hex
from scipy.cluster.hierarchy import linkage

import trajkit as tk

LANES = tk.Trajectories([[(0, y), (500, y)] for y in (0, 1, 2, 4, 900, 901, 903)], ["$a^", "_b", *"cdefg"])


def draw(trips):
    figure = tk.plot.clusters(trips, tk.cluster(trips))
    figure.draw_without_rendering()
    return figure.axes


def test_each_cluster_is_its_medoid_as_wide_as_it_is_large():
    (axes,) = draw(tk.Trajectories([[(0, y), (500, y)] for y in (0, 1, 2, 3, 5, 900, 901, 902)]))
    small, large = axes.lines
    assert (large.get_ydata()[0], small.get_ydata()[0]) == (2, 901)
    assert large.get_linewidth() / small.get_linewidth() == pytest.approx(5 / 3)


def test_routes_across_the_date_line_are_drawn_in_one_piece():
    trips = tk.Trajectories([[(179.5, y), (-179.5, y)][::way] for y in (0, 0.01) for way in (1, -1)], lonlat=True)
    assert all(np.ptp(axes.get_xlim()) < 3 for axes in draw(trips))


def test_a_set_with_no_cluster_is_drawn_in_grey():
    (overview,) = draw(tk.Trajectories([[(0, 0)], [(5, 5)]]))
    assert overview.get_title("left").startswith("2 trajectories and 0 clusters")


def test_a_route_over_the_pole_is_drawn_straight():
    (axes,) = tk.plot.trajectories(tk.Trajectories([[(30, 89), (30, 90), (-150, 89)]], lonlat=True)).axes
    start, middle, end = axes.collections[0].get_segments()[0]
    np.testing.assert_allclose([middle, start + end], 0, atol=1e-9)


def test_trajectories_have_the_colours_of_their_labels():
    figure = tk.plot.trajectories(LANES, [1, 1, 1, -1, 0, 0, 0])
    lines = figure.axes[0].collections[0]
    colours = {line[0, 1]: to_hex(c) for line, c in zip(lines.get_segments(), lines.get_colors(), strict=True)}
    assert [colours[y] for y in (0, 2, 4, 900)] == ["#ff7f0e", "#ff7f0e", "#b8b8b8", "#1f77b4"]


def test_ids_are_shown_as_they_are():
    for figure in (tk.plot.trajectories(LANES), tk.plot.match(LANES[0], LANES[1])):
        figure.draw_without_rendering()
        assert {"$a^", "_b"} <= {text.get_text() for text in figure.axes[0].get_legend().get_texts()}


@pytest.mark.parametrize("way", [1, -1])
def test_a_match_joins_each_point_to_its_partner(way):
    short = [(20, 1), (30, 1)][::way]
    figure = tk.plot.match([(0, 0), (100, 0)], short, step=5, either_direction=True)
    rungs = figure.axes[0].collections[0].get_segments()
    np.testing.assert_allclose(rungs, [[(x, 1), (x, 0)] for x in (20, 25, 30)[::way]], atol=1e-9)


def test_a_dendrogram_has_scipys_heights_and_the_clusters_colours():
    found = tk.cluster(LANES, 2, method="complete", metric="bmed")
    figure = tk.plot.dendrogram(LANES, found)
    figure.draw_without_rendering()
    lines = figure.axes[0].collections[0]
    heights = [line[-1, 1] for line in lines.get_segments()]
    np.testing.assert_allclose(heights[::2], linkage(tk.pdist(LANES, "bmed"), "complete")[:, 2])
    assert [to_hex(colour) for colour in lines.get_colors()[-2:]] in (["#1f77b4", "#ff7f0e"], ["#ff7f0e", "#1f77b4"])
    assert sorted(text.get_text() for text in figure.axes[0].get_xticklabels()) == sorted(LANES.ids)


def test_a_dendrogram_of_a_long_chain():
    chain = [[(0, y * y), (1e7, y * y)] for y in range(1500)]
    assert len(tk.plot.dendrogram(chain, method="single").axes[0].collections[0].get_segments()) == 2998


def test_a_result_for_another_set_is_refused():
    with pytest.raises(ValueError, match="3 trajectories, but 7 were clustered"):
        tk.plot.clusters(LANES[:3], tk.cluster(LANES))
