"""OpenCV, which only video needs. Import it from here."""

import os

# FFmpeg would print its own complaints beside ours. It reads this when the first file is opened.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")

try:
    import cv2
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "video needs OpenCV, which is the extra `video`; install it with: pip install opencv-python-headless",
        name="cv2",
    ) from None

__all__ = ["cv2"]
