"""One variable of a MATLAB file. SciPy trusts the tags of its elements and crashes on bad ones, so they are checked."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import Any

from scipy.io import loadmat

from trajkit.io.limits import check_read_size

_HEADER_BYTES = 128
# The types of elements.
_ARRAY, _COMPRESSED, _INT32, _NUMBERS_AND_TEXT = 14, 15, (5, 6), {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
# The classes of arrays, and a flag beside the class.
_STRUCT, _CHAR, _SPARSE, _NUMERIC, _COMPLEX = 2, 4, 5, range(6, 16), 0x800


def load_variable(name: str, file: bytes) -> Any:
    """From a file that has no other. None unless it holds numbers or a struct."""
    header, body = file[:_HEADER_BYTES], memoryview(file)[_HEADER_BYTES:]
    order = "<" if header.endswith(b"IM") else ">"
    [(kind, data)] = _elements(body, order)
    if kind == _COMPRESSED:
        _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(data, 8))
        check_read_size(size)
        stream = zlib.decompressobj()
        body = memoryview(stream.decompress(data, size + 16))
        if not stream.eof:
            raise ValueError("a compressed variable does not end where its tag says")
        [(_, data)] = _elements(body, order)
    return loadmat(io.BytesIO(header + body))[name] if _checked_class(data, order) in (_STRUCT, *_NUMERIC) else None


def _checked_class(array: memoryview, order: str) -> int:
    """SciPy reads as many elements as the class and the shape call for, whatever is there."""
    (_, flags), (shape_kind, shape), _name, *contents = _elements(array, order)
    bits, _ = struct.unpack(f"{order}II", flags)
    kind, parts = bits & 0xFF, 2 if bits & _COMPLEX else 1
    count = parts if kind in _NUMERIC else {_CHAR: 1, _SPARSE: 2 + parts}.get(kind)
    if count and [own in _NUMBERS_AND_TEXT for own, _ in contents] != [True] * count:
        raise ValueError("an array does not hold what its class calls for")
    if shape_kind in _INT32 and kind != _SPARSE:
        rows, *others = struct.unpack(f"{order}{len(shape) // 4}I", shape)
        if (size := rows * math.prod(others)) > len(array):
            raise ValueError("an array is shorter than its shape")
        # Small types become doubles, which is one of the two copies that there must be room for.
        check_read_size(4 * size)
    for own, data in contents:
        if own == _ARRAY and data:
            _checked_class(data, order)
    return int(kind)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the bytes of each."""
    while data:
        kind, size = struct.unpack_from(f"{order}II", data)
        # Up to four bytes share a word with their type and size.
        kind, start, end = (kind & 0xFFFF, 4, 4 + (kind >> 16)) if kind >> 16 else (kind, 8, 8 + size)
        if end > (8 if start == 4 else len(data)):
            raise ValueError("an element is cut short")
        yield kind, data[start:end]
        data = data[end + -end % 8 :]
