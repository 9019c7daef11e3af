"""What a file seems to be, by its start, if its name promised a table."""

import re

NMEA = re.compile(r"\$G[A-Z]{4},")
_ADVICE = {
    r"<(\w+:)?gpx\b": "GPX; end its name in .gpx",
    r"<(\w+:)?kml\b": "KML; end its name in .kml",
    r"<(\w+:)?TrainingCenterDatabase\b": "TCX; end its name in .tcx",
    r"<fcd-export\b": "SUMO's floating car data; convert it with SUMO's xml2csv.py",
    r"(?i)^\s*<(!doctype html|html)": "a web page; download the file that it shows",
    r"^\s*<[?!\w]": "XML that is not GPX, KML or TCX; convert it to one of those, or to CSV",
    r'^\s*(\[\s*)?\{\s*"': "JSON; end its name in .json",
    r"![A-Z]{2}VD[MO],": "AIS that is not decoded; decode it to CSV first, as pyais does",
    r"^version https://git-lfs": "a pointer of Git LFS; fetch the file with git lfs pull",
}


def advice_on(start: str) -> str | None:
    return next((f"it seems to be {advice}" for pattern, advice in _ADVICE.items() if re.search(pattern, start)), None)
