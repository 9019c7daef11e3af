"""Which trajectories belong together."""

from importlib import import_module

import lazy_loader

# The stub beside this file lists the public names. Each is imported on first use, so a program loads only the
# libraries that it needs, and the command line is ready for Ctrl-C before it loads any.
_own, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    return import_module("importlib.metadata").version("trajkit") if name == "__version__" else _own(name)


# These public names of `motion` read files. They lie in `io`, which imports `motion`, so they are added from here.
_MOTION_READERS = {"read": "io.motion.read", "read_scene": "io.motion.read", "segment_video": "io.motion.video"}
_motion = import_module("trajkit.motion")
_motions_own = _motion.__getattr__


def _of_motion(name: str) -> object:
    module = _MOTION_READERS.get(name)
    return getattr(import_module(f"trajkit.{module}"), name) if module else _motions_own(name)


_motion.__all__ += _MOTION_READERS
_motion.__getattr__, _motion.__dir__ = _of_motion, _motion.__all__.copy
