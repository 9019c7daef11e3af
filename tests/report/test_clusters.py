import numpy as np

import trajkit as tk
from trajkit.report._clusters import draw_clusters


def draw(trips):
    figure = draw_clusters(trips, tk.cluster(trips), "title")
    figure.draw_without_rendering()
    return figure.axes


def test_each_cluster_gets_a_panel_with_its_members():
    trips = tk.Trajectories([[(0, y), (500, y)] for y in (0, 1, 2, 3, 900, 901, 902)])
    _, *panels = draw(trips)
    assert [panel.get_title() for panel in panels] == ["cluster 0 (4)", "cluster 1 (3)"]
    assert [line[0, 1] for line in panels[1].collections[-1].get_segments()] == [900, 901, 902]


def test_routes_across_the_date_line_are_drawn_in_one_piece():
    trips = tk.Trajectories([[(179.5, y), (-179.5, y)][::way] for y in (0, 0.01) for way in (1, -1)], lonlat=True)
    assert all(np.ptp(axes.get_xlim()) < 3 for axes in draw(trips))


def test_a_set_with_no_cluster_is_drawn_in_grey():
    (overview,) = draw(tk.Trajectories([[(0, 0)], [(5, 5)]]))
    assert overview.get_title() == "grey: 2 in no cluster"
