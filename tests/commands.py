"""Runs the command line."""

import csv
import io
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

from trajkit.cli import app

COMMAND = [sys.executable, "-m", "trajkit"]


def run(*arguments):
    """In a process of its own, which also shows what libraries print."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120)


def call(*arguments):
    """Like `run`, but in this process, which saves a second of imports."""
    argv = ["trajkit", *map(str, arguments)]
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with mock.patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(err):
        try:
            app.run()
        except SystemExit as end:
            status = end.code or 0
        if isinstance(status, str):
            print(status, file=err)
            status = 1
    return subprocess.CompletedProcess(argv, status, *(text.buffer.getvalue().decode() for text in (out, err)))


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))
