"""A tracker's boxes in a text file, which has no ending of its own and seldom a header. A fix is the foot of a box."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from trajkit._common.types import Values
from trajkit.io.errors import NoTrajectories
from trajkit.io.fixes import Fixes, IdLevel, IdScope
from trajkit.io.tables.columns import Axes, UserColumns, find_ids
from trajkit.io.tables.coordinates import look_like_degrees, read_axes
from trajkit.io.tables.fix_rows import read_fix_rows
from trajkit.io.tables.header import HeaderSearch, Row
from trajkit.io.tables.layouts import CORNERS, LAYOUTS, KnownLayout, layout_of
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import Spatial, Table, table_of
from trajkit.io.tables.words import plain_name
from trajkit.routes.geometry.space import Space

# Frames and ids count up from 0 or 1, unlike the times and ids in a GPS log with as many columns.
_MAX_COUNT = 10_000_000
# The share of boxes that may have no area.
_EMPTY_SHARE = 0.01
# Taking corners for sizes changes a box's size far more than its place, so that counts for less.
_PLACE_WEIGHT = 0.25
# No box in pixels is narrower, and classes are numbered below this.
_MIN_SIZE, _CLASSES = 1, 100


def _layouts_of(row: Row) -> list[KnownLayout]:
    return [layout for layout in LAYOUTS if layout.row and re.fullmatch(layout.row, "\n".join(row).rstrip())]


# Any header is found, so that the table of another program is not taken for boxes under a title.
SEARCH = HeaderSearch(
    lambda row, below: len(row) == len(below) and all(row[:6]) and bool(_layouts_of(below)),
    "",
    lambda row: bool(_layouts_of(row)),
)


@dataclass(frozen=True)
class _Boxes:
    """A table as one layout has it."""

    layout: KnownLayout
    names: list[str]  # of its columns
    columns: list[int]  # of the id and the frame
    ids: Values
    frames: Values
    feet: Values
    sizes: Values

    @classmethod
    def of(cls, table: Table, layout: KnownLayout, names: list[str]) -> Self:
        columns = [*(find_ids(names, None) or [1]), names.index("frame") if "frame" in names else 0]
        columns += map(names.index, layout.box or ())
        numbers = read_axes(table.load(dict.fromkeys(columns, "numbers")), table, Axes(columns, {}, False))
        corners = numbers[:, 2:4]
        sizes = numbers[:, 4:] - corners if layout.box == CORNERS else numbers[:, 4:]
        return cls(layout, names, columns[:2], numbers[:, 0], numbers[:, 1], corners + sizes * (0.5, 1), sizes)

    def are_plausible(self) -> bool:
        filled = ~np.isnan(self.ids + self.frames) | ~np.isnan(self.feet).all(axis=1)
        counts = np.column_stack([self.ids, self.frames])[filled]
        if not (len(counts) and (counts == np.rint(counts)).all() and (np.abs(counts) < _MAX_COUNT).all()):
            return False
        corners = self.feet - self.sizes * (0.5, 1)
        owners = np.where(np.isfinite(corners).all(axis=1), 0, -1).astype(np.int32)
        has_area = (self.sizes[filled] <= 0).any(axis=1).mean() <= _EMPTY_SHARE
        if np.nanmax(self.sizes, initial=0) <= _MIN_SIZE or self._has_class_first(corners[filled]):
            return False
        return bool(has_area) and not any(look_like_degrees(corners[:, ::way], owners, {}) for way in (1, -1))

    def _has_class_first(self, corners: Values) -> bool:
        """In place of the left edge, there is a small number that no box changes while it moves."""
        ids = self.ids[~np.isnan(self.ids)]
        lefts, tops = (len(np.unique(ids + 1j * own)) for own in corners.T)
        return bool(np.isin(corners[:, 0], range(_CLASSES)).all() and lefts == len(np.unique(ids)) < tops)

    def change(self) -> float:
        """How far a box is from the mean of those of its id, on average."""
        rows = np.flatnonzero(np.isfinite(self.feet).all(axis=1))
        _, owners, counts = np.unique(self.ids[rows], return_inverse=True, return_counts=True)
        values = np.column_stack([self.sizes, _PLACE_WEIGHT * self.feet])[rows].T
        spreads = sum(np.abs(own - (np.bincount(owners, own) / counts)[owners]).sum() for own in values)
        return float(spreads / (len(rows) - len(counts))) if len(rows) > len(counts) else np.inf


def read_if_boxes(table: Table, request: Request) -> Fixes | None:
    boxes = _boxes_in(table, request.layout)
    if boxes is None:
        return None
    if request.interval or request.keep:
        raise ValueError("interval and keep do not apply to a tracker's boxes, of which ids, frames and feet are read")
    x, y = boxes.feet.T
    flags = {i: name for i, name in enumerate(boxes.names[: len(table.header)]) if name in boxes.layout.flags}
    feet = {"id": np.where(boxes.ids < 0, np.nan, boxes.ids), "frame": boxes.frames, "x": x, "y": y}
    feet |= {flags[i]: cells for i, cells in (table.load(dict.fromkeys(flags, "numbers")) if flags else {}).items()}
    wanted = UserColumns("id", split_on=request.wanted.split_on)
    request = replace(request, wanted=wanted, space=Space(pixels=True))
    fixes = read_fix_rows(table_of(pa.table(feet), Spatial()), request, None, boxes.layout)
    columns = dict(zip(("id", "time"), (table.header[i] for i in boxes.columns), strict=True))
    columns["position"] = f"the foot of each {boxes.layout.name} box"
    return replace(fixes, id_scope=IdScope.LOCAL, id_level=IdLevel.WHOLE, columns=columns)


def _boxes_in(table: Table, asked: KnownLayout | None) -> _Boxes | None:
    layouts = _layouts_of(table.examples())
    if asked and asked not in layouts:
        raise ValueError(f"its rows are not of the layout {asked.name}, which has {', '.join(asked.columns)}")
    if not asked and (named := layout_of(table.header)).box:
        fits = [_Boxes.of(table, named, list(map(plain_name, table.header)))]
    elif asked or table.header[:2] == ["1", "2"]:
        fits = [_Boxes.of(table, layout, list(layout.columns)) for layout in ([asked] if asked else layouts)]
    else:
        return None
    if fits and (fits[0].ids < 0).any() and not (fits[0].ids >= 0).any():
        raise NoTrajectories("it has MOTChallenge detections with the id -1, which no tracker has joined into tracks")
    if asked:
        return fits[0]
    fits = [boxes for boxes in fits if boxes.are_plausible()]
    if not fits:
        return None
    first, *others = fits
    better = [other for other in others if other.change() < first.change()]
    if better or first.layout.on_request:
        choices = (f"{boxes.layout.name} ({', '.join(boxes.names[:6])})" for boxes in (first, *better))
        raise ValueError(
            f"its boxes may be of the layout {' or '.join(choices)}; name it with the option layout, or number the "
            "columns with the options id, time, x and y"
        )
    return first
