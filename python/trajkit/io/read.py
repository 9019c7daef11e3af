"""`read` and `info`: from files or a data frame to trajectories."""

import operator
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, fields
from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

from trajkit._common.memory import require_room
from trajkit._common.progress import ProgressBar
from trajkit._common.scalars import as_word
from trajkit._common.signatures import keywords
from trajkit._common.units import parse_duration
from trajkit.io.archive import is_archive, members_of
from trajkit.io.assemble import assemble
from trajkit.io.content import stored_size
from trajkit.io.copies import leave_out_copies
from trajkit.io.errors import NoTrajectories, naming_errors
from trajkit.io.fixes import NO_POSITION, Fixes, IdScope
from trajkit.io.formats import frames
from trajkit.io.info import Info
from trajkit.io.join import join_files, names_in, names_under_sources, sourced_names
from trajkit.io.sources import IN_FOLDERS, files_in, module_for, short_names
from trajkit.io.tables.columns import UserColumns
from trajkit.io.tables.coordinates import unset_rows
from trajkit.io.tables.from_table import read_table
from trajkit.io.tables.header import of_routes
from trajkit.io.tables.layouts import layout_named
from trajkit.io.tables.request import Request
from trajkit.routes.geometry.space import Space
from trajkit.routes.geometry.trajectories import Trajectories
from trajkit.routes.preprocess.split import Splitter

_FILES_NAMED = 3


class ReadOptions(TypedDict, total=False):
    id: str | int | None
    x: str | int | None
    y: str | int | None
    time: str | int | None
    geometry: str | int | None
    crs: Any
    day_first: bool | None
    year_first: bool | None
    interval: str | float | timedelta | None
    encoding: str
    layer: str | None
    layout: str | None
    join_files: bool | None
    keep: str | int | Sequence[str | int] | None
    drop_jumps: bool
    split_gaps: bool | str | float | timedelta
    split_stops: str | float | timedelta | None
    stop_radius: str | float | None
    split_on: str | int | None


takes_read_options = keywords(ReadOptions, encoding="utf-8", drop_jumps=True, split_gaps=True)


@takes_read_options
def read(path: Any, **options: Unpack[ReadOptions]) -> Trajectories:
    """Reads trajectories, puts their fixes in time order, drops impossible jumps, and splits logs into trips.

    Trajectories come in the order of their first rows, with their ids as text. One warning counts all that
    was left out or split. `info` also tells which columns were used.

    Args:
        path: A file, a folder, a zip archive or a list of those: CSV, TSV, xlsx, Parquet, JSON, GPX, KML, GeoJSON,
            GeoPackage, Shapefile, TCX, FIT, NMEA, IGC, GeoLife, MOTChallenge or Stanford Drone. Or a pandas or Polars
            frame, a GeoDataFrame, an Arrow table or a MovingPandas collection.
        id, x, y, time, geometry: Columns, by name or by number from 1, where the usual names do not settle
            it. `id` may join several, as "user,trip", and `time` two, as "day,hour".
            "" for `id` makes a file one trajectory, and for
            `time` keeps the order of the rows.
        crs: "lonlat", "planar", "pixels", or a system such as "EPSG:3857", where the file does not say or is wrong.
        day_first: Whether 03/04/2021 is in April, where the file itself does not show it.
        year_first: True if 21/03/04 is in 2021.
        interval: The time from each fix to the next, such as "15s", where a trajectory has only a start time, or
            none and then starts at 0.
        encoding: Of a text file; UTF-8 by default.
        layer: The layer of a GeoPackage, the sheet of a workbook or the list in a JSON file, if it has several.
        layout: The order of the columns in a file of boxes with no header: "mot", "mot-corners", "mot-id-first"
            or "stanford-drone", where the numbers do not show it.
        join_files: Whether an id that is in several files is one trajectory. An object's id is by default.
        keep: The further columns to keep as `attributes`, as a list or as "line,type"; "" for none. By default, those
            that seldom change along a trajectory, for which "auto" stands in "auto,speed".
        drop_jumps: False keeps jumps, even where positions leap back and forth.
        split_gaps: By default an object's log is split where it is parked, or a gap is long in time and distance.
            False splits nothing. A duration, such as "30min", splits logs and trips at every longer pause.
        split_stops, stop_radius: Split where an object stays this long within this radius, 50 m by default.
        split_on: Split where this column changes. "occupied=1" also keeps only those trips.
    """
    found = info(path, **options)
    if found.notes:
        prefix = f"{path}: " if isinstance(path, str | PathLike) else ""
        warnings.warn(prefix + "; ".join(found.notes), stacklevel=2)
    return found.trajectories


