"""Routes in words and readable units, as the terminal, the picture and the report show them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit._common.types import Indices
from trajkit._common.units import amount, counted
from trajkit.routes.legs.routes import BaseRoutes, found_of

TEXT_COLUMNS = ("name", "from", "to", "medoid")
# Each has a colour of its own, and the table fits a small terminal.
MAX_BUSIEST = 16
_WIDTH = 80


def busiest(found: BaseRoutes) -> Indices:
    """The routes to show. One that was taken once is not shown."""
    legs = found.summary["legs"].to_numpy()
    return np.argsort(-legs, kind="stable")[: min(np.count_nonzero(legs > 1), MAX_BUSIEST)]


def count_taken(found: BaseRoutes) -> int:
    """A model may have routes that none of these legs takes."""
    return int(np.count_nonzero(found.summary["legs"]))


def count_routes(found: BaseRoutes) -> str:
    once = int(np.count_nonzero(found.summary["legs"] == 1))
    rest = f", of which {once:,} {'was' if once == 1 else 'were'} taken once"
    return counted(count_taken(found), "route") + (rest if once else "")


def route_outcome(found: BaseRoutes) -> str:
    return found.why_empty or f"{counted(len(found.labels), 'leg')} and {count_routes(found)}"


def place_labels(found: BaseRoutes) -> list[str]:
    """The name or the number of each place, and last what stands for none."""
    names, count = found_of(found).place_names, len(found.places)
    return [*(on_one_line(k if names is None or names[k] is None else names[k]) for k in range(count)), "-"]


def route_columns(found: BaseRoutes, names: Sequence[str] | None, numbers: Indices) -> dict[str, list[str]]:
    """Of these routes. "median" and "90%" are durations, and are left out if there are no times."""
    routes, places, source = found.summary.iloc[numbers], place_labels(found), found_of(found).source

    columns = {"route": list(map(str, routes["route"]))}
    columns |= {} if names is None else {"name": [on_one_line(names[k]) for k in numbers]}
    columns |= {side: [places[place] for place in routes[side]] for side in ("from", "to")}
    columns |= {name: [f"{value:,}" for value in routes[name]] for name in ("legs", "vehicles")}
    columns["length"] = amounts(routes["length"], "m" if source.like.crs else None)
    if source.like.times is not None:
        unit = "s" if source.second else None
        columns |= {"median": amounts(routes["median_duration"], unit), "90%": amounts(routes["p90_duration"], unit)}
    return columns


def amounts(values: Iterable[float], unit: str | None) -> list[str]:
    return ["-" if math.isnan(value) else amount(value, unit) for value in values]


def as_texts(values: Any) -> tuple[NDArray[np.intp], list[str]]:
    """A position for each value among the texts, where a blank is "" and a whole number has no decimals."""
    import pandas as pd

    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return codes, [
        "" if pd.isna(value) else str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        for value in distinct
    ]


def text_table(columns: dict[str, list[str]]) -> Iterator[str]:
    """For a terminal. Names are cut short until the lines fit, the longest first."""
    widths = {name: max(map(len, [name, *cells])) for name, cells in columns.items()}
    gap = 2 if sum(widths.values()) + 2 * (len(widths) - 1) <= _WIDTH else 1
    texts = [name for name in widths if name in TEXT_COLUMNS]
    for _ in range(sum(widths.values()) + gap * (len(widths) - 1) - _WIDTH if texts else 0):
        longest = max(texts, key=widths.__getitem__)
        widths[longest] = max(widths[longest] - 1, len(longest))
    for row in zip(*([name, *cells] for name, cells in columns.items()), strict=True):
        yield (" " * gap).join(
            (str.ljust if is_text(name, columns[name]) else str.rjust)(shortened(text, width), width)
            for text, (name, width) in zip(row, widths.items(), strict=True)
        )


def is_text(name: str, cells: list[str]) -> bool:
    """Whether a column is aligned on the left."""
    return name in TEXT_COLUMNS and not all(cell.isdecimal() or cell == "-" for cell in cells)


def on_one_line(value: object) -> str:
    """With no character that a terminal would act on."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in str(value)).split())


def shortened(text: str, width: int) -> str:
    """Names that differ often begin alike, so the middle goes."""
    end = width // 3
    return text if len(text) <= width else f"{text[: width - 1 - end]}\N{HORIZONTAL ELLIPSIS}{text[len(text) - end :]}"
