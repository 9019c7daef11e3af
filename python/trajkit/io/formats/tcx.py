"""Garmin's TCX: an activity or a course is a trajectory, with its laps joined."""

from collections import Counter
from pathlib import Path

from trajkit.io.content import read_bytes
from trajkit.io.fixes import Fixes
from trajkit.io.formats.tracks import Sample, Track, from_tracks
from trajkit.io.formats.xml import elements_of
from trajkit.io.tables.request import Request

_NAMES = {"Trackpoint", "Transition", "Activity", "Course"}


def read(path: Path, request: Request) -> Fixes:
    tracks: list[Track] = []
    samples: list[Sample] = []
    left_out: Counter[str] = Counter()
    for element in elements_of(read_bytes(path), "TrainingCenterDatabase", _NAMES):
        if element.tag == "Trackpoint":
            position = element.find("Position")
            holder = element if position is None else position
            lon, lat = holder.findtext("LongitudeDegrees"), holder.findtext("LatitudeDegrees")
            samples.append((lon, lat, element.findtext("Time")))
        elif element.tag == "Transition":
            left_out["fix[es] between two sports"] += len(samples)
            samples = []
        else:
            tracks.append(Track.of(element.findtext("Id") or element.findtext("Name"), samples))
            samples = []
        element.clear()
    return from_tracks("<Activity>", tracks, request, left_out)
