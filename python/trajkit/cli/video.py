"""What `trajkit motion segment` does with a video."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from trajkit._common.execution import thread_count
from trajkit._common.files import drafted, drafted_folder, naming_file
from trajkit.cli.motion_folder import MotionFolder
from trajkit.cli.output import Console
from trajkit.io.motion.clip import Clip
from trajkit.io.motion.encoding import h264_writer
from trajkit.io.motion.video_tables import VideoTables
from trajkit.motion.video.libraries import cv2
from trajkit.motion.video.windows import Window
from trajkit.report.masks import write_for_colmap, write_labels
from trajkit.report.overlay import Overlay

_MAX_NAMED = 12


def write_clip(
    clip: Clip, windows: Iterator[Window], folder: MotionFolder, threads: int | None, console: Console
) -> None:
    # It holds for the whole process, so the library leaves it alone.
    if threads is not None:
        cv2.setNumThreads(thread_count(threads))
    frames = at_once = 0
    with ExitStack() as stack:
        stack.enter_context(naming_file(folder.path))
        video, *drafts = stack.enter_context(drafted(folder.files))
        mask_folders = [stack.enter_context(drafted_folder(path)) for path in folder.mask_folders]
        tables, overlay = VideoTables(*(stack.enter_context(draft.open("wb")) for draft in drafts)), Overlay(clip)
        write_frame = stack.enter_context(
            h264_writer(video, clip.size, clip.pixel_aspect, clip.rate, thread_count(threads))
        )
        for window in windows:
            tables.add(window)
            masks = window.masks() if mask_folders else None
            for picture, seconds in overlay.frames(window, masks):
                write_frame(picture, seconds)
            for frame, mask in zip(window.frames, [] if masks is None else masks, strict=False):
                name = clip.pictures[frame] if clip.pictures else Path(f"{frame:06}.png")
                write_labels(mask, mask_folders[0] / f"{name.stem}.png")
                write_for_colmap(mask, mask_folders[1] / f"{name.name}.png")
            frames, at_once = window.frames.stop, max(at_once, len(set(window.labels.tolist()) - {-1}))
        tables.finish()
    tracks, unlabelled = tables.sizes.total(), tables.sizes.pop(-1, 0)
    console.say(f"followed {tracks:,} tracks over {frames:,} frames", tracks=tracks, frames=frames)
    largest = ", ".join(
        f"{size:,} in {f'motion {label}' if label else 'the background'}"
        for label, size in tables.sizes.most_common(_MAX_NAMED)
    )
    console.say(
        f"up to {at_once} motion{'s' * (at_once != 1)} at a time; tracks by their longest label: {largest or 'none'}"
        + ", ..." * (len(tables.sizes) > _MAX_NAMED)
        + (f"; {unlabelled:,} in none (label -1)" if unlabelled else "")
    )
    sizes = [tables.sizes[label] for label in range(max(tables.sizes, default=-1) + 1)]
    folder.announce(console, motions=len(sizes), sizes=sizes, unlabelled=unlabelled)
