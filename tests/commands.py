"""Runs the command line in a process of its own."""

import csv
import io
import subprocess
import sys

COMMAND = [sys.executable, "-m", "trajkit"]


def run(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120)


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))
