import collections.abc
import os
import typing

import numpy.typing

from .completion import complete as complete
from .embedding import embed as embed
from .embedding import estimate_bases as estimate_bases
from .model import Model as Model
from .scene import Scene as Scene
from .score import error_rate as error_rate
from .segmentation import Segmentation as Segmentation
from .segmentation import segment as segment
from .synthetic.generate import synthetic_scene as synthetic_scene
from .training.train import Report as Report
from .training.train import train as train
from .video.windows import Window as Window

# trajkit/__init__.py adds these.
def read(path: str | os.PathLike[str], **options: typing.Any) -> numpy.typing.NDArray[numpy.float64]: ...
def read_scene(path: str | os.PathLike[str], **options: typing.Any) -> Scene: ...
def segment_video(
    path: str | os.PathLike[str], n_motions: int | None = None, **options: typing.Any
) -> collections.abc.Iterator[Window]: ...
