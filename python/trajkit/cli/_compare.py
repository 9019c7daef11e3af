"""The commands that compare routes: classify and distances."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from typer import Argument, Option

import trajkit as tk
from trajkit._measure import step_for
from trajkit._resample import resolve_step
from trajkit.cli import _options as opt
from trajkit.cli._output import Voice, check_output, format_of, inputs_of, write_output
from trajkit.cli._scheduler import connected
from trajkit.cli._shared import Measuring, Reader, length_of, parse_step, resampled, step_text
from trajkit.io import _write

if TYPE_CHECKING:
    from distributed import Client


def classify(
    file: Annotated[Path, Argument(help="The trajectories to label: a file or a folder.")],
    known: Annotated[Path, Argument(help="The trajectories whose labels are known.")],
    reader: Reader,
    measuring: Measuring,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="A .csv file, or .parquet, .geojson or .gpkg with the routes; else standard output."
        ),
    ] = None,
    labels: Annotated[
        Path | None, Option(help="A table of id and label, if KNOWN has no labels; such as labels.csv of `cluster`.")
    ] = None,
    label: Annotated[str | None, Option(help='The column of labels, if it is not "label" or "class".')] = None,
    neighbours: Annotated[int, Option("--neighbours", "--neighbors", "-k", min=1, help="How many vote.")] = 1,
    max_distance: Annotated[
        str | None, Option(metavar="LENGTH", help="The label is unknown beyond this distance.")
    ] = None,
    min_margin: Annotated[
        str | None, Option(metavar="LENGTH", help="It is unknown unless the best other class is this much farther.")
    ] = None,
    unknown_label: Annotated[str, Option(help="The word for unknown.")] = "unknown",
    step: opt.StepText = "auto",
    metric: Annotated[str, Option(help=f"auto picks pbmed or cbmed. Also those, bmed, {opt.CLASSICAL}")] = "auto",
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Label each trajectory of FILE like its nearest in KNOWN, with the distance and the margin to the next class.

    Example: trajkit classify new.csv known.csv --labels out/labels.csv -o answers.csv
    """
    from trajkit.io._labels import read_labels
    from trajkit.io._request import Request
    from trajkit.io._write_routes import ENDINGS, check_format, writer_for

    voice = Voice(as_json, aside=True)
    parse_step(step, None), measuring.options(None)
    check_output(output, inputs_of([file, known, labels or known]), *ENDINGS)
    queries, examples = reader.read([file], voice).trajectories, reader.read([known], voice, "known").trajectories
    check_format(format_of(output), queries)
    classifier = tk.KNeighborsClassifier(
        neighbours,
        metric,
        parse_step(step, examples),
        max_distance=length_of("--max-distance", max_distance, examples),
        min_margin=length_of("--min-margin", min_margin, examples),
        unknown_label=unknown_label,
        metric_params=measuring.options(examples),
        threads=threads,
    )
    request = Request(encoding=reader.encoding, layer=None if labels else reader.layer)
    # A number counts the columns of the routes, not those of a file of labels.
    id_column = None if labels and (reader.id or "").isdecimal() else reader.id
    by_id = read_labels(labels or known, id_column, label, request)
    # The trips that a log was split into have its label, unless they have their own.
    whole = {name: name.rpartition("#")[0] for name in examples.ids if name not in by_id}
    by_id |= {name: by_id[log] for name, log in whole.items() if log in by_id and examples.source_ids is not None}
    labelled = examples[np.array([name in by_id for name in examples.ids])]
    if len(labelled) == 0:
        own = f'it has labels for ids such as "{next(iter(by_id))}"' if by_id else "all of its labels are blank"
        raise ValueError(f'{labels or known} has no label for any id of {known}, such as "{examples.ids[0]}"; {own}')
    classes = np.array([by_id[name] for name in labelled.ids], dtype=object)
    if len(labelled) < len(examples):
        left_out = len(examples) - len(labelled)
        voice.say(f"left out {left_out:,} known trajectories, which have no label (or NA, NaN, null or the cluster -1)")

    found = classifier.fit(labelled, classes).classify(queries)
    voice.say(
        f"{len(classifier.classes_):,} classes; {classifier.metric_}, {step_text(classifier.step_, labelled)}"
        + (" (chosen from the known ones; --metric sets another)" if metric.lower() == "auto" else "")
    )
    if classifier.n_too_short_:
        voice.say(f"left out {classifier.n_too_short_:,} known trajectories, which are shorter than the step")
    columns = {"id": queries.ids, "label": found.labels, "distance": found.distances, "margin": found.margins}
    columns |= {"nearest_id": labelled.ids[found.neighbours], "nearest_label": classes[found.neighbours]}
    columns |= {"rival_label": np.append(classes, "")[found.rivals]}
    table = columns | ({} if queries.source_ids is None else {"source_id": queries.source_ids})
    if format_of(output) != ".csv":
        results = {name: values for name, values in columns.items() if name != "id"}
        write_output(output, writer_for(format_of(output), queries, results, "trip"))
    elif output or not as_json:
        write_output(output, lambda to: _write.write_columns(to, table))
    unknown = np.count_nonzero(found.labels != classes[found.neighbours])
    voice.say(f"wrote {len(queries):,} labels, {unknown:,} of them unknown, to {output or 'standard output'}")
    rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    result = {"outputs": [output]} if output else {"labels": rows}
    voice.finish(
        metric=classifier.metric_, step=classifier.step_, classes=classifier.classes_, unknown=unknown, **result
    )


