"""The options of `read`, as the readers get them."""

from __future__ import annotations

from dataclasses import dataclass, field

from trajkit._space import Space
from trajkit.io._columns import Wanted
from trajkit.io._layouts import KnownLayout


@dataclass(frozen=True)
class Request:
    wanted: Wanted = field(default_factory=Wanted)
    space: Space | None = None
    first_in_dates: str | None = None  # "day", "month" or "year"
    encoding: str = "utf-8"
    layer: str | None = None
    layout: KnownLayout | None = None
    keep_jumps: bool = False
