"""OpenCV and PyAV, which only video needs. Import them from here."""

try:
    import av
    import cv2
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "video needs OpenCV and PyAV, which are the extra `video`; install them with: "
        "pip install opencv-python-headless av",
        name=error.name,
    ) from None

__all__ = ["av", "cv2"]
