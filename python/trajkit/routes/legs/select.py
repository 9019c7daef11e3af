"""The routes of some of the legs, with the figures of those legs alone."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit._common.types import Indices
from trajkit.routes.legs.routes import Routes


def typical_legs(found: Routes) -> Indices:
    return np.asarray(found._tables["routes"]["typical_leg"])


def select_legs(found: Routes, wanted: NDArray[np.bool_]) -> Routes:
    """The routes are numbered afresh, and the places are not. The stays are those of the vehicles that remain."""
    tables, chosen = found._tables, np.flatnonzero(wanted)
    legs = tables["legs"][chosen]
    counts = np.bincount(legs["route"] + 1, minlength=found.n_routes + 1)[1:]
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    numbers = np.full(found.n_routes + 1, -1)
    numbers[ranked] = np.arange(len(ranked))
    legs["route"] = numbers[legs["route"]]
    routes = tables["routes"][ranked]
    routes["typical_leg"] = np.where(wanted, np.cumsum(wanted) - 1, -1)[routes["typical_leg"]]
    vehicles = found._source.vehicles.astype(str)
    stays = tables["stays"][np.isin(vehicles, vehicles[legs["source"]])[tables["stays"]["source"]]]
    own = {"legs": legs, "stays": stays, **_core.summarise_legs(legs, routes, tables["places"])}
    first, last = found.first[chosen], found.last[chosen]
    return replace(found, labels=legs["route"].copy(), first=first, last=last, _tables=own)
