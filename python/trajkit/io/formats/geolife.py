"""GeoLife .plt: six lines of header, then latitude, longitude, 0, feet, days, date and time."""

from dataclasses import replace
from pathlib import Path

from trajkit.io.content import stored_size
from trajkit.io.fixes import Fixes, IdLevel
from trajkit.io.tables.columns import UserColumns
from trajkit.io.tables.csv import csv_table
from trajkit.io.tables.csv_layout import Layout
from trajkit.io.tables.from_table import read_table
from trajkit.io.tables.request import Request

_HEADER = ["lat", "lon", "zero", "feet", "days", "date", "time"]


def read(path: Path, request: Request) -> Fixes:
    first_row = [""] if stored_size(path) else []
    table = csv_table(path, Layout(_HEADER, ",", 6, first_row, start=6), request.encoding)
    wanted = UserColumns("", time=request.wanted.time, split_on=request.wanted.split_on)
    fixes = read_table(table, replace(request, wanted=wanted, keep=request.keep or ()))
    # The set is published as Data/<user>/Trajectory/<start>.plt.
    folder = path.absolute().parent
    user = [folder.parent.name] if folder.name.lower() == "trajectory" else None
    return replace(fixes, id_level=IdLevel.WHOLE if request.wanted.id == "" else IdLevel.LOG, sources=user)
