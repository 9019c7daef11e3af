"""What every format is read into: the fixes of one file, not yet in order or cleaned."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from trajkit._core import IdLevel as IdLevel
from trajkit.io.cells import Codes
from trajkit.io.further import Further
from trajkit.routes.geometry.space import Space
from trajkit.routes.geometry.times import Times

# Every parse of a column, by what comes first in its dates, the likeliest first. Unknown times are NaN or NaT.
TimeParses = dict[str, Times]
# The one key where the spelling leaves no doubt.
UNAMBIGUOUS = "unambiguous"

# The keys of `left_out`. The part in brackets is for several.
NO_POSITION = "row[s] with no position"
NO_ID = "row[s] with no id"
NO_TIME = "fix[es] with no time among rows that are out of order"
EMPTY = "empty trip[s]"
NO_LINE = "feature[s] with no line"
WRONG_LENGTH = "list[s] of times of the wrong length"
# Up to this share of all fixes may leap back and forth, as in split.cpp. More are refused.
MIXED_SHARE = 0.01


class IdScope(Enum):
    """What a name means when several files are read."""

    OBJECT = auto()  # a ship is the same ship in every file
    UNSURE = auto()  # trip 1 may go on in the next file, or each file may have its own
    FEATURE = auto()  # a line is whole, so the same name again is another trajectory
    LOCAL = auto()  # it means nothing without the name of the file


@dataclass
class Fixes:
    points: NDArray[np.float64]
    owners: NDArray[np.int32]  # for each point, a position in `names`, or -1 to leave it out
    names: list[str]
    space: Space
    id_scope: IdScope
    columns: dict[str, str]  # what was used for each role
    id_level: IdLevel | NDArray[np.int64] = IdLevel.WHOLE  # for all names or for each
    parses: TimeParses = field(default_factory=dict)
    sources: list[str] | None = None  # for each name
    phases: Codes | None = None  # the column to split on
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    is_written: bool = False  # whether it has the columns that `write` gives
    is_filled_down: bool = False  # whether blank ids were taken from the rows above
    further: Further = field(default_factory=Further)


def owners_of(counts: NDArray[np.integer] | list[int]) -> NDArray[np.int32]:
    return np.repeat(np.arange(len(counts), dtype=np.int32), counts)
