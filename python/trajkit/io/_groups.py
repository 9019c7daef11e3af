"""Which rows of a table make up each trajectory. Names propose the columns, and their contents decide."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trajkit.io._cells import Codes, as_codes
from trajkit.io._columns import OBJECT_NAMES, TRIP_NAMES, all_named, find_ids, one_of, plain_name
from trajkit.io._fixes import NO_ID, Naming
from trajkit.io._spreadsheet import unguard
from trajkit.io._table import Cells, Table, Use

# Databases and GIS programs number their rows under these names.
_ROW_NUMBERS = {"id", "objectid"}
# Enough rows to tell a row number from an id, even in a large fleet's log.
_SAMPLE = 200_000
_ROUNDED = re.compile(r"\d(?:[.,](\d+))?[eE]\+(\d\d)")
_TOTALS = {"total", "totals", "grand total", "sum"}


@dataclass
class Groups:
    owners: NDArray[np.int32]  # -1 for a row that is in none
    names: list[str]
    naming: Naming
    is_log: bool
    sources: list[str] | None = None
    columns: dict[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class IdColumns:
    """The candidates at each level, as positions in the header."""

    chosen: list[int] | None
    trips: list[int]
    objects: list[int]
    plain: list[int]
    sources: list[int]  # in a file that `write` has made, beside `id`

    @classmethod
    def of(cls, header: list[str], wanted: str | None) -> IdColumns:
        objects, sources = all_named(header, OBJECT_NAMES), all_named(header, {"sourceid"})
        if wanted is not None:
            chosen = find_ids(header, wanted)
            others = [i for i in objects if i not in chosen and plain_name(header[i]) not in _ROW_NUMBERS]
            return cls(chosen, [], others if chosen else [], [], [])
        plain = all_named(header, {"id"})
        return cls(None, all_named(header, TRIP_NAMES), objects, plain, sources if plain else [])

    def uses(self) -> dict[int, Use]:
        """Beside a better id, `id` most likely differs in every row, and is not worth a dictionary."""
        codes: dict[int, Use] = dict.fromkeys(
            [*(self.chosen or []), *self.trips, *self.objects, *self.sources], "codes"
        )
        return codes | dict.fromkeys(self.plain, "text" if self.trips or self.objects else "codes")


def read_names(cells: Cells, table: Table, columns: list[int]) -> Codes:
    """The ids that those columns make together. An id is blank if a part of it is."""
    parts = [as_codes(cells[i]) for i in columns]
    for i, part in zip(columns, parts, strict=True):
        for text in part.texts:
            if "+" in text and (found := _ROUNDED.fullmatch(text)) and int(found[2]) > max(len(found[1] or ""), 10):
                raise ValueError(
                    f'the ids in column "{table.header[i]}" have lost digits, as in {text}, so different ones may '
                    "have become equal; export them again as text"
                )
        if table.from_spreadsheet:
            part.texts[:] = map(unguard, part.texts)
    names = parts[0]
    for part in parts[1:]:
        pairs = pa.array(names.rows.astype(np.int64) * len(part.texts) + part.rows).dictionary_encode()
        halves = (divmod(pair, len(part.texts)) for pair in pairs.dictionary.to_pylist())
        texts = [names.texts[a] and part.texts[b] and f"{names.texts[a]}/{part.texts[b]}" for a, b in halves]
        names = Codes(pairs.indices.to_numpy().copy(), texts)
    return names


def group_rows(cells: Cells, table: Table, ids: IdColumns, placed: NDArray[np.bool_]) -> Groups | None:
    """For a row per fix. None if no column names trajectories."""
    header = table.header

    def names_rows(i: int) -> bool:
        return plain_name(header[i]) in _ROW_NUMBERS and _all_differ(as_codes(cells[i].slice(0, _SAMPLE)))

    trips = [i for i in ids.trips if not _is_heading(header[i], cells[i])]
    objects = [i for i in ids.objects if not names_rows(i)]
    plain = [i for i in ids.plain if not (trips or objects) or not names_rows(i)]
    best = one_of(header, trips or objects or plain, "id") if ids.chosen is None else None
    columns = ids.chosen or ([] if best is None else [best])
    if not columns:
        return None
    names = read_names(cells, table, columns)
    if best is not None and ids.sources != [len(header) - 1] and _all_differ(names):
        if best in plain:
            return None
        raise ValueError(
            f'column "{header[best]}" differs in every row, so it cannot name trajectories. Choose another with the '
            'option id, or give "" there if the file is one trajectory'
        )
    is_trip = bool(ids.sources) or any(plain_name(header[i]) in TRIP_NAMES for i in columns)
    source = next((i for i in (*ids.sources, *objects) if i not in columns), None)
    sources = None if source is None else read_names(cells, table, [source])
    if best is not None:
        if source is not None and sources is not None and _cuts_across(sources, names):
            # Trips that are numbered for each user. But a `track` may be a heading in whole degrees.
            if plain_name(header[best]) == "track":
                raise _two_ids(header[best], header[source])
            columns = [source, best]
            names = read_names(cells, table, columns)
        for rival in (as_codes(cells[i]) for i in plain if i != best):
            if _cuts_across(rival, names) and not _numbers_each(rival, names):
                raise _two_ids(header[best], header[plain[0]])
    is_object = all(plain_name(header[i]) in OBJECT_NAMES for i in columns)
    groups = Groups(names.rows, names.texts, Naming.OBJECT if is_object else Naming.UNSURE, not is_trip)
    groups.columns["id"] = "/".join(header[i] for i in columns)
    if source is not None and sources is not None and not _cuts_across(sources, names):
        groups.sources = [sources.texts[code] if code >= 0 else "" for code in _one_for_each(sources, names)]
        groups.columns["source"] = header[source]
    _leave_out(groups, placed)
    return groups


def _two_ids(name: str, rival: str) -> ValueError:
    return ValueError(
        f'rows with the same "{name}" differ in "{rival}". Choose one of the two with the option id, '
        f'or both as "{rival},{name}"'
    )


def _leave_out(groups: Groups, placed: NDArray[np.bool_]) -> None:
    """Rows with no position or no id, and a spreadsheet's last row of totals."""
    owners, names = groups.owners, groups.names
    if len(owners) > 2 and names[owners[-1]].casefold() in _TOTALS and (owners == owners[-1]).sum() == 1:
        names[owners[-1]] = ""
        placed[-1] = False
    # Files that were joined end to end repeat their header.
    if (title := groups.columns["id"]) in names and not placed[owners == names.index(title)].any():
        names[names.index(title)] = ""
    if "" in names:
        blank = np.array([not name for name in names])[owners]
        lost, named = np.count_nonzero(blank & placed), np.count_nonzero(~blank)
        if lost and named <= len(names):
            raise ValueError(
                f'column "{groups.columns["id"]}" is blank in {lost:,} of the rows that have a position; '
                "fill in the id on every row"
            )
        groups.left_out[NO_ID] = int(lost)
        owners[blank] = -1
    owners[~placed] = -1


