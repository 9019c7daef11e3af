"""The `trajkit` command."""

import gc
import signal

# Imports make many objects that live to the end. At Python's 700, the collector scans them again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    # Python acts on Ctrl-C only between calls into libraries, and some of those take long. The
    # system's own handling ends the process at once; `_common.files` takes over while files are written.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from trajkit.cli.app import run

    try:
        run()
    finally:
        # Python would search all objects for cycles again on its way out.
        gc.freeze()
