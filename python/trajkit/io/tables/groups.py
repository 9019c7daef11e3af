"""Which rows of a table make up each trajectory. Names propose the columns, and their contents decide."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trajkit.io.cells import Codes, as_codes
from trajkit.io.fixes import NO_ID, Fixes, IdLevel, IdScope
from trajkit.io.spreadsheet import unguard
from trajkit.io.tables.columns import LESSER_NAMES, OBJECT_NAMES, TRIP_NAMES, among, among_ids, find_ids, one_of
from trajkit.io.tables.table import Cells, Table, Use
from trajkit.io.tables.words import plain_name

# Databases and GIS programs number their rows under these names.
_ROW_NUMBERS = {"id", "objectid"}
# Enough rows to tell a row number from an id, even in a large fleet's log.
_SAMPLED_ROWS = 200_000
_ROUNDED = re.compile(r"\d(?:[.,](\d+))?[eE]\+(\d\d)")
TOTALS = {"total", "totals", "grand total", "sum"}


@dataclass(frozen=True)
class IdColumns:
    """The candidates at each level, as positions in the header."""

    chosen: list[int] | None
    trips: list[int]
    objects: list[int]
    plain: list[int]
    sources: list[int]  # `source_id`, which `write` puts beside `id`
    lesser: list[int]

    @classmethod
    def of(cls, header: list[str], wanted: str | None) -> Self:
        objects, plain = among_ids(header, OBJECT_NAMES), among(header, {"id"})
        if wanted is not None:
            chosen = find_ids(header, wanted)
            others = [i for i in objects if i not in chosen and plain_name(header[i]) not in _ROW_NUMBERS]
            return cls(chosen, [], others if chosen else [], [], [], [])
        sources = among(header, {"sourceid"})[:1] if plain == [0] else []
        lesser = [i for i in among(header, LESSER_NAMES) if i not in objects]
        return cls(None, among_ids(header, TRIP_NAMES), objects, plain, sources, lesser)

    def uses(self) -> dict[int, Use]:
        """Beside a better id, `id` most likely differs in every row, and is not worth a dictionary."""
        named = (*(self.chosen or []), *self.trips, *self.objects, *self.sources, *self.lesser)
        uses: dict[int, Use] = dict.fromkeys(named, "codes")
        return uses | dict.fromkeys(self.plain, "text" if self.trips or self.objects else "codes")


def read_names(cells: Cells, table: Table, columns: list[int], *, fill: bool = False) -> Codes:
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
    return functools.reduce(lambda a, b: paired(a, b, "{}/{}"), map(_filled_down, parts) if fill else parts)


def paired(first: Codes, second: Codes, spelling: str) -> Codes:
    """A code for each pair that occurs, even where `spelling` makes two alike."""
    pairs = pa.array(first.rows.astype(np.int64) * len(second.texts) + second.rows).dictionary_encode()
    halves = (divmod(pair, len(second.texts)) for pair in pairs.dictionary.to_pylist())
    texts = ((first.texts[a], second.texts[b]) for a, b in halves)
    return Codes(pairs.indices.to_numpy().copy(), [a and b and spelling.format(a, b) for a, b in texts])


def _filled_down(codes: Codes) -> Codes:
    """Merged cells that are saved as text have each id only on the first of its rows."""
    if "" not in codes.texts[1:] or len(codes.texts) < 3:
        return codes
    given = codes.rows != codes.texts.index("")
    if given.mean() > 0.5 or np.count_nonzero(given) >= len(codes.texts):
        return codes
    # Ids that stand one right below the other are those of objects that take turns.
    if 2 * np.count_nonzero(given[1:] & given[:-1]) >= np.count_nonzero(given):
        return codes
    return Codes(codes.rows[given][np.cumsum(given) - 1], codes.texts)


def group_rows(fixes: Fixes, cells: Cells, table: Table, ids: IdColumns, placed: NDArray[np.bool_]) -> None:
    """Gives the fixes their owners and names, if a column names trajectories."""
    header = table.header

    @functools.cache
    def names_in(*columns: int) -> Codes:
        return read_names(cells, table, list(columns), fill=True)

    candidates: list[int]
    if ids.chosen is not None:
        columns, source, candidates = ids.chosen, next(iter(ids.objects), None), []
    elif ids.sources and _is_written(names_in(0), names_in(*ids.sources)):
        columns, source, candidates = [0], ids.sources[0], []
    else:
        columns, source, candidates = _choose(cells, header, ids, names_in)
    if not columns:
        return
    names, sources = names_in(*columns), None if source is None else names_in(source)
    fixes.is_written = source in ids.sources
    is_trip = bool(among_ids([header[i] for i in columns], TRIP_NAMES))
    is_object = all(among_ids([header[i]], OBJECT_NAMES | LESSER_NAMES) for i in columns)
    parts = map(names_in, columns)
    fixes.is_filled_down = any("" in own.texts and own.texts.index("") not in own.rows for own in parts)
    if source is not None and sources is not None and varies_within(sources, names):
        if ids.chosen:
            source = sources = None
        elif plain_name(header[columns[0]]) == "track":
            # It may be a heading after all.
            raise _two_ids(header[columns[0]], header[source])
        else:
            # Trips that are numbered for each user. Their names are made unique once all files are read.
            names = paired(sources, names, "{1}")
    for other in candidates:
        if varies_within(names_in(other), names) and not _is_counter(names_in(other), names):
            raise _two_ids(header[columns[0]], header[other])
    fixes.owners, fixes.names = names.rows, names.texts
    fixes.id_scope = IdScope.OBJECT if is_object else IdScope.UNSURE
    fixes.id_level = IdLevel.WHOLE if fixes.is_written else IdLevel.TRIP if is_trip else IdLevel.LOG
    fixes.columns["id"] = "/".join(header[i] for i in columns)
    if source is not None and sources is not None:
        fixes.sources = [sources.texts[code] if code >= 0 else "" for code in _one_for_each(sources, names)]
        fixes.columns["source"] = header[source]
    _leave_out(fixes, placed, may_have_totals=table.from_spreadsheet and source not in ids.sources)


def split_by(fixes: Fixes, codes: Codes, column: str) -> None:
    """Puts the value in that column before each name."""
    used, spelling = fixes.owners >= 0, "{}/{}" if "id" in fixes.columns else "{}"
    before = Codes(fixes.owners[used], [name or "-" for name in fixes.names])
    names = paired(Codes(codes.rows[used], codes.texts), before, spelling)
    fixes.owners[used], fixes.names, fixes.id_scope = names.rows, names.texts, IdScope.UNSURE
    fixes.sources = fixes.sources and [fixes.sources[code] for code in _one_for_each(before, names)]
    fixes.columns["id"] = spelling.format(column, fixes.columns.get("id"))
    fixes.is_filled_down = fixes.is_written = False


def _is_written(names: Codes, sources: Codes) -> bool:
    """Whether `id` and `source_id` are a trip and its object, as from `write`, and not a database's keys."""
    return names.texts == sources.texts if _all_differ(names) else not varies_within(sources, names)


