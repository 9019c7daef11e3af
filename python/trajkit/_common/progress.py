"""The one line on a terminal that shows how far the work is."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

# A stage, and the share of it that is done.
Progress = Callable[[str, float], None]

# A bar for a shorter wait would only flicker.
_QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.2
_UNNAMED = "working"


def _has_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


class _Line:
    """Shared by all bars, on any thread. It leaves no trace."""

    def __init__(self) -> None:
        self.stage, self.reported = _UNNAMED, 0.0
        self._bar: rich.progress.Progress | None = None
        self._lock = threading.Lock()
        self._pauses = 0

    def show(self, done: float | None) -> None:
        """With no share, the bar only pulses."""
        # It does not wait, since a forked process may have got the lock held.
        if not self._lock.acquire(blocking=False):
            return
        try:
            if self._pauses:
                return
            total = None if done is None else 1
            bar = self._bar = self._bar or _new_bar(self.stage, total)
            [task] = bar.tasks
            task.total = total
            bar.update(task.id, description=self.stage, completed=done or 0, refresh=True)
        finally:
            self._lock.release()

    def clear(self) -> None:
        if self._bar is not None:
            with self.paused():
                pass

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            self._pauses += 1
            if self._bar is not None:
                self._bar.stop()
                self._bar = None
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1


def _new_bar(stage: str, total: int | None) -> rich.progress.Progress:
    import rich.progress
    from rich.console import Console

    bar = rich.progress.Progress(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
    )
    bar.add_task(stage, total=total)
    bar.start()
    # The command line dies at once on Ctrl-C, with no chance to bring the cursor back.
    bar.console.show_cursor()
    return bar


_line = _Line()
# For whatever else writes to the terminal.
progress_paused = _line.paused


class ProgressBar:
    """Appears on a terminal once a call has run for a while."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._is_shown = self._is_named = False

    def __call__(self, stage: str, done: float) -> None:
        _line.stage, self._is_named = stage, True
        if (now := time.monotonic()) >= self._due and _has_terminal():
            _line.reported, self._is_shown = now, True
            _line.show(done)

    def close(self) -> None:
        """The next call brings it back."""
        if self._is_named:
            _line.stage = _UNNAMED
        if self._is_shown:
            _line.clear()
        self._is_shown = self._is_named = False


@contextmanager
def showing_activity() -> Iterator[None]:
    """Keeps the line moving while no bar reports, as during one long call into a library."""
    ended = threading.Event()

    def tick() -> None:
        # The rest of that time has gone into starting Python.
        ended.wait(_QUIET_SECONDS / 2)
        while not ended.is_set():
            if time.monotonic() > _line.reported + 4 * _TICK_SECONDS:
                _line.show(None)
            ended.wait(_TICK_SECONDS)
        _line.clear()

    if not _has_terminal():
        yield
        return
    ticker = threading.Thread(target=tick)
    ticker.start()
    try:
        yield
    finally:
        ended.set()
        ticker.join()
