"""The masks of a frame as PNG files."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from trajkit._common.files import naming_file
from trajkit.io.results import mask_mark
from trajkit.report.style import colour

_PALETTE = bytes([0, 0, 0, *(round(255 * part) for label in range(1, 256) for part in to_rgb(colour(label)))])


def write_labels(mask: NDArray[Any], path: Path) -> None:
    """Indexed, as DAVIS has them. A palette ends at 255, so a frame with a higher label is 16-bit grey."""
    if mask.max() > 255:
        _save(Image.fromarray(mask.astype(np.uint16)), path)
        return
    image = Image.fromarray(mask.astype(np.uint8))
    image.putpalette(_PALETTE)
    _save(image, path)


def write_for_colmap(mask: NDArray[Any], path: Path) -> None:
    """COLMAP takes no features where it is black."""
    _save(Image.fromarray((mask == 0) * np.uint8(255)), path)


def _save(image: Image.Image, path: Path) -> None:
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Comment", mask_mark(path.name))
    with naming_file(path):
        image.save(path, "PNG", pnginfo=notes, compress_level=3)
