"""The options of `trajkit routes` that name routes and choose legs by kept columns."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from typer import Option

import trajkit as tk
from trajkit.report.route_table import as_texts
from trajkit.routes.legs.routes import found_of
from trajkit.routes.legs.select import select_legs

_VALUES_NAMED = 8
# The column of legs.csv, whatever the file calls it.
_VEHICLE = "vehicle"


@dataclass(frozen=True)
class ColumnFlags:
    name_by: Annotated[
        str | None, Option(metavar="COLUMN", help="Name each route by the value that most of its legs have.")
    ] = None
    where: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Count only these legs. Repeat it for more values or columns."),
    ] = None

    def columns(self) -> list[str]:
        named = [*([self.name_by] if self.name_by else []), *(column for column, _ in self._conditions())]
        return [column for column in named if column.casefold() != _VEHICLE]

    def select(self, found: "tk.Routes") -> "tk.Routes":
        """A leg must have, in each column, one of the values that are given for it."""
        if not (self.where and len(found.labels)):
            return found
        columns, matches = _columns_of(found), dict[str, NDArray[np.bool_]]()
        for given, value in self._conditions():
            name = _kept_name(found, given)
            codes, texts = as_texts(columns[name])
            is_equal = np.array([_same(text, value, columns[name].dtype.kind in "iuf") for text in texts])
            if not is_equal.any():
                some = ", ".join(sorted(filter(None, texts))[:_VALUES_NAMED]) + ", ..." * (len(texts) > _VALUES_NAMED)
                raise ValueError(f'no leg has "{value}" in the column "{name}"; the legs have {some or "only blanks"}')
            matches[name] = matches.get(name, False) | is_equal[codes]
        if not (wanted := np.logical_and.reduce(list(matches.values()))).any():
            raise ValueError(f"no leg has {' and '.join(self.where)}")
        return tk.Routes(select_legs(found_of(found), wanted))

    def names(self, found: "tk.Routes") -> list[str] | None:
        """For each route. It is blank unless over half of the legs agree."""
        if not self.name_by:
            return None
        if not found.n_routes:
            return []
        codes, texts = as_texts(found_of(found).by_route(_columns_of(found)[_kept_name(found, self.name_by)]))
        return [texts[code] for code in codes]

    def _conditions(self) -> list[tuple[str, str]]:
        parts = [condition.partition("=") for condition in self.where or []]
        for column, sign, value in parts:
            if not (column.strip() and sign):
                raise ValueError(f'--where is "{column}{sign}{value}"; it must be a column and a value, as type=ferry')
        return [(column.strip(), value.strip()) for column, _, value in parts]


def _columns_of(found: "tk.Routes") -> dict[str, NDArray[Any]]:
    return found_of(found).leg_columns | {_VEHICLE: found_of(found).leg_vehicles()}


def _kept_name(found: "tk.Routes", given: str) -> str:
    kept = list(_columns_of(found))
    alike = [name for name in kept if name == given] or [name for name in kept if name.casefold() == given.casefold()]
    if not alike:
        raise ValueError(f'there is no column called "{given}"; the kept ones are {", ".join(kept) or "none"}')
    return alike[0]


def _same(text: str, value: str, is_number: bool) -> bool:
    try:
        return float(text) == float(value) if is_number and "." in text + value else text.casefold() == value.casefold()
    except ValueError:
        return False
