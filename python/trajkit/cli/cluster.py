"""The command that goes from files to clusters on a map."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

import trajkit as tk
from trajkit._common.files import Writer, check_outputs, write_files
from trajkit.cli import options as opt
from trajkit.cli.output import Console, as_png, check_output, clearing, endings_of, importing_matplotlib, title_of
from trajkit.cli.shared import MeasureFlags, Reader, parse_step, resampled, table_of
from trajkit.io.results import earlier_results
from trajkit.io.sources import files_in
from trajkit.report.page.tiles import Tiles, tiles_for
from trajkit.routes.legs.probe import holds_many_legs
from trajkit.routes.measures.measure import step_for

_ALWAYS = ("labels.csv", "outliers.csv", "clusters.png", "report.html")


def cluster(
    files: opt.Files,
    output: Annotated[Path, opt.output(f"The folder for {', '.join(_ALWAYS)}.")],
    reader: Reader,
    measuring: MeasureFlags,
    clusters: Annotated[int | None, Option("--clusters", "-k", min=1, help="How many; found if not given.")] = None,
    method: Annotated[
        str, Option(help="spectral, hdbscan, or a linkage: single, complete, average, weighted or ward.")
    ] = "spectral",
    min_cluster_size: Annotated[int | None, Option(help="For hdbscan; 5 if not given.")] = None,
    step: opt.StepText = "auto",
    metric: Annotated[
        str,
        Option(help=f"auto is pbmed, with lanes parted and laps left aside. Also pbmed, bmed, cbmed, {opt.CLASSICAL}"),
    ] = "auto",
    formats: Annotated[
        list[str] | None,
        Option(
            "--format",
            help="Also write the routes with their clusters: csv, parquet, geojson or gpkg. May be repeated.",
        ),
    ] = None,
    tiles: opt.Tiles = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Group the routes that are alike, and draw them on a map to explore.

    Example: trajkit cluster voyages.csv.gz -o out

    For a GIS too: trajkit cluster rides/ --step 50m --format gpkg -o out
    """
    from trajkit.io.write_routes import ENDINGS, check_format, writer_for

    console, endings = Console(as_json), endings_of(formats, ENDINGS)
    labels, outliers, picture, report = (output / name for name in _ALWAYS)
    extras = [output / f"clusters{ending}" for ending in endings]
    stale = earlier_results(output / f"clusters{ending}" for ending in ENDINGS if ending not in endings)
    step_for(metric, parse_step(step, None))
    measuring.options(None)
    inputs = files_in(files)
    check_outputs([labels, outliers, picture, report, *stale], inputs)
    for path in extras:
        check_output(path, inputs, *ENDINGS)
    reading = reader.read(files, console)
    trips = reading.trajectories
    base_map = tiles_for(trips, tiles)
    for ending in endings:
        check_format(ending, trips)

    with importing_matplotlib():
        found = tk.cluster(
            resampled(trips, step_for(metric, parse_step(step, trips)), threads, console),
            clusters,
            method=method,
            metric=metric,
            step=None,
            min_cluster_size=min_cluster_size,
            threads=threads,
            **measuring.options(trips),
        )
        are_logs = holds_many_legs(trips, threads)
    unlabelled, short = int((found.labels < 0).sum()), found.n_too_short
    console.say(
        f"found {found.n_clusters:,} cluster{'s' * (found.n_clusters != 1)}; "
        f"{unlabelled:,} {'trajectory is' if unlabelled == 1 else 'trajectories are'} in none (label -1)"
        + (f", {short:,} of them for being shorter than the step" if short else "")
    )

    if are_logs:
        advice = (
            "these trajectories seem to be logs of many legs each; `trajkit routes` cuts them and finds their routes"
        )
        console.say(advice, advice=advice)

    image, page = _picture_and_page(trips, found, title_of(files), reader.describe(reading), base_map)
    writers: dict[Path, Writer] = {
        labels: table_of(trips, {"cluster": found.labels}),
        outliers: table_of(trips, {"cluster": found.labels, "outlier_score": found.outlier_scores}, found.outliers),
        picture: image,
        report: page,
    }
    writers |= {path: writer_for(path, trips, found) for path in extras}
    with clearing(stale, inputs):
        write_files(writers)
    console.say(f"wrote {', '.join(path.name for path in writers)} to {output}\nopen {report} to explore the map")
    sizes = np.bincount(found.labels + 1)[1:]
    console.finish(
        clusters=[
            {"cluster": i, "size": sizes[i], "medoid": trips.ids[medoid]} for i, medoid in enumerate(found.medoids)
        ],
        in_no_cluster=unlabelled,
        too_short=short,
        outputs=list(writers),
    )


def _picture_and_page(
    trips: "tk.Trajectories", found: "tk.Clustering", title: str, settings: Mapping[str, str], tiles: Tiles | None
) -> tuple[Writer, Writer]:
    from trajkit.report.clusters import draw_clusters
    from trajkit.report.flow_map import new_slide
    from trajkit.report.page.content import of_clusters
    from trajkit.report.page.render import page_writer

    # The page's content is mostly the core's work, and the picture Python's.
    with ThreadPoolExecutor(1) as pool:
        content, figure = pool.submit(of_clusters, trips, found), new_slide()
        draw_clusters(figure.add_subplot(), trips, found, title)
        image = as_png(figure, dpi=144)
    return image, page_writer(content.result(), title, settings, tiles)