@takes_read_options
def info(path: Any, **options: Unpack[ReadOptions]) -> Info:
    """Reads as `read` does, and tells what was found instead of warning. Print the result."""
    check_options(options)
    request, splitter = _request(options), _splitter(options)
    notes: list[str] = []
    if frames.is_frame(path):
        files, parts = [], {"data": _without_unset(frames.read(path, request))}
    else:
        files = files_of(path)
        parts = _read_files(files, request, notes)
        if isinstance(path, str | PathLike):
            leave_out_copies(parts.values())
    count, fixes = len(parts) if files else 0, join_files(parts, options.get("join_files"))
    del parts
    fixes.notes[:0] = notes
    trips = _finish(fixes, splitter, files)
    left_out = {re.sub(r"[][]", "", what): n for what, n in (+fixes.left_out).items()}
    return Info(trips, count, fixes.columns, left_out, fixes.notes)


@dataclass(frozen=True)
class SingleFile:
    """One file of several, read with no look at the others."""

    trips: Trajectories
    notes: list[str]
    open_ids: list[str]  # those that another file might go on with
    sourced: list[tuple[str, str]]  # as `sourced_names` gives them


def read_single_file(
    file: Path, name: str, among_others: bool, under_sources: bool, options: ReadOptions
) -> SingleFile:
    # Which columns seldom change is decided for all files together.
    request = _request({**options, "keep": options.get("keep") or ""})
    if is_archive(file):
        notes: list[str] = []
        fixes = join_files(_read_files([file], request, notes), options.get("join_files"))
        fixes.notes[:0] = notes
    else:
        fixes = _read_file(file, request)
    sourced = sourced_names(fixes)
    if under_sources:
        fixes.names = names_under_sources(fixes)
    open_ids = list(filter(None, fixes.names))
    local = fixes.id_scope is IdScope.LOCAL
    if (among_others and (local or options.get("join_files") is False)) or (local and fixes.names == [""]):
        fixes.names, open_ids = names_in(name, fixes), []
    return SingleFile(_finish(fixes, _splitter(options), [file]), fixes.notes, open_ids, sourced)


def check_options(options: ReadOptions) -> None:
    if unknown := set(options) - set(ReadOptions.__annotations__):
        raise TypeError(f"there is no option {unknown.pop()!r}; there are {', '.join(ReadOptions.__annotations__)}")


def _finish(fixes: Fixes, splitter: Splitter, files: list[Path]) -> Trajectories:
    with naming_errors(files[0]) if len(files) == 1 else nullcontext():
        trips = assemble(fixes, splitter, frozenset(file.resolve() for file in files))
    if left_out := +fixes.left_out:
        *most, last = (f"{n:,} " + re.sub(r"\[(\w+)\]", r"\1" if n > 1 else "", what) for what, n in left_out.items())
        fixes.notes.insert(0, f"left out {', '.join(most)} and {last}" if most else f"left out {last}")
    return trips


def files_of(source: Any) -> list[Path]:
    items = [source] if isinstance(source, str | PathLike) or not isinstance(source, Iterable) else list(source)
    odd = next((item for item in items if not isinstance(item, str | PathLike)), None)
    if odd is not None or isinstance(source, Mapping) or hasattr(source, "read"):
        kind = type(source).__name__ + ("" if odd is None or odd is source else f" of {type(odd).__name__}")
        raise TypeError(
            f"expected a path, a list of paths or one data frame, not a {kind}; trajkit.Trajectories takes arrays"
        )
    if not items or not all(map(str, items)):
        raise ValueError("no file was named")
    return files_in(Path(item).expanduser() for item in items)


