"""What `trajkit motion segment` does with a video."""

from pathlib import Path
from typing import Any

from trajkit._common.execution import thread_count
from trajkit._common.files import check_outputs, drafted
from trajkit.cli.output import Console
from trajkit.io.motion.clip import Clip
from trajkit.io.motion.video import segment_video
from trajkit.io.motion.video_tables import VideoTables
from trajkit.motion.video.opencv import cv2
from trajkit.report.overlay import Overlay

_MAX_NAMED = 12


def segment_clip(file: Path, output: Path, motions: int | None, console: Console, **options: Any) -> None:
    # It holds for the whole process, so the library leaves it alone.
    if options["threads"] is not None:
        cv2.setNumThreads(thread_count(options["threads"]))
    outputs = [output / name for name in ("tracks.csv", "labels.csv", "overlay.mp4")]
    check_outputs(outputs, [file, options["model"] or file])
    windows = segment_video(file, motions, **options)
    frames = at_once = 0
    with drafted(outputs) as (points, labels, video), points.open("wb") as first, labels.open("wb") as second:
        tables, overlay = VideoTables(first, second), Overlay(Clip(file, partial=True), video)
        for window in windows:
            tables.add(window)
            overlay.add(window)
            frames, at_once = window.frames.stop, max(at_once, len(set(window.labels.tolist()) - {-1}))
        tables.finish()
        overlay.finish()
    tracks, unlabelled = tables.sizes.total(), tables.sizes.pop(-1, 0)
    console.say(f"followed {tracks:,} tracks over {frames:,} frames", tracks=tracks, frames=frames)
    largest = ", ".join(f"{size:,} in motion {label}" for label, size in tables.sizes.most_common(_MAX_NAMED))
    console.say(
        f"up to {at_once} motion{'s' * (at_once != 1)} at a time; tracks by their longest label: {largest or 'none'}"
        + ", ..." * (len(tables.sizes) > _MAX_NAMED)
        + (f"; {unlabelled:,} in none (label -1)" if unlabelled else "")
    )
    console.say(f"wrote {outputs[0]}, {outputs[1]} and {outputs[2]}")
    sizes = [tables.sizes[label] for label in range(max(tables.sizes, default=-1) + 1)]
    console.finish(motions=len(sizes), sizes=sizes, unlabelled=unlabelled, outputs=outputs)
