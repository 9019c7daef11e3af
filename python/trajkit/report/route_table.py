"""Routes in words and readable units, as the terminal, the picture and the report show them."""

import math
from collections.abc import Sequence

import numpy as np

from trajkit._common.units import amount, counted
from trajkit.routes.geometry.times import second_of
from trajkit.routes.legs.routes import Routes

TEXT_COLUMNS = ("name", "from", "to")
# Each has a colour of its own, and the table fits a small terminal.
_MAX_BUSIEST = 16


def count_busiest(found: Routes) -> int:
    """How many of the first routes to show. One that was taken once is not shown."""
    return int(np.count_nonzero(found.summary["legs"][:_MAX_BUSIEST] > 1))


def count_routes(found: Routes) -> str:
    once = int(np.count_nonzero(found.summary["legs"] == 1))
    rest = f", of which {once:,} {'was' if once == 1 else 'were'} taken once"
    return counted(found.n_routes, "route") + (rest if once else "")


def place_labels(found: Routes) -> list[str]:
    """The name or the number of each place, and last what stands for none."""
    return [*(on_one_line(name) for name in found.places.get("name", found.places["place"])), "-"]


def route_columns(found: Routes, names: Sequence[str] | None, count: int | None = None) -> dict[str, list[str]]:
    """Of the first `count` routes. "median" and "90%" are durations, and are left out if there are no times."""
    routes, places, times = found.summary[:count], place_labels(found), found.legs.times

    def amounts(name: str, unit: str | None) -> list[str]:
        return ["-" if math.isnan(value) else amount(value, unit) for value in routes[name]]

    columns = {"route": list(map(str, routes["route"]))}
    columns |= {} if names is None else {"name": list(map(on_one_line, names[:count]))}
    columns |= {side: [places[place] for place in routes[side]] for side in ("from", "to")}
    columns |= {name: [f"{value:,}" for value in routes[name]] for name in ("legs", "vehicles")}
    columns["length"] = amounts("length", "m" if found.legs.crs else None)
    if times is not None:
        unit = "s" if len(times) and second_of(times) else None
        columns |= {"median": amounts("median_duration", unit), "90%": amounts("p90_duration", unit)}
    return columns


def is_text(name: str, cells: list[str]) -> bool:
    """Whether a column is aligned on the left."""
    return name in TEXT_COLUMNS and not all(cell.isdecimal() or cell == "-" for cell in cells)


def on_one_line(value: object) -> str:
    """With no character that a terminal would act on."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in str(value)).split())


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "\N{HORIZONTAL ELLIPSIS}"
