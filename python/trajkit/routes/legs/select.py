"""Some of the legs that were found, or those of several sets of logs, with the figures of those legs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trajkit import _core
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.legs.found import Found, Source


def select_legs(found: Found, wanted: NDArray[np.bool_]) -> Found:
    """Routes and places keep their numbers, and legs their ids. The stays are those of the vehicles that remain."""
    tables = found.tables
    legs, routes = tables["legs"][wanted], tables["routes"].copy()
    routes["typical_leg"] = np.append(np.where(wanted, np.cumsum(wanted) - 1, -1), -1)[routes["typical_leg"]]
    vehicles = found.source.vehicles.astype(str)
    stays = tables["stays"][np.isin(vehicles, vehicles[legs["source"]])[tables["stays"]["source"]]]
    own = _core.summarise_legs(legs, routes, tables["places"]) | {"legs": legs, "stays": stays}
    return replace(found, tables=own, judged_by=found)


def without_logs(found: Found) -> Found:
    """For the way to a worker, or back."""
    source = replace(found.source, like=found.source.like[:0], read=None, leg_columns=found.leg_columns)
    return replace(found, source=source, known_profiles=None, judged_by=None)


def join_assigned(parts: Sequence[Found], read: Callable[[], Trajectories]) -> Found:
    """As one model would assign all their logs at once. `read` gives those."""
    import pandas as pd

    sources = [part.source for part in parts]
    rows = np.cumsum([0, *(source.offsets[-1] for source in sources)])
    counts = np.cumsum([0, *(len(source.vehicles) for source in sources)])
    names = np.concatenate([source.vehicles for source in sources])
    vehicles = np.unique(names.astype(str), return_inverse=True)[1]
    legs, stays = (
        np.concatenate([part.tables[name] for part in parts], dtype=parts[0].tables[name].dtype)
        for name in ("legs", "stays")
    )
    for name, table in (("legs", legs), ("stays", stays)):
        table["source"] += np.repeat(counts[:-1], [len(part.tables[name]) for part in parts])
    legs["vehicle"] = vehicles[legs["source"]]
    routes = parts[0].tables["routes"].copy()
    routes["typical_leg"] = -1
    tables = _core.summarise_legs(legs, routes, parts[0].tables["places"])
    tables["stays"] = stays[np.lexsort((stays["end"], stays["start"], vehicles[stays["source"]]))]

    kept = pd.concat([pd.DataFrame(part.leg_columns, range(len(part.tables["legs"]))) for part in parts])
    offsets = np.concatenate(
        [*(row + source.offsets[:-1] for row, source in zip(rows, sources, strict=False)), rows[-1:]]
    )
    wild = np.concatenate([row + source.wild for row, source in zip(rows, sources, strict=False)])
    columns = {name: values.to_numpy() for name, values in kept.items()}
    source = Source(sources[0].like, offsets, names, wild, sources[0].second, read, columns)
    left_out = {reason: sum(part.left_out[reason] for part in parts) for reason in parts[0].left_out}
    return replace(parts[0], left_out=left_out, tables=tables, source=source)
