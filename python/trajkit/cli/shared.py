"""What the route commands share: the options for reading and for measuring, and what they say about both."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import trajkit as tk
from trajkit import _core
from trajkit._common.files import Writer
from trajkit._common.units import parse_length
from trajkit.cli import options as opt
from trajkit.cli.output import Voice
from trajkit.io import fingerprints
from trajkit.io.write import write_columns
from trajkit.routes.geometry.arguments import Step
from trajkit.routes.measures.measure import Options

_MEASURE = "Options of the measure"


@dataclass(frozen=True)
class Reader:
    id: opt.IdColumn = None
    x: opt.XColumn = None
    y: opt.YColumn = None
    time: opt.TimeColumn = None
    geometry: opt.GeometryColumn = None
    crs: opt.Crs = None
    day_first: opt.DayFirst = None
    year_first: opt.YearFirst = False
    encoding: opt.Encoding = "utf-8"
    layer: opt.Layer = None
    layout: opt.Layout = None
    join_files: opt.JoinFiles = None
    keep_jumps: opt.KeepJumps = False
    split_gaps: opt.SplitGaps = "auto"
    split_stops: opt.SplitStops = None
    stop_radius: opt.StopRadius = None
    split_on: opt.SplitOn = None

    def _options(self) -> Any:
        options: Any = asdict(self)
        options["drop_jumps"] = not options.pop("keep_jumps")
        options["split_gaps"] = {"auto": True, "none": False}.get(self.split_gaps.lower(), self.split_gaps)
        return options

    def info(self, paths: Sequence[Path]) -> "tk.Info":
        return tk.info(paths, **self._options())

    def partitions(self, path: Path) -> "tk.Partitions":
        return tk.Partitions(path, **self._options())

    def read(self, paths: Sequence[Path], voice: Voice, role: str = "input") -> "tk.Info":
        found = self.info(paths)
        voice.say("\n".join([found.headline(), *found.notes]), **{role: found.counts()})
        return found

    def changed(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value != getattr(Reader, name)}


def _option(of: str, text: str, *flags: str, metavar: str | None = None) -> Any:
    """Its help names the measures that take the option `of`."""
    metrics = ", ".join(_core.METRICS_BY_OPTION[of])
    return Option(*flags, metavar=metavar, help=f"{metrics}: {text}.", rich_help_panel=_MEASURE)


@dataclass(frozen=True)
class Measuring:
    either_direction: Annotated[
        bool, Option("--either-direction", help="A route and its reverse count as alike.", rich_help_panel=_MEASURE)
    ] = False
    epsilon: Annotated[str | None, _option("epsilon", "how near points must be to match", metavar="LENGTH")] = None
    per_axis: Annotated[bool, _option("epsilon", "hold each axis to epsilon", "--per-axis")] = False
    window: Annotated[float | None, _option("window", "a number of points, or a share under 1")] = None
    normalize: Annotated[bool, _option("normalize", "divide by the length", "--normalize")] = False
    gap: Annotated[str | None, _option("gap", "the reference point; lon,lat on the Earth", metavar="X,Y")] = None

    def options(self, trips: tk.Trajectories | None) -> Options:
        """With None it only checks them, before the time for reading is spent."""
        try:
            gap = None if self.gap is None else [float(part) for part in self.gap.split(",")]
        except ValueError:
            raise ValueError(f'--gap is "{self.gap}"; it must be a point, such as -74.0,40.7') from None
        return Options(
            either_direction=self.either_direction,
            epsilon=length_of("--epsilon", self.epsilon, trips),
            per_axis=self.per_axis,
            window=self.window,
            normalize=self.normalize,
            gap=gap,
        )


def length_of(option: str, text: str | None, trips: tk.Trajectories | None) -> float | None:
    return None if text is None else parse_length(option, text).length(trips is None or trips.crs is not None)


def parse_step(text: str, trips: tk.Trajectories | None) -> Step:
    if text.lower() in ("auto", "none"):
        return "auto" if text.lower() == "auto" else None
    return length_of("--step", text, trips)


def step_text(step: float | None, trips: tk.Trajectories) -> str:
    return "step none" if step is None else f"step {step:.12g}{' m' if trips.crs else ''}"


def resampled(trips: tk.Trajectories, step: Step, threads: int | None, voice: Voice) -> tk.Trajectories:
    routes = tk.resample(trips, step, threads=threads)
    advice = " (chosen from the data; --step sets another)" if step == "auto" else ""
    voice.say(step_text(routes.step, trips) + advice, step=routes.step)
    return routes


def named_results(trips: tk.Trajectories, results: dict[str, Any]) -> dict[str, Any]:
    return {"id": trips.ids, **results} | ({} if trips.source_ids is None else {"source_id": trips.source_ids})


def table_of(trips: tk.Trajectories, results: dict[str, Any], rows: Any = slice(None)) -> Writer:
    """A CSV file of results, which `classify` can take as labels for these trajectories and no others."""
    columns = named_results(trips, results) | {fingerprints.COLUMN: fingerprints.fingerprints(trips)}
    return lambda to: write_columns(to, {name: values[rows] for name, values in columns.items()})
