"""Columns of the report's data, as the lists that JSON holds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from trajkit._common.types import Values
from trajkit.report.route_table import as_texts
from trajkit.routes.geometry.times import Times, kind_of, second_of, to_numbers


def numbers(values: ArrayLike, digits: int = 5) -> list[float | None]:
    """With so many significant digits in a typical one. What is unknown or infinite is None."""
    given = np.asarray(values, dtype=np.float64)
    sizes = np.abs(given[np.isfinite(given) & (given != 0)])
    return _rounded(given, digits - 1 - int(np.floor(np.log10(np.median(sizes)))) if len(sizes) else 0)


def texts(values: Any) -> dict[str, list[Any]]:
    """The distinct ones, and for each row the position of its own."""
    codes, distinct = as_texts(values)
    return {"values": distinct, "codes": codes.tolist()}


class Clock:
    """A set's times as the page takes them: in seconds, from 1970 if they are dates; or in their own unit."""

    def __init__(self, times: Times | None) -> None:
        second = None if times is None else second_of(times)
        self.second = second or 1.0
        if times is None:
            self.name = None
        else:
            self.name = "numbers" if not second else "seconds" if kind_of(times) == "durations" else "dates"

    def period(self, start: Times, end: Times) -> dict[str, list[float | None]]:
        first, last = to_numbers(start) / self.second, to_numbers(end) / self.second
        durations = numbers(last - first, 6)
        return {"start": _rounded(first, 3) if self.name == "dates" else numbers(first, 13), "duration": durations}


def _rounded(values: Values, decimals: int) -> list[float | None]:
    rounded = values.round(decimals).astype(object)
    rounded[~np.isfinite(values)] = None
    return list(rounded)