def _choose(
    cells: Cells, header: list[str], ids: IdColumns, names_in: Callable[[int], Codes]
) -> tuple[list[int], int | None, list[int]]:
    """The id, the source, and the lesser candidates that must agree with the id."""

    def is_usable(i: int) -> bool:
        if plain_name(header[i]) in _ROW_NUMBERS:
            codes = _filled_down(as_codes(cells[i].slice(0, _SAMPLED_ROWS)))
            # Exports that overlap repeat a few rows, numbers and all.
            is_count = len(codes.texts) > 0.9 * len(codes.rows) > 1 and all(map(str.isdecimal, codes.texts))
            return not (is_count or _all_differ(codes))
        # An odometer is called Trip too.
        return any(names_in(i).texts) and not re.search(r"(?i)[(\[](km|mi|m|nm)[)\]]", header[i])

    trips, objects, plain = (list(filter(is_usable, level)) for level in (ids.trips, ids.objects, ids.plain))
    best = one_of(header, trips or objects or plain or ids.sources, "id")
    lesser = [i for i in ids.lesser if any(names_in(i).texts) and not _all_differ(names_in(i))]
    best = next(iter(lesser)) if best is None and len(lesser) == 1 else best
    if best is None:
        return [], None, []
    if _all_differ(names_in(best)) and all(names_in(best).texts):
        raise ValueError(
            f'column "{header[best]}" differs in every row, so it cannot name trajectories. Choose another with the '
            'option id, or give "" there if the file is one trajectory'
        )
    return [best], next((i for i in objects if i != best), None), [i for i in plain if i != best]


def _two_ids(name: str, other: str) -> ValueError:
    return ValueError(
        f'rows with the same "{name}" differ in "{other}". Choose one of the two with the option id, '
        f'or both as "{other},{name}"'
    )


def _leave_out(fixes: Fixes, placed: NDArray[np.bool_], *, may_have_totals: bool) -> None:
    """Rows with no id. A spreadsheet's last row of totals has no id and no position."""
    owners, names = fixes.owners, fixes.names
    ends_in_total = may_have_totals and len(owners) > 2 and names[owners[-1]].casefold() in TOTALS
    if ends_in_total and (owners == owners[-1]).sum() == 1:
        names[owners[-1]] = ""
        placed[-1] = False
    if "" in names:
        blank = np.array([not name for name in names])[owners]
        lost, named = np.count_nonzero(blank & placed), np.count_nonzero(~blank)
        if lost and named <= len(names):
            raise ValueError(
                f'column "{fixes.columns["id"]}" is blank in {lost:,} of the rows that have a position; '
                "fill in the id on every row"
            )
        fixes.left_out[NO_ID] = int(lost)
        owners[blank] = -1


def _all_differ(codes: Codes) -> bool:
    blanks = np.count_nonzero(codes.rows == codes.texts.index("")) if "" in codes.texts else 0
    return bool(1 < len(codes.rows) - blanks == len(codes.texts) - bool(blanks))


def _one_for_each(values: Codes, names: Codes) -> NDArray[np.int32]:
    """For each name, a value that one of its rows has, or -1 if all are blank."""
    given = _given(values, names)
    found = np.full(len(names.texts), -1, dtype=np.int32)
    found[names.rows[given]] = values.rows[given]
    return found


def _given(*columns: Codes) -> NDArray[np.bool_] | slice:
    masks = [np.array(list(map(bool, codes.texts)))[codes.rows] for codes in columns if "" in codes.texts]
    return np.logical_and.reduce(masks) if masks else slice(None)


def varies_within(values: Codes, names: Codes) -> bool:
    given = _given(values, names)
    return bool((_one_for_each(values, names)[names.rows[given]] != values.rows[given]).any())


def _is_counter(values: Codes, names: Codes) -> bool:
    """Whether no value comes twice under one name."""
    given = _given(values, names)
    pairs = (names.rows[given][:_SAMPLED_ROWS].astype(np.int64) << 32) + values.rows[given][:_SAMPLED_ROWS]
    return len(np.unique(pairs)) == len(pairs)