def distances(
    file: opt.File,
    reader: Reader,
    measuring: Measuring,
    references: Annotated[
        Path | None, Argument(help="A second file or folder, for the columns. It sets the step.", show_default=False)
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .csv file, or a .npy file of any size, which is resumed if cut off; else standard output.",
        ),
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
    voice = Voice(as_json, aside=True)
    step_for(metric, parse_step(step, None)), measuring.options(None)
    check_output(output, inputs_of([file, references or file]), ".csv", ".npy")
    # A pipe or a gzipped file cannot be written out of order.
    in_tiles = output is not None and output.suffix.lower() == ".npy" and (output.is_file() or not output.exists())
    if (float32 or scheduler is not None) and not in_tiles:
        raise ValueError(f"--{'float32' if float32 else 'scheduler'} needs an output whose name ends in .npy")
    how: dict[str, Any] = {"threads": threads, "out": output if in_tiles else None, "dtype": "f4" if float32 else "f8"}
    if scheduler is not None:
        with connected(scheduler, voice, "; the same command resumes") as client:
            assert client
            paths = [file, references] if references else [file]
            _distances_on(client, [reader.partitions(path) for path in paths], metric, step, measuring, how, voice)
        voice.finish(metric=metric, outputs=[output])
        return

    queries = reader.read([file], voice).trajectories
    routes = reader.read([references], voice, "references").trajectories if references else queries
    routes, options = (
        resampled(routes, step_for(metric, parse_step(step, routes)), threads, voice),
        measuring.options(routes),
    )
    if references or in_tiles:
        rows = iter(tk.cdist(queries if references else routes, routes, metric, routes.step, **how, **options))
    else:
        rows = _write.square_rows(tk.pdist(routes, metric, None, threads=threads, **options), len(routes))
    if format_of(output) == ".npy" and not in_tiles:
        write_output(output, lambda to: _write.write_matrix_npy(to, rows, (len(queries), len(routes))))
    elif not in_tiles and (output or not as_json):
        write_output(output, lambda to: _write.write_matrix_csv(to, rows, queries.ids, routes.ids))
    voice.say(f"wrote {len(queries):,} by {len(routes):,} {metric} distances to {output or 'standard output'}")
    result = {"outputs": [output]} if output else {"distances": list(rows)}
    voice.finish(metric=metric, rows=queries.ids, columns=routes.ids, **result)


def _distances_on(
    client: "Client",
    sets: list["tk.Partitions"],
    metric: str,
    step: str,
    measuring: Measuring,
    how: dict[str, Any],
    voice: Voice,
) -> None:
    from trajkit._distributed._survey import survey

    found: list[Any] = [survey(client, partitions) for partitions in sets]
    sample = found[-1].sample
    size = resolve_step(sample, step_for(metric, parse_step(step, sample)), None)
    voice.say(step_text(size, sample), step=size)
    rows, columns = tk.cdist(found[0], found[-1], metric, size, client=client, **how, **measuring.options(sample)).shape
    voice.say(f"wrote {rows:,} by {columns:,} {metric} distances to {how['out']}")
    if voice.as_json:
        ids = [tk.Index(side, step=size, client=client).ids for side in found]
        voice.facts.update(rows=ids[0], columns=ids[-1])
