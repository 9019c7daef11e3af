"""Turns whatever a library raises on bad data into one clear error."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def refusing(message: str) -> Iterator[None]:
    """A parser may raise nearly anything on a damaged file. Errors of the system pass as they are."""
    try:
        yield
    except Exception as error:
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno is not None):
            raise
        raise ValueError(message) from error
