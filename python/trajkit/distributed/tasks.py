"""Handing tasks to Dask."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from trajkit._common.progress import ProgressBar
from trajkit.distributed.partitions import forget_files

if TYPE_CHECKING:
    from distributed import Client, Future

Result = TypeVar("Result")

# Enough to keep each thread busy while a slow task holds up the line. Results wait on the workers.
_AHEAD_A_THREAD = 4


def submit(client: Client, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Never taken for an earlier task with the same arguments, since its files may have changed."""
    future: Future[Any] = client.submit(function, *arguments, pure=False)
    return future


def threads_of(client: Client) -> int:
    """Of all workers."""
    return int(sum(client.nthreads().values()))  # type: ignore[no-untyped-call]


def in_order(
    client: Client, function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], stage: str | None = None
) -> Generator[Result, None, None]:
    """The result of each call. Only a few are asked for ahead, so that results do not pile up."""
    futures = (submit(client, function, *each) for each in arguments)
    waiting: deque[Future[Any]] = deque()
    with closing(ProgressBar()) as bar:
        for done in itertools.count():
            # Workers may come and go.
            if done % _AHEAD_A_THREAD == 0:
                ahead = _AHEAD_A_THREAD * max(threads_of(client), 2)
            waiting.extend(itertools.islice(futures, max(ahead - len(waiting), 0)))
            if not waiting:
                return
            if stage and isinstance(arguments, Sized):
                bar(stage, done / len(arguments))
            yield waiting.popleft().result()


@contextmanager
def reading_files(client: Client) -> Iterator[None]:
    """Workers keep their last few files in memory until this ends."""
    try:
        yield
    finally:
        with suppress(OSError):
            client.run(forget_files, on_error="ignore")
