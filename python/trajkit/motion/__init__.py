"""Point tracks from video: group them by rigid motion, and fill their gaps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trajkit.io.motion.read import read as read
    from trajkit.io.motion.read import read_scene as read_scene
    from trajkit.io.motion.video import segment_video as segment_video
    from trajkit.motion.completion import complete as complete
    from trajkit.motion.embedding import embed as embed
    from trajkit.motion.embedding import estimate_bases as estimate_bases
    from trajkit.motion.model import Model as Model
    from trajkit.motion.scene import Scene as Scene
    from trajkit.motion.score import error_rate as error_rate
    from trajkit.motion.segmentation import Segmentation as Segmentation
    from trajkit.motion.segmentation import segment as segment
    from trajkit.motion.synthetic.generate import synthetic_scene as synthetic_scene
    from trajkit.motion.training.train import Report as Report
    from trajkit.motion.training.train import train as train
    from trajkit.motion.video.windows import Window as Window
else:
    from trajkit._common.lazy import lazy_names

    __all__, __getattr__ = lazy_names(
        globals(),
        {
            "trajkit.io.motion.read": ["read", "read_scene"],
            "trajkit.io.motion.video": ["segment_video"],
            "trajkit.motion.completion": ["complete"],
            "trajkit.motion.embedding": ["embed", "estimate_bases"],
            "trajkit.motion.model": ["Model"],
            "trajkit.motion.scene": ["Scene"],
            "trajkit.motion.score": ["error_rate"],
            "trajkit.motion.segmentation": ["Segmentation", "segment"],
            "trajkit.motion.synthetic.generate": ["synthetic_scene"],
            "trajkit.motion.training.train": ["Report", "train"],
            "trajkit.motion.video.windows": ["Window"],
        },
    )
