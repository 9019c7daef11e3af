"""The `trajkit` command."""

import signal


def main() -> None:
    # Python acts on Ctrl-C only between calls into libraries, and some of those take long. The
    # system's own handling ends the process at once; `_common.files` takes over while files are written.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from trajkit.cli.app import run

    run()
