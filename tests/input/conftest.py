import re
import resource
import sys
from pathlib import Path

import pytest


@pytest.fixture
def capped_memory(monkeypatch):
    """1 GB to spare. An allocation that nothing has checked is then a plain MemoryError, and harms nothing."""
    if sys.platform != "linux":
        pytest.skip("the cap on memory is set from /proc")
    # Each thread reserves address space, and there may be many cores.
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    mapped = 1024 * int(re.search(r"VmSize:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (mapped + 10**9, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)
