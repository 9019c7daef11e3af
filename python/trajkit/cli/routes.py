"""The command that goes from raw logs to a table of routes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import trajkit as tk
from trajkit._common.files import Writer, check_outputs
from trajkit._common.units import counted, parse_duration, parse_length
from trajkit.cli import options as opt
from trajkit.cli.folder import Folder, require_folder
from trajkit.cli.output import Console, as_png, importing_matplotlib, records, title_of
from trajkit.cli.route_columns import ColumnFlags
from trajkit.cli.shared import Reader, options_text
from trajkit.io.sources import files_in
from trajkit.report.oddest import oddest_line
from trajkit.report.page.tiles import Tiles, tiles_for
from trajkit.report.route_table import (
    busiest,
    count_routes,
    count_taken,
    route_columns,
    text_table,
)


@dataclass(frozen=True)
class PlaceFlags:
    places: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your own places: a table of name, lon, lat; or a GIS file of points or polygons."),
    ] = None
    place_names: Annotated[
        Path | None, Option(metavar="FILE", help="Such a file, only to name the places that are found.")
    ] = None
    min_stay: Annotated[
        str | None, Option(metavar="DURATION", help="The shortest stay that ends a leg, such as 5min.")
    ] = None
    place_radius: Annotated[str | None, Option(metavar="LENGTH", help="The radius of a place, such as 200m.")] = None

    def files(self) -> dict[str, Path]:
        return {name: value for name, value in asdict(self).items() if isinstance(value, Path)}

    def options(self, encoding: str) -> dict[str, Any]:
        """For `find_routes`. They are checked here, before the time for reading is spent."""
        if self.min_stay is not None:
            parse_duration("--min-stay", self.min_stay)
        if self.place_radius is not None:
            parse_length("--place-radius", self.place_radius)
        return asdict(self) | {name: tk.read_places(path, encoding=encoding) for name, path in self.files().items()}


@dataclass(frozen=True)
class ModelFlags:
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Use the routes and places of this saved model, with their numbers.")
    ] = None
    update: Annotated[bool, Option("--update", help="With --model, also learn the routes that it lacks.")] = False
    save_model: Annotated[
        Path | None, Option(metavar="FILE", help="Save the model, as week.routes. It may replace that of --model.")
    ] = None

    def open(self, placing: PlaceFlags, inputs: list[Path]) -> "tk.Routes | None":
        if self.update and not self.model:
            raise ValueError("--update needs the --model that is to learn")
        if self.model and any(value is not None for value in asdict(placing).values()):
            raise ValueError("the options for places and stays are the model's; give them when it is first made")
        check_outputs([self.save_model] if self.save_model else [], inputs)
        return tk.Routes.open(self.model) if self.model else None


def routes(
    files: opt.Files,
    reader: Reader,
    placing: PlaceFlags,
    by_column: ColumnFlags,
    modelling: ModelFlags,
    output: Annotated[
        Path | None, opt.output("The folder for the tables, routes.png and report.html. Without it, it only prints.")
    ] = None,
    formats: opt.Layers = None,
    tiles: opt.Tiles = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Cut logs into legs between places, and tell which routes they take, how often and how fast.

    Example: trajkit routes fleet.csv -o out

    With your own places: trajkit routes fleet.csv --places stops.csv --name-by line --format gpkg -o out

    With last week's routes: trajkit routes today.csv --model week.routes -o out
    """
    from trajkit.io.write_found import LAYERS, TABLES

    console, columns = Console(as_json), by_column.columns()
    inputs, given = files_in(files), list(placing.files().values())
    require_folder(output, formats, tiles)
    folder = output and Folder.checked(
        output, TABLES, LAYERS, ["routes.png", "report.html"], formats, [*inputs, *given]
    )
    model, options = modelling.open(placing, [*inputs, *given]), placing.options(reader.encoding)
    # The file of places may lie among the logs.
    logs = [file for file in inputs if file in files or file.resolve() not in map(Path.resolve, given)]
    reading = reader.keeping(columns).read(files if logs == inputs else logs, console, attributes=True)
    if folder:
        folder.check_formats(reading.trajectories)
        base_map = tiles_for(reading.trajectories, tiles)

    call = tk.find_routes if model is None else model.update if modelling.update else model.assign
    with importing_matplotlib() if folder else nullcontext():
        everything = call(reading.trajectories, threads=threads, **({} if model else options))
        found = by_column.select(everything)
        names = by_column.names(found)
        console.say("\n".join(_outcome(everything, found, names, bool(placing.places))))
    outputs = []
    if folder:
        # A report is passed on, so it names no folder.
        chosen = (
            asdict(placing)
            | {name: path.name for name, path in placing.files().items()}
            | {"name_by": by_column.name_by}
        )
        settings = reader.describe(reading) | {"options": options_text(chosen) or "none"}
        title = ", ".join([title_of(files), *(by_column.where or [])])
        outputs = _write(folder, found, names, title, settings, base_map)
        console.say(f"wrote {', '.join(path.name for path in outputs)} to {output}")
        console.say(f"open {folder.others[0]} for a picture, or {folder.others[1]} to explore the map")
    if modelling.save_model:
        everything.save(modelling.save_model)
        outputs.append(modelling.save_model)
        console.say(f"saved the model as {modelling.save_model}")
    summary = found.summary.astype(object).where(found.summary.notna(), None)
    rows = records(dict(summary.items()) | ({} if names is None else {"name": names}))
    console.finish(
        routes=[row for row in rows if row["legs"]],
        legs=len(found.labels),
        on_no_route=(found.labels < 0).sum(),
        odd=(found.deviations["score"] >= 1).sum(),
        places=len(found.places),
        stays=len(found.stays),
        left_out=found.left_out,
        why_empty=found.why_empty,
        outputs=outputs,
    )


