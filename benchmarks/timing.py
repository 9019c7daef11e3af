"""Times and peaks of memory that can be compared."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from pathlib import Path


def best_times(calls: dict[str, Callable[[], object]], rounds: int, pause: float = 0) -> dict[str, float]:
    """The least seconds of each call. They take turns, so that a slow spell hits them all."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(rounds):
        for name, call in calls.items():
            time.sleep(pause)
            start = time.perf_counter()
            result = call()
            best[name] = min(best[name], time.perf_counter() - start)
            del result
    return best


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def peak_bytes() -> int:
    """Of this process. `getrusage` would also count what its parent held when it was started."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def reset_peak() -> int:
    """Hands freed memory back, so that using it again counts. Returns what is held, which is the peak from now on."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return peak_bytes()
