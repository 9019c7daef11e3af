"""The fixes of several files as those of one."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit.io.cells import Codes
from trajkit.io.fixes import UNAMBIGUOUS, Fixes, IdScope, TimeParses
from trajkit.io.further import join_further
from trajkit.io.tables.dates import unknown_like
from trajkit.routes.geometry.space import WGS84, Space
from trajkit.routes.geometry.times import Times, kind_of, second_of


def join_files(files: Mapping[str, Fixes], join_ids: bool | None) -> Fixes:
    """`files` has each under a short name, which is put before the ids that need it."""
    parts = list(files.values())
    pairs = {pair for part in parts for pair in sourced_names(part)}
    # If a trip's number comes under two sources anywhere, every trip gets its source in front.
    for part in parts if len({name for _, name in pairs}) < len(pairs) else ():
        part.names = names_under_sources(part)
    if len(files) == 1:
        ((file, only),) = files.items()
        if only.id_scope is IdScope.LOCAL and only.names == [""]:
            only.names = [file]
        return only
    for part in parts:
        # Frames and stopwatches start again in each file, and so may the numbers of objects.
        clock = next(iter(part.parses.values()), None)
        if part.id_scope is IdScope.OBJECT and (clock is None or clock.dtype.kind == "m" or not second_of(clock)):
            part.id_scope = IdScope.UNSURE
    space = _one_space(files)
    places: dict[object, int] = {}
    names: list[str] = []
    sources: list[str] = []
    id_levels: list[int] = []
    owners = []
    apart = _files_to_keep_apart(files, join_ids)
    for file, part in files.items():
        shared = file not in apart and part.id_scope in (IdScope.OBJECT, IdScope.UNSURE)
        own = names_in(file, part) if file in apart else part.names
        numbers = []
        for index, name in enumerate(part.names):
            numbers.append(places.setdefault(name if shared else (file, index), len(places)))
            if numbers[-1] == len(names):
                names.append(own[index])
                sources.append(part.sources[index] if part.sources else "")
                id_levels.append(int(part.id_level))
        owners.append(np.array([*numbers, -1], dtype=np.int32)[part.owners])
    columns: dict[str, dict[str, None]] = {}
    for role, name in (item for part in parts for item in part.columns.items()):
        columns.setdefault(role, {})[name] = None
    return Fixes(
        np.concatenate([_points_in(space, part) for part in parts]),
        np.concatenate(owners),
        names,
        space,
        IdScope.OBJECT,
        {role: " or ".join(used) for role, used in columns.items()},
        np.array(id_levels),
        _one_clock(files),
        [source or name for source, name in zip(sources, names, strict=True)] if any(sources) else None,
        _one_phase(parts),
        sum((part.left_out for part in parts), Counter()),
        list(dict.fromkeys(note for part in parts for note in part.notes)),
        further=join_further([part.further for part in parts], [len(part.owners) for part in parts]),
    )


def names_in(file: str, part: Fixes) -> list[str]:
    """With the name of the file in front, or in place of a lone name that means nothing by itself."""
    alone = part.id_scope is IdScope.LOCAL and sum(map(bool, part.names)) <= 1
    return [file if alone and (name or part.names == [""]) else name and f"{file}/{name}" for name in part.names]


def sourced_names(part: Fixes) -> list[tuple[str, str]]:
    """The trips whose number may start again for each source."""
    pairs = zip(part.sources, part.names, strict=True) if part.sources and part.id_scope is IdScope.UNSURE else ()
    return [pair for pair in pairs if all(pair)]


def names_under_sources(part: Fixes) -> list[str]:
    if not part.sources or part.id_scope is not IdScope.UNSURE:
        return part.names
    pairs = zip(part.sources, part.names, strict=True)
    return [f"{source}/{name}" if source and name else name for source, name in pairs]


def _files_to_keep_apart(files: Mapping[str, Fixes], join_ids: bool | None) -> set[str]:
    if join_ids is False:
        return set(files)
    prefixed = {IdScope.LOCAL}
    first_in: dict[str, str] = {}
    for file, part in files.items():
        for name in filter(None, part.names) if part.id_scope is not IdScope.LOCAL else ():
            other = first_in.setdefault(name, file)
            scopes = {part.id_scope, files[other].id_scope} if other != file else set()
            if IdScope.FEATURE in scopes:
                prefixed.add(IdScope.FEATURE)
                first_in[name] = file if files[other].id_scope is IdScope.FEATURE else other
            elif IdScope.UNSURE in scopes and join_ids is None:
                raise ValueError(
                    f'the id "{name}" is in both {other} and {file}, and may be one trajectory or two; '
                    "join_files (--join-files or --no-join-files) settles it"
                )
    return {file for file, part in files.items() if part.id_scope in prefixed}


def _one_space(files: Mapping[str, Fixes]) -> Space:
    kinds = {
        "on the Earth" if part.space.on_earth else f"planar {part.points.shape[1]}-D": file
        for file, part in files.items()
    }
    if len(kinds) > 1:
        raise ValueError(
            ", but ".join(f"{file} is {kind}" for kind, file in kinds.items()) + "; a set cannot mix those"
        )
    spaces = {part.space for part in files.values()}
    if len(spaces) == 1:
        return spaces.pop()
    return Space(WGS84) if any(space.on_earth for space in spaces) else Space(pixels=True)


def _points_in(space: Space, part: Fixes) -> NDArray[np.float64]:
    points = part.points[:, :2] if space.on_earth else part.points
    return points if part.space == space else part.space.to_core(points)


def _kind_of_clock(times: Times) -> str:
    names = {1: "seconds", 1e3: "milliseconds", 1e6: "microseconds", 1e9: "nanoseconds"}
    second = second_of(times) if kind_of(times) == "numbers" else None
    return f"{names[second]} since 1970" if second else kind_of(times)


def _one_clock(files: Mapping[str, Fixes]) -> TimeParses:
    """A file whose dates can be read in only one way settles those that can be read in several."""
    likeliest = {file: times for file, part in files.items() for times in list(part.parses.values())[:1]}
    kinds = {_kind_of_clock(times): file for file, times in likeliest.items()}
    if len(kinds) > 1:
        said = ", but ".join(f"{file} has {kind}" for kind, file in kinds.items())
        raise ValueError(f'{said} for times; read them apart, or give "" for the option time')
    if not likeliest:
        return {}
    unknown = unknown_like(next(iter(likeliest.values())))
    spelled = [part.parses for part in files.values() if part.parses and UNAMBIGUOUS not in part.parses]
    offered = list(dict.fromkeys(first for parses in spelled for first in parses))
    firsts = [first for first in offered if all(first in parses for parses in spelled)] or offered or [UNAMBIGUOUS]

    def times_of(file: str, first: str) -> NDArray[Any]:
        part = files[file]
        return part.parses.get(first, likeliest[file]) if part.parses else np.full(len(part.owners), unknown)

    return {first: np.concatenate([times_of(file, first) for file in files]) for first in firsts}


def _one_phase(parts: list[Fixes]) -> Codes | None:
    phases = [part.phases for part in parts if part.phases is not None]
    if not phases:
        return None
    places: dict[str, int] = {}
    rows = [
        np.array([*(places.setdefault(text, len(places)) for text in codes.texts), -1], dtype=np.int32)[codes.rows]
        for codes in phases
    ]
    return Codes(np.concatenate(rows), list(places))
