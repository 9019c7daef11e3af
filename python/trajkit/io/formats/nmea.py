"""NMEA 0183, as receivers send it: the RMC sentences, or else GGA, which have no date. A file is one log."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path

import numpy as np
import pynmea2

from trajkit.io.content import read_bytes
from trajkit.io.fixes import NO_POSITION, Fixes, IdLevel
from trajkit.io.formats.tracks import DAMAGED_LINE, from_log, with_days
from trajkit.io.tables.request import Request

# A logger may put its own time or name around a sentence.
_SENTENCE = r"\$[A-OQ-Z][A-Z]%s,[^$*\r\n]*(?:\*\w\w)?"
_Fix = tuple[float, float, time, date | None]


def read(path: Path, request: Request) -> Fixes:
    text = read_bytes(path).decode(request.encoding, "replace")
    dated, undated = (re.findall(_SENTENCE % kind, text) for kind in ("RMC", "GGA"))
    fixes, left_out = _parsed(dated)
    times = np.array([datetime.combine(day, clock) for _, _, clock, day in fixes if day], "M8[us]")
    if len(undated) > 2 * len(dated):
        # Some receivers send the date only now and then.
        first, (fixes, left_out) = times[:1], _parsed(undated)
        times = with_days([clock for _, _, clock, _ in fixes], None)
        if len(first) and len(times):
            times = (first - times[0] + np.timedelta64(12, "h")).astype("M8[D]") + times
    points = np.array([fix[:2] for fix in fixes]).reshape(-1, 2)
    return replace(from_log(points, times, request, left_out), id_level=IdLevel.LOG)


def _parsed(lines: list[str]) -> tuple[list[_Fix], Counter[str]]:
    # Among sentences with a checksum, one that lacks it was cut short.
    has_checksums = 2 * sum("*" in line for line in lines) > len(lines)
    fixes: list[_Fix] = []
    unplaced = 0
    for line in lines:
        with suppress(ValueError, TypeError):
            fix = pynmea2.parse(line, check=has_checksums)
            is_dated = fix.sentence_type == "RMC"
            # pynmea2's own test of RMC also asks for a status that most receivers leave void.
            if not ((fix.status == "A" if is_dated else fix.is_valid) and fix.lat and fix.lon):
                unplaced += 1
            elif isinstance(fix.timestamp, time) and (not is_dated or isinstance(fix.datestamp, date)):
                day = fix.datestamp if is_dated else None
                fixes.append((fix.longitude, fix.latitude, fix.timestamp.replace(tzinfo=None), day))
    return fixes, Counter({NO_POSITION: unplaced, DAMAGED_LINE: len(lines) - len(fixes) - unplaced})
