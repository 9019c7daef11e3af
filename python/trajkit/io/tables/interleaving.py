"""Separates objects that share an id, or have none, by a column with an unknown name; or refuses the table."""

import functools
import re
from collections.abc import Callable

import numpy as np

from trajkit._common.types import Indices
from trajkit.io.cells import Codes, as_codes
from trajkit.io.errors import interleaving_error
from trajkit.io.fixes import MIXED_SHARE, Fixes, IdLevel, IdScope
from trajkit.io.tables.columns import LESSER_NAMES, MEASURED, SCOPE_NAMES, among
from trajkit.io.tables.groups import split_by
from trajkit.io.tables.headings import is_doubtful
from trajkit.io.tables.path_sample import PathSample
from trajkit.io.tables.table import Table, Use
from trajkit.io.tables.words import plain_name

# These change along one object's way, so only strong evidence makes an id of them.
_PHASES = re.compile(r"mode|(week)?day|(lap|cell)(id)?|hour|minute|second|month|year")
_FRACTION = re.compile(r"-?\d+[.,]0*[1-9]\d*")
_LIKE_AN_ID = re.compile(r"(?i:[\W_]id)$|[a-z]I[Dd]$|^(?i:id[\W_])")
# A leap is this many times the way from the object's own last fix, which is at most this many usual intervals old.
_MIN_LEAP_RATIO, _MAX_LEAP_INTERVALS = 3, 3
# A pause is this many usual intervals.
_PAUSE_INTERVALS = 30
# Ids start again with a column if this share of its changes are restarts.
_RESTART_SHARE = 0.9
# A column may be an id if joining only its equal rows leaves this share of the mean squared step. In a true log, any
# column leaves about as much or far more. So it is if it leaves no equal times, of which there were this share.
_ID_EVIDENCE_SHARE = 0.25
# Objects travel together if they are this few, this share of their intervals is within that share of the usual one,
# and a path through all is this many times as long as that of one.
_MAX_CONVOY_SIZE, _REGULAR_SHARE, _INTERVAL_TOLERANCE, _MIN_PATH_RATIO = 12, 0.8, 0.1, 1.5


def separate_objects(fixes: Fixes, table: Table, used: set[int], *, is_chosen: bool, keep_jumps: bool) -> None:
    """`is_chosen` says that the user named the id."""
    header, own, paths = table.header, fixes.columns.get("id"), PathSample.sampled(fixes)
    if len(paths.rows) < 3:
        return
    columns = functools.cache(lambda: _other_columns(table, used))
    if own and (scope := _scope(table, used, paths, fixes)):
        split_by(fixes, *scope)
        paths, own = paths.regrouped(fixes.owners[paths.rows])[0], fixes.columns["id"]
    separating, sufficient = _separating_columns(columns, header, paths, fixes)
    is_in_doubt = not own or (not is_chosen and is_doubtful(fixes))
    likely = [i for i, codes in columns().items() if _may_be_id(header[i], codes, paths)] if is_in_doubt else []
    if len(sufficient) == 1 and not (own and likely):
        split_by(fixes, columns()[sufficient[0]], name := header[sufficient[0]])
        if plain_name(name) not in SCOPE_NAMES | LESSER_NAMES:
            fixes.notes.append(f'took "{name}" for an id, since without it the positions leap back and forth')
        return
    if is_in_doubt and (likely := sufficient or separating or likely):
        raise ValueError(
            f"no column is sure to be the id, but {_listed(header, likely)} may be one. Name it with the option id, "
            'or give "" there if the file is one trajectory'
        )
    if keep_jumps:
        return
    if likely := sufficient or separating:
        raise ValueError(
            f'positions with the same "{own}" leap back and forth, and {_listed(header, likely)} may part them. Give '
            f'the option id as "{header[likely[0]]},{own}", or keep them as they are with drop_jumps=False '
            "(--keep-jumps)"
        )
    if fixes.is_filled_down and len(paths.alternating(least_steps=3)):
        raise ValueError(f'column "{own}" is blank in rows of objects that take turns; fill in the id on every row')
    if paths.is_timed and len(rows := paths.alternating()) > MIXED_SHARE * len(paths.rows):
        raise interleaving_error(fixes.names[fixes.owners[rows[0]]])


def _scope(table: Table, used: set[int], paths: PathSample, fixes: Fixes) -> tuple[Codes, str] | None:
    """A column such as `case`, if trajectories do not run straight on from one of its values to the next."""
    named = [i for i in among(table.header, SCOPE_NAMES | LESSER_NAMES) if i not in used]
    if not named or fixes.id_level is IdLevel.WHOLE or (fixes.id_scope is IdScope.OBJECT and paths.is_dated):
        return None
    intervals = np.diff(paths.times)
    runs_on = (intervals > 0) & (intervals <= _PAUSE_INTERVALS * paths.usual(intervals)) & ~paths.restarts
    for i, column in table.load(dict.fromkeys(named, "codes")).items():
        codes = as_codes(column)
        values = codes.rows[paths.rows]
        changes = paths.within & (np.diff(values) != 0)
        more = paths.regrouped(paths.owners * len(codes.texts) + values)[0].owners[-1] - paths.owners[-1]
        take_turns = changes.sum() > 2 * more
        if 0 < more < len(paths.rows) / 2 and (take_turns or runs_on[changes].mean() < 0.5):
            return Codes(codes.rows, [text or "-" for text in codes.texts]), table.header[i]
    return None


