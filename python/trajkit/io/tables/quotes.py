"""Tells a cell of several lines from a quote that was never closed, such as a ship's name "BIG JOE.

Every parser takes the second for the first, and so loses the rows up to the next quote without a word.
"""

import itertools
import re
from collections.abc import Iterable

import numpy as np


def find_stray_quote(blocks: Iterable[bytes], separator: str, width: int, start: int) -> int | None:
    """The first line below the first `start`, counted from 1, that leaves a quote open between two whole rows."""
    mark, rest, lines_done = separator.encode(), b"", 0
    # The next lone quote ends a cell, and does not start one.
    closed = re.compile(rb'"(?:[^"]|"")*+(?<![%b\n])"(?:[%b\r\n]|$)' % (mark, mark))

    def is_whole(line: bytes) -> bool:
        return line.count(mark) >= width - 1 > 0

    for block, following in itertools.pairwise(itertools.chain(blocks, [b""])):
        # The last line that is complete waits for the next block too, as each is judged with the one below it.
        data = rest + block
        symbols = np.frombuffer(data, np.uint8)
        if b'"' not in data and (end := data.rfind(b"\n")) >= 0:
            rest, lines_done = data[end + 1 :], lines_done + int(np.count_nonzero(symbols == ord("\n")))
            continue
        ends = np.flatnonzero(symbols == ord("\n"))
        ends = ends if following else np.append(ends, len(data))
        if len(ends) < 2:
            rest = data if len(ends) or b"\r" not in block else b""
            continue
        starts = np.concatenate([[0], ends[:-1] + 1])
        counts = np.diff(np.searchsorted(np.flatnonzero(symbols == ord('"')), starts))
        for i in np.flatnonzero(counts % 2):
            line, below = data[starts[i] : ends[i]], data[starts[i + 1] : ends[i + 1]]
            before = line[: line.rindex(b'"')]
            opens = (not before or before.endswith(mark)) and lines_done + i >= start
            if opens and is_whole(line) and is_whole(below) and not closed.match(data, starts[i] + len(before)):
                return int(lines_done + i + 1)
        rest, lines_done = data[starts[-1] :], lines_done + len(ends) - 1
    return None
