"""A file that cannot fit in memory is refused before it is loaded."""

from trajkit import _core
from trajkit._common import memory

# Reading peaks at 2.1 to 11 times the size of the data, by format. The least is asked for, so that a file which
# would fit is not refused.
_COPIES = 2
# A number, or what stands for a text among others.
CELL_BYTES = 8
ADVICE = "split the data into smaller files, and read those apart"


def check_read_size(size: float) -> None:
    """`size` is the bytes that are about to be loaded, once unpacked."""
    memory.require_room(_COPIES * size, f"reading its {size_text(size)} of data", ADVICE)


def has_room(size: float) -> bool:
    try:
        check_read_size(size)
    except _core.TooLargeError:
        return False
    return True


def size_text(size: float) -> str:
    unit, name = (1e12, "TB") if size >= 1e12 else (1e9, "GB") if size >= 1e9 else (1e6, "MB")
    return f"{size / unit:,.1f} {name}"
