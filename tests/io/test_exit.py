"""A process may exit right after it has read a file."""

import subprocess
import sys

import pytest

from files import drive

# Arrow's threads run only while this one waits or is busy for long, and it then keeps the GIL until it exits.
PROGRAM = """
import os, sys, time
from pathlib import Path
from trajkit.io.formats.text import open_table
from trajkit.io.tables.columns import UserColumns
from trajkit.io.tables.header import of_routes
from trajkit.io.tables.request import Request

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
table = open_table(Path(sys.argv[1]), of_routes(UserColumns()), Request(encoding=sys.argv[2]))
table.load({2: "numbers"})
for thread in set(map(int, os.listdir("/proc/self/task"))) - {os.getpid()}:
    os.sched_setscheduler(thread, os.SCHED_IDLE, os.sched_param(0))
sys.setswitchinterval(0.3)
table.load({2: "numbers"})
end = time.monotonic() + 0.03
while time.monotonic() < end:
    pass
"""


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_no_thread_of_arrow_aborts_the_exit(tmp_path, encoding):
    drive().to_csv(tmp_path / "a.csv", index=False)
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, tmp_path / "a.csv", encoding], capture_output=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, b"")
