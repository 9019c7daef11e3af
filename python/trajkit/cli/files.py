"""The commands that read routes and write them again: info, convert and resample."""

from pathlib import Path
from typing import Annotated

from trajkit.cli import options as opt
from trajkit.cli.output import Console, check_output, write_output
from trajkit.cli.shared import Reader, parse_step, resampled
from trajkit.io.sources import files_in

RoutesOutput = Annotated[
    Path | None, opt.output("A .csv, .csv.gz, .parquet, .geojson or .gpkg file; standard output if not given.")
]


def info(files: opt.Files, reader: Reader, as_json: opt.Json = False) -> None:
    """Tell what is read: columns, what is left out, lengths, sampling and the suggested step.

    Example: trajkit info voyages.csv.gz

    With no header: trajkit info cabs/ --x 2 --y 1 --time 4 --crs lonlat
    """
    found, console = reader.info(files), Console(as_json)
    if as_json:
        console.finish(**found.to_dict())
    else:
        console.say(str(found))


def convert(files: opt.Files, reader: Reader, output: RoutesOutput = None, as_json: opt.Json = False) -> None:
    """Write the trajectories in another format, in order, cleaned and split.

    Example: trajkit convert rides/ -o rides.gpkg
    """
    _rewrite(files, reader, output, None, None, as_json)


def resample(
    files: opt.Files,
    reader: Reader,
    output: RoutesOutput = None,
    step: opt.StepText = "auto",
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Write the trajectories with their points exactly one step apart.

    Example: trajkit resample trips.csv --step 50m -o even.csv
    """
    parse_step(step, None)
    _rewrite(files, reader, output, step, threads, as_json)


def _rewrite(
    files: list[Path], reader: Reader, output: Path | None, step: str | None, threads: int | None, as_json: bool
) -> None:
    from trajkit.io.write_routes import ENDINGS, writer_for

    console = Console(as_json, to_stderr=True)
    check_output(output, files_in(files), *ENDINGS, as_json=as_json)
    trips = reader.read(files, console).trajectories
    if step is not None:
        trips = resampled(trips, parse_step(step, trips), threads, console)
    write_output(output, writer_for(output, trips, trips.attributes or None))
    console.say(f"wrote {len(trips.points):,} points to {output or 'standard output'}")
    console.finish(points=len(trips.points), outputs=[output])
