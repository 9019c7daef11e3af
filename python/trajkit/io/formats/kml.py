"""KML and KMZ: the lines and tracks in all folders. Points count only if they have times."""

import itertools
import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from trajkit.io.content import read_bytes
from trajkit.io.errors import NoTrajectories
from trajkit.io.fixes import WRONG_LENGTH, Fixes, IdLevel
from trajkit.io.formats.choice import chosen_layers
from trajkit.io.formats.tracks import Sample, Track, from_tracks
from trajkit.io.formats.xml import elements_of
from trajkit.io.limits import check_read_size
from trajkit.io.tables.request import Request
from trajkit.io.zip import open_zip

_NOT_FOLLOWED = "link[s] to other files"


@dataclass
class _Documents:
    """What has been read so far."""

    tracks: list[Track] = field(default_factory=list)
    layers: dict[str, list[int]] = field(default_factory=dict)  # the tracks right in each folder
    timed: dict[str, list[Track]] = field(default_factory=dict)  # those of the points with a time in each folder
    left_out: Counter[str] = field(default_factory=Counter)

    def add(self, text: bytes) -> list[str]:
        """Returns where it links to."""
        numbers: dict[Element, int] = {}
        points: dict[Element, tuple[str, Sample]] = {}
        links = []
        for element in elements_of(text, "kml", {"Placemark", "Folder", "Document", "NetworkLink"}):
            name = element.findtext("name", "").strip()
            if element.tag == "NetworkLink":
                links.append((element.findtext("Link/href") or element.findtext("Url/href") or "").strip())
            elif element.tag != "Placemark":
                self.layers.setdefault(name, []).extend(numbers[child] for child in element if child in numbers)
                if own := [points.pop(child) for child in element if child in points]:
                    self.timed.setdefault(name, []).extend(_tracks_of_points(name, own))
            elif (samples := self._samples(element)) is not None:
                numbers[element] = len(self.tracks)
                self.tracks.append(Track.of(name, samples))
            elif (time := element.findtext("TimeStamp/when") or element.findtext("TimeSpan/begin")) and (
                place := element.findtext(".//Point/coordinates")
            ):
                points[element] = name, _sample(place.split(","), time)
            element.clear()
        return links

    def _samples(self, placemark: Element) -> list[Sample] | None:
        """A line beside a track is a drawing of it."""
        tracks, lines = list(placemark.iter("Track")), list(placemark.iter("LineString"))
        samples: list[Sample] = []
        for track in tracks:
            places = [(coord.text or "").replace(",", " ").split() for coord in track.iterfind("coord")]
            times = [when.text for when in track.iterfind("when")]
            self.left_out[WRONG_LENGTH] += len(times) not in (0, len(places))
            samples += map(_sample, places, times if len(times) == len(places) else [None] * len(places))
        for line in lines if not samples else ():
            tuples = re.sub(r"\s*,\s*", ",", line.findtext("coordinates", "")).split()
            samples += (_sample(text.split(","), None) for text in tuples)
        return samples if tracks or lines else None


def _tracks_of_points(folder: str, points: list[tuple[str, Sample]]) -> list[Track]:
    """Names that come again and again are those of objects, unless they take turns in one log, as speeds do."""
    groups: dict[str, list[Sample]] = {}
    for name, sample in points:
        groups.setdefault(name, []).append(sample)
    runs = sum(1 for _ in itertools.groupby(name for name, _ in points))
    is_one_log = runs > len(groups) and len({time for _, (_, _, time) in points}) == len(points)
    if 2 * len(groups) > len(points) or is_one_log:
        groups = {folder: [sample for _, sample in points]}
    return [Track.of(name or folder, samples) for name, samples in groups.items() if len(samples) > 1]


def _only_draws(lines: list[Track], timed: list[Track]) -> bool:
    """Whether the lines have no times, and are no finer than the points that they join."""
    vertices, points = (sum(len(track.points) for track in tracks) for tracks in (lines, timed))
    return all(line.times.null_count == len(line.times) for line in lines) and vertices <= 2 * points


def _sample(numbers: list[str], time: str | None) -> Sample:
    return (numbers[0], numbers[1], time) if len(numbers) > 1 else (None, None, time)


def read(path: Path, request: Request) -> Fixes:
    found = _Documents()
    if path.suffix.lower() == ".kmz":
        _add_archive(path, found)
    else:
        found.left_out[_NOT_FOLLOWED] = len(found.add(read_bytes(path)))
    layers = chosen_layers(list(found.layers), request.layer)
    tracks = found.tracks if request.layer is None else [found.tracks[i] for name in layers for i in found.layers[name]]
    timed = [track for name in layers for track in found.timed.get(name, ())]
    if timed and _only_draws(tracks, timed):
        return replace(from_tracks("folder of timed points", timed, request, found.left_out), id_level=IdLevel.LOG)
    if not tracks:
        links = ", and links to other files are not followed" * bool(found.left_out[_NOT_FOLLOWED])
        raise NoTrajectories(f"it has no line or track; points with no time are not trajectories{links}")
    return from_tracks("<Placemark>", tracks, request, found.left_out)


def _add_archive(path: Path, found: _Documents) -> None:
    """Its main document, and each that links lead to within the archive."""
    message = "it is no sound zip archive with a .kml file in it"
    with open_zip(path, message) as archive:
        members = {part.filename: part for part in archive.infolist() if part.filename.lower().endswith(".kml")}
        if not members:
            raise ValueError(message)
        names = [min(members, key=lambda name: (name.count("/"), name.lower() != "doc.kml"))]
        size = 0
        for name in names:
            size += members[name].file_size
            check_read_size(size)
            for link in found.add(archive.read(members[name])):
                spellings = (link, unquote(link).replace("\\", "/"))
                targets = (posixpath.normpath(posixpath.join(posixpath.dirname(name), text)) for text in spellings)
                if (target := next(filter(members.__contains__, targets), None)) is None:
                    found.left_out[_NOT_FOLLOWED] += 1
                elif target not in names:
                    names.append(target)
