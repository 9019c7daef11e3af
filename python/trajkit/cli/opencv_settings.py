"""OpenCV's settings hold for the whole process, so the commands make them and the library does not."""

import os

from trajkit._common.execution import thread_count


def configure_opencv(threads: int | None = None) -> None:
    """Silences OpenCV and FFmpeg, whose complaints would stand beside ours. Call it before OpenCV is imported."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    from trajkit.motion.video.opencv import cv2

    if threads is not None:
        cv2.setNumThreads(thread_count(threads))
