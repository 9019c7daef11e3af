"""What the route commands share: the options for reading and for measure, and what they say about both."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from typer import Option

import trajkit as tk
from trajkit import _core
from trajkit._common.files import Writer
from trajkit._common.units import parse_length
from trajkit.cli import options as opt
from trajkit.cli.options import cleaning, reading
from trajkit.cli.output import Console
from trajkit.io import fingerprints
from trajkit.io.write import write_columns
from trajkit.routes.geometry.arguments import Step
from trajkit.routes.measures.measure import Options

_MEASURE = "Options of the measure"


@dataclass(frozen=True)
class Reader:
    id: Annotated[str | None, reading('The column that names trajectories; "" for none.', "--id")] = None
    x: Annotated[str | None, reading("The column of x or longitude.", "--x")] = None
    y: Annotated[str | None, reading("The column of y or latitude.", "--y")] = None
    time: Annotated[str | None, reading('The column of times; "" keeps the order of rows.', "--time")] = None
    geometry: Annotated[str | None, reading("The column of WKT or JSON lines.")] = None
    crs: Annotated[
        str | None, reading("lonlat, planar, pixels or a code such as EPSG:3857, if the file does not say.")
    ] = None
    day_first: Annotated[bool | None, reading("How to read 03/04/2021.", "--day-first/--month-first")] = None
    year_first: Annotated[bool, reading("21/03/04 is in 2021.", "--year-first")] = False
    interval: Annotated[
        str | None, reading("The time between fixes, such as 15s, if trips have only a start time or none.")
    ] = None
    encoding: opt.Encoding = "utf-8"
    layer: Annotated[str | None, reading("The layer or sheet, if there are several.")] = None
    layout: Annotated[
        str | None, reading("For boxes with no header: mot, mot-corners, mot-id-first or stanford-drone.")
    ] = None
    join_files: Annotated[bool | None, reading("Whether an id that is in several files is one trajectory.")] = None
    keep: Annotated[
        str | None, reading('Further columns to keep, as line,type; "" for none. convert and resample write them.')
    ] = None
    keep_jumps: Annotated[bool, cleaning("Keep fixes that lie impossibly far off.", "--keep-jumps")] = False
    split_gaps: Annotated[
        str,
        cleaning('"auto" splits logs at long gaps, "none" never, 30min at each longer pause.', metavar="DURATION"),
    ] = "auto"
    split_stops: Annotated[str | None, cleaning("Split at stops this long, such as 5min.", metavar="DURATION")] = None
    stop_radius: Annotated[str | None, cleaning("A stop stays within this; 50m if not given.", metavar="LENGTH")] = None
    split_on: Annotated[
        str | None, cleaning("Split where it changes; occupied=1 keeps only those trips.", metavar="COLUMN")
    ] = None

    def _options(self) -> Any:
        options: Any = asdict(self)
        options["drop_jumps"] = not options.pop("keep_jumps")
        options["split_gaps"] = {"auto": True, "none": False}.get(self.split_gaps.lower(), self.split_gaps)
        return options

    def info(self, paths: Sequence[Path]) -> "tk.Info":
        # A folder by itself may hold copies of its files, which a list of files is taken not to.
        return tk.info(paths[0] if len(paths) == 1 else paths, **self._options())

    def partitions(self, path: Path) -> "tk.Partitions":
        return tk.Partitions(path, **self._options())

    def read(
        self, paths: Sequence[Path], console: Console, role: str = "input", *, attributes: bool = False
    ) -> "tk.Info":
        """Further columns take time to read, so only a command that uses `attributes` gets them without --keep."""
        found = (self if attributes or self.keep else replace(self, keep="")).info(paths)
        console.say("\n".join([found.headline(), *found.notes]), **{role: found.counts()})
        return found

    def changed(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value != getattr(Reader, name)}

    def describe(self, found: "tk.Info") -> dict[str, str]:
        """For the settings in a report."""
        settings = {
            "read": found.headline().removeprefix("read "),
            "cleaning": "; ".join(found.notes) or "nothing was left out or split",
            "options for reading": options_text(self.changed()),
        }
        return {name: text for name, text in settings.items() if text}

    def keeping(self, columns: Sequence[str]) -> Self:
        """With these columns kept too, whatever they hold."""
        entries: Any = ["auto" if self.keep is None else self.keep, *columns]
        return replace(self, keep=entries) if columns else self


def options_text(options: dict[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in options.items() if value is not None)


def _option(of: str, text: str, *flags: str, metavar: str | None = None) -> Any:
    """Its help names the measures that take the option `of`."""
    metrics = ", ".join(_core.METRICS_BY_OPTION[of])
    return Option(*flags, metavar=metavar, help=f"{metrics}: {text}.", rich_help_panel=_MEASURE)


@dataclass(frozen=True)
class MeasureFlags:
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


def resampled(trips: tk.Trajectories, step: Step, threads: int | None, console: Console) -> tk.Trajectories:
    routes = tk.resample(trips, step, threads=threads)
    advice = " (chosen from the data; --step sets another)" if step == "auto" else ""
    console.say(step_text(routes.step, trips) + advice, step=routes.step)
    return routes


def named_results(trips: tk.Trajectories, results: dict[str, Any]) -> dict[str, Any]:
    return {"id": trips.ids, **results} | ({} if trips.source_ids is None else {"source_id": trips.source_ids})


def table_of(trips: tk.Trajectories, results: dict[str, Any], rows: Any = slice(None)) -> Writer:
    """A CSV file of results, which `classify` can take as labels for these trajectories and no others."""
    columns = named_results(trips, results) | {fingerprints.COLUMN: fingerprints.fingerprints(trips)}
    return lambda to: write_columns(to, {name: values[rows] for name, values in columns.items()})
