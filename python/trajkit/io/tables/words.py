"""The words of a column's name, which tell its role where the whole name is no usual one."""

import re
from collections.abc import Sequence

# Any cell near the top of a file is tried as a name, and one may be megabytes of geometry.
_LONGEST_NAME = 200
_UNIT = r"\(.*?\)|\[.*?\]"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_OF_POSITION = "pos(?:e|ition)?|loc(?!al)|location|coord(?:s|inate)?|center|centre|centroid|point|gps|gnss|geo|utm"
# "x" alone says little: pandas ends names in _x and _y, and a speed has both too. So only these may stand beside it.
_BESIDE = (
    f"(?:{_OF_POSITION}|local|global|world|map|scene|image|img|ego|agent|object|vehicle|est|raw|smooth|smoothed"
    "|filtered|pixel|pixels|px|m|cm|mm|um|ft|meters|metres|c|p)*"
)
_PLANAR = re.compile(f"({_BESIDE})(x|y|z|easting|northing)({_BESIDE})")
_AXES = {"x": 0, "easting": 0, "y": 1, "northing": 1, "z": 2}
_DEGREES = {"lon": 0, "long": 0, "lng": 0, "longitude": 0, "lat": 1, "latitude": 1}
_JOINED = re.compile(f"({_OF_POSITION}|decimal)(?=l)|(longitude|latitude)", re.IGNORECASE)
# Beside lon and lat, these make it the place of something else, or no place.
_ELSEWHERE = re.compile(
    r"start|begin|first|end|final|from|to|orig(in)?|o|d|dest(ination)?|pickup|dropoff|dep(arture)?|arr(ival)?|target"
    r"|home|stops?|stations?|(air)?port|site|city|deploy|ref(erence)?|prev(ious)?|next|min|max|bounds?|[ns][ew]"
    r"|v|vel(ocity)?|speed|acc(el|eleration|uracy)?|jerk|g|err(or)?|std(dev)?|sd|sigma|var|delta|diff|offset"
    r"|dist(ance)?|gap|rel(ative)?|force|dir(ection)?|hemisphere|rad(ians?)?"
)


def plain_name(name: str) -> str:
    """Without letter case, punctuation, a unit in brackets, or "deg" at the end."""
    return re.sub(rf"{_UNIT}|deg(rees)?$|[\W_]", "", name[:_LONGEST_NAME].casefold())


def words_of(name: str) -> list[str]:
    """Split at punctuation and where the letter case changes, and without a unit in brackets."""
    return [word.lower() for word in _WORD.findall(re.sub(_UNIT, "", name[:_LONGEST_NAME]))]


def lonlat_by_words(header: Sequence[str]) -> list[list[int]]:
    """Each pair whose names differ only in lon and lat, as "gpsLat" and "gpsLon" do."""
    found = []
    for name in header:
        words = words_of(_JOINED.sub(r" \g<0> ", name[:_LONGEST_NAME]))
        axes, others = [_DEGREES[word] for word in words if word in _DEGREES], set(words) - set(_DEGREES)
        is_own = len(axes) == 1 and not any(map(_ELSEWHERE.fullmatch, others))
        found.append((axes[0], " ".join(sorted(others))) if is_own else None)
    return _paired(found)


def planar_by_words(header: Sequence[str]) -> list[list[int]]:
    """Likewise for x and y, as "POSITION_X" or "xCenter" has them, with any z."""
    found = []
    for name in header:
        # Of a path such as "field.pose.position.x", the end is enough.
        match = _PLANAR.fullmatch(plain_name(name)) or _PLANAR.fullmatch(plain_name("".join(name.split(".")[-2:])))
        found.append((_AXES[match[2]], f"{name.split('.')[:-2]} {match[1]} {match[3]}") if match else None)
    return _paired(found)


def id_by_words(name: str) -> str:
    """The `plain_name` that "vehicle.trip.trip_id" or "sourcemmsi" ends in."""
    words = words_of(name)
    if "." in name and words[-1:] == ["id"]:
        return "".join(words[-2:])
    return next((ending for ending in ("mmsi", "icao24") if plain_name(name).endswith(ending)), "")


def _paired(found: list[tuple[int, str] | None]) -> list[list[int]]:
    """From each column's axis and the rest of its name. If only some of those speak of a position, they are taken."""
    groups: dict[str, dict[int, int]] = {}
    for column, (axis, rest) in ((column, each) for column, each in enumerate(found) if each):
        groups.setdefault(rest, {})[axis] = column
    pairs = {rest: [axes[axis] for axis in sorted(axes)] for rest, axes in groups.items() if {0, 1} <= axes.keys()}
    return [pair for rest, pair in pairs.items() if re.search(_OF_POSITION, rest)] or list(pairs.values())
