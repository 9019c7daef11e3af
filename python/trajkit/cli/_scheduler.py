"""The option --scheduler."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import TYPE_CHECKING

from trajkit.cli._output import Voice

if TYPE_CHECKING:
    from distributed import Client

_SECONDS_TO_CONNECT = 10


@contextmanager
def connected(address: str | None, voice: Voice) -> Iterator[Client | None]:
    """What the workers note of their files is said at the end."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ModuleNotFoundError:
        raise ModuleNotFoundError(
            '--scheduler needs Dask, which is the extra `dask`; install it with: pip install "dask[distributed]"'
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with (
        warnings.catch_warnings(record=True) as noted,
        distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False) as client,  # type: ignore[no-untyped-call]
    ):
        workers = len(client.nthreads())
        voice.say(f"{workers:,} worker{'s' * (workers != 1)} at {address}" + "; waiting for one" * (workers == 0))
        try:
            yield client
        except (distributed.KilledWorker, CancelledError) as error:
            raise OSError(f"the cluster gave up: {error}") from None
    notes = list(dict.fromkeys(str(note.message) for note in noted))
    if notes:
        voice.say("\n".join(notes), notes=notes)
