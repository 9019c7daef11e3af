"""The label of each trajectory, from any table with an id column and a label column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import numpy as np

from trajkit.io import fingerprints
from trajkit.io.cells import Codes, as_codes
from trajkit.io.endings import ending_of
from trajkit.io.errors import NoTrajectories, naming_errors
from trajkit.io.geopackage import own_layer
from trajkit.io.sources import module_for
from trajkit.io.spreadsheet import unguard
from trajkit.io.tables.columns import OBJECT_NAMES, among, find_column, find_ids, names_column
from trajkit.io.tables.groups import paired, read_names, varies_within
from trajkit.io.tables.header import HeaderSearch
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import Table

_LABEL = ({"label", "class"}, {"cluster", "category", "route", "routeid"})
# What spreadsheets, R and databases write for a blank. "none" and "-" may be classes.
_NO_LABEL = {"", "na", "n/a", "#n/a", "nan", "null"}


class LabelOrigin(Enum):
    """As the columns tell it."""

    PERSON = auto()
    COMMAND = auto()  # `cluster` or `classify`, with a row for each trip as the logs were split then
    OUTLIERS = auto()  # the same, without the trips that have no score


class LabelRow(NamedTuple):
    id: str
    fingerprint: str  # blank in a row that a person wrote, or the release 0.1.0
    label: str  # blank for none


@dataclass(frozen=True)
class LabelTable:
    rows: list[LabelRow]  # one for each trajectory
    origin: LabelOrigin


def read_labels(
    path: Path, id: str | None, label: str | None, request: Request, named_by: Sequence[str] = ()
) -> LabelTable:
    """One row of a trajectory may give its label. A blank is no label, nor are the cluster -1 and an unknown answer.

    `named_by` has the columns that made the ids of the trajectories, which count here too if the table has them.
    """

    def id_columns(header: Sequence[str]) -> list[int]:
        has_all = named_by and set(named_by) <= set(header)
        return list(map(header.index, named_by)) if has_all else _id_columns(header, id)

    name = f'"{label}"' if label else '"label" or "class"'
    search = HeaderSearch(
        lambda row, _: names_column(row, label, _LABEL) and bool(id_columns(row)),
        f"both an id and {name}; name your columns with the options id and label, or give a file of labels",
    )
    module = module_for(path)
    if path.is_dir() or not hasattr(module, "open_table"):
        raise ValueError(f"{path} is no table, so it has no labels; give a file of id and label with --labels")
    with naming_errors(path):
        if ending_of(path) == ".gpkg" and request.layer is None and (layer := own_layer(path)):
            request = replace(request, layer=layer.name)
        table: Table = module.open_table(path, search, request)
        header = table.header
        if not search.is_header(header, []):
            raise NoTrajectories(f"it must have {search.sought}. It has {', '.join(header)}")
        ids, column = id_columns(header), find_column(header, "label", label, _LABEL)
        if column is None or column in ids:
            raise ValueError("the ids and the labels must be in different columns")
        objects = [] if id else [i for i in among(header, OBJECT_NAMES) if i not in (*ids, column)][:1]
        print_columns = among(header, {fingerprints.COLUMN})[:1]
        cells = table.load(dict.fromkeys([*ids, *objects, column, *print_columns], "codes"))
        texts = read_names(cells, table, [column])
        prints = as_codes(cells[print_columns[0]]) if print_columns else Codes(np.zeros_like(texts.rows), [""])
        # A user's column of that name holds something else.
        prints.texts[:] = (text.lower() if fingerprints.FORM.fullmatch(text) else "" for text in prints.texts)
        if any(prints.texts) and len(ids) == 1:
            # Ids that a spreadsheet has rounded do no harm here.
            names = as_codes(cells[ids[0]])
            names.texts[:] = map(unguard, names.texts)
        else:
            names = read_names(cells, table, ids, fill=True)
        # As `read` names trips that are numbered for each user.
        if objects and varies_within(sources := read_names(cells, table, objects, fill=True), names):
            names = paired(sources, names, "{}/{}")
        labels = _one_label_each(names, prints, texts, header[column])
        _check_spellings(labels.values())
    is_cluster, is_answer = column in among(header, {"cluster"}), bool(among(header, {"nearestid"}))
    none = ("-1", "-1.0") if is_cluster else ("unknown",) if is_answer else ()
    rows = [LabelRow(*key, "" if text in none else text) for key, text in labels.items() if any(key)]
    if among(header, {"outlierscore"}) and not among(header, {"ismedoid"}):
        return LabelTable(rows, LabelOrigin.OUTLIERS)
    return LabelTable(rows, LabelOrigin.COMMAND if is_cluster or is_answer else LabelOrigin.PERSON)


def _one_label_each(names: Codes, prints: Codes, texts: Codes, column: str) -> dict[tuple[str, str], str]:
    """By id and fingerprint."""
    columns = (names, prints, texts)
    # A table of fixes repeats each row many times in succession.
    changes = np.any([np.diff(codes.rows, prepend=-1) for codes in columns], axis=0)
    labels: dict[tuple[str, str], str] = {}
    for row in np.unique(np.column_stack([codes.rows[changes] for codes in columns]), axis=0).tolist():
        name, fingerprint, text = (codes.texts[code] for codes, code in zip(columns, row, strict=True))
        text = "" if text.casefold() in _NO_LABEL else text
        before = labels.get((name, fingerprint))
        if before and text and before != text:
            raise ValueError(f'"{name}" has both "{before}" and "{text}" in column "{column}"')
        labels[name, fingerprint] = before or text
    return labels


def _id_columns(header: Sequence[str], id: str | None) -> list[int]:
    """A file of labels need not call its ids what the file of fixes does, and pandas leaves an index unnamed."""
    has_it = id and any(all(names_column(header, name, ()) for name in names) for names in ([id], id.split(",")))
    return find_ids(header, id if has_it else None) or ([0] if len(header) == 2 and not header[0] else [])


def _check_spellings(labels: Iterable[str]) -> None:
    """Left and left are most likely one class, but A and a may be two."""
    spellings: dict[str, str] = {}
    for text in labels:
        if (first := spellings.setdefault(text.casefold(), text)) != text:
            raise ValueError(
                f'the labels "{first}" and "{text}" differ only in letter case; spell them alike or rename one'
            )
