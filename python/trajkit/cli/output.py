"""Where a command's results and messages go."""

from __future__ import annotations

import io
import json
import math
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import typer

from trajkit._common.files import Writer, check_outputs, write_files, write_to_stream
from trajkit._common.progress import progress_paused
from trajkit.io.endings import ending_of
from trajkit.io.geopackage import check_package
from trajkit.io.results import MEDIA_MARK, earlier_results, remove_results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Console:
    """Prints messages as they come, or with --json one object at the end."""

    as_json: bool
    to_stderr: bool = False  # results may be on standard output, so messages go to standard error
    facts: dict[str, Any] = field(default_factory=dict)

    def say(self, message: str, **facts: Any) -> None:
        self.facts.update(facts)
        if not self.as_json:
            with progress_paused():
                typer.echo(message, err=self.to_stderr)

    @contextmanager
    def showing_warnings(self) -> Iterator[None]:
        def say(message: object, *_: object, **__: object) -> None:
            self.say(str(message), warnings=[*self.facts.get("warnings", []), str(message)])

        with warnings.catch_warnings():
            warnings.showwarning = say
            yield

    def finish(self, **facts: Any) -> None:
        if self.as_json:
            text = json.dumps(_plain(self.facts | facts))
            with progress_paused():
                typer.echo(text)


def records(columns: Mapping[str, Iterable[Any]]) -> Iterator[dict[str, Any]]:
    """The rows of a table, for `Console.finish`. They are made only if JSON was asked for."""
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _plain(value: Any) -> Any:
    """JSON has no infinity, so that is null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | Iterator):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, Path) else value


def format_of(output: Path | None) -> str:
    """The ending before any ".gz". A name without one, or a .txt file, gets CSV."""
    ending = ending_of(output) if output else ""
    return ".csv" if ending in ("", ".txt") else ending


def endings_of(formats: list[str] | None, known: Sequence[str]) -> list[str]:
    """From the values of --format."""
    endings = [f".{name.lower().lstrip('.')}" for name in formats or []]
    if unknown := set(endings) - set(known):
        raise ValueError(f'--format is "{unknown.pop()[1:]}"; it must be one of {", ".join(known).replace(".", "")}')
    return endings


def title_of(files: Sequence[Path]) -> str:
    return (files[0].name or files[0].resolve().name) + (f" and {len(files) - 1:,} more" if len(files) > 1 else "")


def check_output(output: Path | None, inputs: Iterable[Path], *formats: str, as_json: bool = False) -> None:
    """For a command with one result, which goes to standard output if there is no file."""
    if output is None:
        if as_json:
            raise ValueError("--json takes up standard output, so name a file for the result with -o")
        return
    if format_of(output) not in formats:
        raise ValueError(f"{output}: this command writes {', '.join(formats[:-1])} or {formats[-1]} files")
    if output.suffix.lower() == ".gz" and format_of(output) in (".parquet", ".gpkg"):
        raise ValueError(f"{output}: no program would open that; leave out .gz")
    check_outputs([output], inputs)
    if format_of(output) == ".gpkg":
        check_package(output)


@contextmanager
def clearing(others: Iterable[Path], inputs: Iterable[Path]) -> Iterator[None]:
    """Once new results are written, removes those of the `others` that an earlier run left, and that are no input."""
    read = {source.resolve() for source in inputs}
    stale = [path for path in earlier_results(others) if path.resolve() not in read]
    check_outputs(stale, [])
    yield
    remove_results(stale)


@contextmanager
def importing_matplotlib() -> Iterator[None]:
    """On another thread, which runs while the core works. The body must not import it too."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "trajkit.report.flow_map")
        yield


def as_png(figure: Figure, dpi: int = 110) -> Writer:
    """Draws now, so that no file is open for that long. `savefig` would draw twice, the first time for the layout."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    image = io.BytesIO()
    figure.set_dpi(dpi)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.print_png(image, metadata={"Comment": MEDIA_MARK}, pil_kwargs={"compress_level": 3})
    return lambda to: to.write(image.getvalue())


def write_output(output: Path | None, write: Writer) -> None:
    """To a file, or to standard output."""
    if output is None:
        write_to_stream(write, sys.stdout.buffer)
    else:
        write_files({output: write})