def _listed(header: list[str], columns: list[int]) -> str:
    return " or ".join(f'"{header[i]}"' for i in columns[:3])


def _other_columns(table: Table, used: set[int]) -> dict[int, Codes]:
    """Those that measure nothing, and are not constant. A `track` with fractions may be an id all the same."""
    names = list(map(plain_name, table.header))
    uses: dict[int, Use] = {
        i: "codes"
        for i, (name, example) in enumerate(zip(names, table.examples(), strict=False))
        if i not in used and not MEASURED.fullmatch(name) and (name == "track" or not _FRACTION.fullmatch(example))
    }
    columns = {i: as_codes(column) for i, column in (table.load(uses) if uses else {}).items()}
    return {
        i: codes
        for i, codes in columns.items()
        if 1 < len(codes.texts) <= len(codes.rows) / 2 and (names[i] == "track" or not _has_fractions(codes))
    }


def _has_fractions(codes: Codes) -> bool:
    return any(map(_FRACTION.fullmatch, codes.texts))


def _separating_columns(
    columns: Callable[[], dict[int, Codes]], header: list[str], paths: PathSample, fixes: Fixes
) -> tuple[list[int], list[int]]:
    """Those that separate objects; and one for each different way to leave none mixed."""
    # A dated log is split at its gaps anyway.
    may_restart = not (fixes.id_level is IdLevel.LOG and paths.is_dated) and paths.mostly_have(paths.restarts)
    may_restart &= "id" in fixes.columns
    if "id" in fixes.columns and not may_restart and not paths.zigzags():
        return [], []
    separating: list[int] = []
    ways: dict[bytes, int] = {}
    for i, codes in sorted(columns().items(), key=lambda item: not _LIKE_AN_ID.search(header[item[0]])):
        values = codes.rows[paths.rows]
        regrouped, order = paths.regrouped(paths.owners * len(codes.texts) + values)
        if not paths.owners[-1] < regrouped.owners[-1] < len(paths.rows) / 2:
            continue
        changes = paths.within & (np.diff(values) != 0)
        restarts = may_restart and paths.restarts[changes].mean() >= _RESTART_SHARE and paths.mostly_have(changes)
        is_shorter = regrouped.mean(regrouped.lengths) < paths.mean(paths.lengths)
        if is_shorter and (restarts or _ends_ties(paths, regrouped) or _leaps_between(paths, regrouped, order)):
            separating.append(i)
            if "" not in codes.texts and not _has_fractions(codes) and not regrouped.zigzags():
                ways.setdefault(np.sort(regrouped.rows[np.append(True, ~regrouped.within)]).tobytes(), i)
    return separating, [i for i in ways.values() if _LIKE_AN_ID.search(header[i])] or list(ways.values())


def _ends_ties(paths: PathSample, regrouped: PathSample) -> bool:
    return paths.mean(paths.ties) > _ID_EVIDENCE_SHARE and not regrouped.ties.any()


def _leaps_between(paths: PathSample, regrouped: PathSample, order: Indices) -> bool:
    """Whether most fixes that go straight on with one value, after fixes with others, are a leap from those."""
    intervals = np.diff(regrouped.times)
    resumes = regrouped.within & (np.diff(order) > 1) & (intervals <= _MAX_LEAP_INTERVALS * regrouped.usual(intervals))
    leaps = paths.lengths[order[1:][resumes] - 1] > np.maximum(
        _MIN_LEAP_RATIO * regrouped.lengths[resumes], paths.least_step
    )
    return bool(leaps.sum() >= max(2, len(leaps) / 2))


def _may_be_id(name: str, codes: Codes, paths: PathSample) -> bool:
    """In place of none, or of a doubtful one."""
    own, _ = paths.regrouped(codes.rows[paths.rows])
    if own.owners[-1] == 0 or _PHASES.fullmatch(plain_name(name)):
        return False
    is_smoother = own.mean(own.lengths**2) < _ID_EVIDENCE_SHARE * paths.mean(paths.lengths**2)
    is_named = bool(_LIKE_AN_ID.search(name)) and paths.owners[-1] == 0
    return bool(is_named or is_smoother or _ends_ties(paths, own) or _travel_together(paths, own))


def _travel_together(paths: PathSample, own: PathSample) -> bool:
    """Whether a few report in turn, each at a steady rate, and the way through all is far longer than one's own."""
    count, intervals = own.owners[-1] + 1, np.diff(own.times)[own.within]
    usual = np.median(intervals) if len(intervals) else 0
    is_steady = usual > 0 and np.mean(np.abs(intervals - usual) <= _INTERVAL_TOLERANCE * usual) > _REGULAR_SHARE
    in_turn = is_steady and count <= _MAX_CONVOY_SIZE and usual > 1.5 * paths.usual(np.diff(paths.times))
    return bool(in_turn and paths.lengths.sum() > _MIN_PATH_RATIO * own.lengths.sum() / count)