def _read_file(file: Path, request: Request) -> Fixes:
    with naming_errors(file):
        if hasattr(module := module_for(file), "read"):
            return _without_unset(module.read(file, request))
        return _without_unset(read_table(module.open_table(file, of_routes(request.wanted), request), request))


def _without_unset(fixes: Fixes) -> Fixes:
    rows = unset_rows(fixes.points, fixes.owners, fixes.space, is_timed=bool(fixes.parses))
    fixes.owners[rows] = -1
    fixes.left_out[NO_POSITION] += len(rows)
    return fixes


def _each_file(files: list[Path]) -> Iterator[Path]:
    """An archive counts as a folder."""
    with closing(ProgressBar()) as bar:
        for index, file in enumerate(files):
            for each, done in members_of(file, IN_FOLDERS) if is_archive(file) else [(file, 0.0)]:
                bar("reading", (index + done) / len(files))
                yield each


def _read_files(files: list[Path], request: Request, notes: list[str]) -> dict[str, Fixes]:
    tried: list[Path] = []
    parts: dict[int, Fixes] = {}
    passed_over: list[tuple[int, str, str]] = []
    held = 0
    for index, file in enumerate(_each_file(files)):
        tried.append(Path(file))
        try:
            parts[index] = part = _read_file(file, request)
        except NoTrajectories as error:
            passed_over.append((stored_size(file), file.name, str(error)))
            continue
        held += part.points.nbytes + sum(times.nbytes for times in part.parses.values())
        if len(parts) > 1:
            # Joining copies them all.
            require_room(held, f"joining the {len(parts):,} files up to {file}", "read fewer at a time")
    if not tried:
        raise ValueError(f"{files[0]}: this archive has no file of a kind that holds trajectories")
    # The largest are the likeliest to be missed.
    passed_over.sort(key=lambda each: -each[0])
    if not parts:
        raise ValueError(passed_over[0][2])
    if passed_over:
        names = [name for _, name, _ in passed_over]
        listed = ", ".join(names[:_FILES_NAMED]) + (" and others" if len(names) > _FILES_NAMED else "")
        notes.append(f"could read no trajectories in {len(names):,} of {len(tried):,} files ({listed})")
    if len(set(names := short_names(tried))) < len(names):
        raise ValueError(f"the archive has two files called {Counter(names).most_common(1)[0][0]}; unpack it first")
    return {names[index]: part for index, part in parts.items()}


def _request(options: ReadOptions) -> Request:
    def column(value: Any) -> str | None:
        return value if value is None or isinstance(value, str) else str(operator.index(value))

    wanted, crs = UserColumns(*(column(options.get(role.name)) for role in fields(UserColumns))), options.get("crs")
    space = None if crs is None else Space.named(crs)
    day_first, layout = options.get("day_first"), options.get("layout")
    if options.get("year_first") and day_first is not None:
        raise ValueError("give either year_first or day_first")
    first = "year" if options.get("year_first") else None if day_first is None else "day" if day_first else "month"
    known = None if layout is None else layout_named(as_word("layout", layout))
    encoding, keep_jumps = options.get("encoding", "utf-8"), not options.get("drop_jumps", True)
    interval = None if (given := options.get("interval")) is None else parse_duration("interval", given)
    if interval and options.get("join_files"):
        raise ValueError("interval counts from the start in each file, so it cannot be given with join_files")
    keep = options.get("keep")
    names = keep if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]
    kept = None if keep is None else tuple(filter(None, map(column, names)))
    return Request(wanted, space, first, encoding, options.get("layer"), known, keep_jumps, kept, interval)


def _splitter(options: ReadOptions) -> Splitter:
    jumps, gaps = options.get("drop_jumps", True), options.get("split_gaps", True)
    return Splitter.of(jumps, gaps, options.get("split_stops"), options.get("stop_radius"))
