"""The stretches that two trips travel together."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trajkit import _core
from trajkit._common.execution import execution
from trajkit._common.units import parse_length
from trajkit.routes.corridors.corridors import stretch_columns
from trajkit.routes.geometry.arguments import OneLike, as_pair

if TYPE_CHECKING:
    import pandas as pd


def shared_parts(a: OneLike, b: OneLike, tolerance: str | float) -> pd.DataFrame:
    """The stretches on which two trips go the same way, within `tolerance` of each other in Fréchet distance.

    There is a row for each, in their order along `a`. `start_a`, `end_a`, `start_b` and `end_b` are distances along the
    trips, and `length` is the shorter of the two stretches. A trip with times adds `start_time_a` and so on.

    The longest part is taken first. If one trip goes over a stretch of the other twice, that makes two parts. A part
    must get twice the tolerance away from its start, so a mere crossing is none.

    >>> a, b = [(0, 900), (0, 0), (1000, 0), (1000, 100)], [(0, -500), (0, 1), (1000, 1), (1000, -500)]
    >>> shared_parts(a, b, tolerance=10).round(-1)
       start_a   end_a  start_b   end_b  length
    0    900.0  1900.0    500.0  1500.0  1000.0
    """
    import pandas as pd

    first, second = as_pair(a, b)
    size = parse_length("tolerance", tolerance).length(first.crs is not None)
    with execution() as running:
        parts = _core.shared_parts(first._native, second._native, size, running)
    columns = {
        f"{name}_{side}": values
        for side, trip in (("a", first), ("b", second))
        for name, values in stretch_columns(parts[side], trip).items()
    }
    lengths = [parts[side]["end"] - parts[side]["start"] for side in "ab"]
    return pd.DataFrame(columns | {"length": lengths[0].clip(max=lengths[1])})