def _write(
    folder: Folder,
    found: "tk.Routes",
    names: Sequence[str] | None,
    title: str,
    settings: Mapping[str, str],
    tiles: Tiles | None,
) -> list[Path]:
    from trajkit.io.write_found import writers_of
    from trajkit.report.flow_map import new_slide
    from trajkit.report.page.content import of_routes
    from trajkit.report.page.render import page_writer
    from trajkit.report.traffic import draw_traffic

    page, figure = page_writer(of_routes(found, names), title, settings, tiles), new_slide()
    draw_traffic(figure.add_subplot(), found, names, title)
    picture, report = folder.others
    others: dict[Path, Writer] = {picture: as_png(figure, dpi=144), report: page}
    return folder.write(writers_of(found, names, folder.tables) | others)


def _outcome(
    everything: "tk.Routes", found: "tk.Routes", names: Sequence[str] | None, are_given: bool
) -> Iterator[str]:
    """`found` is the part of `everything` that --where has left."""
    still, one_fix, wild = (found.left_out[key] for key in ("still", "one_fix", "wild"))
    left_out = {
        counted(still, "log that never moves", "logs that never move"): still,
        counted(one_fix, "log of one fix", "logs of one fix"): one_fix,
        counted(wild, "wild position"): wild,
    }
    if any(left_out.values()):
        yield "left out " + ", ".join(text for text, count in left_out.items() if count)
    places = everything.places
    if are_given and (unused := int((places["departures"] + places["arrivals"] == 0).sum())):
        yield f"no leg begins or ends at {unused:,} of the {counted(len(places), 'given place')}"
    if found is not everything:
        yield f"--where keeps {len(found.labels):,} of the {counted(len(everything.labels), 'leg')}"
    if found.why_empty:
        yield found.why_empty
        return
    rest, numbers = int((found.labels < 0).sum()), busiest(found)
    yield f"found {counted(len(found.labels), 'leg')} and {count_routes(found)}" + (
        f"; {counted(rest, 'leg is', 'legs are')} on no route" if rest else ""
    )
    if count := len(numbers):
        yield from ("", *text_table(route_columns(found, names, numbers)), "")
        notes = [f"these are the {count} busiest"] if 1 < count < count_taken(found) else []
        notes += [] if "median_duration" not in found.summary else ["median and 90% are percentiles of the duration"]
        yield from ["; ".join(notes)] if notes else []
    yield oddest_line(found)
