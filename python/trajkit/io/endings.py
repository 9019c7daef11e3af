"""The ending of a file's name, which tells its format."""

from pathlib import Path


def ending_of(path: Path) -> str:
    """In lower case, and before any ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
