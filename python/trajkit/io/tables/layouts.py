"""What is known about the tables of particular programs and data sets. A new one is a row of `LAYOUTS`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trajkit.io.tables.words import plain_name

FALSE, TRUE = frozenset({"false", "0", "0.0", "no", "f", "n"}), frozenset({"true", "1", "1.0", "yes", "t", "y"})
_USUAL_FLAGS = dict.fromkeys(["valid", "isvalid", "fixquality"], FALSE | {"no fix", "v"})
_USUAL_FLAGS |= dict.fromkeys(["outlier", "isoutlier", "ignore"], TRUE)
_NUMBER = r"-?\d[\d.,]*([eE][-+]?\d+)?"
_SIX_NUMBERS = rf"{_NUMBER}(\n{_NUMBER}){{5}}(\n({_NUMBER}|(?i:nan))?){{0,5}}"
_LAT, _LON = "lat(itude)?", "(lon|long|lng|longitude)"
_SIZES, CORNERS = ("bbleft", "bbtop", "bbwidth", "bbheight"), ("bbleft", "bbtop", "bbright", "bbbottom")


@dataclass(frozen=True)
class KnownLayout:
    """Columns go by their `plain_name`."""

    name: str
    marks: tuple[str, ...] | None = None  # a header with all of these is of this layout
    columns: tuple[str, ...] = ()  # of a file with no header
    row: str = ""  # a pattern for the cells of its first row, joined by line feeds
    on_request: bool = False  # nothing in such a file proves it, so it is never taken unasked
    first_in_dates: str | None = None
    # The values that mark a row as not to be used.
    flags: Mapping[str, frozenset[str]] = field(default_factory=lambda: _USUAL_FLAGS)
    box: tuple[str, str, str, str] | None = None  # a fix is the foot of this
    pixels: bool = False
    lat_lon: str | None = None  # the column that holds both, in that order
    # For lines: the column with the time of the first point, the option `interval`, and the column that is true if
    # some points are missing.
    rate: tuple[str, str, str] | None = None


# The first that fits is taken.
LAYOUTS = (
    # `visible` sums up the other marks, and lets a researcher overrule them.
    KnownLayout("movebank", ("locationlong", "visible"), flags={"visible": FALSE}),
    KnownLayout(
        "movebank",
        ("locationlong",),
        flags=dict.fromkeys(["manuallymarkedoutlier", "algorithmmarkedoutlier", "importmarkedoutlier"], TRUE),
    ),
    KnownLayout("flightradar24", ("callsign", "position"), lat_lon="position"),
    KnownLayout("danish-ais", ("timestamp", "typeofmobile", "mmsi"), first_in_dates="day"),
    KnownLayout("columbus", ("index", "tag", "date", "latitudens"), first_in_dates="year"),
    KnownLayout("porto", ("calltype", "timestamp", "missingdata"), rate=("timestamp", "15s", "missingdata")),
    KnownLayout(
        "mot", _SIZES, ("frame", "id", *_SIZES, "conf"), _SIX_NUMBERS, flags={"conf": FALSE}, box=_SIZES, pixels=True
    ),
    KnownLayout("mot-corners", None, ("frame", "id", *CORNERS), _SIX_NUMBERS, True, box=CORNERS, pixels=True),
    KnownLayout("mot-id-first", None, ("id", "frame", *_SIZES), _SIX_NUMBERS, True, box=_SIZES, pixels=True),
    KnownLayout(
        "stanford-drone",
        columns=("id", *CORNERS, "frame", "lost", "occluded", "generated", "label"),
        row=rf"({_NUMBER}\n){{6}}([01]\n){{3}}[^\W\d].*",
        flags={"lost": TRUE},
        box=CORNERS,
        pixels=True,
    ),
    KnownLayout("trajkit-pixels", ("x", "y", "ydown"), pixels=True),
    KnownLayout("point-tracks", ("frame", "x", "y"), flags=_USUAL_FLAGS | {"visible": FALSE}, pixels=True),
    KnownLayout("plain", ()),
)


def layout_of(header: Sequence[str]) -> KnownLayout:
    names = set(map(plain_name, header))
    return next(layout for layout in LAYOUTS if layout.marks is not None and names.issuperset(layout.marks))


def find_pair(header: Sequence[str]) -> tuple[int, tuple[str, str]] | None:
    """The column that holds both latitude and longitude, if its name or its layout tells their order. And that."""
    known = layout_of(header).lat_lon
    for column, name in enumerate(map(plain_name, header)):
        if name == known or re.fullmatch(f"(gps|position|location)?{_LAT}{_LON}", name):
            return column, ("lat", "lon")
        if re.fullmatch(f"(gps|position|location)?{_LON}{_LAT}", name):
            return column, ("lon", "lat")
    return None


def layout_named(name: str) -> KnownLayout:
    """For a file with no header."""
    choices = {layout.name: layout for layout in LAYOUTS if layout.columns}
    if name.lower() not in choices:
        raise ValueError(f'layout is "{name}"; it must be one of {", ".join(choices)}')
    return choices[name.lower()]
