"""The commands index and search."""

import functools
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from typer import Argument, Option

import trajkit as tk
from trajkit._common.files import Writer, check_outputs, write_files
from trajkit.cli import options as opt
from trajkit.cli.output import Console, as_png, clearing, records, write_output
from trajkit.cli.scheduler import connected
from trajkit.cli.shared import Reader, length_of, parse_step, resampled, step_text
from trajkit.io.endings import ending_of
from trajkit.io.sources import check_index_name, files_in, holds_routes
from trajkit.io.write import write_columns
from trajkit.routes.measures.measure import MetricSpec, Options, as_measure

if TYPE_CHECKING:
    from distributed import Client

    from trajkit.routes.index.results import Neighbours

_METRICS = "pbmed for whole routes; bmed or cbmed for a part against a whole."
_DEFAULT_K = 10


def index(
    files: opt.Files,
    output: Annotated[Path, opt.output("The index file, such as trips.tki.")],
    reader: Reader,
    step: opt.StepText = "auto",
    metric: Annotated[str, Option(help=f"What `search` takes unless told otherwise: {_METRICS}")] = "pbmed",
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Resample trajectories and save them in an index, which `search` opens at once.

    Example: trajkit index trips.parquet --step 100m -o trips.tki
    """
    console = Console(as_json)
    as_measure(metric, parse_step(step, None), {}).check_for_index()
    check_outputs([output], files_in(files))
    check_index_name(output)
    trips = reader.read(files, console).trajectories
    routes = resampled(trips, parse_step(step, trips), threads, console)
    built = tk.Index(routes, metric, None, threads=threads)
    built.save(output)
    if built.n_too_short:
        console.say(f"{built.n_too_short:,} are shorter than the step; they are neighbours under pbmed only")
    console.say(f"wrote an index of {len(built):,} trajectories to {output}")
    console.finish(too_short=built.n_too_short, outputs=[output])


def search(
    index: Annotated[Path, Argument(help="A file from `trajkit index`; or a file or folder of routes, to index now.")],
    reader: Reader,
    queries: Annotated[
        Path | None, Argument(help="The routes to look for. Without, each indexed one gets its neighbours.")
    ] = None,
    output: Annotated[
        Path | None, opt.output("A folder for matches.csv and matches.png, or a .csv file; else standard output.")
    ] = None,
    k: Annotated[
        int | None,
        Option("--neighbours", "--neighbors", "-k", min=1, help="The nearest so many; 10 unless --radius is given."),
    ] = None,
    radius: Annotated[str | None, Option(metavar="LENGTH", help="All within this distance.")] = None,
    tolerance: Annotated[
        str | None,
        Option(metavar="LENGTH", help="The queries are segments: list each pass along them that is this close."),
    ] = None,
    like: Annotated[
        list[str] | None, Option(metavar="ID", help="Query with this indexed trajectory. May be repeated.")
    ] = None,
    metric: Annotated[
        str | None, Option(help=f"{_METRICS} The index's own, or cbmed with --tolerance, if not given.")
    ] = None,
    either_direction: Annotated[
        bool, Option("--either-direction", help="A route and its reverse count as alike.")
    ] = False,
    step: opt.StepText = "auto",
    scheduler: opt.Scheduler = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Find the routes that are most like each query, or every pass along a segment.

    Example: trajkit search trips.tki mine.gpx -k 5 -o out

    Who drove here, and when: trajkit search trips.tki bridge.geojson --tolerance 30m -o out
    """
    from trajkit.routes.index.engine import SearchLimits
    from trajkit.routes.index.index import neighbours

    console = Console(as_json, to_stderr=True)
    if queries and like:
        raise ValueError("give either a file of queries or --like")
    if tolerance is not None and (k or radius is not None or not (queries or like)):
        raise ValueError("--tolerance needs a file of segments, and goes with neither -k nor --radius")
    as_measure(metric or "pbmed", parse_step(step, None), {}).check_for_index()
    length_of("--radius", radius, None)
    length_of("--tolerance", tolerance, None)
    table, picture = _outputs(output)
    check_outputs(filter(None, [table, picture]), files_in([index, queries or index]))
    options = Options(either_direction=True) if either_direction else Options()

    with nullcontext() if scheduler is None else connected(scheduler, console) as client:
        asked = reader.read([queries], console, "queries").trajectories if queries else None
        opened = _open(index, reader, step, threads, client, console)
        empty, own = opened.take([]), _positions_of(opened, like or [])
        asked = opened.take(own) if like else asked
        found: Neighbours | tk.Passes
        if asked is not None and tolerance is not None:
            gap, both = length_of("--tolerance", tolerance, empty) or 0, either_direction or None
            found = opened.find(asked, gap, metric=metric or "cbmed", threads=threads, either_direction=both)
            columns, what = _pass_columns(found, asked), f"passes within {tolerance}"
        else:
            within = length_of("--radius", radius, empty)
            count = k or (_DEFAULT_K if within is None else None)
            spec = MetricSpec(metric or opened.metric, options, threads)
            found = neighbours(opened, asked, own, SearchLimits.of(count, within), spec)
            columns = {"query": (opened.ids if asked is None else asked.ids)[found.queries], "rank": found.ranks + 1}
            columns |= {"id": opened.ids[found.indices], "distance": found.distances}
            what = f"matches under {metric or opened.metric}"
        if opened.source_ids is not None:
            columns["source_id"] = opened.source_ids[found.indices]
        writers = {picture: _picture(opened, asked, found, f"{index.name}: {what}")} if picture else {}
        if opened.n_too_short and tolerance is None and (metric or opened.metric).lower() != "pbmed":
            console.say(f"left out {opened.n_too_short:,} indexed trajectories, which are shorter than the step")

    write = functools.partial(write_columns, columns=columns)
    if table:
        with clearing([table.with_suffix(".png")] if table.name == "matches.csv" and not picture else [], []):
            write_files({table: write} | writers)
    elif not as_json:
        write_output(None, write)
    outputs = [path for path in (table, picture) if path]
    console.say(f"{what}: {len(found.indices):,}, written to {' and '.join(map(str, outputs)) or 'standard output'}")
    result = {"outputs": outputs} if outputs else {"matches": records(columns)}
    console.finish(count=len(found.indices), **result)


def _outputs(output: Path | None) -> tuple[Path | None, Path | None]:
    """The table and the picture."""
    if output is None or (ending_of(output) == ".csv" and not output.is_dir()):
        return output, None
    if not output.is_dir() and (holds_routes(output) or ending_of(output) == ".png"):
        raise ValueError(f"{output}: this command writes a .csv file, or a folder with that and a picture")
    return output / "matches.csv", output / "matches.png"


def _open(
    path: Path, reader: Reader, step: str, threads: int | None, client: "Client | None", console: Console
) -> "tk.Index":
    if holds_routes(path) and client is None:
        trips = reader.read([path], console).trajectories
        return tk.Index(resampled(trips, parse_step(step, trips), threads, console), step=None, threads=threads)
    if holds_routes(path):
        found = tk.Index(reader.partitions(path), step=parse_step(step, None), threads=threads, client=client)
    elif client is None:
        found = tk.Index.open(path)
    else:
        raise ValueError(f"--scheduler searches a folder of routes, such as Parquet files, and {path} is not one")
    empty = found.take([])
    if parse_step(step, empty) not in ("auto", found.step):
        raise ValueError(f"--step is {step}, but {path} has {step_text(found.step, empty)}, and keeps it")
    console.say(f"searching {len(found):,} trajectories at {step_text(found.step, empty)}", step=found.step)
    return found


def _positions_of(opened: "tk.Index", names: list[str]) -> Any:
    if not names:
        return np.empty(0, dtype=np.int64)
    wanted = set(names)
    places = {text: i for i, text in enumerate(map(str, opened.ids)) if text in wanted}
    if missing := [name for name in names if name not in places]:
        example = f'; it has ids such as "{opened.ids[0]}"' if len(opened) else ""
        raise ValueError(f'the index has no id "{missing[0]}"{example}')
    return np.array([places[name] for name in names])


def _pass_columns(passes: "tk.Passes", segments: "tk.Trajectories") -> dict[str, Any]:
    from trajkit.routes.index.results import pass_columns

    columns = pass_columns(passes) | {"segment": segments.ids[passes.segments]}
    del columns["index"]
    for name in {"start_time", "end_time"} & set(columns):
        if columns[name].dtype.kind == "m":
            columns[name] = columns[name] / np.timedelta64(1, "s")
    return columns


def _picture(
    opened: "tk.Index", asked: "tk.Trajectories | None", found: "Neighbours | tk.Passes", subject: str
) -> Writer:
    from matplotlib.figure import Figure

    from trajkit.report.matches import MAX_PANELS, draw_matches

    count = len(opened if asked is None else asked)
    figure, shown = Figure(layout="constrained"), opened.take(slice(MAX_PANELS)) if asked is None else asked
    draw_matches(figure, opened, shown, count, found, subject)
    return as_png(figure)
