"""Zip archives, which .kmz, .xlsx and .npz files are."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trajkit.io.content import Member


@contextmanager
def open_zip(path: Path, message: str) -> Iterator[zipfile.ZipFile]:
    """Damage, however it shows, is a ValueError with that text. No member unpacks to more than its `file_size`."""
    try:
        with zipfile.ZipFile(io.BytesIO(path.data) if isinstance(path, Member) else path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError):
        raise ValueError(message) from None
