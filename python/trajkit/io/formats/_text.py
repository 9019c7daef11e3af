"""Delimited text."""

from __future__ import annotations

from pathlib import Path

from trajkit.io._csv import csv_table, find_layout
from trajkit.io._errors import NoTrajectories
from trajkit.io._fixes import Fixes
from trajkit.io._from_table import read_table
from trajkit.io._header import HeaderSearch, of_routes
from trajkit.io._request import Request
from trajkit.io._table import Table
from trajkit.io.formats import _mot


def open_table(path: Path, search: HeaderSearch, request: Request) -> Table:
    return csv_table(path, find_layout(path, search, request.encoding), request.encoding)


def read(path: Path, request: Request) -> Fixes:
    try:
        table = open_table(path, of_routes(request.wanted), request)
    except NoTrajectories:
        # A tracker's file has no header and no ending of its own.
        if not (request.wanted.x or request.wanted.y) and (boxes := _mot.read_if_boxes(path, request)):
            return boxes
        raise
    return read_table(table, request)
