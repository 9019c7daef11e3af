"""A file that we wrote from others in its folder, and whose record of that is lost, must not repeat them."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from trajkit.io.fixes import Fixes
from trajkit.routes.geometry.times import to_numbers

_COPY = "trip[s] that trajkit wrote from the other files"


def leave_out_copies(parts: Collection[Fixes]) -> None:
    """Each trip of a file in our form whose places, and times if both have them, are all in files that are not."""
    written, others = ([part for part in parts if part.is_written == kind] for kind in (True, False))
    if not (written and others):
        return
    places = np.unique(np.concatenate(list(map(_places, others))))
    clocks = [to_numbers(times) for part in others for times in part.parses.values()]
    moments = np.unique(np.concatenate([[], *clocks]))
    for part in written:
        is_known = np.isin(_places(part), places)
        for times in map(to_numbers, part.parses.values()) if clocks else ():
            is_known &= np.isin(times, moments) | np.isnan(times)
        counts, known = (np.bincount(part.owners + 1, own, len(part.names) + 1)[1:] for own in (None, is_known))
        copies = np.flatnonzero((known == counts) & (counts > 0))
        part.owners[np.isin(part.owners, copies)] = -1
        part.left_out[_COPY] = len(copies)
        for owner in copies:
            part.names[owner] = ""


def _places(part: Fixes) -> NDArray[np.complex128]:
    return np.ascontiguousarray(part.points[:, :2]).view(np.complex128).ravel()
