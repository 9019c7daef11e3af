"""FIT, as sports watches and bicycle computers write it. A file is one trajectory."""

from collections import Counter
from pathlib import Path

import fitdecode
import numpy as np

from trajkit._common.errors import refusing
from trajkit.io.content import read_bytes
from trajkit.io.fixes import Fixes
from trajkit.io.formats.tracks import from_log
from trajkit.io.tables.coordinates import SEMICIRCLE
from trajkit.io.tables.request import Request

_FIELDS = ("position_long", "position_lat", "timestamp")
_EPOCH = np.datetime64("1989-12-31")


def read(path: Path, request: Request) -> Fixes:
    data = read_bytes(path)
    with refusing("it is cut short or damaged, or is no FIT file"):
        reader = fitdecode.FitReader(
            data, processor=None, check_crc=fitdecode.CrcCheck.RAISE, error_handling=fitdecode.ErrorHandling.IGNORE
        )
        records = (each for each in reader if isinstance(each, fitdecode.FitDataMessage) and each.name == "record")
        rows = np.array([[each.get_value(name, fallback=None) for name in _FIELDS] for each in records], float)
    rows = rows.reshape(-1, len(_FIELDS))
    return from_log(rows[:, :2] * SEMICIRCLE, _EPOCH + rows[:, 2].astype("m8[s]"), request, Counter())
