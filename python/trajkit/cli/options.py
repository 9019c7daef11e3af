"""The arguments and options that the commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from trajkit import _core

_FILE = "Reading the file (a column is a name, or a number from 1)"
_CLEANING = "Cleaning and splitting"
_FORMATS = "CSV, xlsx, Parquet, GPX, KML, GeoJSON, GeoPackage, Shapefile, TCX, GeoLife or MOTChallenge"
CLASSICAL = f"or {', '.join(_core.CLASSICAL_METRICS)}."

File = Annotated[Path, Argument(help=f"A file or a folder: {_FORMATS}.", show_default=False)]
Files = Annotated[list[Path], Argument(help=f"Files or folders: {_FORMATS}.", show_default=False)]
StepText = Annotated[
    str, Option("--step", metavar="STEP", help='A length such as 50m or 2km, "auto", or "none" for no resampling.')
]
Json = Annotated[bool, Option("--json", help="Print the outcome as one JSON object, and no messages.")]
Threads = Annotated[int | None, Option(min=1, help="All cores if not given.", show_default=False)]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler. Its workers read the files of a folder, and do the work."),
]

IdColumn = Annotated[
    str | None, Option("--id", help='The column that names trajectories; "" for none.', rich_help_panel=_FILE)
]
XColumn = Annotated[str | None, Option("--x", help="The column of x or longitude.", rich_help_panel=_FILE)]
YColumn = Annotated[str | None, Option("--y", help="The column of y or latitude.", rich_help_panel=_FILE)]
TimeColumn = Annotated[
    str | None, Option("--time", help='The column of times; "" keeps the order of rows.', rich_help_panel=_FILE)
]
GeometryColumn = Annotated[str | None, Option(help="The column of WKT or JSON lines.", rich_help_panel=_FILE)]
Crs = Annotated[
    str | None,
    Option(help="lonlat, planar, pixels or a code such as EPSG:3857, if the file does not say.", rich_help_panel=_FILE),
]
Layer = Annotated[str | None, Option(help="The layer or sheet, if there are several.", rich_help_panel=_FILE)]
JoinFiles = Annotated[
    bool | None,
    Option(help="Whether an id that is in several files is one trajectory.", show_default=False, rich_help_panel=_FILE),
]
DayFirst = Annotated[
    bool | None,
    Option("--day-first/--month-first", help="How to read 03/04/2021.", show_default=False, rich_help_panel=_FILE),
]
YearFirst = Annotated[bool, Option("--year-first", help="21/03/04 is in 2021.", rich_help_panel=_FILE)]
Layout = Annotated[
    str | None,
    Option(help="For boxes with no header: mot, mot-corners, mot-id-first or stanford-drone.", rich_help_panel=_FILE),
]
Encoding = Annotated[str, Option(help="The text encoding, such as cp1252.", rich_help_panel=_FILE)]

KeepJumps = Annotated[
    bool, Option("--keep-jumps", help="Keep fixes that lie impossibly far off.", rich_help_panel=_CLEANING)
]
SplitGaps = Annotated[
    str,
    Option(
        metavar="DURATION",
        help='"auto" splits logs at their long gaps, "none" never, and 30min at each longer pause.',
        rich_help_panel=_CLEANING,
    ),
]
SplitStops = Annotated[
    str | None, Option(metavar="DURATION", help="Split at stops this long, such as 5min.", rich_help_panel=_CLEANING)
]
StopRadius = Annotated[
    str | None, Option(metavar="LENGTH", help="A stop stays within this; 50m if not given.", rich_help_panel=_CLEANING)
]
SplitOn = Annotated[
    str | None,
    Option(
        metavar="COLUMN", help="Split where it changes; occupied=1 keeps only those trips.", rich_help_panel=_CLEANING
    ),
]

TrackColumn = Annotated[str | None, Option("--track", help="The column that names tracks.", rich_help_panel=_FILE)]
FrameColumn = Annotated[str | None, Option("--frame", help="The column of frame numbers.", rich_help_panel=_FILE)]
PixelXColumn = Annotated[str | None, Option("--x", help="The column of x.", rich_help_panel=_FILE)]
PixelYColumn = Annotated[str | None, Option("--y", help="The column of y.", rich_help_panel=_FILE)]
FramesFirst = Annotated[
    bool | None,
    Option(
        "--frames-first/--tracks-first",
        help="The order of a NumPy array; told from its points if not given.",
        show_default=False,
        rich_help_panel=_FILE,
    ),
]
ModelFile = Annotated[Path | None, Option(help="A weights file; the shipped model if not given.", show_default=False)]
