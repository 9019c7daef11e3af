"""The columns and arrays that say which points are seen."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit.io.tables.words import plain_name
from trajkit.motion.layout import is_set

_SEEN = "vis|visib|visible|visibility|visibilities|seen|valid|validity|tracked|found|detected|observed|present"
_UNSEEN = "occ|occl|occluded|occlusion|hidden|invisible|unseen|invalid|missing|lost|outside|outofview|outofframe"
_FLAG = re.compile(f"(is|pred|gt|tracks?|points?)?((?P<seen>{_SEEN})|{_UNSEEN})s?(mask|flag|prob)?s?")
# True means seen in some programs, and unseen in others.
_AMBIGUOUS = ("mask", "masks", "status", "flag", "flags")


def is_flag(name: str) -> bool:
    return _FLAG.fullmatch(plain_name(name)) is not None


def is_ambiguous_flag(name: str) -> bool:
    return plain_name(name) in _AMBIGUOUS


def ambiguous_flag(name: str) -> ValueError:
    return ValueError(f'"{name}" may say which points are seen; name it "visible" or "occluded", or leave it out')


def seen_by(name: str, flags: NDArray[Any]) -> NDArray[np.bool_]:
    """True means seen, unless the name says the opposite."""
    match = _FLAG.fullmatch(plain_name(name))
    return ~is_set(name, flags) if match and not match["seen"] else is_set(name, flags)
