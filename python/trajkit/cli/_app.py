"""The commands. Results go to files or standard output."""

import io
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

import trajkit as tk
from trajkit._arguments import Step
from trajkit._files import write_files
from trajkit.cli import _motion
from trajkit.cli import _options as opt
from trajkit.cli._output import check_output, check_outputs, format_of, write_output
from trajkit.io import _write
from trajkit.io._columns import Wanted

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.add_typer(_motion.app, name="motion")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"trajkit {tk.__version__}")
        raise typer.Exit


@app.callback()
def _trajkit(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Which trajectories belong together. Try: trajkit cluster trips.csv -o out"""


@dataclass(frozen=True)
class _Reader:
    wanted: Wanted
    crs: str | None
    day_first: bool | None
    encoding: str
    quiet_stdout: bool  # the result itself may go there

    def say(self, message: str) -> None:
        typer.echo(message, err=self.quiet_stdout)

    def read(self, path: Path) -> tk.Trajectories:
        from trajkit.io._read import read_table

        reading = read_table(path, self.wanted, self.crs, self.day_first, self.encoding)
        trips = reading.trajectories
        columns = ", ".join(f"{role}: {name}" for role, name in reading.columns.items())
        self.say(f"read {len(trips):,} trajectories with {len(trips.points):,} fixes ({columns})")
        for note in reading.notes:
            self.say(note)
        return trips

    def resample(self, trips: tk.Trajectories, step: Step, threads: int | None) -> tk.Trajectories:
        resampled = tk.resample(trips, step, threads=threads)
        self.say(_step_text(resampled) + (" (chosen from the data; --step sets another)" if step == "auto" else ""))
        return resampled


def _step_text(trips: tk.Trajectories) -> str:
    return "step none" if trips.step is None else f"step {trips.step:.12g}{' m' if trips.lonlat else ''}"


def _parse_step(text: str) -> Step:
    if text.lower() in ("auto", "none"):
        return "auto" if text.lower() == "auto" else None
    try:
        return float(text)
    except ValueError:
        raise ValueError(f'--step is "{text}"; it must be a number with no unit, "auto" or "none"') from None


@app.command()
def cluster(
    file: opt.File,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for labels.csv and clusters.png.")],
    clusters: Annotated[
        int | None, typer.Option("--clusters", "-k", min=1, help="How many; found if not given.", show_default=False)
    ] = None,
    step: opt.StepText = "auto",
    metric: Annotated[str, typer.Option(help="pbmed, bmed, cbmed, or auto: pbmed with laps left aside.")] = "auto",
    either_direction: opt.EitherDirection = False,
    threads: opt.Threads = None,
    id: opt.IdColumn = None,
    x: opt.XColumn = None,
    y: opt.YColumn = None,
    time: opt.TimeColumn = None,
    crs: opt.Crs = None,
    day_first: opt.DayFirst = None,
    encoding: opt.Encoding = "utf-8",
) -> None:
    """Group the routes that are alike, and draw them.

    Example: trajkit cluster voyages.csv.gz -o out
    """
    from trajkit.report._clusters import draw_clusters

    labels, picture, size = output / "labels.csv", output / "clusters.png", _parse_step(step)
    check_outputs([labels, picture], [file])
    reader = _Reader(Wanted(id, x, y, time), crs, day_first, encoding, quiet_stdout=False)
    trips = reader.read(file)
    routes = reader.resample(trips, size, threads)
    found = tk.cluster(routes, clusters, metric=metric, step=None, either_direction=either_direction, threads=threads)
    unlabelled, short = (found.labels < 0).sum(), (routes.counts < 2).sum()
    reader.say(
        f"found {found.n_clusters:,} clusters; {unlabelled:,} trajectories are in none (label -1)"
        + (f", {short:,} of them for being shorter than the step" if short else "")
    )
    image = io.BytesIO()
    title = f"{file.name}: {len(trips):,} trajectories, {found.n_clusters:,} clusters, {_step_text(routes)}"
    draw_clusters(trips, found, title).savefig(image, format="png", dpi=110)
    write_files(
        {
            labels: lambda to: _write.write_labels(to, trips.ids, found.labels),
            picture: lambda to: to.write(image.getvalue()),
        }
    )
    reader.say(f"wrote {labels} and {picture}")


@app.command()
def distances(
    file: opt.File,
    references: Annotated[
        Path | None, typer.Argument(help="A second file, for the columns. It sets the step.", show_default=False)
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .npy file; standard output if not given.")
    ] = None,
    step: opt.StepText = "auto",
    metric: opt.Metric = "pbmed",
    either_direction: opt.EitherDirection = False,
    threads: opt.Threads = None,
    id: opt.IdColumn = None,
    x: opt.XColumn = None,
    y: opt.YColumn = None,
    time: opt.TimeColumn = None,
    crs: opt.Crs = None,
    day_first: opt.DayFirst = None,
    encoding: opt.Encoding = "utf-8",
) -> None:
    """Write the matrix of distances, with a row for each trajectory of FILE.

    Example: trajkit distances trips.csv --metric bmed --step 50 -o distances.csv
    """
    size = _parse_step(step)
    check_output(output, [file, references or file], ".csv", ".npy")
    reader = _Reader(Wanted(id, x, y, time), crs, day_first, encoding, quiet_stdout=True)
    queries = reader.read(file)
    routes = reader.resample(reader.read(references) if references else queries, size, threads)
    if references:
        rows = iter(
            tk.cdist(queries, routes, metric, either_direction=either_direction, step=routes.step, threads=threads)
        )
    else:
        condensed = tk.pdist(routes, metric, None, either_direction=either_direction, threads=threads)
        rows = _write.square_rows(condensed, len(routes))
    if format_of(output) == ".npy":
        write_output(output, lambda to: _write.write_matrix_npy(to, rows, (len(queries), len(routes))))
    else:
        write_output(output, lambda to: _write.write_matrix_csv(to, rows, queries.ids, routes.ids))
    reader.say(f"wrote {len(queries):,} by {len(routes):,} {metric} distances to {output or 'standard output'}")


@app.command()
def resample(
    file: opt.File,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .csv.gz file; standard output if not given.")
    ] = None,
    step: opt.StepText = "auto",
    threads: opt.Threads = None,
    id: opt.IdColumn = None,
    x: opt.XColumn = None,
    y: opt.YColumn = None,
    time: opt.TimeColumn = None,
    crs: opt.Crs = None,
    day_first: opt.DayFirst = None,
    encoding: opt.Encoding = "utf-8",
) -> None:
    """Write the trajectories with their points exactly one step apart.

    Example: trajkit resample trips.csv --step 50 -o even.csv
    """
    size = _parse_step(step)
    check_output(output, [file], ".csv")
    reader = _Reader(Wanted(id, x, y, time), crs, day_first, encoding, quiet_stdout=True)
    routes = reader.resample(reader.read(file), size, threads)
    write_output(output, lambda to: _write.write_trajectories(to, routes))
    reader.say(f"wrote {len(routes.points):,} points to {output or 'standard output'}")


def run() -> None:
    """A fault of the input or the machine is one line, and exit status 1."""
    try:
        app()
    except (ValueError, OSError, MemoryError, ModuleNotFoundError) as error:
        sys.exit(f"trajkit: {str(error) or 'out of memory'}")
