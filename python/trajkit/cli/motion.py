"""The commands that group point tracks by motion, and fill their gaps."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from typer import Argument, Option

import trajkit as tk
from trajkit._common.files import Writer, write_files
from trajkit.cli import options as opt
from trajkit.cli.motion_folder import MotionFolder
from trajkit.cli.output import Console, as_png, check_output, format_of, write_output
from trajkit.cli.track_reader import TrackReader
from trajkit.io import write

if TYPE_CHECKING:
    from trajkit.io.motion.file import TrackFile

TracksFile = Annotated[
    Path,
    Argument(help="A video, or a folder of its frames; a CSV file of track, frame, x, y; .npy, .npz, .pt, .dat, .mat."),
]
BackendName = Annotated[str, Option(help="native, or libtorch for the installed PyTorch's library.")]
Method = Annotated[
    str | None,
    Option(help="hybrid, geometry or embedding. It is hybrid, or embedding for a model with no scene network."),
]


def segment(
    file: TracksFile,
    reader: TrackReader,
    output: Annotated[Path, opt.output("The folder for the labels, and a picture or an overlay video.")],
    motions: Annotated[
        int | None, Option("--motions", "-k", min=1, help="How many, with the background; estimated if not given.")
    ] = None,
    masks: Annotated[
        bool, Option("--masks", help="Of a video, also write each frame's labels as a picture, and a mask for COLMAP.")
    ] = False,
    background: Annotated[
        bool, Option("--background", help="Also write the tracks of the background alone, to background.csv.")
    ] = False,
    window: Annotated[
        int | None, Option(help="Frames of a video to segment together; about a second if not given.")
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="Of a video that breaks off, use the frames before the break.")
    ] = False,
    method: Method = None,
    seed: Annotated[int, Option(min=0, help="Picks the samples.")] = 0,
    model: opt.ModelFile = None,
    backend: BackendName = "native",
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Group the tracks of a file or the points of a video by rigid motion, and draw them.

    Example: trajkit motion segment clip.mp4 -o motions
    """
    from trajkit.io.motion.read import is_video

    console, of_video = Console(as_json), is_video(file)
    folder = MotionFolder(output, of_video=of_video, background=background, masks=masks)
    options: dict[str, Any] = {"method": method, "seed": seed, "model": model, "backend": backend}
    if of_video:
        from trajkit.cli.video import write_clip
        from trajkit.io.motion.clip import Clip
        from trajkit.io.motion.video import windows_of
        from trajkit.motion.segmentation import segment_options

        clip = Clip(file, partial=partial)
        windows = windows_of(clip, window, segment_options(motions, **options), threads)
        with console.showing_warnings(), folder.replacing([*(clip.pictures or [file]), model or file]):
            write_clip(clip, windows, folder, threads, console)
        return
    for name, is_given in (("--window", window is not None), ("--partial", partial), ("--masks", masks)):
        if is_given and file.exists():
            raise ValueError(f"{name} is for a video, and {file} is none")
    with folder.replacing([file, model or file]):
        source = reader.read(file, console)
        found = tk.motion.segment(source.tracks, motions, frames_first=False, threads=threads, **options)
        _write_tracks(source, found, file.name, folder, console, is_estimate=motions is None)


def _write_tracks(
    source: "TrackFile",
    found: "tk.motion.Segmentation",
    title: str,
    folder: MotionFolder,
    console: Console,
    *,
    is_estimate: bool,
) -> None:
    from trajkit.io.motion.write import write_background
    from trajkit.report.motions import draw_motions

    unlabelled, *sizes = np.bincount(found.labels + 1)
    console.say(
        f"{found.n_motions} motion{'s' * (found.n_motions != 1)}, with {', '.join(map(str, sizes)) or 'no'} tracks"
        + (" (the count is an estimate; --motions sets it)" if is_estimate else "")
        + (f"; {unlabelled:,} fit none or are seen too little (label -1)" if unlabelled else "")
    )
    if source.labels is not None and (source.labels >= 0).any():
        error = tk.motion.error_rate(found.labels, source.labels)
        console.say(f"{error:.1%} differ from the labels in the file", error_rate=error)
    columns = {"track": source.ids, "motion": found.labels, "residual": found.residuals, "confidence": found.confidence}
    writers: list[Writer] = [
        as_png(draw_motions(source.tracks, found, title)),
        lambda to: write.write_columns(to, columns, digits=4),
        lambda to: write_background(to, source, found.labels),
    ]
    write_files(dict(zip(folder.files, writers, strict=False)))
    folder.announce(console, motions=found.n_motions, sizes=sizes, unlabelled=unlabelled)


def complete(
    file: TracksFile,
    reader: TrackReader,
    output: Annotated[Path | None, opt.output("A .csv or .npy file; standard output if not given.")] = None,
    method: Method = None,
    model: opt.ModelFile = None,
    backend: BackendName = "native",
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Write the tracks with their gaps filled from the motion of their groups.

    Example: trajkit motion complete tracks.csv -o filled.csv
    """
    from trajkit.io.motion.write import write_filled

    check_output(output, [file, model or file], ".csv", ".npy", as_json=as_json)
    console = Console(as_json, to_stderr=True)
    source = reader.read(file, console)
    options: dict[str, Any] = {"method": method, "model": model, "backend": backend, "threads": threads}
    filled = tk.motion.complete(source.tracks, frames_first=False, **options)
    if format_of(output) == ".npy":
        write_output(output, lambda to: np.save(to, source.as_given(filled)))
    else:
        write_output(output, lambda to: write_filled(to, source, filled))
    left = np.isnan(filled).any(axis=(1, 2)).sum()
    console.say(
        f"wrote {output or 'standard output'}"
        + (f"; {left:,} tracks are seen too little, and keep gaps" if left else ""),
    )
    console.finish(unfilled=left, outputs=[output])
