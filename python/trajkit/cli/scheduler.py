"""The option --scheduler."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from trajkit.cli.output import Console

if TYPE_CHECKING:
    from distributed import Client

_SECONDS_TO_CONNECT = 10


def _checked(address: str) -> str:
    """Dask takes 20 s to fail on a malformed one."""
    whole = address if "://" in address else f"tcp://{address}"
    parts = urlsplit(whole)
    with suppress(ValueError):
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port:
            return whole
    raise ValueError(f'--scheduler is "{address}"; it must be an address with a port, such as tcp://10.0.0.1:8786')


@contextmanager
def connected(address: str, console: Console, advice: str = "") -> Iterator[Client]:
    """What the workers note of their files is said at the end."""
    address = _checked(address)
    try:
        import distributed
    except ModuleNotFoundError:
        raise ModuleNotFoundError(
            '--scheduler needs Dask, which is the extra `dask`; install it with: pip install "dask[distributed]"'
        ) from None
    if address.startswith("tls:") and not distributed.Security().tls_ca_file:  # type: ignore[no-untyped-call,attr-defined]
        raise ValueError(f"--scheduler is {address}, but Dask's configuration names no certificates for TLS")
    with warnings.catch_warnings(record=True) as noted, ExitStack() as stack:
        # Dask logs each lost connection with its stack.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        client = stack.enter_context(distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False))  # type: ignore[no-untyped-call]
        workers = len(client.nthreads())
        console.say(f"{workers:,} worker{'s' * (workers != 1)} at {address}" + "; waiting for one" * (workers == 0))
        try:
            yield client
        except (distributed.KilledWorker, CancelledError, distributed.comm.core.CommClosedError) as error:
            raise OSError(f"the cluster gave up{advice}: {error}") from None
    notes = list(dict.fromkeys(str(note.message) for note in noted))
    if notes:
        console.say("\n".join(notes), notes=notes)
