"""The bytes of a file that may be gzipped."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from trajkit.io.limits import check_read_size

_BLOCK_BYTES = 1 << 22
# The size of the whole is estimated only from this many bytes on, as the first rows of a table are often short.
_FAIR_SAMPLE = 1 << 25


class Content:
    """It can be read many times. A gzipped file is unpacked for each, so that its text is never held whole."""

    def __init__(self, path: Path) -> None:
        self._path, self._packed = path, path.suffix.lower() == ".gz"

    def open(self) -> pa.NativeFile:
        return self._unpacked(self._stored())

    def blocks(self, encoding: str = "utf-8") -> Iterator[tuple[bytes, float]]:
        """Each as UTF-8, and about how many times larger the whole is than all so far. That is 1 until it can tell."""
        stored, done = self._stored(), 0
        size, text = stored.size(), pa.transcoding_input_stream(self._unpacked(stored), encoding, "utf-8")
        while block := text.read(_BLOCK_BYTES):
            done += len(block)
            yield block, size / stored.tell() if done >= _FAIR_SAMPLE else 1

    def whole(self) -> bytes:
        if self._packed:
            done = 0
            for block, scale in self.blocks():
                done += len(block)
                check_read_size(done * scale)
        else:
            check_read_size(self._stored().size())
        return bytes(self.open().read())

    def _stored(self) -> pa.NativeFile:
        return pa.OSFile(str(self._path))

    def _unpacked(self, stored: pa.NativeFile) -> pa.NativeFile:
        return pa.CompressedInputStream(stored, "gzip") if self._packed else stored
