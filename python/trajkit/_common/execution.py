"""How a call into the core runs: threads, instruction set and progress."""

import math
import os

from trajkit import _core
from trajkit._common.progress import Progress, ProgressBar
from trajkit._common.scalars import as_count

# The core takes an int, and has its own limit.
_MAX_THREADS = 2**31 - 1


def thread_count(threads: int | None) -> int:
    """0 stands for all cores."""
    return 0 if threads is None else min(as_count("threads", threads, most=math.inf), _MAX_THREADS)


class execution:
    """The settings for one call. `TRAJKIT_ISA` may name one of `instruction_sets()`.

    As a generator under `contextmanager` it would add microseconds to the shortest calls.
    """

    def __init__(self, threads: int | None = None, progress: Progress | None = None) -> None:
        self._bar = ProgressBar()
        self._settings = _core.Execution(
            thread_count(threads), os.environ.get("TRAJKIT_ISA", ""), progress or self._bar
        )

    def __enter__(self) -> _core.Execution:
        return self._settings

    def __exit__(self, *_: object) -> None:
        self._bar.close()
