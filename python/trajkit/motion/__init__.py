"""Point tracks from video: group them by rigid motion, and fill their gaps."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
