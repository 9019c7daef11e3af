"""Labels for a set of any size: a fit to it or to a sample of it, then the rest, then lanes."""

from __future__ import annotations

import numpy as np

from trajkit._common.positions import groups_of, sample
from trajkit._common.types import Indices
from trajkit.routes.cluster.fit import COMPANIONS, Fit
from trajkit.routes.cluster.lanes import find_lanes
from trajkit.routes.cluster.likeness import Likeness, Routes
from trajkit.routes.cluster.members import Members
from trajkit.routes.cluster.plan import MAX_FITTED, Plan
from trajkit.routes.cluster.spectral import Grain

# A route with more legs than this has laps. They lie on top of each other, so an offset from them says little.
_LEGS_OF_LAPS = 2.5
# A guide is the medoid of this many members.
_GUIDE_CANDIDATES = 100
# The sample that stands for a large set. Its eigenvectors take a third of the time that those of the limit do.
_SAMPLE, _SAMPLE_A_CLUSTER = 2000, 10
# The sample that only has to cut a large set into parts, which are then fitted in full.
_ROUGH_SAMPLE = 1500
# A part is not fitted again if it is over this share of what it was cut from, which bounds the work.
_MOST_OF_IT = 0.8
# Few, since a route on the border between two cells may be lost.
_PIVOTS = 8


def find_members(likeness: Likeness, routes: Routes, copies: Indices, plan: Plan) -> Members:
    """All of `routes`, with labels that are numbered by falling size. Each stands for that many `copies`."""
    if plan.method != "spectral" or plan.count is not None:
        enough = len(routes) if len(routes) <= MAX_FITTED else max(_SAMPLE, _SAMPLE_A_CLUSTER * (plan.count or 0))
        labels, guides = _from_sample(likeness, routes, plan, min(enough, MAX_FITTED))
    else:
        labels, guides = _in_parts(likeness, routes, plan), np.full(len(routes), -1)
        if _has_lanes(likeness, routes):
            labels, guides = _part_lanes(likeness, routes, labels)
    if plan.method != "hdbscan":
        # A route that is like no other has its copies for companions.
        repeated = np.flatnonzero((labels < 0) & (copies > COMPANIONS))
        labels[repeated] = labels.max(initial=-1) + 1 + np.arange(len(repeated))
    return Members(likeness, routes, _by_falling_size(labels, copies), guides)


def _has_lanes(likeness: Likeness, routes: Routes) -> bool:
    return likeness.automatic and routes.trips.step is not None


def _from_sample(likeness: Likeness, routes: Routes, plan: Plan, size: int) -> tuple[Indices, Indices]:
    """Labels and guides."""
    chosen = sample(np.arange(len(routes)), size)
    fitted, resolution, with_lanes = routes[chosen], likeness.resolution(routes), _has_lanes(likeness, routes)
    grain = Grain.fine(len(chosen), resolution)
    if with_lanes:
        grain = Grain.coarse(np.where(fitted.longer_than(_LEGS_OF_LAPS), 0, fitted.radii), resolution)
    fit = Fit(likeness, fitted, grain, plan)

    labels, guides, lanes = np.full(len(routes), -1), np.full(len(routes), -1), None
    if with_lanes and plan.method != "spectral" and plan.count is None:
        # A linkage takes only its count from the lanes.
        lanes, _ = _part_lanes(likeness, fitted, fit.natural)
    elif with_lanes and plan.method == "spectral" and (plan.count or 0) > fit.natural.max(initial=-1) + 1:
        lanes, own_guides = _part_lanes(likeness, fitted, fit.natural)
        guides[chosen] = np.append(chosen, -1)[own_guides]
    labels[chosen] = fit.labels(lanes)

    # What HDBSCAN calls noise stays so.
    rest = np.setdiff1d(np.arange(len(routes)), chosen) if plan.method == "hdbscan" else np.flatnonzero(labels < 0)
    members = Members(likeness, routes, labels, guides)
    labels[rest], guides[rest] = members.place(routes[rest], alike_only=plan.count is None)
    return labels, guides


def _in_parts(likeness: Likeness, routes: Routes, plan: Plan) -> Indices:
    """A route that is too rare to show in a sample is found when its part, or what was left over, is fitted."""
    labels, pending, count = np.full(len(routes), -1), [np.arange(len(routes))], 0
    while pending:
        part = pending.pop()
        rough = len(part) > MAX_FITTED
        found, _ = _from_sample(likeness, routes[part], plan, _ROUGH_SAMPLE if rough else MAX_FITTED)
        for label, group in enumerate(groups_of(found + 1), -1):
            if rough and 0 < len(group) <= _MOST_OF_IT * len(part):
                pending.append(part[group])
            elif label >= 0:
                labels[part[group]], count = count, count + 1
            elif rough and len(group):
                cells = _cells(likeness, routes[part[group]])
                pending += [part[group[cell]] for cell in cells if 0 < len(cell) <= _MOST_OF_IT * len(part)]
    return labels


def _cells(likeness: Likeness, routes: Routes) -> list[Indices]:
    """Cuts up a set whose routes are nearly all rare, by the nearest of a few of them."""
    pivots = routes[sample(np.arange(len(routes)), _PIVOTS)]
    return groups_of(likeness.between(routes, pivots).argmin(axis=1))


def _part_lanes(likeness: Likeness, routes: Routes, labels: Indices) -> tuple[Indices, Indices]:
    """Finer labels, and the guide of each trajectory on a route with lanes."""
    lanes, guides, count = labels.copy(), np.full(len(routes), -1), labels.max(initial=-1) + 1
    with_laps, resolution = routes.longer_than(_LEGS_OF_LAPS), likeness.resolution(routes)
    for group in groups_of(labels):
        if with_laps[group].mean() > 0.5:
            continue
        candidates = sample(group, _GUIDE_CANDIDATES)
        guide = candidates[likeness.among(routes[candidates]).sum(axis=1).argmin()]
        found = find_lanes(routes.trips[group], routes.trips[[guide]], resolution)
        if found.max() > 0:
            lanes[group], guides[group] = np.where(found == 0, labels[group], count + found - 1), guide
            count += found.max()
    return lanes, guides


def _by_falling_size(labels: Indices, copies: Indices) -> Indices:
    members = labels[labels >= 0]
    firsts, sizes = np.unique(members, return_index=True)[1], np.bincount(members, copies[labels >= 0])
    # The label -1 picks the last entry, and stays as it is.
    return np.append(np.argsort(np.lexsort((firsts, -sizes))), -1)[labels]
