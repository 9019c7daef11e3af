"""Lengths and durations as people type them: 50m, 2 km, 30min."""

import math
import re
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real

import numpy as np

_METRES = {"m": 1, "km": 1000, "ft": 0.3048, "mi": 1609.344, "nmi": 1852}
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400}


@dataclass(frozen=True)
class Amount:
    option: str
    text: str
    value: float  # in metres or seconds if it has a unit, and else in the unit of the data
    has_unit: bool

    def length(self, on_earth: bool) -> float:
        if self.has_unit and not on_earth:
            raise ValueError(
                f'{self.option} is "{self.text}", but the coordinates are planar and their unit is unknown; '
                "give a plain number, or the crs"
            )
        return self.value

    def duration(self, is_unit_known: bool) -> float:
        """In seconds if the unit of the times is known, and else in that unit."""
        if self.has_unit and not is_unit_known:
            raise ValueError(
                f'{self.option} is "{self.text}", but the times are numbers whose unit is unknown; give a plain number'
            )
        return self.value


def parse_length(option: str, value: object) -> Amount:
    return _parse(option, value, _METRES, "a length such as 50, 50m or 2km")


def parse_duration(option: str, value: object) -> Amount:
    if isinstance(value, timedelta | np.timedelta64):
        value = f"{np.timedelta64(value) / np.timedelta64(1, 's')}s"
    duration = _parse(option, value, _SECONDS, "a duration such as 90s, 5min or 2h")
    if duration.value == 0:
        raise ValueError(f'{option} is "{duration.text}"; it must be positive')
    return duration


def _parse(option: str, value: object, units: dict[str, float] | dict[str, int], example: str) -> Amount:
    text = str(value).strip()
    found = re.fullmatch(r"(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) *([a-z]*)", text.lower())
    if not isinstance(value, str | Real) or not found or (found[2] and found[2] not in units):
        raise ValueError(f'{option} is "{text}"; it must be {example}. The units are {", ".join(units)}')
    size = float(found[1]) * units.get(found[2], 1)
    if not 0 <= size < math.inf:
        raise ValueError(f'{option} is "{text}"; it must be finite, and not negative')
    return Amount(option, text, size, bool(found[2]))


def amount(value: float, unit: str | None) -> str:
    """To three digits or so, in a unit that suits its size."""
    larger = {"m": [("km", 1000, 1)], "s": [("days", 86400, 2), ("h", 3600, 2), ("min", 60, 2)]}.get(unit or "", [])
    unit, size = next(((name, size) for name, size, least in larger if value >= least * size), (unit, 1))
    number = f"{value / size:,.0f}" if value / size >= 100 else f"{value / size:.3g}"
    return f"{number} {unit}" if unit else number


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"
