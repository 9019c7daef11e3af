"""What the public functions accept for a count, a size, a word and a seed. Errors name the argument and the rule."""

import math
import operator
import reprlib
from collections.abc import Collection, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from trajkit._common.memory import length_of

# The core counts in 64 bits, and this leaves it room to add.
MAX_COUNT = 2**62 - 1
# NumPy mixes a seed down to four words, so no sensible one is longer.
_MAX_SEED_PARTS = 1000

_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring = 2, 80


def shown(value: object) -> str:
    """For a message. The `repr` of a wrong argument may be of any length."""
    return _BRIEF.repr(value.item() if isinstance(value, np.generic) else value)


def as_count(name: str, value: Any, least: int = 1, most: float = MAX_COUNT) -> int:
    try:
        count = least - 1 if isinstance(value, bool) else operator.index(value)
    except TypeError:
        count = least - 1
    if count < least:
        raise ValueError(f"{name} is {shown(value)}; it must be a whole number, at least {least}")
    if count > most:
        raise ValueError(f"{name} is {shown(value)}; it must be a whole number from {least} to {most:,}")
    return count


def to_float(value: object) -> float | None:
    """None for what is not a real number. An integer beyond the range of floats is infinite."""
    if type(value) is float:
        return value
    # Of NumPy or PyTorch.
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        return None
    try:
        return float(value)
    except OverflowError:
        return -math.inf if value < 0 else math.inf


def as_size(name: str, value: object, below: float | None = None) -> float:
    """A number from 0 up. With no bound, it may be infinite."""
    size = to_float(value)
    if size is None or not size >= 0 or (below is not None and size >= below):
        bound = "" if below is None else f" and below {below:g}"
        raise ValueError(f"{name} is {shown(value)}; it must be a number, 0 or more{bound}")
    return size


def as_word(name: str, value: object) -> str:
    """In lower case."""
    if not isinstance(value, str):
        raise TypeError(f"{name} is {shown(value)}; it must be a name, in quotes")
    return value.lower()


def check_choice(name: str, value: object, known: Collection[str]) -> None:
    if not isinstance(value, str) or value not in known:
        raise ValueError(f"{name} is {shown(value)}; it must be one of {', '.join(known)}")


def as_rng(seed: Any) -> np.random.Generator:
    sources = np.random.Generator, np.random.BitGenerator, np.random.SeedSequence, np.random.RandomState
    if seed is None or isinstance(seed, sources):
        return np.random.default_rng(seed)
    is_list = isinstance(seed, Sequence | np.ndarray) and 0 < length_of(seed) <= _MAX_SEED_PARTS
    return np.random.default_rng([as_count("seed", part, 0, math.inf) for part in (seed if is_list else [seed])])
