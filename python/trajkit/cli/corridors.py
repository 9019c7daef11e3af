"""The command that tells where the traffic goes."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

import trajkit as tk
from trajkit.cli import options as opt
from trajkit.cli.folder import Folder, require_folder
from trajkit.cli.output import Console, as_png, importing_matplotlib, records, title_of
from trajkit.cli.shared import Reader, length_of
from trajkit.io.sources import files_in
from trajkit.report.corridor_table import corridor_columns, coverage_text, tolerance_text
from trajkit.report.page.tiles import Tiles, tiles_for
from trajkit.report.route_table import MAX_BUSIEST, text_table


def corridors(
    files: opt.Files,
    reader: Reader,
    output: Annotated[
        Path | None, opt.output("The folder for the tables, pictures and report.html. Without it, it only prints.")
    ] = None,
    tolerance: Annotated[
        str, Option(metavar="LENGTH", help='How far a pass may be from its corridor, such as 50m; or "auto".')
    ] = "auto",
    count: Annotated[
        int | None,
        Option("--count", "-n", min=1, help="The most corridors to find. Chosen from the data if not given."),
    ] = None,
    formats: opt.Layers = None,
    tiles: opt.Tiles = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Find the stretches that many trips share, how busy they are, and where they are slow.

    Example: trajkit corridors taxis.csv -o out
    """
    from trajkit.io.write_found import CORRIDOR_TABLES as TABLES

    console, given = Console(as_json), None if tolerance.strip().lower() == "auto" else tolerance
    require_folder(output, formats, tiles)
    length_of("--tolerance", given, None)
    others = ["corridors.png", "speeds.png", "report.html"]
    folder = output and Folder.checked(output, TABLES, TABLES, others, formats, files_in(files))
    reading = reader.read(files, console)
    trips = reading.trajectories
    if folder:
        folder.check_formats(trips)
        base_map = tiles_for(trips, tiles)

    size = length_of("--tolerance", given, trips)
    with importing_matplotlib() if folder else nullcontext():
        found = tk.find_corridors(trips, "auto" if size is None else size, count, threads)
    console.say("\n".join(_outcome(found, given is None)))
    outputs = _write(folder, found, title_of(files), reader.describe(reading), base_map) if folder else []
    if folder:
        console.say(f"wrote {', '.join(path.name for path in outputs)} to {output}")
        console.say(f"open {folder.others[0]} for a picture, or {folder.others[-1]} to explore the map")
    console.finish(
        corridors=records(dict(found.summary.astype(object).items())),
        tolerance=found.tolerance,
        coverage=found.coverage,
        why_empty=found.why_empty,
        outputs=outputs,
    )


def _write(
    folder: Folder, found: "tk.Corridors", title: str, settings: Mapping[str, str], tiles: Tiles | None
) -> list[Path]:
    from trajkit.io.write_found import corridor_writers
    from trajkit.report.corridors import draw_corridors, draw_speeds
    from trajkit.report.flow_map import new_slide
    from trajkit.report.page.content import of_corridors
    from trajkit.report.page.render import page_writer

    writers = corridor_writers(found, folder.tables)
    has_speeds = found.speeds["median_speed"].notna().any()
    for path, draw in zip(folder.others, [draw_corridors, draw_speeds][: 2 if has_speeds else 1], strict=False):
        figure = new_slide()
        draw(figure.add_subplot(), found, title)
        writers[path] = as_png(figure, dpi=144)
    return folder.write(writers | {folder.others[-1]: page_writer(of_corridors(found), title, settings, tiles)})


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
