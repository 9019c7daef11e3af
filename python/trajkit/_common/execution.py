"""How a call into the core runs: threads, instruction set and progress."""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from trajkit import _core
from trajkit._common.scalars import as_count

if TYPE_CHECKING:
    import rich.progress

# A stage, and the share of it that is done.
Progress = Callable[[str, float], None]

# A bar for a shorter wait would only flicker.
_QUIET_SECONDS = 1.0
# The core takes an int, and has its own limit.
_MAX_THREADS = 2**31 - 1


class ProgressBar:
    """Appears on a terminal once a call has run for a while, and leaves no trace."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: rich.progress.Progress | None = None

    def __call__(self, stage: str, done: float) -> None:
        if self._bar is None:
            if time.monotonic() < self._due or sys.stderr is None or not sys.stderr.isatty():
                return
            import rich.progress
            from rich.console import Console

            self._bar = rich.progress.Progress(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task(stage, total=1)
            self._bar.start()
            # The command line dies at once on Ctrl-C, with no chance to bring the cursor back.
            self._bar.console.show_cursor()
        self._bar.update(self._bar.task_ids[0], description=stage, completed=done, refresh=True)

    def close(self) -> None:
        """The next call brings it back."""
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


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