def _all_differ(codes: Codes) -> bool:
    blanks = np.count_nonzero(codes.rows == codes.texts.index("")) if "" in codes.texts else 0
    return bool(1 < len(codes.rows) - blanks == len(codes.texts) - bool(blanks))


def _is_heading(name: str, column: pa.ChunkedArray) -> bool:
    """Aircraft and GPS receivers call their course over ground `track`."""
    texts = as_codes(column.slice(0, _SAMPLE)).texts if plain_name(name) == "track" else []
    angles = [text for text in texts if re.fullmatch(r"\d{1,3}([.,]\d+)?|", text)]
    return len(angles) == len(texts) and any(re.search(r"[.,]0*[1-9]", text) for text in angles)


def _one_for_each(values: Codes, names: Codes) -> NDArray[np.int32]:
    """For each name, a value that one of its rows has, or -1 if all are blank."""
    given = _given(values, names)
    found = np.full(len(names.texts), -1, dtype=np.int32)
    found[names.rows[given]] = values.rows[given]
    return found


def _given(*columns: Codes) -> NDArray[np.bool_] | slice:
    masks = [codes.rows != codes.texts.index("") for codes in columns if "" in codes.texts]
    return np.logical_and.reduce(masks) if masks else slice(None)


def _cuts_across(values: Codes, names: Codes) -> bool:
    given = _given(values, names)
    return bool((_one_for_each(values, names)[names.rows[given]] != values.rows[given]).any())


def _numbers_each(values: Codes, names: Codes) -> bool:
    """Whether no value comes twice under one name."""
    given = _given(values, names)
    pairs = (names.rows[given][:_SAMPLE].astype(np.int64) << 32) + values.rows[given][:_SAMPLE]
    return len(np.unique(pairs)) == len(pairs)
