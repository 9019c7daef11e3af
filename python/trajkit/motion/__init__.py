"""Point tracks from video: group them by rigid motion, and fill their gaps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trajkit.io.motion._read import read as read
    from trajkit.io.motion._read import read_scene as read_scene
    from trajkit.io.motion._video import segment_video as segment_video
    from trajkit.motion._complete import complete as complete
    from trajkit.motion._embed import embed as embed
    from trajkit.motion._embed import estimate_bases as estimate_bases
    from trajkit.motion._model import Model as Model
    from trajkit.motion._scene import Scene as Scene
    from trajkit.motion._score import error_rate as error_rate
    from trajkit.motion._segment import Segmentation as Segmentation
    from trajkit.motion._segment import segment as segment
    from trajkit.motion._synthetic._generate import synthetic_scene as synthetic_scene
    from trajkit.motion._train import Report as Report
    from trajkit.motion._train import train as train
    from trajkit.motion._windows import Window as Window
else:
    from trajkit._lazy import lazy_names

    __all__, __getattr__ = lazy_names(
        globals(),
        {
            "trajkit.io.motion._read": ["read", "read_scene"],
            "trajkit.io.motion._video": ["segment_video"],
            "trajkit.motion._complete": ["complete"],
            "trajkit.motion._embed": ["embed", "estimate_bases"],
            "trajkit.motion._model": ["Model"],
            "trajkit.motion._scene": ["Scene"],
            "trajkit.motion._score": ["error_rate"],
            "trajkit.motion._segment": ["Segmentation", "segment"],
            "trajkit.motion._synthetic._generate": ["synthetic_scene"],
            "trajkit.motion._train": ["Report", "train"],
            "trajkit.motion._windows": ["Window"],
        },
    )
