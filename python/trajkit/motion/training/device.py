"""Where PyTorch runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from trajkit._common.execution import thread_count
from trajkit._common.scalars import shown


def find_device(name: str) -> torch.device:
    kind, _, number = str(name).partition(":") if isinstance(name, str | torch.device) else ("", "", "")
    if kind not in ("cpu", "cuda") or not (number or "0").isdecimal():
        raise ValueError(f'device is {shown(name)}; it must be "cpu", "cuda" or one such as "cuda:1"')
    if kind == "cuda" and int(number or 0) >= (found := torch.cuda.device_count()):
        raise ValueError(f'device is {name!r}, but PyTorch {torch.__version__} finds {found} CUDA devices; use "cpu"')
    return torch.device(kind, int(number)) if number else torch.device(kind)


@contextmanager
def torch_threads(threads: int | None) -> Iterator[None]:
    """PyTorch's setting is global, so it is put back afterwards. It ends the process if a thread cannot be started."""
    if threads is None:
        yield
        return
    before = torch.get_num_threads()
    torch.set_num_threads(min(thread_count(threads), os.cpu_count() or 1))
    try:
        yield
    finally:
        torch.set_num_threads(before)
