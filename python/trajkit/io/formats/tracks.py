"""What the formats of GPS devices share: numbered tracks in degrees, each of which stays one trajectory."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Self

import numpy as np
import pyarrow as pa

from trajkit.io.cells import as_text, to_floats, without_blanks
from trajkit.io.errors import NoTrajectories
from trajkit.io.fixes import NO_POSITION, Fixes, IdScope, owners_of
from trajkit.io.tables.coordinates import Points, has_position
from trajkit.io.tables.dates import read_times
from trajkit.io.tables.interval import describe_interval, start_of_each, times_at_interval
from trajkit.io.tables.request import Request
from trajkit.routes.geometry.space import WGS84, Space
from trajkit.routes.geometry.times import Times

DAMAGED_LINE = "damaged line[s]"
# The texts of a longitude, a latitude and a time.
Sample = tuple[str | None, str | None, str | None]


@dataclass(frozen=True)
class Track:
    name: str | None
    points: Points
    times: pa.Array  # of text, or of moments

    @classmethod
    def of(cls, name: str | None, samples: list[Sample]) -> Self:
        lon, lat, times = (pa.array([sample[i] for sample in samples], pa.large_string()) for i in range(3))
        try:
            # Tidying the text would be a quarter of the time that a small file takes.
            axes = [np.asarray(axis.cast(pa.float64())) for axis in (lon, lat)]
        except pa.ArrowInvalid:
            axes = [to_floats(without_blanks(as_text(axis)), "position", ";") for axis in (lon, lat)]
        return cls(name, np.column_stack(axes), times)


def with_days(times: list[time], day: date | None) -> Times:
    """Of a log that may pass midnight. With no day, they count from the first midnight."""
    within = np.array([datetime.combine(date.min, each) - datetime.min for each in times], "m8[us]")
    within += np.cumsum(np.diff(within, prepend=within[:1]) < -np.timedelta64(12, "h")).astype("m8[D]")
    return within if day is None else np.datetime64(day) + within


def from_log(points: Points, times: Times, request: Request, left_out: Counter[str]) -> Fixes:
    """For a format that holds one track."""
    if np.isnan(points).any(axis=1).all():
        raise NoTrajectories("no record in it has a position")
    return from_tracks("file", [Track(None, points, pa.array(times, from_pandas=True))], request, left_out)


def from_tracks(element: str, tracks: list[Track], request: Request, left_out: Counter[str]) -> Fixes:
    """A track with no name goes by its number, or by the file's name if it is alone. Columns do not apply."""
    if request.wanted.split_on:
        raise ValueError("split_on needs a table with a row for each fix")
    if request.keep:
        raise ValueError("keep needs a table or a layer, and this format has no columns")
    points = np.concatenate([np.empty((0, 2)), *(track.points for track in tracks)])
    placed = has_position(points, Space(WGS84), element)
    if not placed.any():
        raise NoTrajectories(f"no {element} in it has a position")
    times = pa.chunked_array([track.times for track in tracks])
    times = pa.chunked_array([as_text(times)]) if times.type == pa.large_string() else times
    parses = {} if request.wanted.time == "" else read_times(times, "time", "", request.first_in_dates)
    ids = [(track.name or "").strip() or (str(i + 1) if len(tracks) > 1 else "") for i, track in enumerate(tracks)]
    owners, columns = owners_of([len(track.points) for track in tracks]), {"id": f"each {element}"}
    if request.interval:
        starts = start_of_each(parses, owners, ids, "time")
        parses = times_at_interval(request.interval, starts, owners, "time")
        columns["time"] = describe_interval(request.interval, "time" if starts else "")
    fixes = Fixes(points, np.where(placed, owners, -1), ids, Space(WGS84), IdScope.LOCAL, columns, parses=parses)
    fixes.left_out = Counter({NO_POSITION: int(np.count_nonzero(~placed))}) + left_out
    return fixes
