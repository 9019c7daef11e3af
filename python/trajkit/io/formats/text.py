"""Delimited text."""

from pathlib import Path

from trajkit.io.content import open_bytes
from trajkit.io.errors import NoTrajectories
from trajkit.io.fixes import Fixes
from trajkit.io.formats.appearance import NMEA, advice_on
from trajkit.io.formats.boxes import SEARCH, read_if_boxes
from trajkit.io.tables.csv import csv_table
from trajkit.io.tables.csv_layout import find_layout
from trajkit.io.tables.from_table import read_table
from trajkit.io.tables.header import HeaderSearch, of_routes
from trajkit.io.tables.layouts import layout_of
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import Table

_START_BYTES = 1 << 13


def open_table(path: Path, search: HeaderSearch, request: Request) -> Table:
    return csv_table(path, find_layout(path, search, request.encoding), request.encoding)


def read(path: Path, request: Request) -> Fixes:
    may_be_boxes = not (request.wanted.x or request.wanted.y or request.wanted.geometry)
    try:
        table = open_table(path, of_routes(request.wanted), request)
    except NoTrajectories as error:
        start = open_bytes(path).read(_START_BYTES).decode(request.encoding, "replace").lstrip("\ufeff")
        if NMEA.search(start):
            from trajkit.io.formats import nmea

            return nmea.read(path, request)
        if advice := advice_on(start):
            raise NoTrajectories(advice) from None
        try:
            table = open_table(path, SEARCH, request)
        except NoTrajectories:
            raise error from None
        if not (may_be_boxes and (boxes := read_if_boxes(table, request))):
            raise
        return boxes
    if may_be_boxes and layout_of(table.header).box and (boxes := read_if_boxes(table, request)):
        return boxes
    return read_table(table, request)
