"""Output files appear whole or not at all, and never replace an input."""

from __future__ import annotations

import gzip
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

Writer = Callable[[IO[bytes]], object]


def format_of(output: Path | None) -> str:
    """The ending before any ".gz". A name without one, or a .txt file, gets CSV."""
    ending = Path(output.name.lower().removesuffix(".gz")).suffix if output else ""
    return ".csv" if ending in ("", ".txt") else ending


def check_output(output: Path | None, inputs: Iterable[Path], *formats: str) -> None:
    """For a command with one result, which goes to standard output if there is no file."""
    if output is None:
        return
    if format_of(output) not in formats:
        raise ValueError(f"{output}: this command writes {' or '.join(formats)} files")
    check_outputs([output], inputs)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuses before the work is done, where it can."""
    sources = [source for source in inputs if source.exists()]
    for output in outputs:
        if output.is_dir():
            raise ValueError(f"{output} is a folder; the output must be a file")
        if output.exists() and any(output.samefile(source) for source in sources):
            raise ValueError(f"{output} is an input, and would be overwritten; choose another output")
        nearest = next(parent for parent in output.absolute().parents if parent.exists())
        if not nearest.is_dir():
            raise ValueError(f"{nearest} is a file, so {output} cannot be written")


def write_output(output: Path | None, write: Writer) -> None:
    """To a file, or to standard output."""
    if output is None:
        write(sys.stdout.buffer)
    else:
        write_files({output: write})


def write_files(writers: Mapping[Path, Writer]) -> None:
    """Writes each beside its place, and moves them there once all are written."""
    with _drafts() as drafts:
        for path, write in writers.items():
            # A pipe or a device cannot be replaced, only written to.
            draft = path
            if path.is_file() or not path.exists():
                target = path.resolve()
                target.parent.mkdir(parents=True, exist_ok=True)
                draft = drafts[target] = target.with_name(f".{target.name}.{os.getpid()}.part")
            with draft.open("wb") as file:
                if path.suffix.lower() == ".gz":
                    with gzip.GzipFile(path.stem, "wb", compresslevel=6, fileobj=file) as packed:
                        write(cast(IO[bytes], packed))
                else:
                    write(file)
        for target, draft in drafts.items():
            draft.replace(target)


@contextmanager
def _drafts() -> Iterator[dict[Path, Path]]:
    """The draft for each target. They are removed at the end, and before a signal ends the process."""
    drafts: dict[Path, Path] = {}

    def remove() -> None:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)

    # Not by raising KeyboardInterrupt, which NumPy can swallow while it turns times into text.
    def remove_and_die(number: int, _frame: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    fatal = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) is signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, remove_and_die)
    try:
        yield drafts
    finally:
        remove()
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
