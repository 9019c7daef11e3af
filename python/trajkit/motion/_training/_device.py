"""Where PyTorch runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from trajkit._execution import thread_count


def find_device(name: str) -> torch.device:
    kind, _, number = str(name).partition(":")
    if kind not in ("cpu", "cuda") or not (number or "0").isdecimal():
        raise ValueError(f'device is {name!r}; it must be "cpu", "cuda" or one such as "cuda:1"')
    if kind == "cuda" and int(number or 0) >= (found := torch.cuda.device_count()):
        raise ValueError(f'device is {name!r}, but PyTorch {torch.__version__} finds {found} CUDA devices; use "cpu"')
    return torch.device(kind, int(number)) if number else torch.device(kind)


@contextmanager
def torch_threads(threads: int | None) -> Iterator[None]:
    """PyTorch's setting is global, so it is put back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(thread_count(threads) or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
