"""GPX: its tracks, or its routes if it has none. Waypoints are no trajectories."""

from collections import Counter
from pathlib import Path

from trajkit.io.content import read_bytes
from trajkit.io.errors import NoTrajectories
from trajkit.io.fixes import Fixes
from trajkit.io.formats.tracks import Sample, Track, from_tracks
from trajkit.io.formats.xml import elements_of
from trajkit.io.tables.request import Request


def read(path: Path, request: Request) -> Fixes:
    found: dict[str, list[Track]] = {"trk": [], "rte": []}
    samples: list[Sample] = []
    unfixed: list[int] = []
    for element in elements_of(read_bytes(path), "gpx", {"trkpt", "rtept", *found}):
        if element.tag in found:
            # Some programs write "none" on every point.
            for row in unfixed if len(unfixed) < len(samples) else ():
                samples[row] = (None, None, None)
            found[element.tag].append(Track.of(element.findtext("name"), samples))
            samples, unfixed = [], []
        else:
            if element.findtext("fix", "").strip() == "none":
                unfixed.append(len(samples))
            # The time of a route's point is when it was planned, and says nothing of its order.
            time = element.findtext("time") if element.tag == "trkpt" else None
            samples.append((element.get("lon"), element.get("lat"), time))
        element.clear()
    for tag, tracks in found.items():
        if any(len(track.points) for track in tracks):
            beside = len(found["rte"]) if tag == "trk" else 0
            return from_tracks(f"<{tag}>", tracks, request, Counter({"planned route[s] beside tracks": beside}))
    raise NoTrajectories("it has no track or route with a point in it; waypoints are not trajectories")
