"""Which columns of a table hold the id and the position, by their names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from trajkit.io.tables.words import id_by_words, lonlat_by_words, plain_name, planar_by_words


def _named(nouns: str, endings: Sequence[str] = ("", "id", "fid", "no", "nr", "number")) -> set[str]:
    return {noun + ending for noun in nouns.split() for ending in endings}


# Names as `plain_name` leaves them. Within a role, an earlier group beats a later one.
_PREFIXES = ("gps", "position", "location", "osd", "shapept")
_LONGITUDE = (
    {"lon", "long", "lng", "longitude", "locationlong", "longitudeew", "longitudee7"},
    {start + name for start in _PREFIXES for name in ("lon", "long", "lng", "longitude")},
)
_LATITUDE = (
    {"lat", "latitude", "locationlat", "latitudens", "latitudee7"},
    {start + name for start in _PREFIXES for name in ("lat", "latitude")},
)
_HEMISPHERES = [
    ({letters}, _named(nouns, ("dir", "direction", "ref", "hem", "hemisphere")))
    for letters, nouns in (("ew", "lon long lng longitude gpslongitude"), ("ns", "lat latitude gpslatitude"))
]
_X, _Y = ({"x"}, {"easting", "utmeasting", "pointx"}), ({"y"}, {"northing", "utmnorthing", "pointy"})
TRIP_NAMES = _named("trip voyage track trajectory traj") | _named("ride journey flight activity tripleg shape", ["id"])
TRIP_NAMES |= {"tid"}
OBJECT_NAMES = (
    {"mmsi", "icao24", "icao", "individuallocalidentifier"}
    | _named("taxi vehicle vessel ship user device object")
    | _named("cab bus car truck boat aircraft animal person", ["id"])
)
# These may be an object's id too, but count only where no other column is.
LESSER_NAMES = {"uid", "imei", "particle", "taglocalidentifier"} | _named(
    "individual animal bird person participant subject agent pedestrian ped player rider collar", ("", "id")
)
# Ids of trips start again for each of these.
SCOPE_NAMES = _named("case recording scene scenario video clip episode experiment trial session") | {
    *("servicedate", "serviceday", "startdate", "tripstartdate", "operatingday", "operatingdate", "operationdate")
}
# What a receiver measures at each fix.
MEASURED = re.compile(
    r"(gps|num)?(speed|height|alt(itude)?|ele(vation)?|heading|course|bearing|accuracy|[hvp]dop|sat(ellite)?s|valid"
    r"|battery|provider|fix|[sc]og)"
)
_MAX_LISTED = 6
_ID = (TRIP_NAMES, OBJECT_NAMES, {"id"}, LESSER_NAMES)


@dataclass(frozen=True)
class UserColumns:
    """The user's choices, as names or as numbers from 1. None asks for a search, and "" for no such column."""

    id: str | None = None  # or several, as "user,trip"
    x: str | None = None
    y: str | None = None
    time: str | None = None
    geometry: str | None = None
    split_on: str | None = None  # perhaps with "=value"


@dataclass(frozen=True)
class Axes:
    """Positions in the header."""

    columns: list[int]  # x, y and perhaps z
    hemispheres: dict[int, int]  # the column of E/W for axis 0, and of N/S for axis 1
    named_lonlat: bool
    by_words: bool = False


def position_of(name: str | None) -> int | None:
    """From 0, if the user has given a number."""
    return int(name) - 1 if name and name.strip().isdecimal() and int(name) > 0 else None


def one_of(header: Sequence[str], found: Sequence[int], option: str) -> int | None:
    if len(found) > 1:
        is_repeated = len({header[i] for i in found}) < len(found)
        names = " and ".join(f'"{header[i]}"' + f" (number {i + 1})" * is_repeated for i in found[:_MAX_LISTED])
        names += f" and {len(found) - _MAX_LISTED:,} more" * (len(found) > _MAX_LISTED)
        raise ValueError(f"the columns {names} could each be the {option}; choose one with the option {option}")
    return found[0] if found else None


def _called(header: Sequence[str], name: str) -> list[int]:
    exact = [i for i, column in enumerate(header) if column == name]
    alike = exact or [i for i, column in enumerate(header) if column.casefold() == name.strip().casefold()]
    position = position_of(name)
    return alike or ([position] if position is not None and position < len(header) else [])


def among(header: Sequence[str], *groups: set[str]) -> list[int]:
    names = [plain_name(column) for column in header]
    matches = ([i for i, name in enumerate(names) if name in group] for group in groups)
    return next((found for found in matches if found), [])


