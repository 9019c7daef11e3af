"""NMEA 0183, as receivers send it: the RMC sentences, or else GGA, which have no date. A file is one log."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import time
from pathlib import Path

import numpy as np
import pynmea2

from trajkit.io.content import read_bytes
from trajkit.io.fixes import NO_POSITION, Fixes, IdLevel
from trajkit.io.formats.tracks import DAMAGED_LINE, from_log, with_days
from trajkit.io.tables.request import Request

# A logger may put its own time or name around a sentence.
_SENTENCE = r"\$[A-OQ-Z][A-Z]%s,[^$*\r\n]*(?:\*\w\w)?"


def read(path: Path, request: Request) -> Fixes:
    text = read_bytes(path).decode(request.encoding, "replace")
    lines = re.findall(_SENTENCE % "RMC", text) or re.findall(_SENTENCE % "GGA", text)
    # Among sentences with a checksum, one that lacks it was cut short.
    has_checksums = 2 * sum("*" in line for line in lines) > len(lines)
    fixes, unplaced = [], 0
    for line in lines:
        with suppress(ValueError, TypeError):
            fix = pynmea2.parse(line, check=has_checksums)
            if not (fix.is_valid and fix.lat and fix.lon):
                unplaced += 1
            elif isinstance(fix.timestamp, time):
                moment = fix.datetime if fix.sentence_type == "RMC" else fix.timestamp
                fixes.append((fix.longitude, fix.latitude, moment.replace(tzinfo=None)))
    points, moments = np.array([fix[:2] for fix in fixes]).reshape(-1, 2), [fix[2] for fix in fixes]
    times = with_days(moments, None) if fixes and isinstance(moments[0], time) else np.array(moments, "M8[us]")
    left_out = Counter({NO_POSITION: unplaced, DAMAGED_LINE: len(lines) - len(fixes) - unplaced})
    return replace(from_log(points, times, request, left_out), id_level=IdLevel.LOG)
