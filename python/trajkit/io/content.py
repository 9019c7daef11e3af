"""The bytes of a file that may be gzipped, or lie in an archive."""

from collections.abc import Iterator
from pathlib import Path, PosixPath
from typing import Self

import pyarrow as pa

from trajkit.io.limits import check_read_size

_BLOCK_BYTES = 1 << 22
# The size of the whole is estimated only from this many bytes on, as the first rows of a table are often short.
_FAIR_SAMPLE = 1 << 25


class Member(PosixPath):
    """A file in a zip archive, named as if that were a folder."""

    archive: Path
    inner_name: str
    data: bytes

    @classmethod
    def of(cls, archive: Path, name: str, data: bytes) -> Self:
        member = cls(archive, name.lstrip("/"))
        member.archive, member.inner_name, member.data = archive, name, data
        return member

    def is_file(self) -> bool:
        return True


def open_stored(path: Path) -> pa.NativeFile:
    """Not by its name, since Arrow takes some names for addresses."""
    return pa.BufferReader(path.data) if isinstance(path, Member) else pa.OSFile(str(path))


def stored_size(path: Path) -> int:
    return len(path.data) if isinstance(path, Member) else path.stat().st_size


def open_bytes(path: Path, stored: pa.NativeFile | None = None) -> pa.NativeFile:
    """A gzipped file is unpacked as it is read, so that its text is never held whole."""
    return pa.input_stream(stored or open_stored(path), "gzip" if path.suffix.lower() == ".gz" else None)


def blocks_of(path: Path, encoding: str = "utf-8") -> Iterator[tuple[bytes, float]]:
    """Each as UTF-8, and about how many times larger the whole is than all so far. That is 1 until it can tell."""
    stored, done = open_stored(path), 0
    size, text = stored.size(), pa.transcoding_input_stream(open_bytes(path, stored), encoding, "utf-8")
    while block := text.read(_BLOCK_BYTES):
        done += len(block)
        yield block, size / stored.tell() if done >= _FAIR_SAMPLE else 1


def read_bytes(path: Path) -> bytes:
    check_read_size(stored_size(path))
    done = 0
    for block, scale in blocks_of(path) if path.suffix.lower() == ".gz" else ():
        done += len(block)
        check_read_size(done * scale)
    return bytes(open_bytes(path).read())
