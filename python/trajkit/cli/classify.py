"""The command that labels routes like their nearest known ones."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from typer import Argument, Option

import trajkit as tk
from trajkit.cli import options as opt
from trajkit.cli.output import Console, check_output, format_of, records, write_output
from trajkit.cli.shared import MeasureFlags, Reader, length_of, named_results, parse_step, step_text, table_of
from trajkit.io.sources import files_in


def classify(
    file: Annotated[Path, Argument(help="The trajectories to label: a file or a folder.")],
    known: Annotated[Path, Argument(help="The trajectories whose labels are known.")],
    reader: Reader,
    measure: MeasureFlags,
    output: Annotated[
        Path | None, opt.output("A .csv file, or .parquet, .geojson or .gpkg with the routes; else standard output.")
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
    from trajkit.io.write_routes import ENDINGS, check_format, writer_for

    console = Console(as_json, to_stderr=True)
    parse_step(step, None)
    measure.options(None)
    check_output(output, files_in([file, known, labels or known]), *ENDINGS)
    queries, reading = reader.read([file], console).trajectories, reader.read([known], console, "known")
    examples = reading.trajectories
    check_format(format_of(output), queries)
    classifier = tk.KNeighborsClassifier(
        neighbours,
        metric,
        parse_step(step, examples),
        max_distance=length_of("--max-distance", max_distance, examples),
        min_margin=length_of("--min-margin", min_margin, examples),
        unknown_label=unknown_label,
        metric_params=measure.options(examples),
        threads=threads,
    )
    labelled, classes = _labelled(reading, known, labels, label, reader)
    if len(labelled) < len(examples):
        left_out = len(examples) - len(labelled)
        console.say(
            f"left out {left_out:,} known trajectories, which have no label (or NA, NaN, null or the cluster -1)"
        )

    found = classifier.fit(labelled, classes).classify(queries)
    console.say(
        f"{len(classifier.classes_):,} classes; {classifier.metric_}, {step_text(classifier.step_, labelled)}"
        + (" (chosen from the known ones; --metric sets another)" if metric.lower() == "auto" else "")
    )
    if classifier.n_too_short_:
        console.say(f"left out {classifier.n_too_short_:,} known trajectories, which are shorter than the step")
    results = {"label": found.labels, "distance": found.distances, "margin": found.margins}
    results |= {"nearest_id": labelled.ids[found.neighbours], "nearest_label": classes[found.neighbours]}
    results |= {"rival_label": np.append(classes, "")[found.rivals]}
    if format_of(output) != ".csv":
        write_output(output, writer_for(output, queries, results, "trip"))
    elif output or not as_json:
        write_output(output, table_of(queries, results))
    unknown = np.count_nonzero(found.labels != classes[found.neighbours])
    console.say(f"wrote {len(queries):,} labels, {unknown:,} of them unknown, to {output or 'standard output'}")
    result = {"outputs": [output]} if output else {"labels": records(named_results(queries, results))}
    console.finish(
        metric=classifier.metric_, step=classifier.step_, classes=classifier.classes_, unknown=unknown, **result
    )


def _labelled(
    reading: "tk.Info", known: Path, labels: Path | None, column: str | None, reader: Reader
) -> tuple[tk.Trajectories, NDArray[Any]]:
    """Those of the examples that have a label, and their labels."""
    from trajkit.io.label_matching import labels_of
    from trajkit.io.labels import read_labels
    from trajkit.io.tables.request import Request

    request = Request(encoding=reader.encoding, layer=None if labels else reader.layer)
    # A number counts the columns of the routes, not those of a file of labels.
    id_column = None if labels and (reader.id or "").isdecimal() else reader.id
    table = read_labels(labels or known, id_column, column, request, reading.columns.get("id", "").split("/"))
    examples = reading.trajectories
    try:
        classes = labels_of(examples, table, is_own_file=labels is None or labels.samefile(known))
    except ValueError as error:
        raise ValueError(f"{labels} is not for the trajectories of {known}: {error}") from None
    labelled = classes != ""
    if not labelled.any():
        name = next((row.id for row in table.rows if row.label), None)
        own = "all of its labels are blank" if name is None else f'it has labels for ids such as "{name}"'
        raise ValueError(f'{labels or known} has no label for any id of {known}, such as "{examples.ids[0]}"; {own}')
    return examples[labelled], classes[labelled]
