"""The label of each trajectory, from any table with an id column and a label column."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from trajkit.io._columns import OBJECT_NAMES, all_named, find_column, find_ids, names_column
from trajkit.io._errors import NoTrajectories, naming_errors
from trajkit.io._groups import cuts_across, paired, read_names
from trajkit.io._header import HeaderSearch
from trajkit.io._request import Request
from trajkit.io._sources import module_for
from trajkit.io._table import Table

_LABEL = ({"label", "class"}, {"cluster", "category", "route", "routeid"})
# What spreadsheets, R and databases write for a blank. "none" and "-" may be classes.
_NO_LABEL = {"", "na", "n/a", "#n/a", "nan", "null"}


def read_labels(path: Path, id: str | None, label: str | None, request: Request) -> dict[str, str]:
    """By id. One row of a trajectory may give its label. A blank is no label, and nor is the cluster -1."""
    name = f'"{label}"' if label else '"label" or "class"'
    search = HeaderSearch(
        lambda row, _: names_column(row, label, _LABEL) and bool(_id_columns(row, id)),
        f"both an id and {name}; name your columns with the options id and label, or give a file of labels",
    )
    module = module_for(path)
    if path.is_dir() or not hasattr(module, "open_table"):
        raise ValueError(f"{path} is no table, so it has no labels; give a file of id and label with --labels")
    with naming_errors(path):
        table: Table = module.open_table(path, search, request)
        header = table.header
        if not search.is_header(header, []):
            raise NoTrajectories(f"it must have {search.sought}. It has {', '.join(header)}")
        ids, column = _id_columns(header, id), find_column(header, "label", label, _LABEL)
        if column is None or column in ids:
            raise ValueError("the ids and the labels must be in different columns")
        objects = [] if id else [i for i in all_named(header, OBJECT_NAMES) if i not in (*ids, column)][:1]
        cells = table.load(dict.fromkeys([*ids, *objects, column], "codes"))
        names, texts = read_names(cells, table, ids, fill=True), read_names(cells, table, [column])
        # As `read` names trips that are numbered for each user.
        if objects and cuts_across(sources := read_names(cells, table, objects, fill=True), names):
            names = paired(sources, names, "{}/{}")
        labels: dict[str, str] = {}
        for pair in np.unique(names.rows.astype(np.int64) * len(texts.texts) + texts.rows).tolist():
            name, text = names.texts[pair // len(texts.texts)], texts.texts[pair % len(texts.texts)]
            if text.casefold() not in _NO_LABEL and labels.setdefault(name, text) != text:
                raise ValueError(f'"{name}" has both "{labels[name]}" and "{text}" in column "{header[column]}"')
        _check_spellings(labels.values())
    none = ("-1", "-1.0") if column in all_named(header, {"cluster"}) else ()
    return {name: text for name, text in labels.items() if text not in none}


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
