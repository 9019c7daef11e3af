"""The options of `read`, as the readers get them."""

from __future__ import annotations

from dataclasses import dataclass, field

from trajkit._space import Space
from trajkit.io._columns import Wanted


@dataclass(frozen=True)
class Request:
    wanted: Wanted = field(default_factory=Wanted)
    space: Space | None = None
    day_first: bool | None = None
    encoding: str = "utf-8"
    layer: str | None = None
