"""Trajectories with labels, which others can take theirs from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from trajkit._common.positions import groups_of
from trajkit._common.types import Indices
from trajkit.routes.cluster.lanes import offsets
from trajkit.routes.cluster.likeness import Likeness, Routes
from trajkit.routes.cluster.neighbourhood import Neighbourhood


@dataclass(frozen=True)
class Members:
    likeness: Likeness
    routes: Routes
    labels: Indices
    # Members that share a guide lie on one route with several lanes. It is a position in `routes`, or -1.
    guides: Indices

    @cached_property
    def _neighbourhood(self) -> Neighbourhood:
        return Neighbourhood(self.likeness, self.routes[np.flatnonzero(self.labels >= 0)])

    def place(self, new: Routes, *, alike_only: bool) -> tuple[Indices, Indices]:
        """The label and guide of each one's nearest member; the nearest by sideways offset where there are lanes."""
        nearest, members = np.full(len(new), -1), np.flatnonzero(self.labels >= 0)
        if len(new) and len(members):
            around = self._neighbourhood
            places = around.nearest_alike(new) if alike_only else around.nearest(new, 1, nearest)[1][:, 0]
            nearest = np.append(members, -1)[places]
        guides = np.append(self.guides, -1)[nearest]
        for guide, group in enumerate(groups_of(guides)):
            if len(group):
                fellows, line = np.flatnonzero(self.guides == guide), self.routes.trips[[guide]]
                tree = KDTree(offsets(self.routes.trips[fellows], line))
                nearest[group] = fellows[tree.query(offsets(new.trips[group], line))[1]]
        return np.append(self.labels, -1)[nearest], guides
