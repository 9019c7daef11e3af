"""The command that tells where the traffic goes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

import trajkit as tk
from trajkit.cli import options as opt
from trajkit.cli.folder import Folder
from trajkit.cli.output import Console, as_png, records, title_of
from trajkit.cli.shared import Reader, length_of
from trajkit.io.sources import files_in
from trajkit.report.corridor_table import corridor_columns, coverage_text, tolerance_text
from trajkit.report.route_table import MAX_BUSIEST, text_table


def corridors(
    files: opt.Files,
    reader: Reader,
    output: Annotated[
        Path | None, opt.output("The folder for the tables and pictures. Without it, it only prints.")
    ] = None,
    tolerance: Annotated[
        str, Option(metavar="LENGTH", help='How far a pass may be from its corridor, such as 50m; or "auto".')
    ] = "auto",
    count: Annotated[
        int | None,
        Option("--count", "-n", min=1, help="The most corridors to find. Chosen from the data if not given."),
    ] = None,
    formats: opt.Layers = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Find the stretches that many trips share, how busy they are, and where they are slow.

    Example: trajkit corridors taxis.csv -o out
    """
    from trajkit.io.write_found import CORRIDOR_TABLES as TABLES

    console, given = Console(as_json), None if tolerance.strip().lower() == "auto" else tolerance
    if output is None and formats:
        raise ValueError("--format is for the files; name a folder for them with -o")
    length_of("--tolerance", given, None)
    pictures = ["corridors.png", "speeds.png"]
    folder = output and Folder.checked(output, TABLES, TABLES, pictures, formats, files_in(files))
    trips = reader.read(files, console).trajectories
    if folder:
        folder.check_formats(trips)

    size = length_of("--tolerance", given, trips)
    found = tk.find_corridors(trips, "auto" if size is None else size, count, threads)
    console.say("\n".join(_outcome(found, given is None)))
    outputs = _write(folder, found, title_of(files)) if folder else []
    if folder:
        console.say(f"wrote {', '.join(path.name for path in outputs)} to {output}")
        console.say(f"open {folder.others[0]} for a picture")
    console.finish(
        corridors=records(dict(found.summary.astype(object).items())),
        tolerance=found.tolerance,
        coverage=found.coverage,
        why_empty=found.why_empty,
        outputs=outputs,
    )


def _write(folder: Folder, found: "tk.Corridors", title: str) -> list[Path]:
    from trajkit.io.write_found import corridor_writers
    from trajkit.report.corridors import draw_corridors, draw_speeds
    from trajkit.report.flow_map import new_slide

    writers = corridor_writers(found, folder.tables)
    has_speeds = found.speeds["median_speed"].notna().any()
    for path, draw in zip(folder.others, [draw_corridors, draw_speeds][: 2 if has_speeds else 1], strict=False):
        figure = new_slide()
        draw(figure.add_subplot(), found, title)
        writers[path] = as_png(figure, dpi=144)
    return folder.write(writers)


def _outcome(found: "tk.Corridors", is_chosen: bool) -> Iterator[str]:
    if found.tolerance and is_chosen:
        yield f"tolerance {tolerance_text(found)} (chosen from the data; --tolerance sets another)"
    if found.why_empty:
        yield found.why_empty
        return
    yield from (coverage_text(found), "", *text_table(corridor_columns(found)), "")
    if found.n_corridors > MAX_BUSIEST:
        share = found.summary["share"][:MAX_BUSIEST].sum()
        yield f"these {MAX_BUSIEST} carry the most, and cover {share:.0%}"
    if "median_duration" in found.summary:
        yield "median and 90% are percentiles of the travel time"
