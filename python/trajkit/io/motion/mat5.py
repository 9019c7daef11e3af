"""The arrays of numbers and the structs in a MATLAB file of version 5 to 7.

SciPy's `loadmat` trusts the types and sizes in a file, so a damaged one can crash the interpreter or fill the memory.
"""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trajkit.io.limits import require_room

_DAMAGED = "it is not a whole MATLAB file of version 5 to 7"
_HEADER_BYTES = 128
# The types of elements.
_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_ARRAY, _PACKED = 14, 15
# The classes of arrays, and a flag beside the class.
_STRUCT, _NUMERIC, _OBJECT, _COMPLEX = 2, range(6, 16), 17, 0x800
# The flags, shape and name of a variable lie within this many bytes.
_START_BYTES = 1024


@dataclass(frozen=True)
class Variable:
    """An array or a field, which is unpacked and checked only if it is asked for."""

    _data: memoryview
    _order: str  # of bytes, as "<" or ">"
    _packed: bool = False

    def holds_numbers(self) -> bool:
        flags = self._parts(whole=False)[0]
        return flags & 0xFF in _NUMERIC and not flags & _COMPLEX

    def numbers(self, name: str) -> NDArray[Any]:
        if not self.holds_numbers():
            raise ValueError(f"{name} must be a full array of real numbers")
        _, shape, _, rest = self._parts()
        kind, data = _take(rest)
        dtype = np.dtype(self._order + _NUMBERS.get(kind, "u1"))
        if kind not in _NUMBERS or math.prod(shape) * dtype.itemsize != len(data):
            raise ValueError(_DAMAGED)
        # Whole numbers are stored in the smallest type that holds them, and will become doubles.
        require_room(4 * math.prod(shape))
        return np.frombuffer(data, dtype).reshape(shape, order="F")

    def fields(self) -> dict[str, Variable]:
        """Of the first struct in the array. Any other class has none."""
        flags, _, _, rest = self._parts()
        if flags & 0xFF != _STRUCT:
            return {}
        (width, *_), (_, names) = self._counts(_take(rest)[1]), _take(rest)
        starts = range(0, len(names), max(width, 1))
        return {
            _text(names[start : start + width]): Variable(data, self._order)
            for start, (_, data) in zip(starts, rest, strict=False)
        }

    def name(self) -> str:
        return self._parts(whole=False)[2]

    def _parts(self, *, whole: bool = True) -> tuple[int, list[int], str, Iterator[tuple[int, memoryview]]]:
        """The flags, the shape, the name, and the elements after those."""
        rest = _elements(self._unpacked(whole) if self._packed else self._data, self._order)
        if not self._data:
            return 0, [], "", rest
        flags = self._counts(_take(rest)[1])[0]
        shape = [] if flags & 0xFF == _OBJECT else self._counts(_take(rest)[1])
        return flags, shape, _text(_take(rest)[1]), rest

    def _unpacked(self, whole: bool) -> memoryview:
        try:
            start = zlib.decompressobj().decompress(self._data[: 64 * _START_BYTES], _START_BYTES)
            if not whole:
                return memoryview(start)[8:]
            size = 8 + self._counts(memoryview(start)[4:8])[0]
            require_room(size)
            unpacker = zlib.decompressobj()
            # It stops at the size that was stated, and checks the sum only if it gets to the end.
            data = unpacker.decompress(self._data, size + 8)
        except zlib.error:
            raise ValueError(_DAMAGED) from None
        if not unpacker.eof:
            raise ValueError(_DAMAGED)
        return memoryview(data)[8:]

    def _counts(self, data: memoryview) -> list[int]:
        # NumPy takes no more dimensions.
        if len(data) % 4 or not 0 < len(data) // 4 <= 64:
            raise ValueError(_DAMAGED)
        return list(struct.unpack(f"{self._order}{len(data) // 4}I", data))


def variables_in(path: Path) -> dict[str, Variable]:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        if header[-4:] in (b"\0\2IM", b"\2\0MI"):
            raise ValueError("it is a MATLAB 7.3 file; save it again with the option -v7")
        if len(header) < _HEADER_BYTES or (order := {b"\0\1IM": "<", b"\1\0MI": ">"}.get(header[-4:])) is None:
            raise ValueError(_DAMAGED)
        require_room(path.stat().st_size)
        body = memoryview(file.read())
    variables = {}
    for kind, data in _elements(body, order):
        if kind not in (_ARRAY, _PACKED):
            raise ValueError(_DAMAGED)
        variable = Variable(data, order, kind == _PACKED)
        variables[variable.name()] = variable
    return variables


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the bytes of each."""
    while data:
        if len(data) < 8:
            raise ValueError(_DAMAGED)
        kind, size = struct.unpack_from(f"{order}II", data)
        # Up to four bytes share a word with their type and size.
        kind, size, start = (kind & 0xFFFF, kind >> 16, 4) if kind >> 16 else (kind, size, 8)
        end = start + size
        if end > (8 if start == 4 else len(data)):
            raise ValueError(_DAMAGED)
        yield kind, data[start:end]
        data = data[end if kind == _PACKED else end + -end % 8 :]


def _take(elements: Iterator[tuple[int, memoryview]]) -> tuple[int, memoryview]:
    if (element := next(elements, None)) is None:
        raise ValueError(_DAMAGED)
    return element


def _text(data: memoryview) -> str:
    return bytes(data).partition(b"\0")[0].decode("latin-1")
