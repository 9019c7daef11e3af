"""The options of `read`, as the readers get them."""

from dataclasses import dataclass, field

from trajkit._common.units import Amount
from trajkit.io.tables.columns import UserColumns
from trajkit.io.tables.layouts import KnownLayout
from trajkit.routes.geometry.space import Space


@dataclass(frozen=True)
class Request:
    wanted: UserColumns = field(default_factory=UserColumns)
    space: Space | None = None
    first_in_dates: str | None = None  # "day", "month" or "year"
    encoding: str = "utf-8"
    layer: str | None = None
    layout: KnownLayout | None = None
    keep_jumps: bool = False
    keep: tuple[str, ...] | None = None  # the further columns, or None for those that seldom change
    interval: Amount | None = None
    of_places: bool = False  # so that a layer of polygons counts, and one of lines does not
