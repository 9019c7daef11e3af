"""The command that writes a matrix of distances."""

import functools
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import trajkit as tk
from trajkit.cli import options as opt
from trajkit.cli.output import Console, check_output, format_of, write_output
from trajkit.cli.scheduler import connected
from trajkit.cli.shared import MeasureFlags, Reader, parse_step, resampled, step_text
from trajkit.io.provenance import Provenance, with_sidecar
from trajkit.io.sources import files_in
from trajkit.io.write import square_rows, write_matrix_csv, write_matrix_npy
from trajkit.routes.geometry.packed import origin_of
from trajkit.routes.measures.measure import step_for
from trajkit.routes.preprocess.resample import resolve_step


def distances(
    file: opt.File,
    reader: Reader,
    measure: MeasureFlags,
    references: Annotated[
        Path | None, Argument(help="A second file or folder, for the columns. It sets the step.")
    ] = None,
    output: Annotated[
        Path | None,
        opt.output("A .csv file, or a .npy file of any size, which is resumed if cut off; else standard output."),
    ] = None,
    step: opt.StepText = "auto",
    metric: Annotated[
        str, Option(help=f"pbmed for whole routes; bmed or cbmed for a part against a whole; {opt.CLASSICAL}")
    ] = "pbmed",
    float32: Annotated[bool, Option("--float32", help="Halve the size of a .npy file.")] = False,
    scheduler: opt.Scheduler = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Write the matrix of distances, with a row for each trajectory of FILE.

    Example: trajkit distances trips.csv --metric bmed --step 50m -o distances.csv
    """
    console = Console(as_json, to_stderr=True)
    step_for(metric, parse_step(step, None))
    measure.options(None)
    check_output(output, files_in([file, references or file]), ".csv", ".npy")
    # A pipe or a gzipped file cannot be written out of order.
    in_tiles = output is not None and output.suffix.lower() == ".npy" and (output.is_file() or not output.exists())
    if (float32 or scheduler is not None) and not in_tiles:
        raise ValueError(f"--{'float32' if float32 else 'scheduler'} needs an output whose name ends in .npy")
    how: dict[str, Any] = {"threads": threads, "out": output if in_tiles else None, "dtype": "f4" if float32 else "f8"}
    if scheduler is not None:
        with connected(scheduler, console, "; the same command resumes") as client:
            from trajkit.distributed.summary import summarise

            sets = [reader.partitions(path) for path in (file, references) if path]
            found: list[Any] = [summarise(client, partitions) for partitions in sets]
            sample = found[-1].sample
            size = resolve_step(sample, step_for(metric, parse_step(step, sample)), None)
            console.say(step_text(size, sample), step=size)
            shape = tk.cdist(found[0], found[-1], metric, size, client=client, **how, **measure.options(sample)).shape
            console.say(f"wrote {shape[0]:,} by {shape[1]:,} {metric} distances to {output}")
            if as_json:
                ids = [tk.Index(side, step=size, client=client).ids for side in found]
                console.facts.update(rows=ids[0], columns=ids[-1])
        console.finish(metric=metric, outputs=[output])
        return

    queries = reader.read([file], console).trajectories
    routes = reader.read([references], console, "references").trajectories if references else queries
    routes = resampled(routes, step_for(metric, parse_step(step, routes)), threads, console)
    options = measure.options(routes)
    if references or in_tiles:
        rows = iter(tk.cdist(queries if references else routes, routes, metric, routes.step, **how, **options))
    else:
        rows = square_rows(tk.pdist(routes, metric, None, threads=threads, **options), len(routes))
    if format_of(output) == ".npy" and not in_tiles:
        write_output(output, lambda to: write_matrix_npy(to, rows, (len(queries), len(routes))))
    elif not in_tiles and (output or not as_json):
        # Its header is ids, so only a record tells a later read of the folder that it holds no fixes.
        write = functools.partial(write_matrix_csv, rows=rows, row_ids=queries.ids, column_ids=routes.ids)
        write_output(output, with_sidecar(write, Provenance(), origin_of(queries).files | origin_of(routes).files))
    console.say(f"wrote {len(queries):,} by {len(routes):,} {metric} distances to {output or 'standard output'}")
    result = {"outputs": [output]} if output else {"distances": rows}
    console.finish(metric=metric, rows=queries.ids, columns=routes.ids, **result)
