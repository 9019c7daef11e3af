import trajkit.io.motion.read
import trajkit.io.motion.video

from .completion import complete as complete
from .embedding import embed as embed
from .embedding import estimate_bases as estimate_bases
from .model import Model as Model
from .score import error_rate as error_rate
from .segmentation import Segmentation as Segmentation
from .segmentation import segment as segment
from .synthetic.generate import synthetic_scene as synthetic_scene
from .tracks import Scene as Scene
from .training.train import Report as Report
from .training.train import train as train
from .video.windows import Window as Window

# trajkit/__init__.py adds these.
read = trajkit.io.motion.read.read
read_scene = trajkit.io.motion.read.read_scene
segment_video = trajkit.io.motion.video.segment_video
