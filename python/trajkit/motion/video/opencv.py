"""OpenCV, which only video needs. Import it from here."""

try:
    import cv2
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        "video needs OpenCV, which is the extra `video`; install it with: pip install opencv-python-headless",
        name="cv2",
    ) from None

__all__ = ["cv2"]
