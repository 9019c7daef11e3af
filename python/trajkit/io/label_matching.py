"""Gives trajectories their labels from a table, and refuses a table that is for other trajectories."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit.io.fingerprints import COLUMN, fingerprints
from trajkit.io.labels import LabelOrigin, LabelRow, LabelTable
from trajkit.routes.geometry.trajectories import Trajectories

_NUMBERED = re.compile(r"(.*)#([0-9]{1,9})", re.DOTALL)
_REMEDY = (
    "give the options that the labels were made with (--split-gaps, --split-stops, --stop-radius, --split-on, "
    "--keep-jumps), or make the labels again"
)


def labels_of(trips: Trajectories, table: LabelTable, *, is_own_file: bool) -> NDArray[Any]:
    """A label for each, or a blank. `is_own_file` says that the trajectories were read from the table."""
    ids = list(map(str, trips.ids))
    fingerprinted = [] if is_own_file else [row for row in table.rows if row.fingerprint]
    by_id = {row.id: row.label for row in table.rows if is_own_file or not row.fingerprint}
    if not is_own_file:
        _check_splits(ids, by_id, trips.source_ids is not None, LabelOrigin.PERSON if fingerprinted else table.origin)
    found = _by_fingerprint(trips, ids, fingerprinted) if fingerprinted else {}

    def label(name: str) -> str:
        # The trips that a log was split into have its label, unless they have their own.
        of_log = "" if trips.source_ids is None else by_id.get(_log_and_number(name)[0], "")
        return found[name] if name in found else by_id.get(name) or of_log

    return np.array(list(map(label, ids)), dtype=object)


def _log_and_number(name: str) -> tuple[str, int]:
    """The number is 0 for a log that is not split."""
    return (parts[1], int(parts[2])) if (parts := _NUMBERED.fullmatch(name)) else (name, 0)


def _by_fingerprint(trips: Trajectories, ids: list[str], rows: list[LabelRow]) -> dict[str, str]:
    """By id. Either side may have trajectories that the other lacks, but no id or log may have changed its points."""
    prints = fingerprints(trips).tolist()
    exact = {(row.id, row.fingerprint): row.label for row in rows}
    # A spreadsheet makes 7 of the id 007, so a row may be found by its fingerprint alone.
    alike = defaultdict(set)
    for row in rows:
        alike[row.fingerprint].add(row.label)
    named, current = {row.id for row in rows}, set(prints)
    lost = {_log_and_number(row.id)[0]: row.id for row in rows if row.fingerprint not in current}
    labels = {}
    for name, fingerprint in zip(ids, prints, strict=True):
        if (name, fingerprint) in exact:
            labels[name] = exact[name, fingerprint]
        elif name in named:
            raise ValueError(
                f'"{name}" had other points when it was labelled, so the file has changed or was split another way; '
                f'{_REMEDY}. To match by id alone, delete the column "{COLUMN}"'
            )
        elif len(alike.get(fingerprint, ())) == 1:
            (labels[name],) = alike[fingerprint]
        elif fingerprint not in alike and (other := lost.get(_log_and_number(name)[0])):
            raise ValueError(
                f'it has "{other}" where there is now "{name}", so the log was split another way; {_REMEDY}'
            )
    return labels


def _check_splits(ids: list[str], labelled: Iterable[str], are_split: bool, origin: LabelOrigin) -> None:
    """With no fingerprints, only the numbers of trips can tell. A person may label a whole log, or a few trips."""
    counts = _last_numbers(ids)
    for log, then in _last_numbers(labelled).items():
        now = counts.get(log, then)
        # Unless some log was split, ids such as a#2 are the file's own, and it may hold only a few of them.
        if now and not are_split:
            continue
        may_be_fewer = origin is LabelOrigin.PERSON or (origin is LabelOrigin.OUTLIERS and then > 0)
        if then > now or (then < now and not may_be_fewer):
            parking = ". Labels from 0.1.0 must be made again, as it did not split at parking" * (then < now)
            whole = '. To give each trip the label of its whole log, keep only the columns "id" and "label"'
            raise ValueError(
                f'the log "{log}" was split another way, into {then or 1:,} where there are now {now or 1:,}; '
                f"{_REMEDY}{parking}{'' if then else whole}"
            )


def _last_numbers(ids: Iterable[str]) -> dict[str, int]:
    return dict(sorted(map(_log_and_number, ids)))