def among_ids(header: Sequence[str], names: set[str]) -> list[int]:
    return among(header, names) or [i for i, name in enumerate(header) if id_by_words(name) in names]


def _position(header: Sequence[str], wanted: UserColumns) -> tuple[list[int], list[int]]:
    lon, lat = among(header, *_LONGITUDE), among(header, *_LATITUDE)
    x, y = (lon, lat) if lon and lat else (among(header, *_X), among(header, *_Y))
    if wanted.x and not (wanted.y or y or lat):
        pairs = (*lonlat_by_words(header), *planar_by_words(header))
        y = [pair[1] for pair in pairs if pair[0] in _called(header, wanted.x)]
    return (_called(header, wanted.x) if wanted.x else x or lon, _called(header, wanted.y) if wanted.y else y or lat)


def names_position(cells: Sequence[str], wanted: UserColumns) -> bool:
    return all(_position(cells, wanted))


def position_by_words(header: Sequence[str]) -> tuple[list[list[int]], bool]:
    """The columns of each position that the table may hold, and whether those are longitude and latitude."""
    lonlat = lonlat_by_words(header)
    return lonlat or planar_by_words(header), bool(lonlat)


def choose(header: Sequence[str], option: str, name: str | None, found: Sequence[int]) -> int | None:
    if name is None:
        return one_of(header, found, option)
    if name and not _called(header, name):
        counting = ". Columns are numbered from 1" if name.isdecimal() else ""
        raise ValueError(f'there is no column "{name}" for the {option}; there are {", ".join(header)}{counting}')
    return one_of(header, _called(header, name), option) if name else None


def find_column(header: Sequence[str], option: str, name: str | None, usual: Sequence[set[str]]) -> int | None:
    """The column that the user has named, or else the one with a usual name."""
    return choose(header, option, name, among(header, *usual))


def names_column(cells: Sequence[str], name: str | None, usual: Sequence[set[str]]) -> bool:
    return bool(_called(cells, name) if name else among(cells, *usual))


def find_ids(header: Sequence[str], wanted: str | None) -> list[int]:
    """The columns that together name a trajectory."""
    names = wanted.split(",") if wanted and not _called(header, wanted) else [wanted]
    return [i for name in names if (i := choose(header, "id", name, among(header, *_ID))) is not None]


def find_kept(header: Sequence[str], wanted: Sequence[str]) -> tuple[list[int], bool]:
    """The columns that are named, and whether "auto" asks for the usual ones too. An entry may be "line,type"."""
    names = [name for entry in wanted for name in ([entry] if _called(header, entry) else entry.split(","))]
    own = [name for name in names if name != "auto" or _called(header, name)]
    columns = dict.fromkeys(i for name in own if (i := choose(header, "option keep", name, [])) is not None)
    return list(columns), len(own) < len(names)


def find_axes(header: Sequence[str], wanted: UserColumns) -> Axes:
    xs, ys = _position(header, wanted)
    if not ((xs and ys) or wanted.x or wanted.y):
        found, is_lonlat = position_by_words(header)
        one_of(header, [columns[0] for columns in found], "x")
        if found:
            return Axes(found[0], {} if not is_lonlat else _hemispheres(header, found[0]), is_lonlat, by_words=True)
    x, y = choose(header, "x", wanted.x, xs), choose(header, "y", wanted.y, ys)
    if x is None or y is None or x == y:
        raise ValueError("x and y must be two different columns")
    if x in among(header, *_LATITUDE) and y in among(header, *_LONGITUDE):
        raise ValueError(f'x is "{header[x]}" and y is "{header[y]}", but x must be the longitude')
    plain_xy = (plain_name(header[x]), plain_name(header[y])) == ("x", "y")
    z = one_of(header, among(header, {"z"}), "z") if plain_xy else None
    named_lonlat = bool(among([header[x]], *_LONGITUDE) and among([header[y]], *_LATITUDE))
    return Axes([x, y] if z is None else [x, y, z], _hemispheres(header, [x, y]), named_lonlat)


def _hemispheres(header: Sequence[str], taken: list[int]) -> dict[int, int]:
    return {axis: i for axis, names in enumerate(_HEMISPHERES) for i in among(header, *names) if i not in taken}


def find_phase(header: Sequence[str], wanted: str | None) -> tuple[int, str | None] | None:
    """The column to split on, and the one value to keep if there is one."""
    if not wanted:
        return None
    name, value = (wanted, None) if _called(header, wanted) or "=" not in wanted else wanted.split("=", 1)
    column = choose(header, "split_on", name, [])
    return None if column is None else (column, value)
