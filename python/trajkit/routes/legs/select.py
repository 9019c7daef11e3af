"""The routes of some of the legs, with the figures of those legs alone."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Indices
from trajkit.routes.legs.routes import Routes, Table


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
    part = replace(found, legs=found.legs[chosen], labels=legs["route"].copy())

    routes, places = tables["routes"][ranked], tables["places"].copy()
    routes["typical_leg"] = np.where(wanted, np.cumsum(wanted) - 1, -1)[routes["typical_leg"]]
    _describe(routes, legs, part)
    for side, name in (("from", "departures"), ("to", "arrivals")):
        places[name] = np.bincount(legs[side] + 1, minlength=len(places) + 1)[1:]
    vehicles = found._vehicles.astype(str)
    stays = tables["stays"][np.isin(vehicles, vehicles[legs["source"]])[tables["stays"]["source"]]]
    own = {"legs": legs, "routes": routes, "places": places, "stays": stays, "flows": _flows(legs, tables["flows"])}
    return replace(part, first=found.first[chosen], last=found.last[chosen], _tables=tables | own)


def _describe(routes: Table, legs: Table, part: Routes) -> None:
    """Fills in `routes`. One that has lost its typical leg takes the whole leg that is nearest its median length."""
    import pandas as pd

    offsets, times = part.legs.offsets, part.legs._native.times
    start, end = (times[offsets[:-1]], times[offsets[1:] - 1]) if len(times) else np.full((2, len(legs)), np.nan)
    whole = np.where(legs["cut_short"], np.nan, 1)
    columns = {"route": legs["route"], "vehicle": part._vehicles[legs["source"]], "start": start, "end": end}
    frame = pd.DataFrame(columns | {"length": legs["length"] * whole, "duration": (end - start) * whole})
    frame = frame[frame["route"] >= 0]
    groups = frame.groupby("route")
    routes["legs"], routes["vehicles"] = groups.size(), groups["vehicle"].nunique()
    routes["length"] = groups["length"].median()
    routes["median_duration"], routes["p90_duration"] = (groups["duration"].quantile(share) for share in (0.5, 0.9))
    routes["first_seen"], routes["last_seen"] = groups["start"].min(), groups["end"].max()
    excess = (frame["length"] - routes["length"][frame["route"]]).abs().fillna(np.inf)
    nearest = excess.groupby(frame["route"]).idxmin()
    routes["typical_leg"] = np.where(routes["typical_leg"] >= 0, routes["typical_leg"], nearest)


def _flows(legs: Table, like: Table) -> Table:
    import pandas as pd

    keys = ["from", "to", "route"]
    frame = (
        pd.DataFrame(legs[(legs["from"] >= 0) & (legs["to"] >= 0)][keys]).groupby(keys).size().reset_index(name="legs")
    )
    frame["share"] = frame["legs"] / frame.groupby(["from", "to"])["legs"].transform("sum")
    frame = frame.sort_values(["from", "to", "legs", "route"], ascending=[True, True, False, True])
    flows = np.zeros(len(frame), like.dtype)
    for name in frame:
        flows[name] = frame[name]
    return flows
