"""The arguments and options that the commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from trajkit import _core

_READING = "Reading the file (a column is a name, or a number from 1)"
_FORMATS = "CSV, xlsx, Parquet, JSON, GPX, KML, GeoJSON, GeoPackage, Shapefile, TCX, FIT, NMEA, IGC, GeoLife, MOT, zip"
CLASSICAL = f"or {', '.join(_core.CLASSICAL_METRICS)}."

File = Annotated[Path, Argument(help=f"A file or a folder: {_FORMATS}.")]
Files = Annotated[list[Path], Argument(help=f"Files or folders: {_FORMATS}.")]
StepText = Annotated[
    str, Option("--step", metavar="STEP", help='A length such as 50m or 2km, "auto", or "none" for no resampling.')
]
Json = Annotated[bool, Option("--json", help="Print the outcome as one JSON object, and no messages.")]
Threads = Annotated[int | None, Option(min=1, help="All cores if not given.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler. Its workers read the files of a folder, and do the work."),
]
Layers = Annotated[
    list[str] | None, Option("--format", help="Also write layers for a GIS: gpkg, geojson or parquet. May be repeated.")
]
Tiles = Annotated[
    str | None,
    Option(help='The base map that the report offers: a provider such as "Esri WorldImagery", or an address.'),
]

ModelFile = Annotated[Path | None, Option(help="A weights file; the shipped model if not given.")]
Encoding = Annotated[str, Option(help="The text encoding, such as cp1252.", rich_help_panel=_READING)]


def output(text: str) -> Any:
    return Option("--output", "-o", help=text)


def reading(text: str, *flags: str) -> Any:
    return Option(*flags, help=text, rich_help_panel=_READING)


def cleaning(text: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(*flags, help=text, metavar=metavar, rich_help_panel="Cleaning and splitting")
