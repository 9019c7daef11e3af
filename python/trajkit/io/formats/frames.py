"""Data frames of pandas, GeoPandas, MovingPandas, Polars and Arrow. None of those is imported to tell."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from trajkit.io.fixes import Fixes, IdLevel
from trajkit.io.tables.from_table import read_table
from trajkit.io.tables.geoarrow import spatial_of
from trajkit.io.tables.request import Request
from trajkit.io.tables.table import Geometry, Spatial, Table, plain, table_of, typed_table
from trajkit.routes.geometry.space import Space


def _is_from(value: object, library: str, *names: str) -> bool:
    return any(kind.__module__.split(".")[0] == library and kind.__name__ in names for kind in type(value).__mro__)


def is_frame(source: object) -> bool:
    return (
        _is_from(source, "pandas", "DataFrame")
        or _is_from(source, "geopandas", "GeoSeries")
        or _is_from(source, "movingpandas", "Trajectory", "TrajectoryCollection")
        or _is_from(source, "polars", "DataFrame", "LazyFrame")
        or isinstance(source, pa.Table | pa.RecordBatch)
    )


def read(source: Any, request: Request) -> Fixes:
    if _is_from(source, "movingpandas", "Trajectory", "TrajectoryCollection"):
        return _read_moving(getattr(source, "trajectories", [source]), request)
    if _is_from(source, "geopandas", "GeoSeries"):
        source = source.to_frame("geometry")
    if _is_from(source, "pandas", "DataFrame"):
        return read_table(_pandas_table(source), request)
    data = pa.table(source.collect() if _is_from(source, "polars", "LazyFrame") else source)
    return read_table(table_of(data, spatial_of(data.schema)), request)


def records_table(records: list[dict[str, Any]], spatial: Spatial | None = None) -> Table:
    import pandas as pd

    frame = pd.DataFrame(records, dtype=object)
    column = cache(lambda i, rows: _to_arrow(frame.iloc[:rows, i].array))
    return typed_table(list(frame.columns), column, spatial or Spatial(), len(frame))


def _pandas_table(frame: Any) -> Table:
    """The levels of the index come after the columns."""
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    named = [(level.name or ("time" if level.dtype.kind == "M" else None), level) for level in levels]
    columns = [*frame.items(), *((name, level) for name, level in named if name and name not in frame.columns)]
    header = [str(name) for name, _ in columns]
    stated = {i: Geometry(cells.array.crs) for i, (_, cells) in enumerate(columns) if cells.dtype.name == "geometry"}
    has_active = _is_from(frame, "geopandas", "GeoDataFrame") and frame.active_geometry_name in frame.columns
    primary = header.index(str(frame.active_geometry_name)) if has_active else None
    return typed_table(
        header, lambda i, rows: _to_arrow(columns[i][1].array[:rows]), Spatial(stated, primary), len(frame)
    )


def _to_arrow(values: Any) -> pa.ChunkedArray:
    import pandas as pd

    series = pd.Series(values, copy=False)
    if series.dtype == object or series.dtype.name == "geometry":
        first = next(iter(series.dropna()), None)
        if series.dtype.name == "geometry" or _is_from(first, "shapely", "BaseGeometry"):
            import shapely

            wkb = shapely.to_wkb(series.astype(object).to_numpy(na_value=None))
            return pa.chunked_array([wkb], pa.large_binary())
        if isinstance(first, np.ndarray):
            series = series.map(np.ndarray.tolist, na_action="ignore")
    try:
        array = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Numbers and text in one column, or objects that Arrow does not know.
        array = pa.array(series.astype(object).map(str, na_action="ignore"), pa.large_string(), from_pandas=True)
    return plain(array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array]))


def _read_moving(trajectories: list[Any], request: Request) -> Fixes:
    import pandas as pd

    if not trajectories:
        raise ValueError("the collection is empty")
    frame = pd.concat(map(_in_utc, trajectories))
    counts = [len(trajectory.df) for trajectory in trajectories]
    # Each of its trajectories stays one, even where two have the same id.
    frame = frame.drop(columns=["trip", "time"], errors="ignore").rename_axis("time")
    frame["trip"] = np.repeat(np.arange(len(counts)), counts)
    wanted, first = replace(request.wanted, id="trip", time="time"), trajectories[0]
    # One that was made from x and y has no geometry until it needs it.
    if frame.geometry.isna().all() and not (wanted.x or wanted.y):
        wanted = replace(wanted, x=first.x, y=first.y)
        request = replace(request, space=request.space or (first.crs and Space.named(first.crs)))
    fixes = read_table(_pandas_table(frame), replace(request, wanted=wanted))
    names = [str(trajectories[int(number)].id) for number in fixes.names]
    fixes.columns |= {"id": "of each trajectory", "time": "the index"}
    return replace(fixes, names=names, id_level=IdLevel.WHOLE)


def _in_utc(trajectory: Any) -> Any:
    """MovingPandas keeps local times, and notes their zone."""
    frame, zone = trajectory.df, getattr(trajectory, "df_orig_tz", None)
    if zone is None or frame.index.tz is not None:
        return frame
    times = frame.index.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward")
    if times.isna().sum() > frame.index.isna().sum():
        raise ValueError(
            f'trajectory "{trajectory.id}" is in local time, in which an hour comes twice; convert the times to UTC '
            "before MovingPandas takes them, or read the frame that it was made from"
        )
    return frame.set_axis(times.tz_convert(None))
